package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/** Implements the reads of {@link Blocks} on top of one bounds-checked address lookup. */
interface BlockReader extends Blocks {
    /** The size of a block that is not allocated. */
    int UNALLOCATED = -1;

    Memory memory();

    /** Returns the size of {@code block}, or {@link #UNALLOCATED}. */
    int findSize(int block);

    /** Returns the address of {@code count} bytes, after {@link #checkRange}. */
    long getAddress(int block, int offset, long count);

    /** Pins a range for a reply, or returns null if it must be copied. */
    default @Nullable Loan pin(int block, int offset, int length) {
        return null;
    }

    static void checkRange(int block, int offset, long count, int size) {
        if ((offset | count) < 0 || offset + count > size) {
            throw createRangeException(block, offset, count, size);
        }
    }

    private static IndexOutOfBoundsException createRangeException(
            int block, int offset, long count, int size) {
        return new IndexOutOfBoundsException(
                size == UNALLOCATED
                        ? "Block " + block + " is not allocated"
                        : "%d bytes at offset %d exceed block %d, which has %d"
                                .formatted(count, offset, block, size));
    }

    @Override
    default boolean isAllocated(int block) {
        return findSize(block) != UNALLOCATED;
    }

    @Override
    default int getSize(int block) {
        int size = findSize(block);
        checkRange(block, 0, 0, size);
        return size;
    }

    @Override
    default byte getByte(int block, int offset) {
        return memory().getByte(getAddress(block, offset, Byte.BYTES));
    }

    @Override
    default short getShort(int block, int offset) {
        return memory().getShort(getAddress(block, offset, Short.BYTES));
    }

    @Override
    default int getInt(int block, int offset) {
        return memory().getInt(getAddress(block, offset, Integer.BYTES));
    }

    @Override
    default long getLong(int block, int offset) {
        return memory().getLong(getAddress(block, offset, Long.BYTES));
    }

    @Override
    default float getFloat(int block, int offset) {
        return Float.intBitsToFloat(getInt(block, offset));
    }

    @Override
    default double getDouble(int block, int offset) {
        return Double.longBitsToDouble(getLong(block, offset));
    }

    @Override
    default void getBytes(int block, int offset, byte[] target, int targetOffset, int count) {
        memory().read(getAddress(block, offset, count), target, targetOffset, count);
    }

    @Override
    default void getFloats(int block, int offset, float[] target, int targetOffset, int count) {
        memory().readFloats(
                        getAddress(block, offset, (long) count * Float.BYTES),
                        target,
                        targetOffset,
                        count);
    }

    @Override
    default int indexOf(int block, int offset, int count, byte value) {
        Memory memory = memory();
        long address = getAddress(block, offset, count);
        long lowBits = 0x0101_0101_0101_0101L;
        long pattern = Byte.toUnsignedLong(value) * lowBits;
        int index = 0;
        for (; index != (count & -Long.BYTES); index += Long.BYTES) {
            long difference = memory.getLong(address + index) ^ pattern;
            long zeroBytes = (difference - lowBits) & ~difference & (lowBits << 7);
            if (zeroBytes != 0) {
                return index + Long.numberOfTrailingZeros(zeroBytes) / Byte.SIZE;
            }
        }
        for (; index != count; index++) {
            if (memory.getByte(address + index) == value) {
                return index;
            }
        }
        return -1;
    }

    @Override
    default int compare(int block, int offset, int length, Bytes other) {
        return memory().compare(getAddress(block, offset, length), length, other);
    }

    @Override
    default ByteSource slice(int block, int offset, int length) {
        checkRange(block, offset, length, findSize(block));
        return new BlockSlice(this, block, offset, length);
    }
}
