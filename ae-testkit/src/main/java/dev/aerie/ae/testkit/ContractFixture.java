package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.CALL_AFTER_SLEEP;
import static dev.aerie.ae.EventLoop.CALL_BEFORE_SLEEP;
import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.DONT_WAIT;
import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.BackendUnavailableException;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import dev.aerie.ae.LoopOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * The fixture of every contract test: a loop with a listener, and a manual clock. A blocked loop
 * ignores interrupts, so the timeout runs each test in a separate thread.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ContractFixture {
    static final InetSocketAddress ANY_PORT = parseAddress("127.0.0.1", 0);
    static final int FULL_ITERATION = ALL_EVENTS | CALL_BEFORE_SLEEP | CALL_AFTER_SLEEP;

    /** Starts just short of overflow, since a monotonic clock may have any origin. */
    private final AtomicLong clockNanos = new AtomicLong(Long.MAX_VALUE - 1000);

    private final List<AutoCloseable> resources = new ArrayList<>();

    final String backend;
    final List<String> log = new ArrayList<>();
    final List<Throwable> errors = new ArrayList<>();
    EventLoop loop;
    int listener;
    SocketAddress address;

    ContractFixture(String backend) {
        this.backend = backend;
    }

    @BeforeEach
    void openLoop() throws IOException {
        try {
            loop = open(newOptions().withClock(clockNanos::get));
        } catch (BackendUnavailableException e) {
            // A backend that is missing, or a missing JVM option, is a build error.
            assertThat(e).hasMessageContaining("cannot run").hasMessageNotContaining("JVM option");
            loop = abort(e.toString());
        }
        listener = loop.listen(ANY_PORT, 2048);
        address = loop.localAddress(listener);
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : resources.reversed()) {
            resource.close();
        }
        assertThat(errors).isEmpty();
    }

    LoopOptions newOptions() {
        return LoopOptions.defaults().withBackend(backend).withErrorHandler(errors::add);
    }

    EventLoop open(LoopOptions options) throws IOException {
        return closeAfterTest(EventLoop.open(options));
    }

    <T extends AutoCloseable> T closeAfterTest(T resource) {
        resources.add(resource);
        return resource;
    }

    /** Skips the test on a backend without {@code feature}. */
    void assumeFeature(BackendFeature feature) {
        assumeTrue(loop.supports(feature), () -> backend + " does not support " + feature);
    }

    void advanceClock(Duration time) {
        clockNanos.addAndGet(time.toNanos());
    }

    /** Returns an accepted connection without any I/O. */
    Peer acceptNewPeer(int listener) throws IOException {
        Peer peer = closeAfterTest(new Peer(loop.localAddress(listener)));
        while (peer.handle == NONE) {
            peer.handle = loop.accept(listener);
        }
        return peer;
    }

    /**
     * Returns a connection after its first read, since a backend may treat a new one differently.
     */
    Peer connectPeer() throws IOException {
        Peer peer = acceptNewPeer(listener);
        loop.setNoDelay(peer.handle, true);
        peer.send("!");
        while (read(peer.handle, 1).isEmpty()) {
            parkBriefly();
        }
        return peer;
    }

    /** Returns a connection with a read handler that logs its input, after one poll. */
    Peer connectWatchedPeer() throws IOException {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        runIteration();
        return peer;
    }

    /** Reads once. Returns "" if the read would block, and "CLOSED" at the end of the stream. */
    String read(int handle, int maxBytes) {
        byte[] bytes = new byte[maxBytes];
        int count = loop.read(handle, MemorySegment.ofArray(bytes), 0, maxBytes);
        return count == CLOSED ? "CLOSED" : new String(bytes, 0, count, ISO_8859_1);
    }

    int write(int handle, String text) {
        return loop.write(handle, toSegment(text), 0, text.length());
    }

    static MemorySegment toSegment(String text) {
        return MemorySegment.ofArray(text.getBytes(ISO_8859_1));
    }

    /**
     * Writes small chunks, one per iteration, until a write would block. Returns the accepted
     * bytes.
     */
    byte[] fillSendBuffer(int handle) {
        var accepted = new ByteArrayOutputStream();
        for (int count = 1; count > 0; runIteration()) {
            byte[] chunk = randomBytes(10_000, accepted.size());
            count = loop.write(handle, MemorySegment.ofArray(chunk), 0, chunk.length);
            accepted.write(chunk, 0, count);
        }
        return accepted.toByteArray();
    }

    FileProc newLoggingHandler(String entry) {
        return (_, _) -> log.add(entry);
    }

    FileProc newReadLoggingHandler() {
        return (_, handle) -> log.add(read(handle, 100));
    }

    /** Runs a full, non-blocking iteration. */
    int runIteration() {
        return loop.processEvents(FULL_ITERATION | DONT_WAIT);
    }

    void runUntil(BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            assertThat(deadlineNanos - System.nanoTime()).as("time left; log %s", log).isPositive();
            runIteration();
            parkBriefly();
        }
    }

    /** Returns a connection without events, whose input "x" is visible to the next poll. */
    Peer connectReadablePeer() throws IOException {
        Peer peer = connectPeer();
        peer.send("x");
        loop.createFileEvent(
                peer.handle, READABLE, (_, handle) -> loop.deleteFileEvent(handle, READABLE));
        runUntil(() -> loop.fileEvents(peer.handle) == 0);
        return peer;
    }

    /** Asserts that a blocking iteration dispatches nothing and sleeps until its timer. */
    void assertSleeps() {
        long timer = loop.createTimeEvent(Duration.ofMillis(10), _ -> null);
        long startNanos = System.nanoTime();
        assertThat(loop.processEvents(ALL_EVENTS)).isZero();
        assertThat(System.nanoTime() - startNanos).isGreaterThanOrEqualTo(10_000_000);
        loop.deleteTimeEvent(timer);
    }

    static InetSocketAddress parseAddress(String literal, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(literal), port);
    }

    /** Lets another thread, or the kernel, make progress. */
    static void parkBriefly() {
        LockSupport.parkNanos(10_000);
    }

    static <T> FutureTask<T> startThread(Callable<T> work) {
        var task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    static byte[] randomBytes(int count, long seed) {
        byte[] bytes = new byte[count];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
