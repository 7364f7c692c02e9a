package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Read access to an off-heap value: numbered blocks of bytes that the store owns. Block {@link
 * #ROOT} exists as long as the value does, and the others are allocated by the type's commands.
 *
 * <p>Numbers are little-endian and need no alignment. Every method throws {@link
 * IndexOutOfBoundsException} if {@code block} is not allocated or the range exceeds it.
 */
public interface Blocks {
    /** The index of the block that every value has. */
    int ROOT = 0;

    /** The maximum size of one block. */
    int MAX_BLOCK_BYTES = 16 << 20;

    /** Returns whether {@code block} is allocated. */
    boolean isAllocated(int block);

    /** Returns the size of {@code block} in bytes. */
    int getSize(int block);

    byte getByte(int block, int offset);

    short getShort(int block, int offset);

    int getInt(int block, int offset);

    long getLong(int block, int offset);

    float getFloat(int block, int offset);

    double getDouble(int block, int offset);

    /** Copies {@code count} bytes to {@code target}. */
    void getBytes(int block, int offset, byte[] target, int targetOffset, int count);

    /** Copies {@code count} floats to {@code target}. */
    void getFloats(int block, int offset, float[] target, int targetOffset, int count);

    /**
     * Returns the index of the first {@code value} among {@code count} bytes from {@code offset}
     * on, or -1.
     */
    int indexOf(int block, int offset, int count, byte value);

    /** Compares {@code length} stored bytes with {@code other}, as {@link Bytes#compareTo} does. */
    int compare(int block, int offset, int length, Bytes other);

    /**
     * Returns a view of a range, for a reply or for saving. Nothing is copied to the heap, and a
     * reply sends a long range directly from the block. Each read of the view is checked again.
     */
    ByteSource slice(int block, int offset, int length);

    /**
     * Returns {@code block} as a read-only segment, for SIMD kernels and bulk copies. Use unaligned
     * layouts with it. It is closed by the next write to the key, and when this object expires.
     */
    MemorySegment asSegment(int block);
}
