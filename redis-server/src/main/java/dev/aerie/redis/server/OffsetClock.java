package dev.aerie.redis.server;

import dev.aerie.redis.api.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** Another clock, plus all the time that it has been advanced by. */
final class OffsetClock implements Clock {
    private final Clock base;
    private final AtomicLong shiftNanos = new AtomicLong();

    OffsetClock(Clock base) {
        this.base = base;
    }

    static Clock stoppedAt(Instant time) {
        long unixMillis = time.toEpochMilli();
        return new Clock() {
            @Override
            public long nanoTime() {
                return 0;
            }

            @Override
            public long unixMillis() {
                return unixMillis;
            }
        };
    }

    void advance(Duration time) {
        shiftNanos.accumulateAndGet(time.toNanos(), Math::addExact);
    }

    @Override
    public long nanoTime() {
        return base.nanoTime() + shiftNanos.get();
    }

    @Override
    public long unixMillis() {
        return base.unixMillis() + shiftNanos.get() / 1_000_000;
    }

    @Override
    public long unixMicros() {
        return base.unixMicros() + shiftNanos.get() / 1_000;
    }
}
