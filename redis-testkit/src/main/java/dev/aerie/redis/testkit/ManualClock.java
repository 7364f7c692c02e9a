package dev.aerie.redis.testkit;

import dev.aerie.redis.api.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when a test moves it. */
public final class ManualClock implements Clock {
    /** The Unix time in milliseconds at which every such clock starts: a whole second. */
    public static final long START_MILLIS = 1_800_000_000_000L;

    private final AtomicLong elapsedNanos = new AtomicLong();
    private final AtomicLong wallClockOffsetMillis = new AtomicLong();

    public void advance(Duration time) {
        elapsedNanos.addAndGet(time.toNanos());
    }

    public void advanceMillis(long millis) {
        advance(Duration.ofMillis(millis));
    }

    /** Sets the wall clock, forward or back, while no time passes. */
    public void stepWallClock(Duration distance) {
        wallClockOffsetMillis.addAndGet(distance.toMillis());
    }

    @Override
    public long nanoTime() {
        return elapsedNanos.get();
    }

    @Override
    public long unixMillis() {
        return START_MILLIS + wallClockOffsetMillis.get() + elapsedNanos.get() / 1_000_000;
    }
}
