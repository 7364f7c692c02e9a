package org.example.commands;

import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The off-heap layout of an append-only series of doubles. Full chunks are blocks 1, 2 and so on.
 * The root has the rest, so a short series is stored inline with its key.
 *
 * <pre>
 * root: full chunks (4) | samples
 * </pre>
 */
final class Series {
    static final int CHUNK_SAMPLES = 1024;
    static final int CHUNK_BYTES = CHUNK_SAMPLES * Double.BYTES;
    static final int HEADER_BYTES = Integer.BYTES;

    private static final ValueLayout.OfDouble SAMPLE =
            ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private Series() {}

    static int getChunkCount(Blocks series) {
        return series.getInt(ROOT, 0);
    }

    static int getTailBytes(Blocks series) {
        return series.getSize(ROOT) - HEADER_BYTES;
    }

    static long getLength(Blocks series) {
        return (long) getChunkCount(series) * CHUNK_SAMPLES + getTailBytes(series) / Double.BYTES;
    }

    static double getSample(Blocks series, long index) {
        int chunk = (int) (index / CHUNK_SAMPLES);
        int offset = (int) (index % CHUNK_SAMPLES) * Double.BYTES;
        return chunk < getChunkCount(series)
                ? series.getDouble(1 + chunk, offset)
                : series.getDouble(ROOT, HEADER_BYTES + offset);
    }

    static void append(MutableBlocks series, double sample) {
        int end = series.getSize(ROOT);
        series.resize(ROOT, end + Double.BYTES);
        series.putDouble(ROOT, end, sample);
        if (getTailBytes(series) == CHUNK_BYTES) {
            series.copy(ROOT, HEADER_BYTES, addChunk(series), 0, CHUNK_BYTES);
            series.resize(ROOT, HEADER_BYTES);
        }
    }

    /**
     * Returns the block of a new chunk. No block is ever freed, so their indexes are consecutive.
     */
    static int addChunk(MutableBlocks series) {
        int block = series.allocate(CHUNK_BYTES);
        series.putInt(ROOT, 0, block);
        return block;
    }

    static double computeSum(Blocks series) {
        double sum = 0;
        for (int chunk = 0; chunk < getChunkCount(series); chunk++) {
            sum += computeSum(series.asSegment(1 + chunk));
        }
        return sum + computeSum(series.asSegment(ROOT).asSlice(HEADER_BYTES));
    }

    /** Reads the stored bytes in place, as a Vector API kernel would. */
    private static double computeSum(MemorySegment samples) {
        double sum = 0;
        for (long i = 0; i < samples.byteSize() / Double.BYTES; i++) {
            sum += samples.getAtIndex(SAMPLE, i);
        }
        return sum;
    }
}
