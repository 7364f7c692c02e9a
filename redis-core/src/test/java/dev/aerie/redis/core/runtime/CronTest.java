package dev.aerie.redis.core.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class CronTest implements Clock {
    private static final Duration TICK = Duration.ofMillis(100);

    private final StringBuilder done = new StringBuilder();
    private final SettingRegistry settings =
            new SettingRegistry(new ConfigReader().configuration());
    private final Cron cron = new Cron(settings, this, Assertions::fail);
    private long nanos;

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public long unixMillis() {
        return 0;
    }

    @Test
    void anIdleServerWakesOnceForAllCronTasks() {
        addTasks("a", "b", "c");

        assertThat(runTick()).isEqualTo(TICK);
        assertThat(done).hasToString("|abc");
    }

    @Test
    void aBusyServerTakesTurnsBetweenCronTasks() {
        addTasks("a", "b", "c");
        for (int i = 0; i < 1000; i++) {
            cron.countIteration();
        }

        assertThat(List.of(runTick(), runTick(), runTick()))
                .containsExactly(Duration.ZERO, TICK, TICK);
        assertThat(done).hasToString("|ab|c|abc");
    }

    @Test
    void aCronTaskWaitsForItsPeriod() {
        cron.schedule(Duration.ofSeconds(1), "slow", () -> done.append('s'));

        for (int i = 0; i < 5; i++) {
            nanos += Duration.ofMillis(500).toNanos();
            assertThat(runTick()).isEqualTo(TICK);
        }

        assertThat(done).hasToString("||s||s|");
    }

    private Duration runTick() {
        return cron.runTick(() -> done.append('|'));
    }

    /** Each takes 10 microseconds. */
    private void addTasks(String... names) {
        for (String name : names) {
            cron.schedule(
                    Duration.ZERO,
                    name,
                    () -> {
                        done.append(name);
                        nanos += 10_000;
                    });
        }
    }
}
