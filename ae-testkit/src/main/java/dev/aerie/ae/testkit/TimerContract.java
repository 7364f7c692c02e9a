package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.TIME_EVENTS;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

abstract class TimerContract extends ContractFixture {
    private static final Duration SECOND = Duration.ofSeconds(1);

    TimerContract(String backend) {
        super(backend);
    }

    @Test
    void aOneShotTimerFiresOnceAtItsDeadline() {
        long id = createOneShotTimer(SECOND, "fired");
        advanceClock(SECOND.minusNanos(1));
        assertThat(runIteration()).isZero();
        advanceClock(Duration.ofNanos(1));
        assertThat(runIteration()).isEqualTo(1);
        advanceClock(SECOND);
        assertThat(runIteration()).isZero();
        assertThat(loop.deleteTimeEvent(id)).isFalse();
    }

    @Test
    void aPeriodicTimerFollowsItsReturnValueAndDoesNotCatchUp() {
        loop.createTimeEvent(Duration.ZERO, _ -> SECOND);
        assertThat(runIteration()).isEqualTo(1);
        assertThat(runIteration()).isZero();
        advanceClock(SECOND.multipliedBy(5));
        assertThat(runIteration()).isEqualTo(1);
        assertThat(runIteration()).isZero();
    }

    @Test
    void idsIncreaseAndTimersFireByDeadlineThenCreationOrder() {
        List<Long> ids =
                List.of(
                        createOneShotTimer(SECOND, "b"),
                        createOneShotTimer(Duration.ZERO, "a"),
                        createOneShotTimer(SECOND, "c"));
        assertThat(ids).isSorted().doesNotHaveDuplicates();
        advanceClock(SECOND);
        runIteration();
        assertThat(log).containsExactly("a", "b", "c");
    }

    @Test
    void aTimerCanCancelItselfAndAnotherExpiredTimer() {
        loop.createTimeEvent(
                Duration.ZERO,
                id -> {
                    log.add(loop.deleteTimeEvent(id) + " " + loop.deleteTimeEvent(id + 1));
                    return Duration.ZERO;
                });
        createOneShotTimer(Duration.ZERO, "cancelled");
        runIteration();
        runIteration();
        assertThat(log).containsExactly("true true");
    }

    @Test
    void aTimerScheduledInAHandlerRunsInTheNextIteration() throws IOException {
        loop.createFileEvent(
                connectPeer().handle,
                WRITABLE,
                (_, _) -> createOneShotTimer(Duration.ZERO, "of a socket"));
        loop.createTimeEvent(
                Duration.ZERO,
                _ -> {
                    log.add("periodic");
                    createOneShotTimer(Duration.ZERO, "of a timer");
                    return Duration.ZERO;
                });
        runIteration();
        assertThat(log).containsExactly("periodic");
        runIteration();
        assertThat(log).containsExactly("periodic", "of a socket", "of a timer", "periodic");
    }

    @Test
    void extremeDelaysDoNotOverflow() {
        createOneShotTimer(Duration.ofSeconds(Long.MAX_VALUE), "never");
        createOneShotTimer(Duration.ofSeconds(Long.MIN_VALUE), "at once");
        advanceClock(Duration.ofDays(3650));
        runIteration();
        assertThat(log).containsExactly("at once");
    }

    @Test
    void aPeriodicTimerContinuesAfterAnException() {
        var runs = new AtomicInteger();
        loop.createTimeEvent(
                Duration.ZERO,
                _ -> {
                    if (runs.incrementAndGet() == 2) {
                        throw new IllegalStateException();
                    }
                    return SECOND;
                });
        for (int i = 0; i < 3; i++) {
            assertThat(runIteration()).isEqualTo(1);
            advanceClock(SECOND);
        }
        assertThat(errors).hasSize(1);
        errors.clear();
    }

    @Test
    void onePollWaitsForTheNearestTimerEvenForAFractionOfAMillisecond() throws IOException {
        loop = open(newOptions());
        createOneShotTimer(Duration.ofHours(1), "far");
        for (int flags : new int[] {ALL_EVENTS, TIME_EVENTS}) {
            for (long nanos : new long[] {300_000, 5_700_000}) {
                long startNanos = System.nanoTime();
                createOneShotTimer(Duration.ofNanos(nanos), "near");
                assertThat(loop.processEvents(flags)).isEqualTo(1);
                assertThat(System.nanoTime() - startNanos).isGreaterThanOrEqualTo(nanos);
            }
        }
        assertThat(log).containsOnly("near");
    }

    private long createOneShotTimer(Duration delay, String entry) {
        return loop.createTimeEvent(
                delay,
                _ -> {
                    log.add(entry);
                    return null;
                });
    }
}
