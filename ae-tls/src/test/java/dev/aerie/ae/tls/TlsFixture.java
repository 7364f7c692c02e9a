package dev.aerie.ae.tls;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.DONT_WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.BackendUnavailableException;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Receiver;
import dev.aerie.ae.net.TcpClient;
import dev.aerie.ae.net.TcpServer;
import dev.aerie.ae.net.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a test on each backend, with a manual clock and certificates from openssl. */
@ParameterizedClass
@ValueSource(strings = {"io_uring", "epoll", "select", "nio"})
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class TlsFixture {
    private static final String EC_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";

    @TempDir static Path directory;
    @Parameter String backend;
    final AtomicLong clockNanos = new AtomicLong();

    /** The loop of clients, which the test's thread runs with {@link #runUntil}. */
    EventLoop loop;

    private final List<Throwable> errors = new CopyOnWriteArrayList<>();
    private final List<TcpServer> servers = new ArrayList<>();
    private LoopOptions options;

    /** Records the input and the events of one connection. */
    static class Recorder implements Receiver {
        final ByteArrayOutputStream input = new ByteArrayOutputStream();
        volatile TlsTransport tls;
        volatile Throwable closeCause;
        volatile boolean isClosed;

        @Override
        public void opened(Connection connection) {
            tls = TlsTransport.of(connection);
        }

        @Override
        public int receive(Connection connection, MemorySegment bytes, int offset, int length) {
            input.writeBytes(bytes.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE));
            return length;
        }

        @Override
        public void closed(Connection connection, Throwable cause) {
            closeCause = cause;
            isClosed = true;
        }
    }

    @BeforeAll
    static void createCertificates() throws IOException {
        String signed =
                " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=";
        createCertificate("ca", EC_KEY);
        createCertificate("default", EC_KEY + signed + "IP:127.0.0.1,DNS:default.test");
        createCertificate("wildcard", EC_KEY + signed + "DNS:*.example.test");
        createCertificate("rsa", "-newkey rsa:2048" + signed + "DNS:rsa.example.test");
        createCertificate("untrusted", EC_KEY + " -addext subjectAltName=IP:127.0.0.1");
    }

    private static void createCertificate(String name, String options) throws IOException {
        String command =
                "openssl req -x509 -noenc -subj /CN=%1$s -keyout %1$s.key -out %1$s.crt %2$s"
                        .formatted(name, options);
        Process process =
                new ProcessBuilder(command.split(" ", -1))
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }

    @BeforeEach
    void openLoop() throws IOException {
        options =
                LoopOptions.defaults()
                        .withBackend(backend)
                        .withClock(clockNanos::get)
                        .withErrorHandler(errors::add);
        try {
            loop = EventLoop.open(options);
        } catch (BackendUnavailableException e) {
            abort(e.toString());
        }
    }

    @AfterEach
    void closeAll() {
        if (loop != null) {
            loop.close();
        }
        servers.forEach(server -> server.shutdown(Duration.ZERO));
        assertThat(errors).isEmpty();
    }

    static TlsIdentity readIdentity(String name) throws IOException {
        return TlsIdentity.read(directory.resolve(name + ".crt"), directory.resolve(name + ".key"));
    }

    static TlsServerContext.Builder buildServer() throws IOException {
        return TlsServerContext.builder(readIdentity("default"));
    }

    static TlsClientContext.Builder buildClient() throws IOException {
        return TlsClientContext.builder().trust(directory.resolve("ca.crt"));
    }

    /** Returns the port. */
    int startServer(Transport.Factory tls, Receiver receiver) throws IOException {
        servers.add(
                TcpServer.on("127.0.0.1", 0)
                        .options(_ -> options)
                        .transport(tls)
                        .start(() -> receiver));
        return servers.getLast().port();
    }

    /** Every {@code host} resolves to the loopback address. */
    Connection connect(String host, int port, Transport.Factory tls, Receiver receiver) {
        return TcpClient.to(host, port)
                .resolver(_ -> List.of(InetAddress.ofLiteral("127.0.0.1")))
                .transport(tls)
                .build()
                .connect(loop, receiver);
    }

    void runUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
            if (loop.processEvents(ALL_EVENTS | DONT_WAIT) == 0) {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
