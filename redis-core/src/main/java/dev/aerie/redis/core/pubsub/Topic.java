package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel or pattern and its subscriptions. They are kept in a dense list, so that delivery needs
 * no iterator, and each stores its index, so that removal takes constant time.
 */
final class Topic {
    /** One client's subscription to a topic. */
    static final class Subscription {
        private final Topic topic;
        private final Client client;

        /** The user that was authorized to subscribe. The client may since have changed user. */
        private final @Nullable AclUser owner;

        private int index;

        private Subscription(Topic topic, Client client, int index) {
            owner = client.user();
            this.topic = topic;
            this.client = client;
            this.index = index;
        }

        Topic topic() {
            return topic;
        }

        @Nullable AclUser getOwner() {
            return owner;
        }
    }

    private final Bytes name;
    private final Bytes header;
    private final List<Subscription> subscriptions = new ArrayList<>(1);

    /** Its index in the list of {@link TopicTable}. */
    int index;

    Topic(SubscriptionType type, Bytes name) {
        header = MessageEncoder.encodeHeader(type, name);
        this.name = MessageEncoder.sliceName(header, name.length());
    }

    Bytes name() {
        return name;
    }

    /** Returns the RESP prefix that all its messages share. */
    Bytes getHeader() {
        return header;
    }

    int getSubscriberCount() {
        return subscriptions.size();
    }

    Subscription add(Client client) {
        var subscription = new Subscription(this, client, subscriptions.size());
        subscriptions.add(subscription);
        return subscription;
    }

    void remove(Subscription subscription) {
        Subscription last = subscriptions.removeLast();
        if (last != subscription) {
            last.index = subscription.index;
            subscriptions.set(last.index, last);
        }
    }

    /** Returns how many subscribers got the message. */
    int deliver(MessageEncoder message) {
        int receivers = 0;
        for (int i = 0; i < subscriptions.size(); i++) {
            Client client = subscriptions.get(i).client;
            if (!client.is(Mode.CLOSED)) {
                message.writeTo(client.push());
                receivers++;
            }
        }
        return receivers;
    }
}
