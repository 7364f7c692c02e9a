package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.protocol.RespWriter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The subscriptions to channels, patterns and shard channels, and the delivery of messages. */
public final class PubSub {
    /** What a subscription takes on the heap beside its name, if it has its topic to itself. */
    private static final int SUBSCRIPTION_BYTES = 280;

    /** The heap size of a {@link Subscriber} and its maps, without their entries. */
    private static final int SUBSCRIBER_BYTES = 272;

    /** One client's subscriptions, oldest first. */
    private static final class Subscriber {
        private final Map<Bytes, Topic.Subscription> channels = new LinkedHashMap<>();
        private final Map<Bytes, Topic.Subscription> patterns = new LinkedHashMap<>();
        private final Map<Bytes, Topic.Subscription> shardChannels = new LinkedHashMap<>();

        Map<Bytes, Topic.Subscription> getSubscriptions(SubscriptionType type) {
            return switch (type) {
                case CHANNEL -> channels;
                case PATTERN -> patterns;
                case SHARD_CHANNEL -> shardChannels;
            };
        }

        boolean isEmpty() {
            return channels.isEmpty() && patterns.isEmpty() && shardChannels.isEmpty();
        }
    }

    /** Forwards published messages to other cluster nodes. */
    @FunctionalInterface
    public interface Relay {
        void relay(boolean toShard, Bytes channel, Bytes payload);
    }

    /**
     * Receives the bytes that one message has added to the output of all subscribers of a shard
     * channel.
     */
    @FunctionalInterface
    public interface ShardDeliveryListener {
        void onDelivery(Bytes channel, long byteCount);
    }

    /** A condition on one subscription. */
    @FunctionalInterface
    public interface SubscriptionPredicate {
        /** {@code owner} is the user that the client had when it subscribed. */
        boolean test(AclUser owner, Bytes name, boolean isPattern);
    }

    private final TopicTable channels = new TopicTable(SubscriptionType.CHANNEL);
    private final TopicTable patterns = new TopicTable(SubscriptionType.PATTERN);
    private final TopicTable shardChannels = new TopicTable(SubscriptionType.SHARD_CHANNEL);
    private final ClientRegistry clients;
    private final MessageEncoder message = new MessageEncoder();
    private final Client.Slot<Subscriber> slot;
    private int subscriberCount;
    private @Nullable Relay relay;
    private @Nullable ShardDeliveryListener shardDeliveryListener;

    public PubSub(ClientRegistry clients, CommandTable commands, InfoRegistry info) {
        this.clients = clients;
        slot = clients.createSlot(Subscriber.class);
        clients.onReset(this::unsubscribeFromAll);
        info.section("clients", fields -> fields.add("pubsub_clients", subscriberCount));
        info.section(
                "stats",
                fields ->
                        fields.add("pubsub_channels", channels.size())
                                .add("pubsub_patterns", patterns.size())
                                .add("pubsubshard_channels", shardChannels.size()));
        PubSubCommands.register(commands, this);
    }

    /**
     * Delivers to this server's subscribers of the channel and of matching patterns, and counts
     * them.
     */
    public int publish(Bytes channel, Bytes payload) {
        int receivers = send(channels.find(channel), payload);
        for (int i = 0; i < patterns.size(); i++) {
            Topic pattern = patterns.get(i);
            if (Glob.matches(pattern.name(), channel)) {
                receivers += message.send(pattern, channel, payload);
            }
        }
        return receivers;
    }

    /** Delivers to this server's subscribers of the shard channel, and counts them. */
    public int publishToShard(Bytes channel, Bytes payload) {
        int receivers = send(shardChannels.find(channel), payload);
        if (receivers > 0 && shardDeliveryListener != null) {
            shardDeliveryListener.onDelivery(channel, receivers * message.getSentMessageBytes());
        }
        return receivers;
    }

    public void setShardDeliveryListener(@Nullable ShardDeliveryListener listener) {
        shardDeliveryListener = listener;
    }

    public void setRelay(Relay relay) {
        this.relay = relay;
    }

    void relay(boolean toShard, Bytes channel, Bytes payload) {
        if (relay != null) {
            relay.relay(toShard, channel, payload);
        }
    }

