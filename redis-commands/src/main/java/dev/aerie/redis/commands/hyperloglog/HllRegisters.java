package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import java.util.Arrays;

/**
 * The unpacked registers of a union of HyperLogLogs, one byte each. A rank never sets the top bit,
 * so one subtraction compares eight registers (SWAR).
 */
final class HllRegisters implements RunConsumer {
    static final int INDEX_BITS = 14;
    static final int COUNT = 1 << INDEX_BITS;

    /** The rank of a hash whose bits beyond the index are all zero. */
    static final int MAX_RANK = Long.SIZE - INDEX_BITS + 1;

    private static final long TOP_BITS = 0x8080_8080_8080_8080L;

    private final long[] words = new long[COUNT / Long.BYTES];

    /** A buffer for a dense string, padded so that its last six bytes can be accessed as a word. */
    private final byte[] dense = new byte[DenseEncoding.BYTES + Long.BYTES];

    private final Bytes denseString = Bytes.of(dense).slice(0, DenseEncoding.BYTES);

    /** Returns the register that the low bits of an element's {@code hash} select. */
    static int selectRegister(long hash) {
        return (int) hash & (COUNT - 1);
    }

    /** Returns one more than the number of trailing zeros above the index bits of {@code hash}. */
    static int computeRank(long hash) {
        return Math.min(Long.numberOfTrailingZeros(hash >>> INDEX_BITS) + 1, MAX_RANK);
    }

    void clear() {
        Arrays.fill(words, 0);
    }

    int getRank(int register) {
        return (int) (words[register / Long.BYTES] >>> getShift(register)) & 0xff;
    }

    /** Returns the first non-zero register at or after {@code from}, or {@link #COUNT}. */
    int findNextNonZero(int from) {
        for (int register = from; register < COUNT; register = (register | (Long.BYTES - 1)) + 1) {
            long rest = words[register / Long.BYTES] >>> getShift(register);
            if (rest != 0) {
                return register + Long.numberOfTrailingZeros(rest) / Byte.SIZE;
            }
        }
        return COUNT;
    }

    @Override
    public void accept(int first, int count, int rank) {
        for (int register = first; rank > 0 && register < first + count; register++) {
            int index = register / Long.BYTES;
            words[index] = max(words[index], (long) rank << getShift(register));
        }
    }

    void addDense(StringValue value) {
        value.copyTo(0, dense, 0, DenseEncoding.BYTES);
        for (int i = 0; i < words.length; i++) {
            words[i] =
                    max(words[i], DenseEncoding.unpack(LittleEndian.get(dense, getDenseOffset(i))));
        }
    }

    /** Returns these registers in the dense encoding, with the header of {@code value}. */
    Bytes toDense(StringValue value) {
        value.copyTo(0, dense, 0, HllHeader.BYTES);
        dense[HllHeader.ENCODING_INDEX] = HllHeader.DENSE;
        for (int i = 0; i < words.length; i++) {
            LittleEndian.set(dense, getDenseOffset(i), DenseEncoding.pack(words[i]));
        }
        return denseString;
    }

    void countInto(RankHistogram histogram) {
        histogram.addAll(words);
    }

    private static int getDenseOffset(int word) {
        return HllHeader.BYTES + word * DenseEncoding.RANK_BITS;
    }

    private static int getShift(int register) {
        return (register & (Long.BYTES - 1)) * Byte.SIZE;
    }

    private static long max(long left, long right) {
        long difference = (left | TOP_BITS) - right;
        long leftIsGreater = difference & TOP_BITS;
        return right + (difference & (leftIsGreater - (leftIsGreater >>> 7)));
    }
}
