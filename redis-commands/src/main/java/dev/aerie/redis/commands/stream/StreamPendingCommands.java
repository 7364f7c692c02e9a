package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.PendingList;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.Type;
import org.jspecify.annotations.Nullable;

/** XACK and XPENDING. */
final class StreamPendingCommands {
    private static final long NACKED_IDLE_MILLIS = -1;

    private final StreamFormatter formatter;
    private final MutableStreamId min = new MutableStreamId();
    private final MutableStreamId max = new MutableStreamId();

    StreamPendingCommands(StreamFormatter formatter) {
        this.formatter = formatter;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("xack", -4, "5.0.0")
                        .summary("Removes IDs from a group's pending entries list.")
                        .syntax("key group id...")
                        .complexity("O(log(N)) for each ID")
                        .flags(WRITE, FAST)
                        .key(1, RW, UPDATE)
                        .handler(this::xack),
                declareCommand("xpending", -3, "5.0.0")
                        .summary("Returns a summary or a range of a group's pending entries list.")
                        .syntax(
                                "key group [[IDLE min-idle-time:integer] start end count:integer [consumer]]")
                        .complexity("O(N) for N consumers, or for N pending entries scanned")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .tips("nondeterministic_output")
                        .handler(this::xpending));
    }

    private void xack(Call call, Db db, Reply reply) {
        try (var stream = db.open(call.arg(1), Type.STREAM, Db.Access.READ_WRITE)) {
            ConsumerGroup group = stream.group(call.arg(2));
            long acknowledged = 0;
            if (group != null) {
                StreamIds.validateIds(call, 3, call.count(), min);
                for (int i = 3; i < call.count(); i++) {
                    acknowledged += group.acknowledge(StreamIds.parseId(call.arg(i), min)) ? 1 : 0;
                }
            }
            if (acknowledged > 0) {
                call.propagateAsIs();
            }
            reply.integer(acknowledged);
        }
    }

    private void xpending(Call call, Db db, Reply reply) {
        if (call.count() == 3) {
            try (var stream = db.forRead(call.arg(1), Type.STREAM)) {
                replySummary(GroupDeliveries.requireGroup(stream, call.arg(2), ""), reply);
            }
            return;
        }
        if (call.count() < 6 || call.count() > 9) {
            throw Errors.syntax();
        }
        boolean filtered = call.is(3, "IDLE");
        long minIdleMillis = filtered ? call.asLong(4) : 0;
        int start = filtered ? 5 : 3;
        if (start + 2 >= call.count()) {
            throw Errors.syntax();
        }
        long limit = call.asLong(start + 2);
        StreamIds.parseRangeStart(call.arg(start), min);
        StreamIds.parseRangeEnd(call.arg(start + 1), max);
        try (var stream = db.forRead(call.arg(1), Type.STREAM)) {
            ConsumerGroup group = GroupDeliveries.requireGroup(stream, call.arg(2), "");
            PendingList list =
                    start + 3 < call.count() ? group.consumer(call.arg(start + 3)) : group;
            if (list == null) {
                reply.array(0);
            } else {
                replyPendingEntries(list, limit, minIdleMillis, db.now(), reply);
            }
        }
    }

    private void replyPendingEntries(
            PendingList list, long limit, long minIdleMillis, long now, Reply reply) {
        reply.begin();
        long count = 0;
        for (var pending = list.pendingFrom(min);
                pending != null && count < limit && !pending.id().isAfter(max);
                pending = list.pendingAfter(pending.id())) {
            StreamConsumer owner = pending.consumer();
            long idleMillis =
                    owner == null ? NACKED_IDLE_MILLIS : Math.max(0, now - pending.deliveryTime());
            if (owner == null || idleMillis >= minIdleMillis) {
                reply.array(4);
                formatter.replyId(pending.id(), reply);
                reply.bulk(owner == null ? Bytes.EMPTY : owner.name());
                reply.integer(idleMillis);
                reply.integer(pending.deliveryCount());
                count++;
            }
        }
        reply.endArray(count);
    }

    private void replySummary(ConsumerGroup group, Reply reply) {
        reply.array(4);
        reply.integer(group.pendingCount());
        replyIdOrNull(group.pendingFrom(StreamId.MIN), reply);
        replyIdOrNull(group.lastPending(), reply);
        if (group.pendingCount() == 0) {
            reply.nullArray();
            return;
        }
        var consumersWithPending =
                group.consumers().stream().filter(consumer -> consumer.pendingCount() > 0).toList();
        reply.array(consumersWithPending.size());
        for (StreamConsumer consumer : consumersWithPending) {
            reply.array(2);
            reply.bulk(consumer.name());
            reply.bulk(consumer.pendingCount());
        }
    }

    private void replyIdOrNull(PendingList.@Nullable Pending pending, Reply reply) {
        if (pending == null) {
            reply.nullValue();
        } else {
            formatter.replyId(pending.id(), reply);
        }
    }
}
