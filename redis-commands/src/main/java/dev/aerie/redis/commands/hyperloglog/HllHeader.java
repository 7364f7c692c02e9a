package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.value.StringValue;

/**
 * The 16-byte header of a HyperLogLog string: {@code HYLL}, the encoding, three unused bytes, and
 * the cached cardinality in little-endian order, whose top bit marks it as stale.
 */
final class HllHeader {
    static final int BYTES = 16;
    static final int ENCODING_INDEX = 4;
    static final byte DENSE = 0;
    static final byte SPARSE = 1;

    /** {@code HYLL} as the low half of a little-endian word. */
    static final int MAGIC = 0x4c4c5948;

    private static final int COUNT_INDEX = 8;

    private HllHeader() {}

    /** Rejects a string without a valid header. Sparse opcodes are validated as they are read. */
    static void validate(StringValue value) {
        boolean valid =
                value.length() >= BYTES
                        && (int) value.longAt(0) == MAGIC
                        && (isDense(value)
                                ? value.length() == DenseEncoding.BYTES
                                : value.byteAt(ENCODING_INDEX) == SPARSE);
        if (!valid) {
            throw new CommandException("WRONGTYPE Key is not a valid HyperLogLog string value.");
        }
    }

    static boolean isDense(StringValue value) {
        return value.byteAt(ENCODING_INDEX) == DENSE;
    }

    static boolean hasCachedCount(StringValue value) {
        return getCachedCount(value) >= 0;
    }

    static long getCachedCount(StringValue value) {
        return value.longAt(COUNT_INDEX);
    }

    static void setCachedCount(StringValue value, long count) {
        for (int i = 0; i < Long.BYTES; i++) {
            value.writeByte(COUNT_INDEX + i, (byte) (count >>> (i * Byte.SIZE)));
        }
    }

    static void invalidateCachedCount(StringValue value) {
        value.writeByte(BYTES - 1, (byte) (value.byteAt(BYTES - 1) | 0x80));
    }
}
