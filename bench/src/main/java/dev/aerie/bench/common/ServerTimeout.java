package dev.aerie.bench.common;

import java.time.Duration;

/** The timeout of every wait for a server: for a reply, for start-up or for a full sync. */
public final class ServerTimeout {
    public static final Duration DURATION = Duration.ofMinutes(2);

    private ServerTimeout() {}

    /** Throws {@link BenchException} if {@link #DURATION} has elapsed since {@code startNanos}. */
    public static void checkElapsed(long startNanos) {
        if (System.nanoTime() - startNanos > DURATION.toNanos()) {
            throw new BenchException(
                    "timed out after " + DURATION.toSeconds() + " s waiting for the server");
        }
    }
}
