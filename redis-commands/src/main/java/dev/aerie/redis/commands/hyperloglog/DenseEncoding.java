package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.value.StringValue;

/**
 * The dense HyperLogLog encoding: after the header, six bits per register, least significant bit
 * first.
 */
final class DenseEncoding {
    static final int RANK_BITS = 6;
    static final int BYTES = HllHeader.BYTES + HllRegisters.COUNT * RANK_BITS / Byte.SIZE;

    private static final int RANK_MASK = (1 << RANK_BITS) - 1;

    private DenseEncoding() {}

    /** Sets {@code register} to {@code rank} if its rank is lower, and returns whether it was. */
    static boolean updateRegister(StringValue value, int register, int rank) {
        int index = HllHeader.BYTES + register * RANK_BITS / Byte.SIZE;
        int shift = register * RANK_BITS % Byte.SIZE;
        boolean spansTwoBytes = shift + RANK_BITS > Byte.SIZE;
        int bits =
                (value.byteAt(index) & 0xff) | (spansTwoBytes ? value.byteAt(index + 1) << 8 : 0);
        if (((bits >>> shift) & RANK_MASK) >= rank) {
            return false;
        }
        bits = (bits & ~(RANK_MASK << shift)) | (rank << shift);
        value.writeByte(index, (byte) bits);
        if (spansTwoBytes) {
            value.writeByte(index + 1L, (byte) (bits >>> 8));
        }
        return true;
    }

    /** Expands the eight registers in the low 48 bits of {@code packed} to one byte each. */
    static long unpack(long packed) {
        long halves = (packed & 0xff_ffffL) | ((packed << 8) & 0x00ff_ffff_0000_0000L);
        long quarters =
                (halves & 0x0000_0fff_0000_0fffL) | ((halves << 4) & 0x0fff_0000_0fff_0000L);
        return (quarters & 0x003f_003f_003f_003fL) | ((quarters << 2) & 0x3f00_3f00_3f00_3f00L);
    }

    /** The reverse of {@link #unpack}. */
    static long pack(long bytes) {
        long quarters = (bytes & 0x003f_003f_003f_003fL) | ((bytes & 0x3f00_3f00_3f00_3f00L) >>> 2);
        long halves =
                (quarters & 0x0000_0fff_0000_0fffL) | ((quarters & 0x0fff_0000_0fff_0000L) >>> 4);
        return (halves & 0xff_ffffL) | ((halves & 0x00ff_ffff_0000_0000L) >>> 8);
    }
}
