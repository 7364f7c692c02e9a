package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.api.value.PendingList;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;

/** XINFO, which describes a stream, its groups and their consumers. */
final class StreamInfoCommands {
    private static final long DEFAULT_FULL_COUNT = 10;

    /** The value of {@code radix-tree-nodes}: nodes are indexed by one array, not a radix tree. */
    private static final int DIRECTORY_BLOCKS = 1;

    private final StreamFormatter formatter;

    StreamInfoCommands(StreamFormatter formatter) {
        this.formatter = formatter;
    }

    void install(Registrar registrar) {
        registrar.add(
                Command.named("xinfo")
                        .since("5.0.0")
                        .group("stream")
                        .summary("Inspects streams and their consumer groups.")
                        .container(),
                declareInfo("xinfo|stream", -3)
                        .summary(
                                "Returns the metadata of a stream, and with FULL its entries and groups.")
                        .syntax("key [FULL [COUNT count:integer]]")
                        .handler(this::xinfoStream),
                declareInfo("xinfo|groups", 3)
                        .summary("Returns the state of each consumer group of a stream.")
                        .syntax("key")
                        .complexity("O(N) for N groups")
                        .handler(this::xinfoGroups),
                declareInfo("xinfo|consumers", 4)
                        .summary("Returns the state of each consumer of a group.")
                        .syntax("key group")
                        .complexity("O(N) for N consumers")
                        .tips("nondeterministic_output")
                        .handler(StreamInfoCommands::xinfoConsumers));
    }

    private static CommandBuilder declareInfo(String name, int arity) {
        return declareCommand(name, arity, "5.0.0").flags(READONLY).key(2, RO, ACCESS);
    }

    private void xinfoStream(Call call, Db db, Reply reply) {
        try (var stream = openExistingStream(call, db)) {
            boolean full = call.count() > 3;
            long limit = full ? parseFullCount(call) : 0;
            reply.map(full ? 15 : 16);
            replyField("length", stream.length(), reply);
            replyField("radix-tree-keys", stream.nodeCount(), reply);
            replyField("radix-tree-nodes", DIRECTORY_BLOCKS, reply);
            replyField("last-generated-id", stream.lastId(), reply);
            replyField("max-deleted-entry-id", stream.maxDeletedId(), reply);
            replyField("entries-added", stream.entriesAdded(), reply);
            replyField("recorded-first-entry-id", stream.firstId(), reply);
            replyIdempotence(stream.idempotenceInfo(), reply);
            if (full) {
                reply.bulk("entries");
                formatter.replyEntries(stream.range(StreamId.MIN, StreamId.MAX), limit, reply);
                reply.bulk("groups");
                reply.array(stream.groups().size());
                stream.groups().forEach(group -> replyFullGroup(stream, group, limit, reply));
            } else {
                replyField("groups", stream.groups().size(), reply);
                replyBoundaryEntry("first-entry", stream.range(StreamId.MIN, StreamId.MAX), reply);
                replyBoundaryEntry(
                        "last-entry", stream.reverseRange(StreamId.MIN, StreamId.MAX), reply);
            }
        }
    }

    private static void replyIdempotence(IdempotenceInfo info, Reply reply) {
        replyField("idmp-duration", info.durationSeconds(), reply);
        replyField("idmp-maxsize", info.maxSize(), reply);
        replyField("pids-tracked", info.producerCount(), reply);
        replyField("iids-tracked", info.trackedCount(), reply);
        replyField("iids-added", info.addedCount(), reply);
        replyField("iids-duplicates", info.duplicateCount(), reply);
    }

    /**
     * Parses {@code FULL [COUNT count]}, and returns the maximum length of each list in the reply.
     */
    private static long parseFullCount(Args args) {
        boolean counted = args.count() == 6 && args.is(4, "COUNT");
        if (!args.is(3, "FULL") || !(counted || args.count() == 4)) {
            throw Errors.subcommandSyntax(args);
        }
        long count = counted ? args.asLong(5) : DEFAULT_FULL_COUNT;
        return count < 0 ? DEFAULT_FULL_COUNT : count == 0 ? Long.MAX_VALUE : count;
    }

