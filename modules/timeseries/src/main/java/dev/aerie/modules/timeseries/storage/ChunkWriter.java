package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * Appends samples to one of the {@link Chunks}, between an {@code open} call and {@link #close}.
 */
final class ChunkWriter {
    /** The {@code maxBits} of a chunk that grows as needed. */
    static final int UNLIMITED = Integer.MAX_VALUE;

    /** The bits of an XOR window's position: 5 for the leading zeros, and 6 for the width. */
    private static final int WINDOW_HEADER_BITS = 11;

    private static final int MAX_LEADING_ZEROS = 31;

    private final GorillaState state = new GorillaState();
    private int chunk;
    private int chunkOffset;
    private int capacity;

    /** The bits of the incomplete word. */
    private long word;

    /** Continues after the last sample of {@code targetChunk}. */
    void open(Blocks series, int targetChunk) {
        selectChunk(series, targetChunk);
        loadState(series, chunkOffset);
    }

    /** Drops the samples of {@code segment} and all later ones, and continues there. */
    void openAtSegment(MutableBlocks series, int targetChunk, int segment) {
        selectChunk(series, targetChunk);
        if (segment > 0) {
            loadState(series, chunkOffset + Chunks.getCheckpointOffset(segment));
        } else {
            word = 0;
            storeFirstSample(series, 0, 0, 0);
        }
    }

    private void selectChunk(Blocks series, int targetChunk) {
        chunk = targetChunk;
        chunkOffset = Chunks.getOffset(targetChunk);
        capacity =
                targetChunk == Blocks.ROOT
                        ? Series.getTailCapacity(series)
                        : series.getSize(targetChunk);
    }

    private void loadState(Blocks series, int stateOffset) {
        state.load(series, chunk, stateOffset);
        word =
                series.getLong(chunk, chunkOffset + Chunks.getWordOffset(state.bitCount))
                        & ~(-1L << state.bitCount);
    }

    private void storeFirstSample(MutableBlocks series, int count, long timestamp, long valueBits) {
        state.reset(count, timestamp, valueBits);
        series.putLong(chunk, chunkOffset + Chunks.FIRST_TIMESTAMP, timestamp);
        series.putLong(chunk, chunkOffset + Chunks.FIRST_VALUE, valueBits);
    }

    /** Appends a sample, or returns false if the chunk would then exceed {@code maxBits}. */
    boolean tryAppend(MutableBlocks series, long timestamp, double value, int maxBits) {
        long valueBits = Double.doubleToLongBits(value); // which has one pattern for all NaNs
        if (state.sampleCount == 0) {
            storeFirstSample(series, 1, timestamp, valueBits);
            return true;
        }
        long delta = timestamp - state.timestamp;
        long deltaOfDeltas = delta - state.delta;
        int prefixBits = getPrefixBits(deltaOfDeltas);
        boolean isLongDelta = prefixBits == Chunks.LONG_DELTA_PREFIX_BITS;

        // The control bits of the value, and the position of a new window.
        long control = 0;
        int controlBits = 1;
        long xor = valueBits ^ state.valueBits;
        int leadingZeros = state.leadingZeros;
        int trailingZeros = state.trailingZeros;
        int windowBits = 0;
        if (xor != 0) {
            int leading = Math.min(Long.numberOfLeadingZeros(xor), MAX_LEADING_ZEROS);
            int trailing = Long.numberOfTrailingZeros(xor);
            control = 0b01;
            controlBits = 2;
            if (leading < leadingZeros
                    || trailing < trailingZeros
                    || leading + trailing >= leadingZeros + trailingZeros + WINDOW_HEADER_BITS) {
                leadingZeros = leading;
                trailingZeros = trailing;
                control = 0b11 | (long) leading << 2 | (63L - leading - trailing) << 7;
                controlBits += WINDOW_HEADER_BITS;
            }
            windowBits = Long.SIZE - leadingZeros - trailingZeros;
        }

        int width = getDeltaWidth(prefixBits);
        int deltaBits = isLongDelta ? prefixBits + Long.SIZE : prefixBits + 1 + width;
        int startBit = state.bitCount;
        int endBit = startBit + deltaBits + controlBits + windowBits;
        if (endBit > maxBits) {
            return false;
        }
        if (Chunks.getUsedBytes(endBit) > capacity) {
            grow(series, Chunks.getUsedBytes(endBit));
        }
        long prefix = ~(-1L << prefixBits);
        if (isLongDelta) {
            writeBits(series, prefix, prefixBits);
            writeBits(series, deltaOfDeltas, Long.SIZE);
            writeBits(series, control, controlBits);
        } else {
            long deltaCode = prefix | (deltaOfDeltas & ~(-1L << width)) << (prefixBits + 1);
            writeBits(series, deltaCode | control << deltaBits, deltaBits + controlBits);
        }
        writeBits(series, xor >>> trailingZeros, windowBits);

        state.sampleCount++;
        state.timestamp = timestamp;
        state.delta = delta;
        state.valueBits = valueBits;
        state.leadingZeros = leadingZeros;
        state.trailingZeros = trailingZeros;
        if ((startBit ^ endBit) >= Chunks.SEGMENT_BITS) {
            state.store(
                    series,
                    chunk,
                    chunkOffset + Chunks.getCheckpointOffset(endBit / Chunks.SEGMENT_BITS));
        }
        return true;
    }

    /** Returns the number of one bits that select the narrowest code for {@code deltaOfDeltas}. */
    private static int getPrefixBits(long deltaOfDeltas) {
        if (deltaOfDeltas == 0) {
            return 0;
        }
        int signedBits =
                Long.SIZE + 1 - Long.numberOfLeadingZeros(deltaOfDeltas ^ deltaOfDeltas >> 63);
        int prefixBits = 1;
        while (prefixBits < Chunks.LONG_DELTA_PREFIX_BITS
                && getDeltaWidth(prefixBits) < signedBits) {
            prefixBits++;
        }
        return prefixBits;
    }

    private static int getDeltaWidth(int prefixBits) {
        return (int) (Chunks.DELTA_WIDTHS >>> (prefixBits * Byte.SIZE)) & 0xff;
    }

    /** Appends the lowest {@code count} bits of {@code bits}, whose other bits must be zero. */
    private void writeBits(MutableBlocks series, long bits, int count) {
        int position = state.bitCount;
        word |= bits << position;
        if ((position & 63) + count >= Long.SIZE) {
            series.putLong(chunk, chunkOffset + Chunks.getWordOffset(position), word);
            word = bits >>> 1 >>> ~position;
        }
        state.bitCount = position + count;
    }

    private void grow(MutableBlocks series, int neededBytes) {
        int fullBytes = Chunks.getUsedBytes(Chunks.getNominalSize(series, chunk) * Byte.SIZE);
        capacity =
                neededBytes <= fullBytes
                        ? Math.min(neededBytes + neededBytes / 2, fullBytes)
                        : neededBytes + neededBytes / 16;
        if (chunk == Blocks.ROOT) {
            Series.setTailCapacity(series, capacity);
        } else {
            series.resize(chunk, capacity);
        }
    }

    /** Stores the state. Only the last chunk keeps free capacity. */
    void close(MutableBlocks series) {
        series.putLong(chunk, chunkOffset + Chunks.getWordOffset(state.bitCount), word);
        state.store(series, chunk, chunkOffset);
        if (chunk != Blocks.ROOT) {
            series.resize(chunk, Chunks.getUsedBytes(state.bitCount));
        }
    }
}
