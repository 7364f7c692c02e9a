package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.PendingList;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.CheckedMath;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * XCLAIM and XAUTOCLAIM, which transfer pending entries to another consumer. Both write their reply
 * before any change, so that a failed reply leaves the group unchanged.
 */
final class StreamClaimCommands {
    private static final int FIRST_ID = 5;
    private static final long DEFAULT_COUNT = 100;
    private static final long MAX_COUNT = Long.MAX_VALUE / 16;
    private static final long ATTEMPTS_PER_ENTRY = 10;
    private static final long NOT_GIVEN = -1;

    /** The heap cost of one ID: its copy and its list slots. */
    private static final int HEAP_BYTES_PER_ID = 64;

    private final StreamFormatter formatter;
    private final GroupDeliveries deliveries;
    private final StreamRemovals removals;
    private final MutableStreamId id = new MutableStreamId();

    StreamClaimCommands(StreamFormatter formatter) {
        this.formatter = formatter;
        this.deliveries = new GroupDeliveries(formatter);
        this.removals = new StreamRemovals(formatter);
    }

    void install(Registrar registrar) {
        registrar.add(
                declareClaim("xclaim", "5.0.0")
                        .summary("Transfers idle pending entries to a consumer, by ID.")
                        .syntax(
                                "key group consumer min-idle-time id... [IDLE ms:integer] [TIME unix-time-milliseconds:unix-time] [RETRYCOUNT count:integer] [FORCE] [JUSTID] [LASTID lastid]")
                        .key(1, RW, UPDATE)
                        .handler(this::xclaim),
                declareClaim("xautoclaim", "6.2.0")
                        .summary(
                                "Scans a group's pending entries, and transfers idle ones to a consumer.")
                        .syntax(
                                "key group consumer min-idle-time start [COUNT count:integer] [JUSTID]")
                        .key(1, RW, DELETE)
                        .handler(this::xautoclaim));
    }

    private static CommandBuilder declareClaim(String name, String since) {
        return declareCommand(name, -6, since)
                .complexity("O(log(N)) for each entry")
                .flags(WRITE, FAST)
                .tips("nondeterministic_output");
    }

    private void xclaim(Call call, Db db, Reply reply) {
        try (var stream = db.open(call.arg(1), Type.STREAM, Db.Access.READ_WRITE)) {
            ConsumerGroup group = GroupDeliveries.requireGroup(stream, call.arg(2), "");
            var options = new ClaimOptions(call, "XCLAIM", db.now());
            int endOfIds = FIRST_ID;
            while (endOfIds < call.count() && StreamIds.tryParseId(call.arg(endOfIds), id)) {
                endOfIds++;
            }
            options.parseXclaimOptions(call, endOfIds);
            var claim = new ClaimBatch(stream, group, options, db);
            Set<StreamId> seen = new HashSet<>();
            for (int i = FIRST_ID; i < endOfIds; i++) {
                StreamIds.parseId(call.arg(i), id);
                claim.selectEntry(id, !seen.add(id.copy()));
            }
            claim.replyClaimed(reply);
            boolean advances = options.lastId.isAfter(group.lastDeliveredId());
            claim.reserveMemory();
            if (advances) {
                group.setPosition(options.lastId, group.entriesRead());
            }
            claim.apply(call);
            if (advances && claim.claimed.isEmpty()) {
                deliveries.propagatePosition(stream, group, call);
            }
        }
    }

    private void xautoclaim(Call call, Db db, Reply reply) {
        var options = new ClaimOptions(call, "XAUTOCLAIM", db.now());
        StreamIds.parseRangeStart(call.arg(FIRST_ID), id);
        long count = DEFAULT_COUNT;
        for (int index = FIRST_ID + 1; index < call.count(); index++) {
            if (index + 1 < call.count() && call.is(index, "COUNT")) {
                count = call.asLong(++index, 1, MAX_COUNT, "COUNT must be > 0");
            } else if (call.is(index, "JUSTID")) {
                options.justId = true;
            } else {
                throw Errors.syntax();
            }
        }
        try (var stream = db.open(call.arg(1), Type.STREAM, Db.Access.READ_WRITE)) {
            ConsumerGroup group = GroupDeliveries.requireGroup(stream, call.arg(2), "");
            var claim = new ClaimBatch(stream, group, options, db);
            var next = group.pendingFrom(id);
            for (long attempts = count * ATTEMPTS_PER_ENTRY;
                    next != null
                            && attempts > 0
                            && claim.claimed.size() + claim.deleted.size() < count;
                    attempts--) {
                id.set(next.id());
                claim.selectEntry(id, false);
                next = group.pendingAfter(id);
            }
            reply.array(3);
            formatter.replyId(next == null ? StreamId.MIN : next.id(), reply);
            claim.replyClaimed(reply);
            reply.array(claim.deleted.size());
            claim.deleted.forEach(dropped -> formatter.replyId(dropped, reply));
            claim.reserveMemory();
            claim.apply(call);
        }
    }

