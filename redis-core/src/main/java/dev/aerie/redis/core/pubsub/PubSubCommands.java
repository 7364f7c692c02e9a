package dev.aerie.redis.core.pubsub;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.MAY_REPLICATE;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.PUBSUB;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.protocol.RespWriter;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The pub/sub commands: SUBSCRIBE, UNSUBSCRIBE and PUBLISH with their variants, and PUBSUB. */
final class PubSubCommands {
    private final PubSub pubSub;

    private PubSubCommands(PubSub pubSub) {
        this.pubSub = pubSub;
    }

    static void register(CommandTable table, PubSub pubSub) {
        var commands = new PubSubCommands(pubSub);
        commands.declareSubscribing(table);
        commands.declarePublishing(table);
        commands.declareListing(table);
    }

    private void declareSubscribing(CommandTable table) {
        table.add(
                declare("subscribe", -2, "2.0.0", NOSCRIPT, DENYOOM)
                        .summary("Subscribes to channels.")
                        .syntax("channel...")
                        .handler((call, _, _) -> subscribe(call, SubscriptionType.CHANNEL)),
                InternalFlag.ALLOW_SUBSCRIBER,
                InternalFlag.SUBSCRIBES_TO_CHANNELS);
        table.add(
                declare("psubscribe", -2, "2.0.0", NOSCRIPT, DENYOOM)
                        .summary("Subscribes to the channels that match glob-style patterns.")
                        .syntax("pattern:pattern...")
                        .handler((call, _, _) -> subscribe(call, SubscriptionType.PATTERN)),
                InternalFlag.ALLOW_SUBSCRIBER,
                InternalFlag.SUBSCRIBES_TO_PATTERNS);
        table.add(
                declare("ssubscribe", -2, "7.0.0", NOSCRIPT, DENYOOM)
                        .summary("Subscribes to shard channels.")
                        .syntax("shardchannel...")
                        .keys(1, -1, 1, KeyFlag.NOT_KEY)
                        .handler((call, _, _) -> subscribe(call, SubscriptionType.SHARD_CHANNEL)),
                InternalFlag.ALLOW_SUBSCRIBER,
                InternalFlag.SUBSCRIBES_TO_CHANNELS);
        table.add(
                declare("unsubscribe", -1, "2.0.0", NOSCRIPT)
                        .summary("Unsubscribes from the given channels, or from all.")
                        .syntax("[channel...]")
                        .handler((call, _, _) -> unsubscribe(call, SubscriptionType.CHANNEL)),
                InternalFlag.ALLOW_SUBSCRIBER);
        table.add(
                declare("punsubscribe", -1, "2.0.0", NOSCRIPT)
                        .summary("Unsubscribes from the given patterns, or from all.")
                        .syntax("[pattern:pattern...]")
                        .handler((call, _, _) -> unsubscribe(call, SubscriptionType.PATTERN)),
                InternalFlag.ALLOW_SUBSCRIBER);
        table.add(
                declare("sunsubscribe", -1, "7.0.0", NOSCRIPT)
                        .summary("Unsubscribes from the given shard channels, or from all.")
                        .syntax("[shardchannel...]")
                        .keys(1, -1, 1, KeyFlag.NOT_KEY)
                        .handler((call, _, _) -> unsubscribe(call, SubscriptionType.SHARD_CHANNEL)),
                InternalFlag.ALLOW_SUBSCRIBER);
    }

    private void declarePublishing(CommandTable table) {
        table.add(
                declare("publish", 3, "2.0.0", FAST, MAY_REPLICATE)
                        .summary(
                                "Publishes a message to a channel, and returns the number of receivers.")
                        .syntax("channel message")
                        .handler((call, _, reply) -> {
                            reply.integer(pubSub.publish(call.arg(1), call.arg(2)));
                            pubSub.relay(false, call.arg(1), call.arg(2));
                            call.propagateAsIs();
                        }),
                InternalFlag.PUBLISHES);
        table.add(
                declare("spublish", 3, "7.0.0", FAST, MAY_REPLICATE)
                        .summary(
                                "Publishes a message to a shard channel, and returns the number of receivers.")
                        .syntax("shardchannel message")
                        .key(1, KeyFlag.NOT_KEY)
                        .handler((call, _, reply) -> {
                            reply.integer(pubSub.publishToShard(call.arg(1), call.arg(2)));
                            pubSub.relay(true, call.arg(1), call.arg(2));
                            call.propagateAsIs();
                        }),
                InternalFlag.PUBLISHES);
    }

