package dev.aerie.redis.store.chunk;

import dev.aerie.redis.store.memory.Memory;

/** Searches off-heap arrays of ascending unsigned 16-bit numbers. */
public final class SortedShorts {
    private SortedShorts() {}

    public static int get(Memory memory, long array, int index) {
        return (char) memory.getShort(array + (long) index * Short.BYTES);
    }

    /** Returns how many of the {@code count} numbers in {@code array} are below {@code bound}. */
    public static int countBelow(Memory memory, long array, int count, int bound) {
        if (count == 0) {
            return 0;
        }
        int index = 0;
        // The sign of a difference replaces a branch that could not be predicted.
        for (int remaining = count, half; (half = remaining >>> 1) > 0; remaining -= half) {
            index += half & ((get(memory, array, index + half) - bound) >> 31);
        }
        return index + ((get(memory, array, index) - bound) >>> 31);
    }
}
