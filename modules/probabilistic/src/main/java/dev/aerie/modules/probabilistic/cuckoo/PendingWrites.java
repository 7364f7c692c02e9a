package dev.aerie.modules.probabilistic.cuckoo;

import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * The displacements of one insertion, as a hash table from slot to fingerprint. They are applied
 * only if the insertion succeeds, so one that fails is not a write.
 */
final class PendingWrites {
    private static final long MIXING_MULTIPLIER = 0x9e3779b97f4a7c15L;

    /** Each is a slot above its fingerprint's byte, or 0 if it is free. */
    private long[] entries = {};

    private int[] usedIndexes = {};
    private int usedCount;

    /** Discards all writes, and ensures a capacity of {@code maxCount}. */
    void reset(int maxCount) {
        while (usedCount > 0) {
            entries[usedIndexes[--usedCount]] = 0;
        }
        if (usedIndexes.length < maxCount) {
            usedIndexes = new int[maxCount];
            entries = new long[4 * Integer.highestOneBit(maxCount)];
        }
    }

    /** Records a write of {@code fingerprint}, and returns the one that it displaces. */
    int swap(Blocks blocks, PagedArray slots, long slot, int fingerprint) {
        int index = (int) ((slot * MIXING_MULTIPLIER) >>> Integer.SIZE) & (entries.length - 1);
        while (entries[index] != 0 && entries[index] >>> Byte.SIZE != slot) {
            index = (index + 1) & (entries.length - 1);
        }
        int displaced = (int) entries[index] & 0xff;
        if (displaced == 0) {
            usedIndexes[usedCount++] = index;
            displaced = slots.getByte(blocks, slot);
        }
        entries[index] = (slot << Byte.SIZE) | fingerprint;
        return displaced;
    }

    void apply(MutableBlocks blocks, PagedArray slots) {
        for (int i = 0; i < usedCount; i++) {
            long entry = entries[usedIndexes[i]];
            slots.putByte(blocks, entry >>> Byte.SIZE, (int) entry);
        }
    }
}
