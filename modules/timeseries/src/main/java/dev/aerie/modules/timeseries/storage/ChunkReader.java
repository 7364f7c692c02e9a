package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Decodes the segments of {@link Chunks}. */
final class ChunkReader {
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** How far the last sample of a segment, of at most 147 bits, can reach into the next. */
    private static final int OVERLAP_BYTES = 24;

    /** The bits of one segment and the overlap, with slack for reading whole words. */
    private final byte[] data = new byte[Chunks.SEGMENT_BYTES + OVERLAP_BYTES + 2 * Long.BYTES];

    private final GorillaState state = new GorillaState();

    /** Returns the state after the last sample that has been decoded. */
    GorillaState getState() {
        return state;
    }

    /** Appends the samples of {@code firstSegment} and all later segments to {@code samples}. */
    void readSuffix(Blocks series, int chunk, int firstSegment, SampleBuffer samples) {
        int lastSegment = Chunks.getLastSegment(series, chunk);
        for (int segment = firstSegment; segment <= lastSegment; segment++) {
            readSegment(series, chunk, segment, Long.MAX_VALUE, samples);
        }
    }

    /**
     * Appends the samples of {@code segment} to {@code samples}, up to the first at or after {@code
     * stopTimestamp}.
     */
    void readSegment(
            Blocks series, int chunk, int segment, long stopTimestamp, SampleBuffer samples) {
        int chunkOffset = Chunks.getOffset(chunk);
        if (segment > 0) {
            state.load(series, chunk, chunkOffset + Chunks.getCheckpointOffset(segment));
        } else if (Chunks.getSampleCount(series, chunk) > 0) {
            state.reset(
                    1,
                    Chunks.getFirstTimestamp(series, chunk),
                    Chunks.getFirstValueBits(series, chunk));
            samples.add(state.timestamp, Double.longBitsToDouble(state.valueBits));
        } else {
            return;
        }
        int firstBit = segment * Chunks.SEGMENT_BITS;
        int remainingBits = Chunks.getBitCount(series, chunk) - firstBit;
        int remainingBytes = Math.ceilDiv(remainingBits, Byte.SIZE);
        int offset = chunkOffset + Chunks.getWordOffset(firstBit);
        series.getBytes(chunk, offset, data, 0, Math.min(remainingBytes, Chunks.SEGMENT_BYTES));
        if (remainingBytes > Chunks.SEGMENT_BYTES) {
            series.getBytes(
                    chunk,
                    offset + Chunks.SEGMENT_BYTES + GorillaState.BYTES,
                    data,
                    Chunks.SEGMENT_BYTES,
                    Math.min(remainingBytes - Chunks.SEGMENT_BYTES, OVERLAP_BYTES));
        }
        int endBit = Math.min(remainingBits, Chunks.SEGMENT_BITS);
        samples.ensureFreeCapacity(endBit / 2 + 1); // a sample takes at least two bits
        decode(firstBit, endBit, stopTimestamp, samples);
    }

    /** Decodes {@link #data}, which starts at {@code firstBit}. All state is in local variables. */
    private void decode(int firstBit, int endBit, long stopTimestamp, SampleBuffer samples) {
        byte[] bytes = data;
        long[] timestamps = samples.timestamps;
        double[] values = samples.values;
        int index = samples.end;
        int position = state.bitCount - firstBit;
        long timestamp = state.timestamp;
        long delta = state.delta;
        long valueBits = state.valueBits;
        int trailingZeros = state.trailingZeros;
        int windowBits = Long.SIZE - state.leadingZeros - trailingZeros;
        while (position < endBit && timestamp < stopTimestamp) {
            long bits = peekBits(bytes, position);
            if ((bits & 1) == 0) {
                bits >>>= 1;
                position++;
            } else {
                int prefixBits = Long.numberOfTrailingZeros(~bits);
                if (prefixBits < Chunks.LONG_DELTA_PREFIX_BITS) {
                    int width = (int) (Chunks.DELTA_WIDTHS >>> (prefixBits * Byte.SIZE)) & 0xff;
                    int codeBits = prefixBits + 1 + width;
                    delta += bits << -codeBits >> -width;
                    bits >>>= codeBits;
                    position += codeBits;
                } else {
                    delta += readWord(bytes, position + Chunks.LONG_DELTA_PREFIX_BITS);
                    position += Chunks.LONG_DELTA_PREFIX_BITS + Long.SIZE;
                    bits = peekBits(bytes, position);
                }
            }
            timestamp += delta;
            position++;
            if ((bits & 1) != 0) {
                position++;
                if ((bits & 2) != 0) { // a new window: 5 bits of leading zeros, and 6 of width - 1
                    windowBits = ((int) (bits >>> 7) & 63) + 1;
                    trailingZeros = Long.SIZE - ((int) (bits >>> 2) & 31) - windowBits;
                    position += 11;
                    if (trailingZeros < 0) {
                        throw new IllegalArgumentException("An XOR window exceeds 64 bits");
                    }
                }
                valueBits ^= (readWord(bytes, position) & -1L >>> -windowBits) << trailingZeros;
                position += windowBits;
            }
            timestamps[index] = timestamp;
            values[index++] = Double.longBitsToDouble(valueBits);
        }
        state.sampleCount += index - samples.end;
        state.bitCount = firstBit + position;
        state.timestamp = timestamp;
        state.delta = delta;
        state.valueBits = valueBits;
        state.leadingZeros = Long.SIZE - windowBits - trailingZeros;
        state.trailingZeros = trailingZeros;
        samples.end = index;
    }

    /** Returns at least 57 bits from {@code position} on. */
    private static long peekBits(byte[] bytes, int position) {
        return (long) WORDS.get(bytes, position >>> 3) >>> (position & 7);
    }

    private static long readWord(byte[] bytes, int position) {
        long ninthByte = bytes[(position >>> 3) + Long.BYTES];
        return peekBits(bytes, position) | ninthByte << 1 << ~(position & 7);
    }
}
