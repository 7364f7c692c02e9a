package dev.aerie.ae.net;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TcpServerTest {
    private final TcpServer.Builder builder = TcpServer.on("127.0.0.1", 0);

    /** Echoes whole lines, closes after "q" and fails on "!". */
    private static int echoLine(
            Connection connection, MemorySegment bytes, int offset, int length) {
        for (int count = 1; count <= length; count++) {
            if (bytes.get(JAVA_BYTE, offset + count - 1L) == '\n') {
                connection.write(bytes, offset, count);
                switch (bytes.get(JAVA_BYTE, offset)) {
                    case 'q' -> connection.close();
                    case '!' -> throw new IllegalStateException("injected failure");
                    default -> {}
                }
                return count;
            }
        }
        return 0;
    }

    @Test
    void buffersAPartialMessageAndDeliversNothingAfterClose() throws IOException {
        try (var server = builder.start(() -> TcpServerTest::echoLine);
                var socket = connect(server)) {
            send(socket, "one\ntw");
            assertThat(read(socket, 4)).isEqualTo("one\n");
            send(socket, "o\nq\nlate\n");
            assertThat(read(socket, 100)).isEqualTo("two\nq\n");
        }
    }

    @Test
    void aSlowReaderGetsBackPressure() throws IOException {
        int requests = 64;
        var reply = MemorySegment.ofArray(new byte[1 << 20]);
        var maxUnsentBytes = new AtomicInteger();
        Receiver largeReplyReceiver =
                (connection, _, _, _) -> {
                    connection.write(reply);
                    maxUnsentBytes.accumulateAndGet(connection.unsentBytes(), Math::max);
                    return 1;
                };
        try (var server = builder.start(() -> largeReplyReceiver);
                var slow = connect(server);
                var other = connect(server)) {
            send(slow, "x".repeat(requests));
            send(other, "x");
            other.getInputStream().skipNBytes(reply.byteSize());
            slow.getInputStream().skipNBytes(requests * reply.byteSize());
        }
        assertThat(maxUnsentBytes.get()).isBetween(1, 1 << 20);
    }

    @Test
    void anExceptionOrAnOversizedMessageClosesOnlyItsConnection() throws IOException {
        var reported = new CompletableFuture<Throwable>();
        builder.maxMessageBytes(8).options(options -> options.withErrorHandler(reported::complete));
        try (var server = builder.start(() -> TcpServerTest::echoLine);
                var failing = connect(server);
                var oversized = connect(server);
                var valid = connect(server)) {
            send(failing, "!\n");
            send(oversized, "12345678");
            NetFixture.assertReset(failing);
            assertThat(read(oversized, 1)).isEmpty();
            assertThat(reported.join()).hasMessage("injected failure");
            send(valid, "1234567\n");
            assertThat(read(valid, 8)).isEqualTo("1234567\n");
        }
    }

    @Test
    void distributesConnectionsRoundRobinAndClosesThemAll() throws IOException {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        var server =
                builder.loops(2)
                        .start(() -> {
                            threads.add(Thread.currentThread());
                            return TcpServerTest::echoLine;
                        });
        try (var first = connect(server);
                var second = connect(server)) {
            send(first, "a\n");
            send(second, "b\n");
            assertThat(read(first, 2) + read(second, 2)).isEqualTo("a\nb\n");
            assertThatIOException()
                    .isThrownBy(() -> TcpServer.on("127.0.0.1", server.port()).start(() -> null));
            server.close();
            server.close();
            assertThat(read(first, 1) + read(second, 1)).isEmpty();
        }
        assertThat(threads).hasSize(2);
    }

    @Test
    void closesAnIdleConnection() throws IOException {
        var clock = new AtomicLong();
        builder.idleTimeout(Duration.ofSeconds(3))
                .options(options -> options.withClock(clock::get));
        Receiver clockAdvancingReceiver =
                (connection, _, _, length) -> {
                    connection.loop().beforeSleep(() -> clock.addAndGet(1_000_000_000));
                    return length;
                };
        try (var server = builder.start(() -> clockAdvancingReceiver);
                var socket = connect(server)) {
            send(socket, "x");
            assertThat(read(socket, 1)).isEmpty();
            assertThat(Duration.ofNanos(clock.get())).isGreaterThanOrEqualTo(Duration.ofSeconds(3));
        }
    }

    @Test
    void rejectsInvalidOptions() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.idleTimeout(Duration.ofSeconds(-1)))
                .withMessage("idleTimeout must not be negative, got PT-1S");
        assertThatIllegalArgumentException().isThrownBy(() -> builder.maxMessageBytes(0));
        assertThatIllegalArgumentException().isThrownBy(() -> TcpClient.to("127.0.0.1", 0));
        assertThatIllegalArgumentException().isThrownBy(() -> TcpClient.to("", 1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TcpClient.to("127.0.0.1", 1).connectTimeout(Duration.ZERO));
    }

    private static Socket connect(TcpServer server) throws IOException {
        var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), server.port());
        socket.setSoTimeout(20_000);
        return socket;
    }

    private static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(US_ASCII));
    }

    /** Returns fewer than {@code count} bytes if the server closes the connection. */
    private static String read(Socket socket, int count) throws IOException {
        return new String(socket.getInputStream().readNBytes(count), US_ASCII);
    }
}
