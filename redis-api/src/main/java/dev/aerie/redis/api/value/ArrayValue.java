package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A sparse array of strings. Indexes are unsigned, from 0 to {@link #MAX_INDEX}, so compare them
 * with {@link Long#compareUnsigned}.
 */
public interface ArrayValue extends Value {
    /** The highest index, 2<sup>64</sup> - 2. */
    long MAX_INDEX = -2;

    /** Iterates over existing elements. It is valid until the next call on its handle. */
    interface Cursor {
        /** The {@link #getScale} of an element that is stored as text. */
        int NOT_A_NUMBER = -1;

        /** The highest {@link #getScale}. */
        int MAX_SCALE = 31;

        boolean next();

        long index();

        /** Returns a view of the element, valid until the next call. */
        ByteSource element();

        /**
         * Returns the number of decimals of an element that is stored as a number, or {@link
         * #NOT_A_NUMBER}. Text can still spell a number, such as {@code 1e3}.
         */
        int getScale();

        /** Returns an element that is stored as a number, times 10 to the {@link #getScale}. */
        long getUnscaledValue();
    }

    /**
     * How the elements are stored. A slice holds the elements of {@code sliceSize} consecutive
     * indexes, and only slices with elements exist.
     */
    record Layout(int sliceSize, long sliceCount, long directoryCapacity) {}

    /** Totals over all slices. A capacity is a number of element slots. */
    record SliceStats(
            long denseCount,
            long denseCapacity,
            long denseElementCount,
            long sparseCount,
            long sparseCapacity) {}

    /** Returns the number of existing elements. */
    long size();

    /** Returns the highest index that has an element plus one, unsigned. */
    long length();

    /** Returns a view of the element, valid until the next call, or null if there is none. */
    @Nullable ByteSource get(long index);

    /** Stores {@code element}, and returns whether {@code index} was empty. */
    boolean set(long index, Bytes element);

    /** Removes the elements from {@code first} to {@code last}, and returns their number. */
    long removeRange(long first, long last);

    /** Returns the number of elements from {@code first} to {@code last}. */
    long countRange(long first, long last);

    /** Iterates from {@code start} to {@code end} inclusive, descending if that is lower. */
    Cursor scan(long start, long end);

    /**
     * Keeps only the elements of {@code count} indexes from {@code first} on, wrapping around at
     * {@link #length}, and moves them to the indexes from 0 on. The insert index becomes {@code
     * count}.
     */
    void rotate(long first, long count);

    /** Returns the index that ARINSERT writes next. It is above {@link #MAX_INDEX} at the end. */
    long getInsertIndex();

    /** Sets the insert index of an array that exists. */
    void setInsertIndex(long index);

    /** Returns the layout of an array that exists. */
    Layout getLayout();

    /** Visits every slice of an array that exists. */
    SliceStats computeSliceStats();
}