    private void declareListing(CommandTable table) {
        table.add(
                Command.named("pubsub")
                        .since("2.8.0")
                        .group("pubsub")
                        .summary("Inspects channels and their subscribers.")
                        .container(),
                declare("pubsub|channels", -2, "2.8.0")
                        .summary("Lists the channels that have subscribers.")
                        .syntax("[pattern:pattern]")
                        .handler((call, _, reply) ->
                                listChannels(call, SubscriptionType.CHANNEL, reply)),
                declare("pubsub|shardchannels", -2, "7.0.0")
                        .summary("Lists the shard channels that have subscribers.")
                        .syntax("[pattern:pattern]")
                        .handler((call, _, reply) ->
                                listChannels(call, SubscriptionType.SHARD_CHANNEL, reply)),
                declare("pubsub|numsub", -2, "2.8.0")
                        .summary(
                                "Returns the number of subscribers of each channel, without pattern subscriptions.")
                        .syntax("[channel...]")
                        .handler((call, _, reply) ->
                                countSubscribers(call, SubscriptionType.CHANNEL, reply)),
                declare("pubsub|shardnumsub", -2, "7.0.0")
                        .summary("Returns the number of subscribers of each shard channel.")
                        .syntax("[shardchannel...]")
                        .handler((call, _, reply) ->
                                countSubscribers(call, SubscriptionType.SHARD_CHANNEL, reply)),
                declare("pubsub|numpat", 2, "2.8.0")
                        .summary("Returns the number of distinct patterns that have subscribers.")
                        .handler((_, _, reply) ->
                                reply.integer(pubSub.getTopics(SubscriptionType.PATTERN).size())));
    }

    private static CommandBuilder declare(String name, int arity, String since, Flag... flags) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .flags(PUBSUB, LOADING, STALE)
                .flags(flags);
    }

    private void subscribe(Call call, SubscriptionType type) {
        if (type == SubscriptionType.SHARD_CHANNEL && !call.canBlock()) {
            throw Errors.of("SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
        }
        Client client = Client.of(call);
        for (int i = 1; i < call.count(); i++) {
            pubSub.subscribe(client, type, call.arg(i));
            writeConfirmation(client, type, type.getSubscribeWord(), call.arg(i));
        }
    }

    private void unsubscribe(Call call, SubscriptionType type) {
        Client client = Client.of(call);
        List<Bytes> names =
                call.count() == 1
                        ? List.copyOf(pubSub.getSubscribedNames(client, type))
                        : IntStream.range(1, call.count()).mapToObj(call::arg).toList();
        for (Bytes name : names) {
            pubSub.unsubscribe(client, type, name);
            writeConfirmation(client, type, type.getUnsubscribeWord(), name);
        }
        if (names.isEmpty()) {
            writeConfirmation(client, type, type.getUnsubscribeWord(), null);
        }
    }

    /** A confirmation stands where a reply would, but CLIENT REPLY does not silence it. */
    private void writeConfirmation(
            Client client, SubscriptionType type, String word, @Nullable Bytes name) {
        RespWriter out = client.is(Mode.MUTED) ? client.push() : client.reply();
        out.push(3);
        out.bulk(word);
        if (name == null) {
            out.nullValue();
        } else {
            out.bulk(name);
        }
        out.integer(
                type == SubscriptionType.SHARD_CHANNEL
                        ? pubSub.getShardChannels(client).size()
                        : pubSub.getChannels(client).size() + pubSub.getPatterns(client).size());
    }

    private void listChannels(Call call, SubscriptionType type, Reply reply) {
        if (call.count() > 3) {
            throw Errors.subcommandSyntax(call);
        }
        List<Bytes> names =
                pubSub.getTopics(type)
                        .names()
                        .filter(name -> call.count() == 2 || Glob.matches(call.arg(2), name))
                        .toList();
        reply.array(names.size());
        names.forEach(reply::bulk);
    }

    private void countSubscribers(Call call, SubscriptionType type, Reply reply) {
        reply.array(2L * (call.count() - 2));
        for (int i = 2; i < call.count(); i++) {
            Topic topic = pubSub.getTopics(type).find(call.arg(i));
            reply.bulk(call.arg(i));
            reply.integer(topic == null ? 0 : topic.getSubscriberCount());
        }
    }
}
