package dev.aerie.redis.core.info;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Caches a figure from procfs, whose reading costs more than all the rest of INFO. The figure is
 * about the real process, so its age is measured by the real clock.
 */
public final class ProcessReading<T> implements Supplier<T> {
    /** The resolution of procfs's processor times. */
    private static final long MAX_AGE_NANOS = 10_000_000;

    private final Supplier<T> reader;
    private @Nullable T value;
    private long readNanos;

    public ProcessReading(Supplier<T> reader) {
        this.reader = reader;
    }

    @Override
    public T get() {
        long nowNanos = System.nanoTime();
        if (value == null || nowNanos - readNanos > MAX_AGE_NANOS) {
            value = reader.get();
            readNanos = nowNanos;
        }
        return value;
    }
}
