package dev.aerie.bench.data;

import java.util.SplittableRandom;

/**
 * The scale factor for all dataset sizes.
 *
 * @param seed if nonzero, seeds an additional random factor for each size
 */
public record Scale(double factor, long seed) {
    private static final double MAX_RELATIVE_VARIATION = 0.4;

    public Scale(double factor) {
        this(factor, 0);
    }

    public int applyTo(int fullSize) {
        double randomFactor =
                seed == 0
                        ? 1
                        : createRandom(fullSize)
                                .nextDouble(1 - MAX_RELATIVE_VARIATION, 1 + MAX_RELATIVE_VARIATION);
        return Math.clamp(Math.round(fullSize * factor * randomFactor), 1, Integer.MAX_VALUE);
    }

    /** Returns a random generator determined by {@code seed} and {@code streamId}. */
    public SplittableRandom createRandom(int streamId) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + streamId);
    }
}
