package dev.aerie.bench.workload;

import dev.aerie.bench.data.ZipfDistribution;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Samples key and element indexes for a workload's steps. The seed is fixed, so every run and every
 * server receives the same sequence.
 */
public final class IndexSampler {
    private static final double ZIPF_EXPONENT = 0.99;

    private final SplittableRandom random = new SplittableRandom(1);
    private final int[] permutation;
    private @Nullable ZipfDistribution zipfDistribution;
    private int permutationIndex;
    private int stepIndex;

    public IndexSampler(int stepCount) {
        permutation = new int[stepCount];
        for (int index = 0; index < stepCount; index++) {
            int swapIndex = random.nextInt(index + 1);
            permutation[index] = permutation[swapIndex];
            permutation[swapIndex] = index;
        }
    }

    /** Returns the index of the step being rendered. */
    public int getStepIndex() {
        return stepIndex;
    }

    void advanceStep() {
        stepIndex++;
    }

    /**
     * Returns an index below {@code bound} from a random permutation, so that every key is
     * accessed.
     */
    public int nextShuffled(int bound) {
        return permutation[permutationIndex++ % permutation.length] % bound;
    }

    /** Returns a uniformly distributed index below {@code bound}. */
    public int nextUniform(int bound) {
        return random.nextInt(bound);
    }

    /**
     * Returns a Zipf-distributed index below {@code bound}, which must be the same in every call.
     */
    int nextZipf(int bound) {
        if (zipfDistribution == null) {
            zipfDistribution = new ZipfDistribution(bound, ZIPF_EXPONENT);
        }
        // Multiply by a prime, so that hot keys are not adjacent in memory.
        return (int) (zipfDistribution.nextRank() * (long) Integer.MAX_VALUE % bound);
    }

    /**
     * Returns an index below {@code bound} that recurs after half of the steps. Steps are replayed
     * cyclically, so a write modifies data on every pass only if another step writes a different
     * value to the same index.
     */
    int getRecurring(int bound) {
        return permutation[stepIndex % Math.max(1, permutation.length / 2)] % bound;
    }
}
