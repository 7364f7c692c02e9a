package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbFieldOutput;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Saves and loads chunks as the RDB fields of RedisTimeSeries.
 *
 * <pre>
 * compressed:   size | samples | bits | first value | first timestamp | last timestamp | last delta |
 *               last value | leading zeros | trailing zeros | string of size bytes
 * uncompressed: first timestamp | samples | size | string of size bytes
 * </pre>
 */
public final class ChunkSerializer {
    private static final int TAIL = Blocks.ROOT;
    private static final int COMPRESSED_FIELD_COUNT = 11;
    private static final int UNCOMPRESSED_FIELD_COUNT = 4;

    /** The fields of the final state, which decoding yields again. */
    private static final int STATE_FIELD_COUNT = 5;

    private final ChunkReader reader = new ChunkReader();
    private final SampleBuffer samples = new SampleBuffer();

    public void save(Blocks series, int chunk, RdbFieldOutput out) {
        var data = new byte[Chunks.getNominalSize(series, chunk)];
        if (Series.isUncompressed(series)) {
            saveUncompressed(series, chunk, data, out);
        } else {
            saveCompressed(series, chunk, data, out);
        }
        out.writeString(Bytes.of(data));
    }

    private void saveUncompressed(Blocks series, int chunk, byte[] data, RdbFieldOutput out) {
        reader.readSuffix(series, chunk, 0, samples.clear());
        ByteBuffer pairs = ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < samples.end; i++) {
            pairs.putLong(samples.timestamps[i]).putDouble(samples.values[i]);
        }
        out.writeUnsigned(Chunks.getFirstTimestamp(series, chunk));
        out.writeUnsigned(samples.end);
        out.writeUnsigned(data.length);
    }

    private static void saveCompressed(Blocks series, int chunk, byte[] data, RdbFieldOutput out) {
        var state = new GorillaState();
        state.load(series, chunk, Chunks.getOffset(chunk));
        int usedBytes = Math.ceilDiv(state.bitCount, Byte.SIZE);
        for (int position = 0; position < usedBytes; position += Chunks.SEGMENT_BYTES) {
            series.getBytes(
                    chunk,
                    Chunks.getOffset(chunk) + Chunks.getWordOffset(position * Byte.SIZE),
                    data,
                    position,
                    Math.min(Chunks.SEGMENT_BYTES, usedBytes - position));
        }
        out.writeUnsigned(data.length);
        out.writeUnsigned(state.sampleCount);
        out.writeUnsigned(state.bitCount);
        out.writeUnsigned(Chunks.getFirstValueBits(series, chunk));
        out.writeUnsigned(Chunks.getFirstTimestamp(series, chunk));
        out.writeUnsigned(state.timestamp);
        out.writeSigned(state.delta);
        out.writeUnsigned(state.valueBits);
        out.writeUnsigned(state.leadingZeros);
        out.writeUnsigned(state.trailingZeros);
    }

    /**
     * Appends the next chunk of {@code in} to {@code series}, or returns false if it has not
     * arrived.
     */
    public boolean load(RdbFieldInput in, MutableBlocks series) {
        boolean isUncompressed = Series.isUncompressed(series);
        if (!in.request(isUncompressed ? UNCOMPRESSED_FIELD_COUNT : COMPRESSED_FIELD_COUNT)) {
            return false;
        }
        if (isUncompressed) {
            loadUncompressed(in, series);
        } else {
            loadCompressed(in, series);
        }
        return true;
    }

    private void loadUncompressed(RdbFieldInput in, MutableBlocks series) {
        in.readUnsigned(); // the first timestamp, which the data has too
        long sampleCount = in.readUnsigned();
        Bytes data = readData(in, in.readUnsigned());
        checkRange("sample count", sampleCount, data.length() / Chunks.UNCOMPRESSED_SAMPLE_BYTES);
        ByteBuffer pairs =
                ByteBuffer.wrap(data.array(), data.offset(), data.length())
                        .order(ByteOrder.LITTLE_ENDIAN);
        samples.clear();
        for (int i = 0; i < sampleCount; i++) {
            samples.add(pairs.getLong(), pairs.getDouble());
        }
        checkAscending(getLastTimestamp(series));
        if (beginChunk(series, sampleCount, data.length())) {
            var writer = new ChunkWriter();
            writer.openAtSegment(series, TAIL, 0);
            for (int i = 0; i < sampleCount; i++) {
                writer.tryAppend(
                        series, samples.timestamps[i], samples.values[i], ChunkWriter.UNLIMITED);
            }
            writer.close(series);
        }
    }

    private void loadCompressed(RdbFieldInput in, MutableBlocks series) {
        long size = in.readUnsigned();
        long sampleCount = in.readUnsigned();
        long bitCount = in.readUnsigned();
        long firstValueBits = in.readUnsigned();
        long firstTimestamp = in.readUnsigned();
        for (int i = 0; i < STATE_FIELD_COUNT; i++) {
            in.readUnsigned();
        }
        Bytes data = readData(in, size);
        checkRange("bit count", bitCount, size * Byte.SIZE);
        checkRange("sample count", sampleCount, bitCount / 2 + 1);
        long previousTimestamp = getLastTimestamp(series);
        if (beginChunk(series, sampleCount, data.length())) {
            var state = new GorillaState();
            state.reset((int) sampleCount, firstTimestamp, firstValueBits);
            state.bitCount = (int) bitCount;
            copyBitsToTail(series, state, data);
            rebuildCheckpoints(series, state, previousTimestamp);
        }
    }

    private static void copyBitsToTail(MutableBlocks series, GorillaState state, Bytes data) {
        Series.setTailCapacity(series, Chunks.getUsedBytes(state.bitCount));
        state.store(series, TAIL, Series.TAIL_CHUNK);
        series.putLong(TAIL, Series.TAIL_CHUNK + Chunks.FIRST_TIMESTAMP, state.timestamp);
        series.putLong(TAIL, Series.TAIL_CHUNK + Chunks.FIRST_VALUE, state.valueBits);
        int usedBytes = Math.ceilDiv(state.bitCount, Byte.SIZE);
        for (int position = 0; position < usedBytes; position += Chunks.SEGMENT_BYTES) {
            series.putBytes(
                    TAIL,
                    Series.TAIL_CHUNK + Chunks.getWordOffset(position * Byte.SIZE),
                    data.slice(position, Math.min(position + Chunks.SEGMENT_BYTES, usedBytes)));
        }
        int lastWord = Series.TAIL_CHUNK + Chunks.getWordOffset(state.bitCount);
        series.putLong(TAIL, lastWord, series.getLong(TAIL, lastWord) & ~(-1L << state.bitCount));
    }

    /** Decodes the last chunk, which also validates it against the counts in {@code expected}. */
    private void rebuildCheckpoints(
            MutableBlocks series, GorillaState expected, long previousTimestamp) {
        GorillaState state = reader.getState();
        int lastSegment = expected.bitCount / Chunks.SEGMENT_BITS;
        long lastTimestamp = previousTimestamp;
        for (int segment = 0; segment <= lastSegment; segment++) {
            reader.readSegment(series, TAIL, segment, Long.MAX_VALUE, samples.clear());
            checkAscending(lastTimestamp);
            lastTimestamp = state.timestamp;
            if (segment < lastSegment && state.bitCount >= (segment + 1) * Chunks.SEGMENT_BITS) {
                state.store(
                        series, TAIL, Series.TAIL_CHUNK + Chunks.getCheckpointOffset(segment + 1));
            } else {
                break;
            }
        }
        if (state.sampleCount != expected.sampleCount || state.bitCount != expected.bitCount) {
            throw new IllegalArgumentException(
                    "A chunk declares %d samples in %d bits, but has %d in %d"
                            .formatted(
                                    expected.sampleCount,
                                    expected.bitCount,
                                    state.sampleCount,
                                    state.bitCount));
        }
        state.store(series, TAIL, Series.TAIL_CHUNK);
    }

    /** Frees the root for a new last chunk, and returns whether that chunk has samples. */
    private static boolean beginChunk(MutableBlocks series, long sampleCount, int nominalSize) {
        boolean isFirst = Series.getSampleCount(series) == 0;
        if (sampleCount > 0 && !isFirst) {
            SampleEditor.sealTail(series);
        }
        if (sampleCount > 0 || isFirst) {
            Chunks.setNominalSize(
                    series,
                    TAIL,
                    Math.max(nominalSize, sampleCount > 0 ? 0 : Chunks.UNCOMPRESSED_SAMPLE_BYTES));
        }
        Series.addToSampleCount(series, sampleCount);
        return sampleCount > 0;
    }

    private static Bytes readData(RdbFieldInput in, long size) {
        // A chunk is split just after it has outgrown the limit, so a saved one is within it.
        checkRange("size", size, Chunks.MAX_NOMINAL_BYTES);
        Bytes data = in.readString();
        if (data.length() != size || size % Long.BYTES != 0) {
            throw new IllegalArgumentException(
                    "A chunk declares %d bytes and has %d; both must be one multiple of 8"
                            .formatted(size, data.length()));
        }
        return data;
    }

    private static long getLastTimestamp(Blocks series) {
        return Series.getSampleCount(series) == 0 ? -1 : Series.getLastTimestamp(series);
    }

    private void checkAscending(long previousTimestamp) {
        long previous = previousTimestamp;
        for (int i = 0; i < samples.end; i++) {
            if (samples.timestamps[i] <= previous) {
                throw new IllegalArgumentException(
                        "The timestamp %d does not ascend from %d"
                                .formatted(samples.timestamps[i], previous));
            }
            previous = samples.timestamps[i];
        }
    }

    private static void checkRange(String name, long value, long max) {
        if (value < 0 || value > max) {
            throw new IllegalArgumentException(
                    "A chunk's %s is %d, not from 0 to %d".formatted(name, value, max));
        }
    }
}
