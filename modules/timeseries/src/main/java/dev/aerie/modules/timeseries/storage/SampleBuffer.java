package dev.aerie.modules.timeseries.storage;

import java.util.Arrays;

/** A reusable batch of decoded samples: the indexes from {@link #getStart} to {@link #getEnd}. */
public final class SampleBuffer {
    private static final int INITIAL_CAPACITY = 4;
    private static final int MAX_RETAINED_CAPACITY = 32 * 1024;

    long[] timestamps = new long[INITIAL_CAPACITY];
    double[] values = new double[INITIAL_CAPACITY];
    int start;
    int end;

    public long[] getTimestamps() {
        return timestamps;
    }

    public double[] getValues() {
        return values;
    }

    public int getStart() {
        return start;
    }

    public int getEnd() {
        return end;
    }

    public int size() {
        return end - start;
    }

    /** Empties the buffer, and releases its arrays if they are oversized. */
    public SampleBuffer clear() {
        start = 0;
        end = 0;
        if (timestamps.length > MAX_RETAINED_CAPACITY) {
            timestamps = new long[INITIAL_CAPACITY];
            values = new double[INITIAL_CAPACITY];
        }
        return this;
    }

    public SampleBuffer add(long timestamp, double value) {
        ensureFreeCapacity(1);
        timestamps[end] = timestamp;
        values[end++] = value;
        return this;
    }

    /** Drops the samples from index {@code newEnd} on. */
    public void truncate(int newEnd) {
        end = newEnd;
    }

    void ensureFreeCapacity(int count) {
        if (count > timestamps.length - end) {
            int capacity = Math.max(end + count, 2 * timestamps.length);
            timestamps = Arrays.copyOf(timestamps, capacity);
            values = Arrays.copyOf(values, capacity);
        }
    }

    /** Returns the index of the first sample at or after {@code timestamp}, or the end. */
    int findCeiling(long timestamp) {
        int index = Arrays.binarySearch(timestamps, start, end, timestamp);
        return index >= 0 ? index : -index - 1;
    }

    /** Returns the index of the first sample after {@code timestamp}, or the end. */
    int findHigher(long timestamp) {
        return timestamp == Long.MAX_VALUE ? end : findCeiling(timestamp + 1);
    }

    /** Replaces {@code removedCount} samples at {@code index} by uninitialized ones. */
    void splice(int index, int removedCount, int insertedCount) {
        ensureFreeCapacity(insertedCount);
        int source = index + removedCount;
        System.arraycopy(timestamps, source, timestamps, index + insertedCount, end - source);
        System.arraycopy(values, source, values, index + insertedCount, end - source);
        end += insertedCount - removedCount;
    }

    void reverse() {
        for (int low = start, high = end - 1; low < high; low++, high--) {
            long timestamp = timestamps[low];
            timestamps[low] = timestamps[high];
            timestamps[high] = timestamp;
            double value = values[low];
            values[low] = values[high];
            values[high] = value;
        }
    }
}
