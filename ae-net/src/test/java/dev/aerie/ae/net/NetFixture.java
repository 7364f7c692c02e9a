package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.DONT_WAIT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.BackendUnavailableException;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a test on each backend, with a manual clock, and closes what it opens. */
@ParameterizedClass
@ValueSource(strings = {"io_uring", "epoll", "select", "nio"})
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class NetFixture {
    static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    /** More than the kernel's buffers hold. */
    static final byte[] LARGE_PAYLOAD = new byte[8 << 20];

    static {
        new Random(1).nextBytes(LARGE_PAYLOAD);
    }

    @Parameter String backend;

    final AtomicLong clockNanos = new AtomicLong();
    final List<Throwable> errors = new CopyOnWriteArrayList<>();
    final TcpServer.Builder serverBuilder = TcpServer.on("127.0.0.1", 0);

    /** A loop that the test's thread runs, with {@link #runUntil}. */
    EventLoop loop;

    private final List<AutoCloseable> resources = new CopyOnWriteArrayList<>();

    @BeforeEach
    void openLoop() throws IOException {
        var options =
                LoopOptions.defaults()
                        .withBackend(backend)
                        .withClock(clockNanos::get)
                        .withErrorHandler(errors::add);
        serverBuilder.options(_ -> options);
        try {
            loop = closeAfterTest(EventLoop.open(options));
        } catch (BackendUnavailableException e) {
            assertThat(e).hasMessageContaining("cannot run").hasMessageNotContaining("JVM option");
            abort(e.toString());
        }
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : resources.reversed()) {
            resource.close();
        }
        assertThat(errors).isEmpty();
    }

    <T extends AutoCloseable> T closeAfterTest(T resource) {
        resources.add(resource);
        return resource;
    }

    TcpServer startServer(Receiver receiver) throws IOException {
        TcpServer server = serverBuilder.start(() -> receiver);
        closeAfterTest(() -> server.shutdown(Duration.ZERO));
        return server;
    }

    /** Connects with a small receive buffer, so that the server's output backs up. */
    Socket connect(TcpServer server) throws IOException {
        var socket = closeAfterTest(new Socket());
        socket.setReceiveBufferSize(128 * 1024);
        socket.setSoTimeout(20_000);
        socket.setTcpNoDelay(true);
        socket.connect(new InetSocketAddress(LOOPBACK, server.port()));
        return socket;
    }

    void runUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
            loop.processEvents(ALL_EVENTS | DONT_WAIT);
            LockSupport.parkNanos(10_000);
        }
    }

    static <T> FutureTask<T> startThread(Callable<T> work) {
        var task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    static int echo(Connection connection, MemorySegment bytes, int offset, int length) {
        connection.write(bytes, offset, length);
        return length;
    }

    static MemorySegment toSegment(String text) {
        return MemorySegment.ofArray(text.getBytes(US_ASCII));
    }

    static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(US_ASCII));
    }

    static String read(Socket socket, int count) throws IOException {
        return new String(socket.getInputStream().readNBytes(count), US_ASCII);
    }

    static void assertReadsUntilEof(Socket socket, byte[] expected) throws IOException {
        assertThat(Arrays.mismatch(socket.getInputStream().readAllBytes(), expected)).isEqualTo(-1);
    }

    static void assertReset(Socket socket) {
        assertThatThrownBy(() -> socket.getInputStream().readAllBytes())
                .isInstanceOf(SocketException.class);
    }
}