    /** Ends all subscriptions to some shard channels, and notifies their clients. */
    public void dropShardChannels(List<Client> subscribers, Predicate<Bytes> isRemoved) {
        for (Client client : subscribers) {
            for (Bytes name : getShardChannels(client).stream().filter(isRemoved).toList()) {
                unsubscribe(client, SubscriptionType.SHARD_CHANNEL, name);
                RespWriter out = client.push();
                out.push(3);
                out.bulk(SubscriptionType.SHARD_CHANNEL.getUnsubscribeWord());
                out.bulk(name);
                out.integer(getShardChannels(client).size());
            }
        }
    }

    private int send(@Nullable Topic channel, Bytes payload) {
        return channel == null ? 0 : message.send(channel, null, payload);
    }

    public Set<Bytes> getChannels(Client client) {
        return getSubscribedNames(client, SubscriptionType.CHANNEL);
    }

    public Set<Bytes> getPatterns(Client client) {
        return getSubscribedNames(client, SubscriptionType.PATTERN);
    }

    public Set<Bytes> getShardChannels(Client client) {
        return getSubscribedNames(client, SubscriptionType.SHARD_CHANNEL);
    }

    /** Whether any subscription of {@code client} satisfies {@code predicate}. */
    public boolean hasSubscription(Client client, SubscriptionPredicate predicate) {
        Subscriber subscriber = client.get(slot);
        if (subscriber == null) {
            return false;
        }
        for (SubscriptionType type : SubscriptionType.values()) {
            for (Topic.Subscription subscription : subscriber.getSubscriptions(type).values()) {
                AclUser owner = subscription.getOwner();
                if (owner != null
                        && predicate.test(
                                owner,
                                subscription.topic().name(),
                                type == SubscriptionType.PATTERN)) {
                    return true;
                }
            }
        }
        return false;
    }

    Set<Bytes> getSubscribedNames(Client client, SubscriptionType type) {
        Subscriber subscriber = client.get(slot);
        return subscriber == null
                ? Set.of()
                : Collections.unmodifiableSet(subscriber.getSubscriptions(type).keySet());
    }

    boolean hasSubscribers() {
        return subscriberCount > 0;
    }

    TopicTable getTopics(SubscriptionType type) {
        return switch (type) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }

    void subscribe(Client client, SubscriptionType type, Bytes name) {
        Subscriber subscriber = client.get(slot);
        if (subscriber == null) {
            subscriber = new Subscriber();
            client.put(slot, subscriber);
            client.set(Mode.SUBSCRIBER, true);
            subscriberCount++;
            client.chargeBytes(SUBSCRIBER_BYTES);
        }
        if (!subscriber.getSubscriptions(type).containsKey(name)) {
            Topic.Subscription subscription = getTopics(type).subscribe(client, name);
            subscriber.getSubscriptions(type).put(subscription.topic().name(), subscription);
            client.chargeBytes(SUBSCRIPTION_BYTES);
            client.chargeSharedBytes(name.length());
            clients.chargeSharedBytes(
                    subscription.topic().getSubscriberCount() == 1 ? name.length() : 0);
        }
    }

    void unsubscribe(Client client, SubscriptionType type, Bytes name) {
        Subscriber subscriber = client.get(slot);
        if (subscriber == null) {
            return;
        }
        Topic.Subscription subscription = subscriber.getSubscriptions(type).remove(name);
        if (subscription != null) {
            getTopics(type).unsubscribe(subscription);
            client.chargeBytes(-SUBSCRIPTION_BYTES);
            client.chargeSharedBytes(-name.length());
            clients.chargeSharedBytes(
                    subscription.topic().getSubscriberCount() == 0 ? -name.length() : 0);
        }
        if (subscriber.isEmpty()) {
            client.put(slot, null);
            client.set(Mode.SUBSCRIBER, false);
            subscriberCount--;
            client.chargeBytes(-SUBSCRIBER_BYTES);
        }
    }

    /** Ends all subscriptions of {@code client}, without notifying it. */
    public void unsubscribeFromAll(Client client) {
        for (SubscriptionType type : SubscriptionType.values()) {
            List.copyOf(getSubscribedNames(client, type))
                    .forEach(name -> unsubscribe(client, type, name));
        }
    }
}
