package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.DONT_WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

final class TcpClientTest extends NetFixture {
    /** Resolved only by the resolvers of these tests. */
    private static final String HOST = "service.test";

    private final RecordingReceiver receiver = new RecordingReceiver();

    @Test
    void writesAndAHalfCloseBeforeTheConnectAreAppliedAfterIt() throws Exception {
        Connection connection =
                TcpClient.to("127.0.0.1", startServer(NetFixture::echo).port())
                        .resolver(_ -> List.of())
                        .build()
                        .connect(loop, receiver);
        connection.write(toSegment("early"));
        connection.shutdownOutput();
        assertThat(receiver.events).isEmpty();
        assertThatThrownBy(connection::remoteAddress).hasMessageContaining("not established");
        runUntil(() -> !connection.isOpen());
        assertThat(receiver.events).containsExactly("opened", "early", "EOF", "closed");
    }

    @Test
    void aClientThatWritesMoreThanTheSocketsHoldStillReads() throws Exception {
        var receivedBytes = new AtomicLong();
        Connection connection =
                TcpClient.to("127.0.0.1", startServer(NetFixture::echo).port())
                        .build()
                        .connect(
                                loop,
                                (_, _, _, length) -> {
                                    receivedBytes.addAndGet(length);
                                    return length;
                                });
        for (int i = 0; i < 8; i++) {
            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
        }
        runUntil(() -> receivedBytes.get() == 8L * LARGE_PAYLOAD.length);
    }

    @Test
    void namesAreResolvedOffTheLoopWhichKeepsRunning() throws Exception {
        var resolverThread = new CompletableFuture<Thread>();
        var addresses = new CompletableFuture<List<InetAddress>>();
        TcpClient.to(HOST, startServer(NetFixture::echo).port())
                .resolver(_ -> {
                    resolverThread.complete(Thread.currentThread());
                    return addresses.join();
                })
                .build()
                .connect(loop, receiver);
        assertThat(resolverThread.join()).isNotSameAs(Thread.currentThread());
        loop.execute(() -> addresses.complete(List.of(LOOPBACK)));
        runUntil(() -> receiver.events.contains("opened"));
    }

    @Test
    void aResolverFailureClosesTheConnection() {
        List<NameResolver> resolvers =
                List.of(
                        host -> {
                            throw new UnknownHostException(host);
                        },
                        _ -> {
                            throw new IllegalStateException();
                        },
                        _ -> List.of());
        for (NameResolver resolver : resolvers) {
            Connection connection =
                    TcpClient.to(HOST, 24_000).resolver(resolver).build().connect(loop, receiver);
            runUntil(() -> !connection.isOpen());
            assertThat(receiver.closeCause)
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining(HOST);
        }
    }

