package dev.aerie.modules.hnsw;

import java.util.Arrays;

/** A binary min-heap. With complemented values it serves as a max-heap. */
final class LongHeap {
    private static final int INITIAL_CAPACITY = 256;
    private static final int MAX_RETAINED_CAPACITY = 16 * 1024;

    private long[] values = new long[INITIAL_CAPACITY];
    private int size;

    int size() {
        return size;
    }

    void clear() {
        size = 0;
        if (values.length > MAX_RETAINED_CAPACITY) {
            values = new long[INITIAL_CAPACITY];
        }
    }

    long peek() {
        return values[0];
    }

    void push(long value) {
        if (size + 1 == values.length) {
            values = Arrays.copyOf(values, 2 * values.length);
        }
        siftUp(size++, value);
    }

    long pop() {
        long top = values[0];
        replaceTop(values[--size]);
        return top;
    }

    /** Moves the gap down to a leaf, and {@code value} up from there. */
    void replaceTop(long value) {
        long[] heap = values;
        heap[size] = Long.MAX_VALUE;
        int index = 0;
        for (int child = 1; child < size; child = 2 * index + 1) {
            long left = heap[child];
            long right = heap[child + 1];
            heap[index] = Math.min(left, right);
            index = child + (right < left ? 1 : 0);
        }
        siftUp(index, value);
    }

    private void siftUp(int start, long value) {
        long[] heap = values;
        int index = start;
        while (index > 0 && value < heap[(index - 1) >> 1]) {
            heap[index] = heap[(index - 1) >> 1];
            index = (index - 1) >> 1;
        }
        heap[index] = value;
    }
}