    /** The options that select entries and set their delivery time and count. */
    private static final class ClaimOptions {
        private final long now;
        private final long minIdleMillis;
        private final MutableStreamId lastId = new MutableStreamId();
        private long deliveryTime;
        private long deliveryCount = NOT_GIVEN;
        private boolean force;
        private boolean justId;

        ClaimOptions(Args args, String commandName, long now) {
            this.now = now;
            minIdleMillis = args.asLong(4, "Invalid min-idle-time argument for " + commandName);
            deliveryTime = now;
        }

        void parseXclaimOptions(Args args, int from) {
            for (int index = from; index < args.count(); index++) {
                boolean hasValue = index + 1 < args.count();
                if (args.is(index, "FORCE")) {
                    force = true;
                } else if (args.is(index, "JUSTID")) {
                    justId = true;
                } else if (hasValue && args.is(index, "IDLE")) {
                    deliveryTime =
                            now - args.asLong(++index, "Invalid IDLE option argument for XCLAIM");
                } else if (hasValue && args.is(index, "TIME")) {
                    deliveryTime = args.asLong(++index, "Invalid TIME option argument for XCLAIM");
                } else if (hasValue && args.is(index, "RETRYCOUNT")) {
                    deliveryCount =
                            args.asLong(++index, "Invalid RETRYCOUNT option argument for XCLAIM");
                } else if (hasValue && args.is(index, "LASTID")) {
                    StreamIds.parseId(args.arg(++index), lastId);
                } else {
                    throw Errors.of(
                            "Unrecognized XCLAIM option '" + args.arg(index).toLatin1() + "'");
                }
            }
            // A client's clock may be ahead of the server's, so the time is clamped, not rejected.
            if (deliveryTime < 0 || deliveryTime > now) {
                deliveryTime = now;
            }
        }

        boolean allowsClaim(PendingList.@Nullable Pending pending) {
            return pending == null
                    ? force
                    : pending.consumer() == null || isIdleSince(pending.deliveryTime());
        }

        boolean isIdleSince(long unixMillis) {
            return minIdleMillis <= 0 || now - unixMillis >= minIdleMillis;
        }

        long getNextDeliveryCount(PendingList.@Nullable Pending pending) {
            if (deliveryCount >= 0) {
                return deliveryCount;
            }
            long count = pending == null ? 1 : pending.deliveryCount();
            return justId ? count : CheckedMath.incrementSaturating(count);
        }
    }

    /** The entries that one call claims or drops, selected first and applied after the reply. */
    private final class ClaimBatch {
        private final StreamValue stream;
        private final ConsumerGroup group;
        private final ClaimOptions options;
        private final Db db;

        /** The ids of {@link #claimed} and {@link #deleted}, in the order of their selection. */
        private final List<StreamId> selected = new ArrayList<>();

        private final List<StreamId> claimed = new ArrayList<>();

        /** Pending IDs whose entries have been deleted. */
        private final List<StreamId> deleted = new ArrayList<>();

        ClaimBatch(StreamValue stream, ConsumerGroup group, ClaimOptions options, Db db) {
            this.stream = stream;
            this.group = group;
            this.options = options;
            this.db = db;
        }

        /** Decides what happens to {@code candidate}, as if the earlier ids had been applied. */
        void selectEntry(StreamId candidate, boolean isRepeated) {
            db.reserveMemory(HEAP_BYTES_PER_ID);
            var pending = group.pending(candidate);
            if (stream.find(candidate) == null) {
                if (pending != null && !isRepeated) {
                    selected.add(candidate.copy());
                    deleted.add(selected.getLast());
                }
            } else if (options.allowsClaim(pending)
                    && (!isRepeated || options.isIdleSince(options.deliveryTime))) {
                selected.add(candidate.copy());
                claimed.add(selected.getLast());
            }
        }

        /** Must precede the first change. */
        void reserveMemory() {
            db.reserveMemory((long) claimed.size() * GroupDeliveries.BYTES_PER_DELIVERY);
        }

        void apply(Call call) {
            boolean isNewConsumer = group.consumer(call.arg(3)) == null;
            StreamConsumer consumer =
                    GroupDeliveries.getOrCreateConsumer(stream, group, call.arg(3), options.now);
            int droppedCount = 0;
            for (StreamId entryId : selected) {
                if (droppedCount < deleted.size() && entryId.equals(deleted.get(droppedCount))) {
                    removals.acknowledge(stream, group, entryId, call);
                    droppedCount++;
                } else {
                    long deliveryCount = options.getNextDeliveryCount(group.pending(entryId));
                    deliveries.assignAndPropagate(
                            stream,
                            group,
                            consumer,
                            entryId,
                            options.deliveryTime,
                            deliveryCount,
                            call);
                    consumer.setActiveTime(options.now);
                }
            }
            if (isNewConsumer) {
                GroupDeliveries.propagateNewConsumer(stream, group, consumer, call);
            }
        }

        void replyClaimed(Reply reply) {
            reply.array(claimed.size());
            for (StreamId entryId : claimed) {
                if (options.justId) {
                    formatter.replyId(entryId, reply);
                } else {
                    formatter.replyEntry(Objects.requireNonNull(stream.find(entryId)), reply);
                }
            }
        }
    }
}
