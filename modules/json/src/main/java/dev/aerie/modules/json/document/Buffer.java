package dev.aerie.modules.json.document;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A reusable, growable byte buffer that can be edited in place. Its array always has {@link
 * #PADDING} bytes past the content, so that a loop may read and write whole words at the end.
 */
public class Buffer extends Bytes {
    public static final int PADDING = 16;
    public static final int MAX_BYTES = 1 << 30;

    private static final int MAX_RETAINED_BYTES = 1 << 20;
    private static final byte[] NO_BYTES = new byte[0];
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    public Buffer() {}

    public static long getLong(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    public static void putLong(byte[] bytes, int offset, long value) {
        LONGS.set(bytes, offset, value);
    }

    /** Copies {@code count} bytes, and may overwrite the padding after them in {@code target}. */
    public static void copyPadded(
            byte[] source, int offset, byte[] target, int targetOffset, int count) {
        if (count <= PADDING && offset + PADDING <= source.length) {
            putLong(target, targetOffset, getLong(source, offset));
            putLong(target, targetOffset + Long.BYTES, getLong(source, offset + Long.BYTES));
        } else {
            System.arraycopy(source, offset, target, targetOffset, count);
        }
    }

    /** Empties the buffer, and releases its array if that is oversized. */
    public final void clear() {
        point(array().length > MAX_RETAINED_BYTES ? NO_BYTES : array(), 0, 0);
    }

    /** Sets the length, which {@link #reserve} must have covered. */
    public final void setLength(int length) {
        point(array(), 0, length);
    }

    /** Returns the array, with capacity for {@code count} more bytes. */
    public final byte[] reserve(int count) {
        if (count > array().length - length() - PADDING) {
            grow((long) length() + count);
        }
        return array();
    }

    private void grow(long requiredBytes) {
        if (requiredBytes > MAX_BYTES) {
            throw Errors.of("JSON text or string exceeds " + MAX_BYTES + " bytes");
        }
        int capacity = Math.clamp(2L * array().length, (int) requiredBytes, MAX_BYTES) + PADDING;
        beforeGrowth(capacity);
        point(Arrays.copyOf(array(), capacity), 0, length());
    }

    /** Is called before an array of {@code capacity} bytes is allocated, and may throw. */
    protected void beforeGrowth(int capacity) {}

    public final void append(int value) {
        reserve(1)[length()] = (byte) value;
        setLength(length() + 1);
    }

    public final void append(Bytes bytes) {
        append(bytes.array(), bytes.offset(), bytes.length());
    }

    public final void append(byte[] source, int offset, int count) {
        copyPadded(source, offset, reserve(count), length(), count);
        setLength(length() + count);
    }

    /** Replaces {@code count} bytes at {@code offset} with {@code replacement}. */
    public final void splice(int offset, int count, Bytes replacement) {
        int growth = replacement.length() - count;
        byte[] bytes = reserve(Math.max(growth, 0));
        int end = offset + count;
        System.arraycopy(bytes, end, bytes, end + growth, length() - end);
        replacement.copyTo(0, bytes, offset, replacement.length());
        setLength(length() + growth);
    }

    /** Appends the content of {@code block}. */
    final void appendBlock(Blocks blocks, int block) {
        int size = blocks.getSize(block);
        blocks.getBytes(block, 0, reserve(size), length(), size);
        setLength(length() + size);
    }
}
