package dev.aerie.redis.replication.replica;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Whether this replica lacks data that its primary has sent. Each attempt to repair that costs the
 * primary a full sync and may fail the same way, so the attempts back off.
 */
final class DivergenceState {
    private static final Duration MIN_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_DELAY = Duration.ofMinutes(5);

    /** After this long without an error, the delay starts again at its minimum. */
    private static final Duration RESET_AFTER = MAX_DELAY.multipliedBy(2);

    private @Nullable String error;
    private long delayNanos;
    private long lastErrorNanos;

    /** Returns what could not be applied, or null if nothing has failed since the last sync. */
    @Nullable String getError() {
        return error;
    }

    /** Records {@code message}, and returns the nanoseconds to wait before the next attempt. */
    long recordError(String message, long nowNanos) {
        boolean isRepeated =
                delayNanos > 0
                        && (error != null || nowNanos - lastErrorNanos < RESET_AFTER.toNanos());
        delayNanos =
                isRepeated ? Math.min(2 * delayNanos, MAX_DELAY.toNanos()) : MIN_DELAY.toNanos();
        lastErrorNanos = nowNanos;
        error = message;
        return delayNanos;
    }

    void clearError() {
        error = null;
    }
}
