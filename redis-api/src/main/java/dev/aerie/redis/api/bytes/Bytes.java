package dev.aerie.redis.api.bytes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A range of a byte array, compared by content.
 *
 * <p>Arguments and elements are returned as views, which their owner reuses for other bytes. Use
 * {@link #copy()} to retain one.
 */
public class Bytes implements ByteSource, Comparable<Bytes> {
    public static final Bytes EMPTY = of(new byte[0]);

    /** Randomly seeded, so that clients cannot cause hash collisions. */
    private static final Hasher64 HASHER = Hashing.komihash5_0(new SecureRandom().nextLong());

    private byte[] array;
    private int offset;
    private int length;

    /** For views, which start empty. */
    protected Bytes() {
        this(new byte[0], 0, 0);
    }

    private Bytes(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
    }

    /** Wraps the array without copying it. */
    public static Bytes of(byte[] array) {
        return new Bytes(array, 0, array.length);
    }

    /** The text in UTF-8. */
    public static Bytes of(String text) {
        return of(text.getBytes(UTF_8));
    }

    /** Encodes {@code text} with one byte for each character; the inverse of {@link #toLatin1}. */
    public static Bytes ofLatin1(String text) {
        return of(text.getBytes(ISO_8859_1));
    }

    /** Returns a copy of {@code source} that is safe to retain. */
    public static Bytes copyOf(ByteSource source) {
        var copy = new byte[source.length()];
        source.copyTo(0, copy, 0, copy.length);
        return of(copy);
    }

    /** The number in decimal. */
    public static Bytes of(long number) {
        return of(Long.toString(number));
    }

    /** Points this view at other bytes. */
    protected final void point(byte[] array, int offset, int length) {
        if (this.array != array) { // skips the collector's write barrier in the usual case
            this.array = array;
        }
        this.offset = offset;
        this.length = length;
    }

    /** The array that holds the bytes, from {@link #offset()} on. Do not write to it. */
    public final byte[] array() {
        return array;
    }

    public final int offset() {
        return offset;
    }

    @Override
    public final int length() {
        return length;
    }

    public final boolean isEmpty() {
        return length == 0;
    }

    public final byte byteAt(int index) {
        return array[offset + Objects.checkIndex(index, length)];
    }

    /** Returns the first index of the byte at or after {@code from}, or -1. */
    public final int indexOf(char symbol, int from) {
        for (int i = from; i < length; i++) {
            if (array[offset + i] == (byte) symbol) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public final void copyTo(int from, byte[] target, int targetOffset, int count) {
        Objects.checkFromIndexSize(from, count, length);
        System.arraycopy(array, offset + from, target, targetOffset, count);
    }

    /** A part of these bytes, sharing their array. */
    public final Bytes slice(int from, int to) {
        Objects.checkFromToIndex(from, to, length);
        return new Bytes(array, offset + from, to - from);
    }

    /**
     * Returns a {@link #slice} of the first {@code maxLength} bytes, or of all if there are fewer.
     */
    public final Bytes prefix(int maxLength) {
        return slice(0, Math.min(length, maxLength));
    }

    /** Returns a copy that is safe to retain. */
    public final Bytes copy() {
        return of(toArray());
    }

    public final byte[] toArray() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }

    /** Returns whether these bytes equal the upper-case ASCII {@code keyword}, ignoring case. */
    public final boolean is(String keyword) {
        if (length != keyword.length()) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            int letter = array[offset + i];
            if ((letter >= 'a' && letter <= 'z' ? letter - ('a' - 'A') : letter)
                    != keyword.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Orders by unsigned bytes, as {@code memcmp} does. */
    @Override
    public final int compareTo(Bytes other) {
        return Arrays.compareUnsigned(
                array,
                offset,
                offset + length,
                other.array,
                other.offset,
                other.offset + other.length);
    }

    @Override
    public final boolean equals(@Nullable Object object) {
        return object instanceof Bytes other
                && Arrays.equals(
                        array,
                        offset,
                        offset + length,
                        other.array,
                        other.offset,
                        other.offset + other.length);
    }

    @Override
    public final int hashCode() {
        return (int) HASHER.hashBytesToLong(array, offset, length);
    }

    /** Decodes one character for each byte, so that an error message preserves binary data. */
    public final String toLatin1() {
        return new String(array, offset, length, ISO_8859_1);
    }

    /** The bytes read as UTF-8. */
    @Override
    public final String toString() {
        return new String(array, offset, length, UTF_8);
    }
}
