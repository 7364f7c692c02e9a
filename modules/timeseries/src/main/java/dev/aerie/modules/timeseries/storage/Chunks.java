package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * The layout of a chunk: samples in the Gorilla encoding (Pelkonen et al., VLDB 2015), with the bit
 * layout of RedisTimeSeries.
 *
 * <pre>
 * chunk:   final state (32) | nominal size (4) | first timestamp (8) | first value (8) | segment ...
 * segment: bits (512) | checkpoint (32)
 * </pre>
 *
 * A checkpoint is the {@link GorillaState} after the sample that reaches the end of its segment. So
 * a query or an update starts within 512 bytes of its timestamp, and decodes into a small buffer.
 *
 * <p>Only the used bytes are allocated. The nominal size is what Redis would allocate: it decides
 * where a chunk ends, and is reported and saved. An uncompressed series has this layout too, and
 * counts 16 nominal bytes for each sample.
 *
 * <p>A chunk is named by its block. The last chunk of a series lies within {@link Blocks#ROOT}.
 */
public final class Chunks {
    /** The chunk before the first and after the last. */
    public static final int NONE = -1;

    /** The largest nominal size, which keeps a chunk's counts within {@link GorillaState}. */
    static final int MAX_NOMINAL_BYTES = 4 << 20;

    static final int UNCOMPRESSED_SAMPLE_BYTES = 16;
    static final int SEGMENT_BYTES = 512;
    static final int SEGMENT_BITS = SEGMENT_BYTES * Byte.SIZE;

    /** The widths of a delta of deltas after 1 to 5 one bits and a zero bit, one in each byte. */
    static final long DELTA_WIDTHS = 0x20_0f_0b_08_05_00L;

    /** The number of one bits before a delta of deltas that takes 64 bits. */
    static final int LONG_DELTA_PREFIX_BITS = 6;

    static final int NOMINAL_SIZE = GorillaState.BYTES;
    static final int FIRST_TIMESTAMP = NOMINAL_SIZE + Integer.BYTES;
    static final int FIRST_VALUE = FIRST_TIMESTAMP + Long.BYTES;
    private static final int HEADER_BYTES = FIRST_VALUE + Long.BYTES;

    private Chunks() {}

    static int getOffset(int chunk) {
        return chunk == Blocks.ROOT ? Series.TAIL_CHUNK : 0;
    }

    /** Returns the offset, within a chunk, of the 64-bit word that has bit {@code bitIndex}. */
    static int getWordOffset(int bitIndex) {
        return HEADER_BYTES
                + (bitIndex >>> 6) * Long.BYTES
                + (bitIndex >>> 12) * GorillaState.BYTES;
    }

    /** Returns the offset, within a chunk, of the state at which {@code segment} starts. */
    static int getCheckpointOffset(int segment) {
        return getWordOffset(segment * SEGMENT_BITS) - GorillaState.BYTES;
    }

    /** Returns the size of a chunk with {@code bitCount} bits, up to the word of the next bit. */
    static int getUsedBytes(int bitCount) {
        return getWordOffset(bitCount) + Long.BYTES;
    }

    public static int getSampleCount(Blocks series, int chunk) {
        return GorillaState.unpackSampleCount(series.getLong(chunk, getOffset(chunk)));
    }

    static int getBitCount(Blocks series, int chunk) {
        return GorillaState.unpackBitCount(series.getLong(chunk, getOffset(chunk)));
    }

    static int getLastSegment(Blocks series, int chunk) {
        return getBitCount(series, chunk) / SEGMENT_BITS;
    }

    public static int getNominalSize(Blocks series, int chunk) {
        return series.getInt(chunk, getOffset(chunk) + NOMINAL_SIZE);
    }

    static void setNominalSize(MutableBlocks series, int chunk, int size) {
        series.putInt(chunk, getOffset(chunk) + NOMINAL_SIZE, size);
    }

    public static long getFirstTimestamp(Blocks series, int chunk) {
        return series.getLong(chunk, getOffset(chunk) + FIRST_TIMESTAMP);
    }

    static long getFirstValueBits(Blocks series, int chunk) {
        return series.getLong(chunk, getOffset(chunk) + FIRST_VALUE);
    }

    public static long getLastTimestamp(Blocks series, int chunk) {
        return series.getLong(chunk, getOffset(chunk) + GorillaState.TIMESTAMP);
    }

    /** Returns the segment that has the first sample at or after {@code timestamp}, or the last. */
    static int findSegment(Blocks series, int chunk, long timestamp) {
        int low = 0;
        for (int high = getLastSegment(series, chunk); low < high; ) {
            int middle = (low + high + 1) >>> 1;
            int checkpoint = getOffset(chunk) + getCheckpointOffset(middle);
            if (series.getLong(chunk, checkpoint + GorillaState.TIMESTAMP) < timestamp) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
