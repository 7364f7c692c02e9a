package dev.aerie.redis.testkit;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a condition that another thread or process makes true. */
public final class Polling {
    private static final long POLL_NANOS = 500_000;

    private Polling() {}

    /** Polls until {@code condition} is true, and fails after {@link Connection#TIMEOUT}. */
    public static void waitUntil(String description, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > Connection.TIMEOUT.toNanos()) {
                throw new AssertionError("Timed out waiting until " + description);
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}
