package dev.aerie.redis.core.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.log.Log;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class CpuTimeMeterTest {
    private static final long MILLISECOND = 1_000_000;

    private final ByteArrayOutputStream console = new ByteArrayOutputStream();
    private final InfoRegistry info = new InfoRegistry();
    private final SettingRegistry settings =
            new SettingRegistry(new ConfigReader().configuration());
    private long cpuNanos;
    private long nowNanos = 1_000 * MILLISECOND;
    private final CpuTimeMeter meter =
            new CpuTimeMeter(
                    () -> cpuNanos,
                    settings,
                    info,
                    Log.ofProcess(
                            settings,
                            Clock.SYSTEM,
                            new PrintStream(console, true, UTF_8),
                            _ -> {}));

    @Test
    void anIterationCountsIfItsCallsWereOffCpuForTenMilliseconds() {
        runIteration(20, 11, 10);
        assertThat(getEventCount()).isZero();
        runIteration(20, 10, 21);
        assertThat(getEventCount()).isZero();
        runIteration(20, 10, 10);
        assertThat(getEventCount()).isOne();
    }

    @Test
    void stallsAreLoggedAtMostOnceASecond() {
        for (int i = 0; i < 3; i++) {
            runIteration(600, 0, 10);
        }
        assertThat(getEventCount()).isEqualTo(3);
        assertThat(console.toString(UTF_8).lines())
                .hasSize(2)
                .allMatch(line -> line.contains("took 600000 us, with 0 us"));
    }

    private void runIteration(long wallMillis, long cpuMillis, long thresholdMillis) {
        meter.updateCheckpoint(nowNanos);
        nowNanos += wallMillis * MILLISECOND;
        cpuNanos += cpuMillis * MILLISECOND;
        meter.measureIteration(nowNanos, thresholdMillis * MILLISECOND);
    }

    private long getEventCount() {
        return info.counter("stats", "eventloop_off_cpu_events").get();
    }
}
