package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.api.Clock;

/** The protocol's monotonic clock, in milliseconds. It never returns 0, which means "never". */
public final class ProtocolClock {
    /**
     * A smaller change of the wall clock is only the delay between two readings, and is ignored.
     */
    private static final long MIN_JUMP_MILLIS = 100;

    private final Clock clock;
    private final long originNanos;
    private final long originMillis;
    private long now;
    private long wallClockOffset;

    ProtocolClock(Clock clock) {
        this.clock = clock;
        originNanos = clock.nanoTime();
        originMillis = Math.max(1, clock.unixMillis());
        refresh();
    }

    /** Reads the clock. The time is constant while one event is handled. */
    void refresh() {
        now = originMillis + (clock.nanoTime() - originNanos) / 1_000_000;
        long offset = clock.unixMillis() - now;
        wallClockOffset =
                Math.abs(offset - wallClockOffset) > MIN_JUMP_MILLIS ? offset : wallClockOffset;
    }

    long now() {
        return now;
    }

    long getMillisSince(long time) {
        return now - time;
    }

    public long toUnixMillis(long time) {
        return time == 0 ? 0 : time + wallClockOffset;
    }

    long fromUnixMillis(long unixMillis) {
        return unixMillis - wallClockOffset;
    }
}
