package org.example.proxy;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.BackendUnavailableException;
import dev.aerie.ae.net.TcpClient;
import dev.aerie.ae.net.TcpServer;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"io_uring", "epoll", "select", "nio"})
@Timeout(60)
class TcpProxyTest {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    /** Far more than the kernel buffers of both connections hold. */
    private static final long MAX_BUFFERED_BYTES = 256 << 20;

    @Parameter String backend;

    private final List<AutoCloseable> resources = new ArrayList<>();
    private final CompletableFuture<Throwable> reportedError = new CompletableFuture<>();
    private ServerSocketChannel upstreamListener;
    private TcpServer proxy;
    private Socket client;
    private Socket upstream;

    @BeforeEach
    void connectThroughProxy() throws IOException {
        upstreamListener =
                closeAfterTest(ServerSocketChannel.open()).bind(new InetSocketAddress(LOOPBACK, 0));
        try {
            proxy =
                    TcpProxy.start(
                            TcpServer.on("127.0.0.1", 0)
                                    .options(options ->
                                            options.withBackend(backend)
                                                    .withErrorHandler(reportedError::complete)),
                            TcpClient.to("127.0.0.1", upstreamListener.socket().getLocalPort())
                                    .build());
        } catch (BackendUnavailableException e) {
            abort(e.getMessage());
        }
        closeAfterTest(proxy);
        client = connectClient();
        upstream = closeAfterTest(upstreamListener.accept()).socket();
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : resources.reversed()) {
            resource.close();
        }
    }

    @Test
    void forwardsAHalfCloseFromTheClient() throws Exception {
        assertTransfersUntilEof(client, upstream);
        assertTransfersUntilEof(upstream, client);
    }

    @Test
    void forwardsAHalfCloseFromTheUpstream() throws Exception {
        assertTransfersUntilEof(upstream, client);
        assertTransfersUntilEof(client, upstream);
    }

    @Test
    void aStalledUpstreamStallsTheClientButNotTheOtherDirection() throws Exception {
        long sentBytes = writeUntilStalled(client.getChannel());
        assertTransfersUntilEof(upstream, client);
        upstream.getInputStream().skipNBytes(sentBytes);
    }

    @Test
    void aStalledClientStallsTheUpstreamButNotTheOtherDirection() throws Exception {
        long sentBytes = writeUntilStalled(upstream.getChannel());
        assertTransfersUntilEof(client, upstream);
        client.getInputStream().skipNBytes(sentBytes);
    }

    @Test
    void forwardsAReset() throws IOException {
        upstream.setSoLinger(true, 0);
        upstream.close();
        assertReset(client);
    }

    @Test
    void aRefusedConnectResetsTheClientAndIsReported() throws IOException {
        upstreamListener.close();
        assertThrows(SocketException.class, () -> connectClient().getInputStream().read());
        assertInstanceOf(ConnectException.class, reportedError.join());
    }

    @Test
    void aShutdownDrainsOpenConnections() throws Exception {
        var shutdown = new FutureTask<>(() -> proxy.shutdown(Duration.ofDays(1)), null);
        Thread.ofPlatform().daemon().start(shutdown);
        assertThrows(
                SocketException.class,
                () -> {
                    while (true) {
                        try (var _ = new Socket(LOOPBACK, proxy.port())) {
                            upstreamListener.socket().setSoTimeout(100);
                            closeIfAccepted();
                        }
                    }
                });
        assertTransfersUntilEof(client, upstream);
        assertFalse(shutdown.isDone());
        assertTransfersUntilEof(upstream, client);
        shutdown.get();
    }

    @Test
    void theDrainTimeoutResetsBothSides() {
        proxy.shutdown(Duration.ZERO);
        assertReset(client);
        assertReset(upstream);
    }

    /**
     * Closes the upstream side of a probe, which the proxy may have dropped in its accept queue.
     */
    private void closeIfAccepted() throws IOException {
        try {
            upstreamListener.socket().accept().close();
        } catch (SocketTimeoutException _) {
            // The listener closed before the proxy accepted the probe.
        }
    }

    private Socket connectClient() throws IOException {
        return closeAfterTest(SocketChannel.open(new InetSocketAddress(LOOPBACK, proxy.port())))
                .socket();
    }

    private <T extends AutoCloseable> T closeAfterTest(T resource) {
        resources.add(resource);
        return resource;
    }

    private static void assertTransfersUntilEof(Socket source, Socket target) throws Exception {
        var payload = new byte[12 << 20];
        new Random(1).nextBytes(payload);
        var writer =
                new FutureTask<>(() -> {
                    source.getOutputStream().write(payload);
                    source.shutdownOutput();
                    return null;
                });
        Thread.ofPlatform().daemon().start(writer);
        assertArrayEquals(payload, target.getInputStream().readAllBytes());
        writer.get();
    }

    /** Writes until the channel stays unwritable, and returns the byte count. */
    private static long writeUntilStalled(SocketChannel channel) throws IOException {
        long sentBytes = 0;
        try (var selector = Selector.open()) {
            channel.configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
            var buffer = ByteBuffer.allocateDirect(1 << 20);
            while (selector.select(_ -> {}, 100) > 0) {
                sentBytes += channel.write(buffer.clear());
                assertTrue(sentBytes < MAX_BUFFERED_BYTES, "The proxy buffers without a bound");
            }
        }
        channel.configureBlocking(true);
        return sentBytes;
    }

    private static void assertReset(Socket socket) {
        assertThrows(SocketException.class, () -> socket.getInputStream().read());
    }
}
