package dev.aerie.ae;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The options of an {@link EventLoop}.
 *
 * @param backend the backend's name, case-insensitive, or null for the highest-ranked that can run
 * @param setSize the number of handles that may have file events; capped at the backend's limit
 * @param spin how long an iteration may busy-poll before it blocks, at most 1 ms; the loop backs
 *     off while busy polling finds no work
 * @param clock monotonic nanoseconds, with any origin
 * @param errorHandler receives every exception of a handler, hook or task; an exception that it
 *     throws itself ends the iteration and propagates to the caller
 */
public record LoopOptions(
        @Nullable String backend,
        int setSize,
        Duration spin,
        LongSupplier clock,
        Consumer<Throwable> errorHandler) {

    public LoopOptions {
        if (setSize < 1) {
            throw new IllegalArgumentException("setSize must be positive, got " + setSize);
        }
        if (spin.isNegative() || spin.compareTo(Duration.ofMillis(1)) > 0) {
            throw new IllegalArgumentException("spin must be between 0 and 1 ms, got " + spin);
        }
    }

    /**
     * Returns the defaults: the highest-ranked backend, 1,024 handles, no busy polling, {@link
     * System#nanoTime}, and errors passed to the uncaught exception handler.
     */
    public static LoopOptions defaults() {
        return new LoopOptions(
                null, 1024, Duration.ZERO, System::nanoTime, LoopOptions::reportAsUncaught);
    }

    public LoopOptions withBackend(@Nullable String backend) {
        return new LoopOptions(backend, setSize, spin, clock, errorHandler);
    }

    public LoopOptions withSetSize(int setSize) {
        return new LoopOptions(backend, setSize, spin, clock, errorHandler);
    }

    public LoopOptions withSpin(Duration spin) {
        return new LoopOptions(backend, setSize, spin, clock, errorHandler);
    }

    public LoopOptions withClock(LongSupplier clock) {
        return new LoopOptions(backend, setSize, spin, clock, errorHandler);
    }

    public LoopOptions withErrorHandler(Consumer<Throwable> errorHandler) {
        return new LoopOptions(backend, setSize, spin, clock, errorHandler);
    }

    private static void reportAsUncaught(Throwable error) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, error);
    }
}
