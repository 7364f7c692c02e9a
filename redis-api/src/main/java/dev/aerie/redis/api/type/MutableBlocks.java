package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.ByteSource;

/**
 * Write access to an off-heap value. While a snapshot is saving the value, the first write to a
 * block copies that block, so blocks that are written often should not exceed about 64 KB.
 *
 * <p>A value that has only a small root block is stored inline in its key's record.
 */
public interface MutableBlocks extends Blocks {
    /**
     * Allocates a zero-filled block of {@code size} bytes, and returns its index. Until a block is
     * freed, indexes are consecutive from 1. Freed indexes are reused.
     *
     * @throws IllegalArgumentException if {@code size} is negative or above {@link
     *     #MAX_BLOCK_BYTES}
     * @throws OutOfMemoryError as {@code Db.reserveMemory} does
     */
    int allocate(int size);

    /** Truncates {@code block} or extends it with zeros. It throws as {@link #allocate} does. */
    void resize(int block, int size);

    /** Frees {@code block}, which must not be {@link #ROOT}. */
    void free(int block);

    /**
     * Changes the bytes that count as this value's memory beyond its blocks. A type that allocates
     * a large structure lazily reserves all of it at first, and releases the size of each block
     * that it allocates. Reserved bytes count against {@code maxmemory} and the machine's memory.
     *
     * @throws IllegalArgumentException if the total would be negative
     * @throws OutOfMemoryError as {@link #allocate} does
     */
    void addReservedBytes(long delta);

    void putByte(int block, int offset, byte value);

    void putShort(int block, int offset, short value);

    void putInt(int block, int offset, int value);

    void putLong(int block, int offset, long value);

    void putFloat(int block, int offset, float value);

    void putDouble(int block, int offset, double value);

    void putBytes(int block, int offset, ByteSource source);

    /** Stores {@code count} floats from {@code source}. */
    void putFloats(int block, int offset, float[] source, int sourceOffset, int count);

    /** Sets {@code count} bytes to {@code value}. */
    void fill(int block, int offset, int count, byte value);

    /** Copies {@code count} bytes within this value. The ranges may overlap. */
    void copy(int sourceBlock, int sourceOffset, int targetBlock, int targetOffset, int count);
}
