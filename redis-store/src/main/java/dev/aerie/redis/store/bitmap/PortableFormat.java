package dev.aerie.redis.store.bitmap;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Redis's RDB type of a compressed bitmap: its length in bytes, and a string in the portable 64-bit
 * Roaring format. That is little-endian, and a bucket holds the chunks of 2^32 offsets.
 *
 * <pre>
 * string:    bucket count (8) | (high 32 bits of the offsets (4) | header | container...)...
 * header:    cookie without runs (4) | container count (4), or
 *            cookie with runs (2) | container count - 1 (2) | a bit for each container that is runs
 *            then (low 16 bits of the chunk index (2) | cardinality - 1 (2))...
 *            then the byte offset of each container from the cookie (4)..., if {@link #hasOffsets}
 * container: position (2)... up to a cardinality of 4,096; else 8 KB, lowest bit first; or
 *            run count (2) | (first position (2) | length - 1 (2))...
 * </pre>
 */
final class PortableFormat {
    static final int RDB_BITMAP = 33;
    static final int COOKIE_WITHOUT_RUNS = 12_346;
    static final int COOKIE_WITH_RUNS = 12_347;

    /** The bits of a chunk index that select a container in its bucket. */
    static final int BUCKET_BITS = 16;

    static final int DESCRIPTOR_BYTES = 4;
    static final int RUN_BYTES = 4;

    private static final int MIN_CONTAINERS_FOR_OFFSETS = 4;

    private PortableFormat() {}

    static boolean hasOffsets(int containerCount, boolean hasRuns) {
        return !hasRuns || containerCount >= MIN_CONTAINERS_FOR_OFFSETS;
    }

    static int getRunFlagBytes(int containerCount) {
        return Math.ceilDiv(containerCount, Byte.SIZE);
    }

    static int getHeaderBytes(int containerCount, boolean hasRuns) {
        return Integer.BYTES
                + (hasRuns ? getRunFlagBytes(containerCount) : Integer.BYTES)
                + containerCount * DESCRIPTOR_BYTES
                + (hasOffsets(containerCount, hasRuns) ? containerCount * Integer.BYTES : 0);
    }

    /**
     * Converts a bitset between this format and a string's, whose bytes have the reverse bit order.
     */
    static void reverseBitOrder(ByteBuffer bitset) {
        for (int i = bitset.position(); i < bitset.limit(); i += Long.BYTES) {
            bitset.putLong(i, Long.reverseBytes(Long.reverse(bitset.getLong(i))));
        }
    }

    static ByteBuffer wrap(byte[] array, int offset, int length) {
        return ByteBuffer.wrap(array, offset, length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