    @Test
    void theTimeoutIncludesNameResolution() throws Exception {
        var addresses = new CompletableFuture<List<InetAddress>>();
        TcpClient.to(HOST, startServer(NetFixture::echo).port())
                .connectTimeout(Duration.ofSeconds(2))
                .resolver(_ -> addresses.join())
                .build()
                .connect(loop, receiver);
        clockNanos.addAndGet(1_999_999_999);
        loop.processEvents(ALL_EVENTS | DONT_WAIT);
        assertThat(receiver.events).isEmpty();
        clockNanos.incrementAndGet();
        loop.processEvents(ALL_EVENTS | DONT_WAIT);
        addresses.complete(List.of(LOOPBACK));
        assertThat(receiver.events).containsExactly("failed");
        assertThat(receiver.closeCause)
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessageContaining(HOST);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aConnectWithoutAnAnswerTimesOut() throws Exception {
        TcpClient.to("127.0.0.1", listenWithFullBacklog(LOOPBACK, 0))
                .build()
                .connect(loop, receiver);
        loop.processEvents(ALL_EVENTS | DONT_WAIT);
        loop.processEvents(ALL_EVENTS | DONT_WAIT);
        clockNanos.addAndGet(Duration.ofSeconds(30).toNanos());
        loop.processEvents(ALL_EVENTS | DONT_WAIT);
        assertThat(receiver.closeCause).isInstanceOf(SocketTimeoutException.class);
        assertThat(loop.listen("127.0.0.1", 0)).as("the lowest free handle").isZero();
    }

    @Test
    @EnabledOnOs(OS.LINUX) // where all of 127/8 is local
    void anAddressThatRefusesOrDoesNotAnswerIsFollowedByTheNext() throws Exception {
        int port = startServer(NetFixture::echo).port();
        InetAddress silent = InetAddress.ofLiteral("127.0.0.2");
        InetAddress refusing = InetAddress.ofLiteral("127.0.0.3");
        listenWithFullBacklog(silent, port);
        Connection connection =
                TcpClient.to(HOST, port)
                        .resolver(_ -> List.of(silent, refusing, LOOPBACK))
                        .build()
                        .connect(loop, receiver);
        runUntil(() -> loop.fileEvents(0) != 0);
        clockNanos.addAndGet(Duration.ofSeconds(10).toNanos());
        runUntil(() -> !receiver.events.isEmpty());
        assertThat(connection.remoteAddress()).isEqualTo(new InetSocketAddress(LOOPBACK, port));

        clockNanos.addAndGet(Duration.ofMinutes(1).toNanos());
        loop.processEvents(ALL_EVENTS | DONT_WAIT);
        assertThat(receiver.events).containsExactly("opened");
    }

    @Test
    void aRefusedConnectReachesTheErrorHandlerUnlessTheReceiverHandlesIt() throws Exception {
        var unbound = closeAfterTest(new Socket());
        unbound.bind(new InetSocketAddress(LOOPBACK, 0));
        TcpClient client = TcpClient.to("127.0.0.1", unbound.getLocalPort()).build();
        client.connect(loop, receiver);
        runUntil(() -> !receiver.events.isEmpty());
        assertThat(receiver.closeCause)
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("port " + unbound.getLocalPort());
        assertThat(errors).isEmpty();

        client.connect(loop, NetFixture::echo);
        runUntil(() -> !errors.isEmpty());
        assertThat(errors.removeFirst()).isInstanceOf(ConnectException.class);
    }

    @Test
    void aFullLoopFailsTheConnect() throws Exception {
        loop.resize(1);
        loop.listen("127.0.0.1", 0);
        TcpClient.to("127.0.0.1", startServer(NetFixture::echo).port())
                .build()
                .connect(loop, receiver);
        runUntil(() -> !receiver.events.isEmpty());
        assertThat(receiver.closeCause).hasMessageContaining("set size of 1");
    }

    @Test
    void closeCancelsAConnectUnlessThereIsOutputToSend() throws Exception {
        var serverReceiver = new RecordingReceiver();
        TcpClient client = TcpClient.to("127.0.0.1", startServer(serverReceiver).port()).build();
        client.connect(loop, receiver).close();
        receiver.expectEvents("closed");

        Connection connection = client.connect(loop, receiver);
        connection.write(toSegment("last"));
        connection.close();
        runUntil(() -> serverReceiver.events.contains("EOF"));
        assertThat(serverReceiver.events).containsExactly("opened", "last", "EOF");
        assertThat(receiver.events).containsExactly("opened", "closed");
    }

    @Test
    void closingTheLoopClosesItsConnections() throws Exception {
        var serverReceiver = new RecordingReceiver();
        Connection connection =
                TcpClient.to("127.0.0.1", startServer(serverReceiver).port())
                        .build()
                        .connect(loop, receiver);
        runUntil(() -> !receiver.events.isEmpty());
        connection.write(toSegment("last"));
        startThread(
                        () -> {
                            loop.close();
                            return null;
                        })
                .get();
        assertThat(receiver.events).containsExactly("opened", "closed");
        serverReceiver.expectEvents("opened", "last", "EOF");
    }

    @Test
    void anExceptionInAnotherConnectionsCallbackResetsOnlyThatConnection() throws Exception {
        TcpClient client = TcpClient.to("127.0.0.1", startServer(NetFixture::echo).port()).build();
        Connection failing =
                client.connect(
                        loop,
                        new RecordingReceiver() {
                            @Override
                            public void writabilityChanged(Connection connection) {
                                throw new IllegalStateException("injected failure");
                            }
                        });
        Connection writer =
                client.connect(
                        loop,
                        (_, _, _, length) -> {
                            failing.write(MemorySegment.ofArray(LARGE_PAYLOAD));
                            return length;
                        });
        writer.write(toSegment("x"));
        runUntil(() -> !failing.isOpen());
        assertThat(errors.removeFirst()).hasMessage("injected failure");
        assertThat(writer.isOpen()).isTrue();
    }

    /** Returns the port of a listener that drops SYNs: Linux queues one more than the backlog. */
    private int listenWithFullBacklog(InetAddress host, int port) throws IOException {
        int boundPort = closeAfterTest(new ServerSocket(port, 1, host)).getLocalPort();
        closeAfterTest(new Socket(host, boundPort));
        closeAfterTest(new Socket(host, boundPort));
        return boundPort;
    }
}
