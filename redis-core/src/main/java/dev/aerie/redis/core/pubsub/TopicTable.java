package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Client;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The topics of one {@link SubscriptionType} that have subscribers. */
final class TopicTable {
    // The tables are rebuilt once a larger peak has fallen to this fraction, which keeps that
    // short.
    private static final int MAX_RETAINED_TOPICS = 4096;
    private static final int SHRINK_DIVISOR = 64;

    private final SubscriptionType type;
    private Map<Bytes, Topic> byName = new HashMap<>();
    private List<Topic> topics = new ArrayList<>();
    private int peakCount;

    TopicTable(SubscriptionType type) {
        this.type = type;
    }

    int size() {
        return topics.size();
    }

    Topic get(int index) {
        return topics.get(index);
    }

    @Nullable Topic find(Bytes name) {
        return byName.get(name);
    }

    Stream<Bytes> names() {
        return topics.stream().map(Topic::name);
    }

    Topic.Subscription subscribe(Client client, Bytes name) {
        Topic topic = find(name);
        if (topic == null) {
            topic = new Topic(type, name);
            topic.index = topics.size();
            topics.add(topic);
            peakCount = Math.max(peakCount, topics.size());
            byName.put(topic.name(), topic);
        }
        return topic.add(client);
    }

    void unsubscribe(Topic.Subscription subscription) {
        Topic topic = subscription.topic();
        topic.remove(subscription);
        if (topic.getSubscriberCount() == 0) {
            byName.remove(topic.name());
            Topic last = topics.removeLast();
            if (last != topic) {
                last.index = topic.index;
                topics.set(last.index, last);
            }
            if (peakCount > MAX_RETAINED_TOPICS && topics.size() < peakCount / SHRINK_DIVISOR) {
                byName = new HashMap<>(byName); // neither table ever shrinks by itself
                topics = new ArrayList<>(topics);
                peakCount = topics.size();
            }
        }
    }
}
