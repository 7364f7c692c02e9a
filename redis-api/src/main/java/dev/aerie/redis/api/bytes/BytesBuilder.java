package dev.aerie.redis.api.bytes;

import java.util.Arrays;

/** A reusable, growable byte buffer. */
public final class BytesBuilder extends Bytes {
    private static final int INITIAL_BYTES = 64;
    private static final int MAX_RETAINED_BYTES = 64 * 1024;
    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

    public BytesBuilder() {
        point(new byte[INITIAL_BYTES], 0, 0);
    }

    /** Empties the builder, and releases its array if that is oversized. */
    public BytesBuilder clear() {
        point(array().length > MAX_RETAINED_BYTES ? new byte[INITIAL_BYTES] : array(), 0, 0);
        return this;
    }

    /**
     * Appends {@code count} bytes for the caller to fill, and returns their offset in the array.
     */
    public int extend(int count) {
        int start = length();
        point(ensureCapacity(count), 0, start + count);
        return start;
    }

    public BytesBuilder append(byte value) {
        int at = extend(1);
        array()[at] = value;
        return this;
    }

    public BytesBuilder append(ByteSource source) {
        int count = source.length();
        int at = extend(count);
        source.copyTo(0, array(), at, count);
        return this;
    }

    /** Appends the text in UTF-8. */
    public BytesBuilder append(String text) {
        return append(Bytes.of(text));
    }

    public BytesBuilder appendLong(long number) {
        byte[] target = ensureCapacity(Longs.MAX_BYTES);
        point(target, 0, Longs.format(number, target, length()));
        return this;
    }

    /** Appends the number as Redis prints a score. */
    public BytesBuilder appendDouble(double number) {
        byte[] target = ensureCapacity(Doubles.MAX_BYTES);
        point(target, 0, Doubles.format(number, target, length()));
        return this;
    }

    private byte[] ensureCapacity(int count) {
        byte[] array = array();
        if (count <= array.length - length()) {
            return array;
        }
        int doubled = (int) Math.min(2L * array.length, MAX_ARRAY_BYTES);
        return Arrays.copyOf(array, Math.max(Math.addExact(length(), count), doubled));
    }
}
