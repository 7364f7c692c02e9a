package dev.aerie.redis.store.stream;

import static dev.aerie.redis.store.stream.StreamGroup.DELIVERY_NUMBER;
import static dev.aerie.redis.store.stream.StreamGroup.DELIVERY_TIME;

import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.memory.Memory;
import java.util.function.LongSupplier;

/**
 * Orders a group's pending entries for XREADGROUP CLAIM: the NACKed ones first, then by delivery
 * time, and ties by delivery number.
 *
 * <p>First deliveries ascend in both ID and time, so the PEL itself orders them. Only the others
 * are in an index, and a cursor merges the two. A record of the PEL that is in the index has its
 * delivery number complemented.
 *
 * <pre>
 * index record: rank (8) | delivery number (8) | ID (16)
 * </pre>
 */
final class DeliveryOrder {
    static final int INDEX_RECORD_BYTES = 2 * IdTable.ID_BYTES;

    /** The rank of any other entry is its delivery time, and at least 1. */
    static final long NACKED_RANK = 0;

    private final Memory memory;
    private final IdTable deliveries;
    private final IdTable index;
    private final MutableStreamId key = new MutableStreamId();

    // The bounds of the records that are not in the index.
    private final MutableStreamId minUnindexedId = new MutableStreamId();
    private final MutableStreamId maxUnindexedId = new MutableStreamId();
    private long maxUnindexedRank;
    private long unindexedCount;

    private long nextDeliveryNumber;

    DeliveryOrder(StreamAllocator blocks, IdTable deliveries) {
        this.memory = blocks.memory();
        this.deliveries = deliveries;
        this.index = new IdTable(blocks, INDEX_RECORD_BYTES);
    }

    /** The NACKed entries are its first records. */
    IdTable getIndex() {
        return index;
    }

    /** Adds the writable PEL {@code record} of {@code id}, whose time and consumer are set. */
    void add(long record, StreamId id) {
        long rank = getRank(record);
        long number = nextDeliveryNumber++;
        if (rank != NACKED_RANK
                && (unindexedCount == 0
                        || (rank >= maxUnindexedRank && id.isAfter(maxUnindexedId)))) {
            if (unindexedCount++ == 0) {
                minUnindexedId.set(id);
            }
            maxUnindexedId.set(id);
            maxUnindexedRank = rank;
            memory.putLong(record + DELIVERY_NUMBER, number);
        } else {
            key.set(rank, number);
            long indexRecord = index.put(key);
            memory.putLong(indexRecord + IdTable.ID_BYTES, id.millis());
            memory.putLong(indexRecord + IdTable.ID_BYTES + Long.BYTES, id.sequence());
            memory.putLong(record + DELIVERY_NUMBER, ~number);
        }
    }

    /** Must precede a change to the time or consumer of the PEL {@code record}, or its removal. */
    void remove(long record) {
        long number = memory.getLong(record + DELIVERY_NUMBER);
        if (number >= 0) {
            unindexedCount--;
        } else {
            key.set(getRank(record), ~number);
            index.remove(key);
        }
    }

    void copyFrom(DeliveryOrder source) {
        index.copyFrom(source.index);
        minUnindexedId.set(source.minUnindexedId);
        maxUnindexedId.set(source.maxUnindexedId);
        maxUnindexedRank = source.maxUnindexedRank;
        unindexedCount = source.unindexedCount;
        nextDeliveryNumber = source.nextDeliveryNumber;
    }

    /**
     * Returns a supplier of the PEL's records and then {@link IdTable#NONE}, valid until a change.
     */
    LongSupplier openCursor() {
        long first =
                unindexedCount == 0
                        ? IdTable.NONE
                        : findUnindexed(deliveries.next(minUnindexedId, true));
        if (first != IdTable.NONE) {
            deliveries.readId(first, minUnindexedId);
        }
        return new MergeCursor(first);
    }

    /**
     * Returns the first record from {@code start} on that is not in the index. There must be one.
     */
    private long findUnindexed(long start) {
        long record = start;
        while (memory.getLong(record + DELIVERY_NUMBER) < 0) {
            record = getSuccessor(deliveries, record);
        }
        return record;
    }

    private long getSuccessor(IdTable table, long record) {
        table.readId(record, key);
        return table.next(key, false);
    }

    private long getRank(long record) {
        return StreamGroup.isNacked(memory, record)
                ? NACKED_RANK
                : Math.max(memory.getLong(record + DELIVERY_TIME), NACKED_RANK + 1);
    }

    private final class MergeCursor implements LongSupplier {
        private long remainingUnindexedCount = unindexedCount;
        private long unindexed;
        private long indexed = index.next(StreamId.MIN, true);

        MergeCursor(long firstUnindexed) {
            unindexed = firstUnindexed;
        }

        @Override
        public long getAsLong() {
            if (remainingUnindexedCount > 0) {
                unindexed = findUnindexed(unindexed);
                if (indexed == IdTable.NONE || isUnindexedOlder()) {
                    long record = unindexed;
                    unindexed = getSuccessor(deliveries, record);
                    remainingUnindexedCount--;
                    return record;
                }
            }
            if (indexed == IdTable.NONE) {
                return IdTable.NONE;
            }
            index.readId(indexed + IdTable.ID_BYTES, key);
            long record = deliveries.find(key);
            indexed = getSuccessor(index, indexed);
            return record;
        }

        private boolean isUnindexedOlder() {
            index.readId(indexed, key);
            return key.compareTo(getRank(unindexed), memory.getLong(unindexed + DELIVERY_NUMBER))
                    > 0;
        }
    }
}
