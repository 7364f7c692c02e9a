package dev.aerie.redis.store.keyspace;

import java.util.BitSet;

/**
 * What compaction can infer about a record from its address alone. Nearly all records stay where
 * they are, and reading one and its span's header would cost two cache misses.
 *
 * <p>A granule is an aligned range that lies within one span. Both tables are indexed by the low
 * bits of its number, and a collision only means that a record is read after all.
 */
final class CompactionHints {
    private static final int SHIFT = 16;
    private static final int INDIRECT_BITS = 1 << 18;
    private static final int MAX_RETAINED_GRANULES = 1 << 18;

    /** Where a record that owns a body has ever been. A body may move although its record stays. */
    private final BitSet indirectGranules = new BitSet();

    private int[] retainedGranules = new int[1];

    void markIndirect(long record) {
        indirectGranules.set(getGranuleIndex(record) & (INDIRECT_BITS - 1));
    }

    void beginPass(long touchedBytes) {
        retainedGranules =
                new int
                        [Math.clamp(
                                4 * Long.highestOneBit(touchedBytes >> SHIFT),
                                1,
                                MAX_RETAINED_GRANULES)];
    }

    /** Notes that this pass leaves the record's span as it is. */
    void markRetained(long record) {
        int number = getGranuleIndex(record);
        retainedGranules[number & (retainedGranules.length - 1)] = number + 1;
    }

    boolean canSkip(long record) {
        int number = getGranuleIndex(record);
        return retainedGranules[number & (retainedGranules.length - 1)] == number + 1
                && !indirectGranules.get(number & (INDIRECT_BITS - 1));
    }

    private static int getGranuleIndex(long record) {
        return (int) (record >>> SHIFT);
    }
}
