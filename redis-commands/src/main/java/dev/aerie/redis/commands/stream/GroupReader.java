package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.CheckedMath;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Serves the streams of an XREADGROUP call. It replies before it records any delivery, so that
 * running out of memory changes nothing.
 */
final class GroupReader {
    private static final String IN_XREADGROUP = " in XREADGROUP with GROUP option";

    /** The longest delay before a blocked CLAIM 0 sees an entry that no write has announced. */
    private static final long MIN_POLL_MILLIS = 100;

    private static final int MAX_RETAINED_PLAN_SIZE = 4096;

    private final StreamReadOptions options;
    private final StreamReadReply output;
    private final GroupDeliveries deliveries;
    private final MutableStreamId position = new MutableStreamId();

    /**
     * What the reply holds, for each stream: the number of claimed entries, the two halves of each
     * one's ID, and the number of other entries.
     */
    private LongArrayList plan = new LongArrayList();

    private int planIndex;
    private long millisUntilClaimable;

    GroupReader(StreamFormatter formatter, StreamReadOptions options, StreamReadReply output) {
        this.options = options;
        this.output = output;
        this.deliveries = new GroupDeliveries(formatter);
    }

    ConsumerGroup requireGroup(StreamValue stream, Call call) {
        return GroupDeliveries.requireGroup(stream, call.arg(options.groupIndex), IN_XREADGROUP);
    }

    /** After a call with CLAIM that found nothing: when a pending entry can next be idle enough. */
    long getMillisUntilClaimable() {
        return millisUntilClaimable;
    }

    void serveStreams(Call call, Db db, Reply reply) {
        millisUntilClaimable = Math.max(options.minIdleMillis, MIN_POLL_MILLIS);
        int endOfKeys = options.firstKey + options.keyCount;
        for (int key = options.firstKey; key < endOfKeys; ) {
            int endOfBatch = findEndOfDistinctKeys(call, key, endOfKeys);
            serveBatch(call, db, reply, key, endOfBatch);
            key = endOfBatch;
        }
        if (plan.capacity() > MAX_RETAINED_PLAN_SIZE) {
            plan = new LongArrayList();
        }
    }

    /**
     * A repeated key must see the deliveries of its earlier occurrence, so it starts a new batch.
     */
    private static int findEndOfDistinctKeys(Call call, int firstKey, int endOfKeys) {
        if (endOfKeys - firstKey == 1) {
            return endOfKeys;
        }
        Set<Bytes> seen = new HashSet<>();
        int key = firstKey;
        while (key < endOfKeys && seen.add(call.arg(key))) {
            key++;
        }
        return key;
    }

    private void serveBatch(Call call, Db db, Reply reply, int firstKey, int endOfKeys) {
        plan.clear();
        long deliveryCount = 0;
        int endOfServedKeys = firstKey;
        for (; endOfServedKeys < endOfKeys && !output.isFull(); endOfServedKeys++) {
            try (var stream =
                    db.open(call.arg(endOfServedKeys), Type.STREAM, Db.Access.READ_WRITE)) {
                ConsumerGroup group = requireGroup(stream, call);
                deliveryCount +=
                        requestsNewEntries(call.arg(endOfServedKeys + options.keyCount))
                                ? replyClaimedAndNew(stream, group, db, reply)
                                : replyHistory(
                                        stream,
                                        group.consumer(call.arg(options.groupIndex + 1)),
                                        reply);
            }
        }
        db.reserveMemory(
                options.noAck && !options.claims()
                        ? 0
                        : deliveryCount * GroupDeliveries.BYTES_PER_DELIVERY);
        planIndex = 0;
        for (int key = firstKey; key < endOfServedKeys; key++) {
            try (var stream = db.forWrite(call.arg(key), Type.STREAM)) {
                recordDeliveries(stream, call.arg(key + options.keyCount), call, db.now());
            }
        }
    }

    /**
     * Whether {@code id} requests undelivered entries. If not, it is parsed into {@link #position}.
     */
    private boolean requestsNewEntries(Bytes id) {
        // No pending entry can follow the maximum ID, and Redis treats it as ">".
        return id.is(">") || StreamIds.parseId(id, position).equals(StreamId.MAX);
    }

    /** Returns the number of entries. */
    private long replyClaimedAndNew(StreamValue stream, ConsumerGroup group, Db db, Reply reply) {
        int countIndex = plan.size();
        plan.addLong(0);
        boolean hasBegun = options.claims() && replyClaimed(stream, group, db, reply);
        int claimedCount = (plan.size() - countIndex) / 2;
        plan.setLong(countIndex, claimedCount);
        StreamCursor cursor =
                hasBegun && !output.acceptsEntry()
                        ? null
                        : seekAfter(stream, group.lastDeliveredId(), position);
        if (cursor != null && !hasBegun) {
            output.beginStream(stream.key(), reply);
        }
        boolean hasEntry = output.acceptsEntry();
        while (cursor != null && hasEntry) {
            if (options.claims()) {
                output.writeEntry(cursor, 0, 0, reply);
            } else {
                output.writeEntry(cursor, reply);
            }
            hasEntry = output.acceptsEntry() && cursor.next();
        }
        long count = hasBegun || cursor != null ? output.endStream(reply) : 0;
        plan.addLong(count - claimedCount);
        return count;
    }

