package dev.aerie.redis.api;

import java.time.Instant;

/** The time sources of a server. Tests inject one that they advance manually. */
public interface Clock {
    Clock SYSTEM =
            new Clock() {
                @Override
                public long nanoTime() {
                    return System.nanoTime();
                }

                @Override
                public long unixMillis() {
                    return System.currentTimeMillis();
                }

                @Override
                public long unixMicros() {
                    Instant now = Instant.now();
                    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
                }
            };

    /** Monotonic time, for durations and timers. */
    long nanoTime();

    /** Wall-clock time, for expiration times. It is not monotonic. */
    long unixMillis();

    default long unixMicros() {
        return unixMillis() * 1_000;
    }
}
