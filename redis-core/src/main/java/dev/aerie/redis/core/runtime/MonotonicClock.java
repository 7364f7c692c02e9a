package dev.aerie.redis.core.runtime;

import dev.aerie.redis.api.Clock;

/**
 * Milliseconds for ages and intervals. It starts at the wall clock's time, and ignores later steps
 * of that clock.
 */
public final class MonotonicClock {
    private final Clock clock;
    private final long originNanos;
    private final long originMillis;
    private long refreshedAtUnixMillis = Long.MIN_VALUE;
    private long cachedMillis;

    public MonotonicClock(Clock clock) {
        this.clock = clock;
        originNanos = clock.nanoTime();
        originMillis = clock.unixMillis();
    }

    public long millis() {
        return originMillis + (clock.nanoTime() - originNanos) / 1_000_000;
    }

    /** As of the last {@link CommandClock#refresh}. */
    public long cachedMillis() {
        return cachedMillis;
    }

    /** Reads the clock only if the wall's millisecond has changed, and returns whether it has. */
    boolean refresh(long unixMillis) {
        if (unixMillis == refreshedAtUnixMillis) {
            return false;
        }
        refreshedAtUnixMillis = unixMillis;
        cachedMillis = millis();
        return true;
    }
}