    private void replyBoundaryEntry(String name, StreamCursor cursor, Reply reply) {
        reply.bulk(name);
        if (cursor.next()) {
            formatter.replyEntry(cursor, reply);
        } else {
            reply.nullValue();
        }
    }

    private void replyFullGroup(StreamValue stream, ConsumerGroup group, long limit, Reply reply) {
        reply.map(8);
        replyName(group.name(), reply);
        replyGroupPosition(stream, group, reply);
        replyPendingEntries(group, limit, reply);
        reply.bulk("consumers");
        reply.array(group.consumers().size());
        for (StreamConsumer consumer : group.consumers()) {
            reply.map(5);
            replyName(consumer.name(), reply);
            replyField("seen-time", consumer.seenTime(), reply);
            replyField("active-time", consumer.activeTime(), reply);
            replyPendingEntries(consumer, limit, reply);
        }
    }

    private void replyPendingEntries(PendingList list, long limit, Reply reply) {
        boolean withConsumers = list instanceof ConsumerGroup;
        replyField("pel-count", list.pendingCount(), reply);
        if (list instanceof ConsumerGroup group) {
            replyField("nacked-count", group.nackedCount(), reply);
        }
        reply.bulk("pending");
        long remaining = Math.min(limit, list.pendingCount());
        reply.array(remaining);
        for (var pending = list.pendingFrom(StreamId.MIN);
                pending != null && remaining-- > 0;
                pending = list.pendingAfter(pending.id())) {
            reply.array(withConsumers ? 4 : 3);
            formatter.replyId(pending.id(), reply);
            if (withConsumers) {
                StreamConsumer owner = pending.consumer();
                reply.bulk(owner == null ? Bytes.EMPTY : owner.name());
            }
            reply.integer(pending.deliveryTime());
            reply.integer(pending.deliveryCount());
        }
    }

    private void xinfoGroups(Call call, Db db, Reply reply) {
        try (var stream = openExistingStream(call, db)) {
            reply.array(stream.groups().size());
            for (ConsumerGroup group : stream.groups()) {
                reply.map(6);
                replyName(group.name(), reply);
                replyField("consumers", group.consumers().size(), reply);
                replyField("pending", group.pendingCount(), reply);
                replyGroupPosition(stream, group, reply);
            }
        }
    }

    private void replyGroupPosition(StreamValue stream, ConsumerGroup group, Reply reply) {
        replyField("last-delivered-id", group.lastDeliveredId(), reply);
        reply.bulk("entries-read");
        if (group.entriesRead() == ConsumerGroup.UNKNOWN) {
            reply.nullValue();
        } else {
            reply.integer(group.entriesRead());
        }
        reply.bulk("lag");
        GroupProgress.replyLag(stream, group, reply);
    }

    private static void xinfoConsumers(Call call, Db db, Reply reply) {
        try (var stream = openExistingStream(call, db)) {
            var consumers = StreamGroupCommands.requireGroup(stream, call).consumers();
            reply.array(consumers.size());
            for (StreamConsumer consumer : consumers) {
                long active = consumer.activeTime();
                reply.map(4);
                replyName(consumer.name(), reply);
                replyField("pending", consumer.pendingCount(), reply);
                replyField("idle", Math.max(0, db.now() - consumer.seenTime()), reply);
                replyField(
                        "inactive",
                        active == StreamConsumer.NEVER ? active : db.now() - active,
                        reply);
            }
        }
    }

    private static StreamValue openExistingStream(Args args, Db db) {
        StreamValue stream = db.forRead(args.arg(2), Type.STREAM);
        if (!stream.exists()) {
            stream.close();
            throw Errors.noSuchKey();
        }
        return stream;
    }

    private static void replyName(Bytes name, Reply reply) {
        reply.bulk("name");
        reply.bulk(name);
    }

    private static void replyField(String name, long number, Reply reply) {
        reply.bulk(name);
        reply.integer(number);
    }

    private void replyField(String name, StreamId id, Reply reply) {
        reply.bulk(name);
        formatter.replyId(id, reply);
    }
}
