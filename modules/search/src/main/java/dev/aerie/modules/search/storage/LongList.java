package dev.aerie.modules.search.storage;

import java.util.Arrays;

/** A reusable, growable list of longs. */
public final class LongList {
    private static final int INITIAL_CAPACITY = 8;
    private static final int MAX_RETAINED_CAPACITY = 8_192;

    private long[] values = new long[INITIAL_CAPACITY];
    private int size;

    public int size() {
        return size;
    }

    public long get(int index) {
        return values[index];
    }

    public void add(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, size * 2);
        }
        values[size++] = value;
    }

    /** Empties the list, and releases its array if that is oversized. */
    public LongList clear() {
        if (values.length > MAX_RETAINED_CAPACITY) {
            values = new long[INITIAL_CAPACITY];
        }
        size = 0;
        return this;
    }

    /** Sorts the values in ascending order, and removes duplicates. */
    public void sortDistinct() {
        if (size < 2) {
            return;
        }
        Arrays.sort(values, 0, size);
        int distinctCount = 1;
        for (int i = 1; i < size; i++) {
            if (values[i] != values[distinctCount - 1]) {
                values[distinctCount++] = values[i];
            }
        }
        size = distinctCount;
    }

    /** Returns whether this sorted list has {@code value}. */
    public boolean containsSorted(long value) {
        return Arrays.binarySearch(values, 0, size, value) >= 0;
    }
}
