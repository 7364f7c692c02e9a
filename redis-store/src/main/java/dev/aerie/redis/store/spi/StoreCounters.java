package dev.aerie.redis.store.spi;

/** The store's statistics counters since the last reset. */
public final class StoreCounters {
    public long hits;
    public long misses;

    /** Large values that were freed in slices, and the values of flushed databases. */
    public long lazyFreedValues;

    /** Blocks that compaction has moved, counting records only. */
    public long relocatedRecords;

    public void reset() {
        hits = 0;
        misses = 0;
        lazyFreedValues = 0;
        relocatedRecords = 0;
    }
}
