package dev.aerie.ae;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BusyPollerTest {
    private long nowMicros;
    private final BusyPoller poller =
            new BusyPoller(Duration.ofNanos(10_000), () -> nowMicros * 1000);

    @Test
    void findsWorkWithinTheLimit() {
        assertThat(IntStream.range(0, 100)).allMatch(_ -> pollUntilReady(poller, 5));
        assertThat(nowMicros).isEqualTo(500);
    }

    @Test
    void backsOffWhenWorkArrivesAfterTheLimit() {
        assertThat(IntStream.range(0, 10_000)).noneMatch(_ -> pollUntilReady(poller, 50));
        assertThat(nowMicros).isLessThan(1000);
    }

    @Test
    void resumesWhenWorkArrivesWithinTheLimit() {
        IntStream.range(0, 10_000).forEach(_ -> pollUntilReady(poller, 50));

        assertThat(IntStream.range(0, 1000).filter(_ -> pollUntilReady(poller, 5)).count())
                .isGreaterThan(700);
    }

    @Test
    void doesNotPollWithAZeroLimit() {
        assertThat(pollUntilReady(new BusyPoller(Duration.ZERO, () -> nowMicros), 1)).isFalse();
        assertThat(nowMicros).isZero();
    }

    /** Each poll advances the clock by one microsecond. */
    private boolean pollUntilReady(BusyPoller busyPoller, int delayMicros) {
        long readyMicros = nowMicros + delayMicros;
        return busyPoller.pollForWork(() -> ++nowMicros >= readyMicros);
    }
}
