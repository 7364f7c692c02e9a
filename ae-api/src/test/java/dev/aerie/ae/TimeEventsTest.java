package dev.aerie.ae;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.ae.spi.Backend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

final class TimeEventsTest {
    private long nowNanos;
    private final TimeEvents timers = new TimeEvents(() -> nowNanos, Assertions::fail);
    private final List<Long> fired = new ArrayList<>();

    @Test
    void behavesLikeASortedListUnderRandomCreatesAndCancels() {
        var random = new Random(7);
        var deadlines = new TreeMap<Long, Long>();
        long lastId = 0;
        for (int step = 0; step < 5000; step++) {
            switch (random.nextInt(8)) {
                case 0 -> {
                    nowNanos += random.nextInt(20);
                    List<Long> expired =
                            deadlines.entrySet().stream()
                                    .filter(timer -> timer.getValue() <= nowNanos)
                                    .sorted(Map.Entry.comparingByValue())
                                    .map(Map.Entry::getKey)
                                    .toList();
                    fired.clear();
                    timers.runExpired(timers.getNextSequence());
                    assertThat(fired).isEqualTo(expired);
                    expired.forEach(deadlines::remove);
                }
                case 1, 2 -> {
                    long id = lastId - random.nextInt(300);
                    assertThat(timers.delete(id)).isEqualTo(deadlines.remove(id) != null);
                }
                default -> {
                    long delayNanos = random.nextInt(1000);
                    lastId = createTimer(delayNanos);
                    deadlines.put(lastId, nowNanos + delayNanos);
                }
            }
        }
    }

    @Test
    void theTimeoutRoundsUpToAMillisecond() {
        assertThat(timers.getMillisUntilNearest()).isEqualTo(Backend.FOREVER);
        createTimer(2_000_001);
        assertThat(timers.getMillisUntilNearest()).isEqualTo(3);
        nowNanos = 2_000_000;
        assertThat(timers.getMillisUntilNearest()).isEqualTo(1);
        nowNanos = 9_000_000;
        assertThat(timers.getMillisUntilNearest()).isZero();
    }

    private long createTimer(long delayNanos) {
        return timers.create(
                Duration.ofNanos(delayNanos),
                id -> {
                    fired.add(id);
                    return null;
                });
    }
}
