package dev.aerie.ae;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Busy-polls for a bounded time before the loop blocks. Blocking and waking take several
 * microseconds, longer than a local client takes to send its next request.
 *
 * <p>Each unsuccessful spin doubles the number of blocking polls before the next one (exponential
 * backoff). So a loop rarely spins if work is infrequent, or comes from a thread on the same core.
 */
final class BusyPoller {
    private static final int MAX_BACKOFF = 255;

    private final long limitNanos;
    private final LongSupplier clock;
    private int backoff;
    private int remainingSleeps;

    BusyPoller(Duration limit, LongSupplier clock) {
        limitNanos = limit.toNanos();
        this.clock = clock;
    }

    /**
     * Returns whether {@code hasWork} became true within the limit. If not, the loop should block.
     */
    boolean pollForWork(BooleanSupplier hasWork) {
        if (limitNanos == 0) {
            return false;
        }
        if (remainingSleeps > 0) {
            remainingSleeps--;
            return false;
        }
        if (hasWork.getAsBoolean()) {
            return true; // Work was already pending, so the backoff is unchanged.
        }
        long startNanos = clock.getAsLong();
        do {
            if (hasWork.getAsBoolean()) {
                backoff /= 2;
                return true;
            }
        } while (clock.getAsLong() - startNanos < limitNanos);
        backoff = Math.min(2 * backoff + 1, MAX_BACKOFF);
        remainingSleeps = backoff;
        return false;
    }
}
