package dev.aerie.bench.common;

import java.time.Duration;

/** {@link Thread#sleep} without the checked exception: the benchmark never interrupts a thread. */
public final class Sleeper {
    private Sleeper() {}

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BenchException("interrupted", e);
        }
    }
}
