package dev.aerie.modules.probabilistic.topk;

import java.util.Arrays;

/**
 * Decides whether a counter decays, which it does with the probability {@code decay^count}. The
 * random numbers are SplitMix64's, as in Redis, so a replica that has the seed decides the same.
 */
final class DecaySampler {
    private static final int MAX_CACHED_EXPONENT = 255;

    /** The powers of {@link #decay}, or 0 where they have not been computed. */
    private final double[] powers = new double[MAX_CACHED_EXPONENT + 1];

    private double decay;
    private long state;

    void reset(double newDecay, long seed) {
        if (newDecay != decay) {
            decay = newDecay;
            Arrays.fill(powers, 0);
        }
        state = seed;
    }

    boolean decays(long count) {
        double sample = nextDouble();
        if (sample >= getPower((int) Math.min(count, MAX_CACHED_EXPONENT))) {
            return false;
        }
        return count <= MAX_CACHED_EXPONENT || sample < Math.pow(decay, (double) count);
    }

    private double getPower(int exponent) {
        if (powers[exponent] == 0) {
            powers[exponent] = Math.max(Math.pow(decay, exponent), Double.MIN_VALUE);
        }
        return powers[exponent];
    }

    private double nextDouble() {
        state += 0x9e3779b97f4a7c15L;
        long bits = (state ^ (state >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return ((bits ^ (bits >>> 31)) >>> 11) * 0x1p-53;
    }
}
