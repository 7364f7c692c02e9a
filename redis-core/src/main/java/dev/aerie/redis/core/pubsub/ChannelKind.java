package dev.aerie.redis.core.pubsub;

/**
 * The channels on which keyspace events are published, with their {@code notify-keyspace-events}
 * letters.
 */
enum ChannelKind {
    KEYSPACE('K'),
    KEYEVENT('E'),
    SUBKEYSPACE('S'),
    SUBKEYEVENT('T'),
    SUBKEYSPACE_ITEM('I'),
    SUBKEYSPACE_EVENT('V');

    final char letter;

    ChannelKind(char letter) {
        this.letter = letter;
    }

    boolean hasSubkeys() {
        return this != KEYSPACE && this != KEYEVENT;
    }
}
