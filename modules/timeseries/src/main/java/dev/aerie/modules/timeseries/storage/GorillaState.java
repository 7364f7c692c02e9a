package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/** The state of a chunk's encoder, and so of its decoder, after some sample. */
public final class GorillaState {
    static final int BYTES = 32;
    static final int TIMESTAMP = 8;
    static final int VALUE = 24;
    private static final int DELTA = 16;

    // The first word packs two 26-bit counts and two 6-bit counts.
    private static final int COUNT_BITS = 26;
    private static final int COUNT_MASK = (1 << COUNT_BITS) - 1;
    private static final int LEADING_SHIFT = 2 * COUNT_BITS;
    private static final int TRAILING_SHIFT = LEADING_SHIFT + 6;

    /** Both zero counts of a chunk whose value has not changed yet, so that no XOR fits them. */
    private static final int INITIAL_ZEROS = 32;

    int sampleCount;
    int bitCount;
    long timestamp;
    long delta;
    long valueBits;
    int leadingZeros;
    int trailingZeros;

    static int unpackSampleCount(long firstWord) {
        return (int) firstWord & COUNT_MASK;
    }

    static int unpackBitCount(long firstWord) {
        return (int) (firstWord >>> COUNT_BITS) & COUNT_MASK;
    }

    /** Sets the state of a chunk that has at most its first sample, which takes no bits. */
    void reset(int count, long firstTimestamp, long firstValueBits) {
        sampleCount = count;
        bitCount = 0;
        timestamp = firstTimestamp;
        delta = 0;
        valueBits = firstValueBits;
        leadingZeros = INITIAL_ZEROS;
        trailingZeros = INITIAL_ZEROS;
    }

    void load(Blocks blocks, int block, int offset) {
        long firstWord = blocks.getLong(block, offset);
        sampleCount = unpackSampleCount(firstWord);
        bitCount = unpackBitCount(firstWord);
        leadingZeros = (int) (firstWord >>> LEADING_SHIFT) & 63;
        trailingZeros = (int) (firstWord >>> TRAILING_SHIFT);
        timestamp = blocks.getLong(block, offset + TIMESTAMP);
        delta = blocks.getLong(block, offset + DELTA);
        valueBits = blocks.getLong(block, offset + VALUE);
    }

    void store(MutableBlocks blocks, int block, int offset) {
        blocks.putLong(
                block,
                offset,
                sampleCount
                        | (long) bitCount << COUNT_BITS
                        | (long) leadingZeros << LEADING_SHIFT
                        | (long) trailingZeros << TRAILING_SHIFT);
        blocks.putLong(block, offset + TIMESTAMP, timestamp);
        blocks.putLong(block, offset + DELTA, delta);
        blocks.putLong(block, offset + VALUE, valueBits);
    }
}
