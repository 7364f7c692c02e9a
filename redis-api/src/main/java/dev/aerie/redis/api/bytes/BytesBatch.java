package dev.aerie.redis.api.bytes;

import java.util.Objects;

/** A reusable list of short strings in one array, which a reply takes in one call. */
public final class BytesBatch {
    /** The length of the longest string. */
    public static final int MAX_LENGTH = 255;

    public static final int MAX_COUNT = 64;

    /** The strings must lie in this many bytes at the start of the array. */
    public static final int CAPACITY_BYTES = 4096;

    /** Lets a reader load two words from the start of any string. */
    private static final int SLACK_BYTES = 2 * Long.BYTES;

    private final byte[] array = new byte[CAPACITY_BYTES + SLACK_BYTES];
    private final int[] offsets = new int[MAX_COUNT];
    private final int[] lengths = new int[MAX_COUNT];
    private int count;
    private int totalBytes;

    public BytesBatch() {}

    public void clear() {
        count = 0;
        totalBytes = 0;
    }

    /**
     * Adds the string at {@code offset} of the array, which may be written before or afterwards.
     */
    public void add(int offset, int length) {
        offsets[count] = offset;
        lengths[count++] = Objects.checkIndex(length, MAX_LENGTH + 1);
        totalBytes += length;
    }

    public byte[] getArray() {
        return array;
    }

    public int getCount() {
        return count;
    }

    public int getTotalBytes() {
        return totalBytes;
    }

    public int getOffset(int index) {
        return offsets[index];
    }

    public int getLength(int index) {
        return lengths[index];
    }
}
