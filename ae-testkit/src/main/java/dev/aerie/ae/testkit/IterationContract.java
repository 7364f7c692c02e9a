package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.CALL_AFTER_SLEEP;
import static dev.aerie.ae.EventLoop.CALL_BEFORE_SLEEP;
import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.TIME_EVENTS;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

abstract class IterationContract extends ContractFixture {
    IterationContract(String backend) {
        super(backend);
    }

    @Test
    void anIterationRunsHooksThenSocketsThenTasksThenTimers() throws IOException {
        registerOneOfEach();
        loop.execute(() -> log.add("task"));
        assertThat(runIteration()).isEqualTo(2);
        assertThat(log).containsExactly("before", "after", "socket", "task", "timer");
    }

    @Test
    void skipTasksLeavesThemQueued() {
        loop.execute(() -> log.add("task"));
        loop.processEvents(FILE_EVENTS | EventLoop.DONT_WAIT | EventLoop.SKIP_TASKS);
        assertThat(log).isEmpty();
        runIteration();
        assertThat(log).containsExactly("task");
    }

    @Test
    void flagsSelectThePhasesOfAnIteration() throws IOException {
        registerOneOfEach();
        assertThat(loop.processEvents(CALL_BEFORE_SLEEP)).isZero();
        loop.processEvents(FILE_EVENTS | CALL_AFTER_SLEEP);
        loop.processEvents(TIME_EVENTS | CALL_BEFORE_SLEEP);
        assertThat(log).containsExactly("after", "socket", "before", "timer");
    }

    @Test
    void aTimerOnlyIterationIgnoresReadySockets() throws IOException {
        loop = open(newOptions());
        listener = loop.listen(ANY_PORT, 1);
        loop.createFileEvent(connectPeer().handle, WRITABLE, newLoggingHandler("socket"));
        loop.createTimeEvent(Duration.ofMillis(10), _ -> null);
        assertThat(loop.processEvents(TIME_EVENTS)).isEqualTo(1);
        assertThat(log).isEmpty();
    }

    @Test
    void setDontWaitInBeforeSleepAffectsTheSameIteration() {
        loop.beforeSleep(() -> loop.setDontWait(true));
        assertThat(loop.processEvents(FULL_ITERATION)).isZero();
        loop.setDontWait(false);
        assertSleeps();
    }

    @Test
    void writesOfBeforeSleepAreSentBeforeThePollBlocks() throws Exception {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        loop.beforeSleep(() -> write(peer.handle, "ping"));
        var responder =
                startThread(() -> {
                    while (peer.receive() < 4) {
                        parkBriefly();
                    }
                    peer.send("pong");
                    return true;
                });
        loop.processEvents(FULL_ITERATION);
        assertThat(log).containsExactly("pong");
        assertThat(responder.get()).isTrue();
    }

    @Test
    void exceptionsDoNotStopTheLoop() throws IOException {
        loop.createFileEvent(
                connectPeer().handle,
                WRITABLE,
                (_, _) -> {
                    throw new IOException("socket");
                });
        loop.beforeSleep(() -> fail("before"));
        loop.afterSleep(() -> fail("after"));
        loop.execute(() -> fail("task"));
        loop.execute(loop::stop);
        loop.createTimeEvent(Duration.ZERO, _ -> fail("timer"));
        loop.run();
        assertThat(errors)
                .extracting(Throwable::getMessage)
                .containsExactly("before", "after", "socket", "task", "timer");
        errors.clear();
    }

    @Test
    void aNestedIterationSkipsTheDispatchingSocketTimersAndTasks() throws IOException {
        Peer dispatching = connectReadablePeer();
        Peer other = connectPeer();
        loop.createFileEvent(other.handle, READABLE, newReadLoggingHandler());
        loop.createTimeEvent(Duration.ZERO, _ -> logTimer());
        loop.execute(() -> log.add("task"));
        loop.createFileEvent(
                dispatching.handle,
                READABLE,
                (_, _) -> {
                    loop.createFileEvent(
                            dispatching.handle, WRITABLE, newLoggingHandler("writable"));
                    assertThat(runIteration()).isZero();
                    other.send("nested");
                    assertThat(loop.processEvents(ALL_EVENTS)).isEqualTo(1);
                    loop.createFileEvent(dispatching.handle, READABLE, newReadLoggingHandler());
                });
        runIteration();
        assertThat(log).containsExactly("nested", "task", "timer");
        runIteration();
        assertThat(log).endsWith("x", "writable");
    }

    @Test
    void aNestedIterationPreservesTheOuterFiredList() throws IOException {
        List<Peer> peers =
                List.of(connectReadablePeer(), connectReadablePeer(), connectReadablePeer());
        var depth = new AtomicInteger();
        for (Peer peer : peers) {
            loop.createFileEvent(
                    peer.handle,
                    READABLE,
                    (_, handle) -> {
                        if (depth.getAndIncrement() == 0) {
                            log.add(handle + " saw " + runIteration());
                        }
                        depth.decrementAndGet();
                    });
        }
        runIteration();
        assertThat(log).containsExactlyInAnyOrder("1 saw 2", "2 saw 2", "3 saw 2");
    }

    @Test
    void aDoublyNestedIterationSkipsBothDispatchingSockets() throws IOException {
        for (Peer peer : List.of(connectReadablePeer(), connectReadablePeer())) {
            loop.createFileEvent(
                    peer.handle,
                    READABLE,
                    (_, handle) -> {
                        log.add("served " + runIteration());
                        loop.close(handle);
                    });
        }
        runIteration();
        assertThat(log).containsExactly("served 0", "served 1");
    }

    @Test
    void aHandlerMayCloseTheLoop() throws IOException {
        for (Peer peer : List.of(connectReadablePeer(), connectReadablePeer())) {
            loop.createFileEvent(
                    peer.handle,
                    READABLE,
                    (_, _) -> {
                        log.add("closing");
                        loop.close();
                    });
        }
        loop.run();
        assertThat(log).containsExactly("closing");
        assertThatThrownBy(this::runIteration).isInstanceOf(IllegalStateException.class);
    }

    private void registerOneOfEach() throws IOException {
        loop.createFileEvent(connectPeer().handle, WRITABLE, newLoggingHandler("socket"));
        loop.createTimeEvent(Duration.ZERO, _ -> logTimer());
        loop.beforeSleep(() -> log.add("before"));
        loop.afterSleep(() -> log.add("after"));
    }

    private Duration logTimer() {
        log.add("timer");
        return Duration.ofHours(1);
    }

    private static Duration fail(String message) {
        throw new IllegalStateException(message);
    }
}
