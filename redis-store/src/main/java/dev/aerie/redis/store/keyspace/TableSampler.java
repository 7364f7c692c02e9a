package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.index.HashIndex;

/** Draws random keys from the visible partitions of one {@link KeyTable}. */
public final class TableSampler {
    private static final int PARTITION_DRAWS = 64;
    private static final int SIZE_SAMPLES = 32;

    private final StoreContext context;
    private final HashIndex index;
    private final KeyTable table;

    TableSampler(StoreContext context, KeyTable table) {
        this.context = context;
        this.index = context.keyIndex();
        this.table = table;
    }

    /** Returns a random record, or one with a key or member TTL; 0 if there is none. */
    public long drawRecord(boolean expiring) {
        long count =
                expiring ? table.expiringKeyCount() + table.memberExpiringKeyCount() : table.size();
        int partition = count == 0 ? -1 : drawPartition(expiring);
        if (partition < 0) {
            return 0;
        }
        long root = table.rootOfPartition(partition);
        return expiring
                ? index.randomExpiringItem(root, context.random())
                : index.randomItem(root, context.random());
    }

    /**
     * Returns the cursor of a random bucket, or of one with an expiring record. There must be such
     * a record, and the result is -1 if all of them are hidden.
     */
    long drawCursor(boolean expiring) {
        int partition = drawPartition(expiring);
        if (partition < 0) {
            return -1;
        }
        long position = context.random().nextLong();
        if (expiring) {
            position =
                    index.sampler()
                            .findExpiringPosition(table.rootOfPartition(partition), position);
        }
        return KeyTable.toCursor(partition, position);
    }

    long estimateTableBytes() {
        double sampledBytes = 0;
        for (int i = 0; i < SIZE_SAMPLES; i++) {
            long record = drawRecord(false);
            sampledBytes += record == 0 ? 0 : context.getMemoryUsage(record);
        }
        return table.indexBytes() + (long) (sampledBytes / SIZE_SAMPLES * table.size());
    }

    private int drawPartition(boolean expiring) {
        int count = table.getPartitionCount();
        if (count == 1) {
            return 0;
        }
        // Searching onward at once would favour the first slot of each range that a node serves.
        int partition = 0;
        for (int draws = 0; draws < PARTITION_DRAWS + count; draws++) {
            partition =
                    draws < PARTITION_DRAWS
                            ? context.random().nextInt(count)
                            : (partition + 1) % count;
            long root = table.rootOfPartition(partition);
            if (root != 0
                    && !table.isHidden(partition)
                    && (expiring ? index.expiringSize(root) : index.size(root)) > 0) {
                return partition;
            }
        }
        return -1;
    }
}
