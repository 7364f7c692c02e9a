package dev.aerie.redis.core.stats;

import dev.aerie.redis.core.info.Counter;

/**
 * Computes the rate of a counter over its last 16 samples, for INFO's {@code instantaneous_*}
 * fields.
 */
final class RateSampler {
    private static final int SAMPLES = 16;

    private final Counter counter;
    private final long[] values = new long[SAMPLES];
    private final long[] times = new long[SAMPLES];
    private long sampleCount;

    RateSampler(Counter counter) {
        this.counter = counter;
    }

    void addSample(long nanoTime) {
        int slot = (int) (sampleCount++ % SAMPLES);
        values[slot] = counter.get();
        times[slot] = nanoTime;
    }

    double getRatePerSecond() {
        if (sampleCount < 2) {
            return 0;
        }
        int newest = (int) ((sampleCount - 1) % SAMPLES);
        int oldest = sampleCount < SAMPLES ? 0 : (int) (sampleCount % SAMPLES);
        return (values[newest] - values[oldest]) * 1e9 / (times[newest] - times[oldest]);
    }

    void reset() {
        sampleCount = 0;
    }
}
