package dev.aerie.redis.commands.hyperloglog;

import java.util.Arrays;

/** The number of registers with each rank, and the cardinality estimate by Otmar Ertl's method. */
final class RankHistogram implements RunConsumer {
    private static final int RANKS = 1 << DenseEncoding.RANK_BITS;
    private static final double ALPHA = 0.7213475204444817; // 1 / (2 ln 2)

    /**
     * One table per byte of a word, so that adjacent equal ranks do not serialize on one counter.
     */
    private final int[] counts = new int[Long.BYTES * RANKS];

    void clear() {
        Arrays.fill(counts, 0);
    }

    @Override
    public void accept(int first, int count, int rank) {
        counts[rank] += count;
    }

    /** Records that one register has changed from {@code oldRank} to {@code newRank}. */
    void moveRegister(int oldRank, int newRank) {
        counts[oldRank]--;
        counts[newRank]++;
    }

    /** Counts registers that are stored one per byte. */
    void addAll(long[] words) {
        int[] tables = counts;
        for (long word : words) {
            for (int lane = 0; lane < Long.BYTES; lane++) {
                tables[lane * RANKS + ((int) (word >>> (lane * Byte.SIZE)) & (RANKS - 1))]++;
            }
        }
    }

    long estimateCardinality() {
        double registers = HllRegisters.COUNT;
        double sum = registers * tau(1 - countRegisters(HllRegisters.MAX_RANK) / registers);
        for (int rank = HllRegisters.MAX_RANK - 1; rank >= 1; rank--) {
            sum = (sum + countRegisters(rank)) / 2;
        }
        sum += registers * sigma(countRegisters(0) / registers);
        return Math.round(ALPHA * registers * registers / sum);
    }

    private int countRegisters(int rank) {
        int count = 0;
        for (int i = rank; i < counts.length; i += RANKS) {
            count += counts[i];
        }
        return count;
    }

    /** The correction for the fraction of registers that are still empty. */
    private static double sigma(double fraction) {
        if (fraction == 1) {
            return Double.POSITIVE_INFINITY;
        }
        double sum = fraction;
        double power = fraction;
        for (double weight = 1, previous = -1; sum != previous; weight *= 2) {
            previous = sum;
            power *= power;
            sum += power * weight;
        }
        return sum;
    }

    /** The correction for the fraction of registers below the maximum rank. */
    private static double tau(double fraction) {
        if (fraction == 0 || fraction == 1) {
            return 0;
        }
        double sum = 1 - fraction;
        double root = fraction;
        for (double weight = 0.5, previous = -1; sum != previous; weight /= 2) {
            previous = sum;
            root = Math.sqrt(root);
            sum -= (1 - root) * (1 - root) * weight;
        }
        return sum / 3;
    }
}
