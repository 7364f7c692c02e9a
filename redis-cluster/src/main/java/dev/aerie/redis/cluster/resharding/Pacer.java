package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.Clock;

/** Spreads steps over time without sleeping, for the delays that tests configure. */
final class Pacer {
    /** An idle period earns no more credit than a few ticks of the event loop. */
    private static final long MAX_CREDIT_NANOS = 200_000_000;

    private final Clock clock;
    private boolean isStarted;
    private long lastStepNanos;

    Pacer(Clock clock) {
        this.clock = clock;
    }

    /** Takes a step if {@code delayNanos} have passed since the previous one was due. */
    boolean tryStep(long delayNanos) {
        if (delayNanos == 0) {
            isStarted = false;
            return true;
        }
        long now = clock.nanoTime();
        if (isStarted && now - lastStepNanos < delayNanos) {
            return false;
        }
        lastStepNanos =
                isStarted
                        ? now - Math.min(now - lastStepNanos - delayNanos, MAX_CREDIT_NANOS)
                        : now;
        isStarted = true;
        return true;
    }
}
