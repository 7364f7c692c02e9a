package dev.aerie.redis.scripting;

import dev.aerie.redis.testkit.ManualClock;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Advances a manual clock repeatedly, since a test cannot know when a script has read its start
 * time.
 */
final class ClockAdvancer implements AutoCloseable {
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

    ClockAdvancer(ManualClock clock) {
        var _ =
                thread.scheduleWithFixedDelay(
                        () -> clock.advance(Duration.ofSeconds(1)), 0, 1, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        thread.close();
    }
}
