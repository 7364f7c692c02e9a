package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.READABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

abstract class ThreadContract extends ContractFixture {
    ThreadContract(String backend) {
        super(backend);
    }

    /** A ring with a single issuer must not belong to the thread that created it. */
    @Test
    void oneThreadSetsUpAnotherRunsAndTheFirstCloses() throws Exception {
        Peer peer = connectPeer();
        write(peer.handle, "early ");
        loop.createFileEvent(
                peer.handle,
                READABLE,
                (_, handle) -> {
                    write(handle, read(handle, 100));
                    loop.stop();
                });
        peer.send("late");
        runInThread().get();
        loop.close();
        while (!peer.isAtEndOfStream()) {
            parkBriefly();
        }
        assertThat(peer.getReceivedText()).isEqualTo("early late");
    }

    @Test
    void theFirstIterationBindsTheThread() throws Exception {
        assertThat(startThread(loop::inEventLoop).get()).isTrue();
        runIteration();
        assertThat(loop.inEventLoop()).isTrue();
        assertThat(startThread(loop::inEventLoop).get()).isFalse();
        assertThatThrownBy(startThread(this::runIteration)::get)
                .hasCauseInstanceOf(IllegalStateException.class);
        assertSleeps();
    }

    @Test
    void aVirtualThreadIsRejected() {
        var task = new FutureTask<>(this::runIteration);
        Thread.startVirtualThread(task);
        assertThatThrownBy(task::get).hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void noWakeUpIsLost() throws Exception {
        FutureTask<Thread> running = runInThread();
        Thread taskThread = Thread.currentThread();
        for (int i = 0; i < 300; i++) {
            taskThread = CompletableFuture.supplyAsync(Thread::currentThread, loop).get();
        }
        loop.stop();
        assertThat(running.get()).isSameAs(taskThread);
    }

    @Test
    void tasksOfManyThreadsEachRunInOrder() throws Exception {
        List<List<Integer>> executedTasks =
                List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        FutureTask<Thread> running = runInThread();
        var senders = new ArrayList<FutureTask<Boolean>>();
        for (List<Integer> list : executedTasks) {
            senders.add(
                    startThread(() -> {
                        IntStream.range(0, 5000).forEach(i -> loop.execute(() -> list.add(i)));
                        return true;
                    }));
        }
        for (FutureTask<Boolean> sender : senders) {
            sender.get();
        }
        loop.execute(loop::stop);
        running.get();
        assertThat(executedTasks).allSatisfy(list -> assertThat(list).hasSize(5000).isSorted());
    }

    @Test
    void aTaskSubmittedByATaskRunsInTheNextIteration() {
        loop.execute(() -> loop.execute(() -> log.add("second")));
        loop.processEvents(ALL_EVENTS);
        assertThat(log).isEmpty();
        loop.processEvents(ALL_EVENTS);
        assertThat(log).containsExactly("second");
        assertSleeps();
    }

    @Test
    void aStopBeforeRunIsKeptAndTheLoopCanRunAgain() {
        loop.stop();
        loop.run();
        loop.beforeSleep(() -> {
            log.add("iteration");
            loop.stop();
        });
        loop.run();
        assertThat(log).containsExactly("iteration");
    }

    @Test
    void aClosedLoopRejectsTasksAndIgnoresStop() {
        loop.close();
        loop.stop();
        assertThatThrownBy(() -> loop.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void anInterruptedThreadStillSleepsAndKeepsItsSockets() throws IOException {
        Peer peer = connectPeer();
        Thread.currentThread().interrupt();
        assertSleeps();
        assertThat(write(peer.handle, "alive")).isEqualTo(5);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aSignalDoesNotEndAWait() throws Exception {
        // The JVM catches SIGPIPE and does nothing, so all that it does is interrupt the call.
        String thread = Path.of("/proc/thread-self").toRealPath().getFileName().toString();
        Process signaller =
                new ProcessBuilder(
                                "sh",
                                "-c",
                                "for i in 1 2 3; do sleep 0.01; kill -PIPE $0; done",
                                thread)
                        .start();
        while (signaller.isAlive()) {
            assertSleeps();
        }
        assertThat(signaller.exitValue()).isZero();
    }

    private FutureTask<Thread> runInThread() {
        return startThread(() -> {
            loop.run();
            return Thread.currentThread();
        });
    }
}