    /** Returns whether an entry is claimable, and the stream's part of the reply has begun. */
    private boolean replyClaimed(StreamValue stream, ConsumerGroup group, Db db, Reply reply) {
        boolean hasBegun = false;
        ConsumerGroup.PendingCursor byAge = group.pendingByAge();
        for (var pending = byAge.next(); pending != null; pending = byAge.next()) {
            long idleMillis = Math.max(0, db.now() - pending.deliveryTime());
            if (idleMillis < options.minIdleMillis) {
                millisUntilClaimable =
                        Math.min(millisUntilClaimable, options.minIdleMillis - idleMillis);
                break;
            }
            StreamCursor entry = stream.find(pending.id());
            if (entry == null) {
                continue;
            }
            if (!hasBegun) {
                output.beginStream(stream.key(), reply);
                hasBegun = true;
            }
            if (output.acceptsEntry()) {
                db.reserveMemory(4L * Long.BYTES);
                output.writeEntry(entry, idleMillis, pending.deliveryCount(), reply);
                plan.addLong(pending.id().millis());
                plan.addLong(pending.id().sequence());
            }
            if (!output.acceptsEntry()) {
                break;
            }
        }
        return hasBegun;
    }

    /** Returns the number of entries. */
    private long replyHistory(StreamValue stream, @Nullable StreamConsumer consumer, Reply reply) {
        output.beginStream(stream.key(), reply);
        var pending = consumer == null ? null : consumer.pendingAfter(position);
        while (consumer != null && pending != null && output.acceptsEntry()) {
            StreamCursor entry = stream.find(pending.id());
            if (entry == null) {
                output.writeDeletedEntry(pending.id(), reply);
            } else {
                output.writeEntry(entry, reply);
            }
            pending = consumer.pendingAfter(pending.id());
        }
        long count = output.endStream(reply);
        plan.addLong(0);
        plan.addLong(count);
        return count;
    }

    private void recordDeliveries(StreamValue stream, Bytes id, Call call, long now) {
        ConsumerGroup group = requireGroup(stream, call);
        Bytes name = call.arg(options.groupIndex + 1);
        boolean isNew = group.consumer(name) == null;
        StreamConsumer consumer = GroupDeliveries.getOrCreateConsumer(stream, group, name, now);
        for (long claimedCount = readPlan(); claimedCount > 0; claimedCount--) {
            position.set(readPlan(), readPlan());
            long deliveryCount = Objects.requireNonNull(group.pending(position)).deliveryCount();
            deliveries.assignAndPropagate(
                    stream,
                    group,
                    consumer,
                    position,
                    now,
                    CheckedMath.incrementSaturating(deliveryCount),
                    call);
            consumer.setActiveTime(now);
        }
        long count = readPlan();
        if (!requestsNewEntries(id)) {
            recordHistory(stream, consumer, count, now);
        } else if (count > 0) {
            recordNew(stream, group, consumer, count, call, now);
        }
        if (isNew) {
            GroupDeliveries.propagateNewConsumer(stream, group, consumer, call);
        }
    }

    private long readPlan() {
        return plan.getLong(planIndex++);
    }

    private void recordNew(
            StreamValue stream,
            ConsumerGroup group,
            StreamConsumer consumer,
            long count,
            Call call,
            long now) {
        StreamCursor cursor =
                Objects.requireNonNull(seekAfter(stream, group.lastDeliveredId(), position));
        long recordedCount = 0;
        do {
            GroupProgress.advance(stream, group, cursor.id());
            if (!options.noAck) {
                deliveries.assignAndPropagate(stream, group, consumer, cursor.id(), now, 1, call);
                consumer.setActiveTime(now);
            }
        } while (++recordedCount < count && cursor.next());
        deliveries.propagatePosition(stream, group, call);
    }

    /** As in Redis, the new delivery times and counts are not propagated. */
    private void recordHistory(StreamValue stream, StreamConsumer consumer, long count, long now) {
        var pending = consumer.pendingAfter(position);
        for (long i = 0; pending != null && i < count; i++) {
            if (stream.find(pending.id()) != null) {
                consumer.assign(
                        pending.id(),
                        now,
                        CheckedMath.incrementSaturating(pending.deliveryCount()));
            }
            pending = consumer.pendingAfter(pending.id());
        }
    }

    /**
     * Returns a cursor on the first entry after {@code id}, or null. It overwrites {@code scratch}.
     */
    static @Nullable StreamCursor seekAfter(
            StreamValue stream, StreamId id, MutableStreamId scratch) {
        if (!scratch.setAfter(id)) {
            return null;
        }
        StreamCursor cursor = stream.range(scratch, StreamId.MAX);
        return cursor.next() ? cursor : null;
    }
}
