package dev.aerie.redis.commands.hyperloglog;

/**
 * Sums the run lengths of eight bytes of {@link SparseEncoding} opcodes without branches, since
 * opcode types are unpredictable. A word is little-endian and starts at an opcode. A two-byte
 * opcode (a long run) that starts in its last byte belongs to the next word.
 */
final class SparseWordScanner {
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final long EVEN_BYTES = 0x00ff_00ff_00ff_00ffL;
    private static final long EACH_PAIR = EACH_BYTE & EVEN_BYTES;
    private static final long LENGTH_BITS = 0x3f * EACH_BYTE;
    private static final int RANK_BITS = 0x3c;

    private SparseWordScanner() {}

    /**
     * Returns a mask of the bytes that start a long run. A second byte may match the pattern of a
     * first, so every other byte of a sequence of matches counts.
     */
    static long maskLongRuns(long word) {
        long candidates = (word >>> 6 & ~(word >>> 7) & EACH_BYTE) * 0xff;
        long evenRowStarts = candidates & ~(candidates << Byte.SIZE) & EACH_PAIR;
        long evenRows = candidates & ~(candidates + evenRowStarts); // the carry clears a whole row
        return candidates & (evenRows ^ ~EVEN_BYTES);
    }

    static int countBytes(long longRuns) {
        return longRuns < 0 ? Long.BYTES - 1 : Long.BYTES;
    }

    static int countRegisters(long word, long longRuns) {
        long secondBytes = longRuns << Byte.SIZE;
        long ranks = (word >>> 7 & EACH_BYTE) * RANK_BITS;
        long low = word & (secondBytes | (~longRuns & (LENGTH_BITS ^ ranks)));
        long high = word & longRuns & LENGTH_BITS >>> Byte.SIZE;
        long lowPairs = (low & EVEN_BYTES) + (low >>> Byte.SIZE & EVEN_BYTES);
        int runs = Long.BYTES - sumOfBytes(longRuns & EACH_BYTE);
        return (sumOfBytes(high) << Byte.SIZE) + (int) ((lowPairs * EACH_PAIR) >>> 48) + runs;
    }

    /** The sum must fit in a byte. */
    private static int sumOfBytes(long word) {
        return (int) ((word * EACH_BYTE) >>> 56);
    }
}
