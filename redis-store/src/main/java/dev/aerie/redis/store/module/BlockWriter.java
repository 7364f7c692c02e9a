package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.Objects;

/** Implements the writes of {@link MutableBlocks} on top of one bounds-checked address lookup. */
interface BlockWriter extends BlockReader, MutableBlocks {
    /** As {@link #getAddress}, after copy-on-write. The block may have moved. */
    long getWritableAddress(int block, int offset, long count);

    @Override
    default void putByte(int block, int offset, byte value) {
        memory().putByte(getWritableAddress(block, offset, Byte.BYTES), value);
    }

    @Override
    default void putShort(int block, int offset, short value) {
        memory().putShort(getWritableAddress(block, offset, Short.BYTES), value);
    }

    @Override
    default void putInt(int block, int offset, int value) {
        memory().putInt(getWritableAddress(block, offset, Integer.BYTES), value);
    }

    @Override
    default void putLong(int block, int offset, long value) {
        memory().putLong(getWritableAddress(block, offset, Long.BYTES), value);
    }

    @Override
    default void putFloat(int block, int offset, float value) {
        putInt(block, offset, Float.floatToRawIntBits(value));
    }

    @Override
    default void putDouble(int block, int offset, double value) {
        putLong(block, offset, Double.doubleToRawLongBits(value));
    }

    @Override
    default void putBytes(int block, int offset, ByteSource source) {
        // Another source may run a module's code, which must not happen while an address is held.
        Bytes bytes = source instanceof Bytes onHeap ? onHeap : Bytes.copyOf(source);
        int length = bytes.length();
        memory().write(
                        getWritableAddress(block, offset, length),
                        bytes.array(),
                        bytes.offset(),
                        length);
    }

    @Override
    default void putFloats(int block, int offset, float[] source, int sourceOffset, int count) {
        Objects.checkFromIndexSize(sourceOffset, count, source.length);
        memory().writeFloats(
                        getWritableAddress(block, offset, (long) count * Float.BYTES),
                        source,
                        sourceOffset,
                        count);
    }

    @Override
    default void fill(int block, int offset, int count, byte value) {
        memory().fill(getWritableAddress(block, offset, count), count, value);
    }

    @Override
    default void copy(
            int sourceBlock, int sourceOffset, int targetBlock, int targetOffset, int count) {
        BlockReader.checkRange(sourceBlock, sourceOffset, count, findSize(sourceBlock));
        long target = getWritableAddress(targetBlock, targetOffset, count);
        memory().copy(getAddress(sourceBlock, sourceOffset, count), target, count);
    }
}
