package dev.aerie.redis.core.pubsub;

/** The three name spaces in which a client can subscribe, with the words that their frames use. */
enum SubscriptionType {
    CHANNEL(""),
    PATTERN("p"),
    SHARD_CHANNEL("s");

    private final String prefix;

    SubscriptionType(String prefix) {
        this.prefix = prefix;
    }

    String getSubscribeWord() {
        return prefix + "subscribe";
    }

    String getUnsubscribeWord() {
        return prefix + "unsubscribe";
    }

    String getMessageWord() {
        return prefix + "message";
    }
}
