package dev.aerie.fuzz.harness;

import dev.aerie.redis.api.Clock;
import java.time.Duration;

/** A clock that advances only by {@link #advance}, or when the script watchdog reads it. */
public final class FuzzClock implements Clock {
    private static final long START_MILLIS = 1_800_000_000_000L;
    private static final long WATCHDOG_STEP_NANOS = 100_000_000;
    private static final StackWalker STACK = StackWalker.getInstance();

    private long nanos;
    private long millis = START_MILLIS;

    public synchronized void advance(Duration time) {
        nanos += time.toNanos();
        millis += time.toMillis();
    }

    /** An endless script must reach its time limit, and always after the same work. */
    @Override
    public synchronized long nanoTime() {
        boolean forWatchdog =
                STACK.walk(frames ->
                        frames.limit(2)
                                .anyMatch(
                                        frame -> frame.getClassName().endsWith(".ScriptWatchdog")));
        nanos += forWatchdog ? WATCHDOG_STEP_NANOS : 0;
        return nanos;
    }

    @Override
    public synchronized long unixMillis() {
        return millis;
    }
}
