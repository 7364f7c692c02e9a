package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.index.IndexSampler;
import dev.aerie.redis.store.memory.Memory;

/**
 * A few dozen random records from all databases, prefetched into the CPU cache. It takes whole
 * buckets, and takes each step for all of them before the next, so that the cache misses overlap.
 */
public final class KeySample {
    private static final int BUCKETS = 8;

    private final StoreContext context;
    private final Memory memory;
    private final IndexSampler sampler;
    private final DatabaseTables tables;
    private final int[] databases = new int[BUCKETS];
    private final long[] cursors = new long[BUCKETS];
    private final long[] buckets = new long[BUCKETS];
    private final long[] records = new long[BUCKETS * IndexSampler.BUCKET_ITEMS];
    private final int[] bucketOfRecord = new int[records.length];
    private int size;

    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    public KeySample(StoreContext context, DatabaseTables tables) {
        this.context = context;
        this.memory = context.memory();
        this.sampler = context.keyIndex().sampler();
        this.tables = tables;
    }

    /**
     * Draws a new sample, and returns false if there is nothing to draw from.
     *
     * @param expiring whether to draw only keys that have a TTL, or fields with one
     */
    public boolean draw(boolean expiring) {
        if (!chooseBuckets(expiring)) {
            return false;
        }
        prefetch(buckets, BUCKETS);
        int count = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            for (int end = sampler.collect(buckets[bucket], expiring, records, count);
                    count < end; ) {
                bucketOfRecord[count++] = bucket;
            }
        }
        size = count;
        prefetch(records, count);
        return true;
    }

    /** Shares the buckets among the databases in proportion to their keys. */
    private boolean chooseBuckets(boolean expiring) {
        long total = 0;
        for (int database = 0; database < tables.count(); database++) {
            total += countKeys(tables.get(database), expiring);
        }
        if (total == 0) {
            return false;
        }
        long point = context.random().nextLong(total);
        for (int database = 0, bucket = 0; bucket < BUCKETS; database++) {
            KeyTable table = tables.get(database);
            for (point -= BUCKETS * countKeys(table, expiring); point < 0; point += total) {
                databases[bucket] = database;
                cursors[bucket] = table.sampler().drawCursor(expiring);
                if (cursors[bucket] < 0) {
                    return false;
                }
                buckets[bucket] = table.bucketAt(cursors[bucket]);
                bucket++;
            }
        }
        return true;
    }

    private static long countKeys(KeyTable table, boolean expiring) {
        return expiring ? table.expiringKeyCount() : table.size();
    }

    private void prefetch(long[] addresses, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += memory.getByte(addresses[i]);
        }
        prefetchChecksum = sum;
    }

    public int size() {
        return size;
    }

    public long record(int index) {
        return records[index];
    }

    public int database(int index) {
        return databases[bucketOfRecord[index]];
    }

    /** Where the record was found. */
    public long cursor(int index) {
        return cursors[bucketOfRecord[index]];
    }

    /** Whether a record of any earlier sample is still where it was found, and so may be read. */
    public boolean isStillPresent(KeyTable table, long cursor, long record) {
        long bucket = table.bucketAt(cursor);
        return bucket != 0 && sampler.containsItem(bucket, record);
    }
}
