package dev.aerie.ae;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Handles a timer that has expired. */
@FunctionalInterface
public interface TimeProc {
    /**
     * Returns the delay until the next run, or null to end the timer. If it throws, the timer keeps
     * the delay that it returned last, and ends if it never returned one.
     */
    @Nullable Duration onTime(long id);
}
