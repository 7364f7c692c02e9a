package dev.aerie.ae.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

final class ShutdownTest extends NetFixture {
    private final CompletableFuture<Void> shutdownRequested = new CompletableFuture<>();

    private class ShutdownReceiver extends RecordingReceiver {
        @Override
        public void shutdownRequested(Connection connection) {
            super.shutdownRequested(connection);
            shutdownRequested.complete(null);
        }
    }

    @Test
    void closeCompletesAReplyInProgressAndStopsAccepting() throws Exception {
        var receiver = new ShutdownReceiver();
        TcpServer server = startServer(receiver);
        Socket socket = connect(server);
        receiver.runOnLoop(connection -> connection.write(MemorySegment.ofArray(LARGE_PAYLOAD)));
        FutureTask<?> closing = startClose(server);
        assertThatThrownBy(() -> connect(server)).isInstanceOf(ConnectException.class);
        // Input that follows the last byte into the kernel must not reset the connection either.
        for (int offset = 0; offset < LARGE_PAYLOAD.length; offset += 64 * 1024) {
            socket.getInputStream().skipNBytes(64 * 1024);
            send(socket, "x");
        }
        assertReadsUntilEof(socket, new byte[0]);
        socket.close();
        closing.get();
    }

    @Test
    void closeCompletesAReplyThatIsStreamedOnWritability() throws Exception {
        var receiver =
                new ShutdownReceiver() {
                    private int offset;

                    @Override
                    public void writabilityChanged(Connection connection) {
                        for (;
                                offset < LARGE_PAYLOAD.length && connection.isWritable();
                                offset += 4096) {
                            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD), offset, 4096);
                        }
                    }
                };
        TcpServer server = startServer(receiver);
        Socket socket = connect(server);
        receiver.runOnLoop(receiver::writabilityChanged);
        FutureTask<?> closing = startClose(server);
        assertReadsUntilEof(socket, LARGE_PAYLOAD);
        socket.close();
        closing.get();
    }

    @Test
    void theTimeoutResetsAReplyInProgressAndAnIdleConnectionGetsEof() throws Exception {
        var busyReceiver = new RecordingReceiver();
        var idleReceiver = new RecordingReceiver();
        var receivers = new LinkedBlockingQueue<Receiver>(List.of(busyReceiver, idleReceiver));
        TcpServer server = closeAfterTest(serverBuilder.start(receivers::remove));
        Socket busy = connect(server);
        Socket idle = connect(server);
        busyReceiver.runOnLoop(
                connection -> connection.write(MemorySegment.ofArray(LARGE_PAYLOAD)));
        idleReceiver.expectEvents("opened");
        server.shutdown(Duration.ZERO);
        assertThat(busyReceiver.events).endsWith("failed");
        assertThat(idleReceiver.events).containsExactly("closed");
        assertReset(busy);
        assertReadsUntilEof(idle, new byte[0]);
    }

    @Test
    void anIdlePeerThatDoesNotCloseDoesNotDelayAShutdown() throws Exception {
        TcpServer server = startServer(NetFixture::echo);
        Socket socket = connect(server);
        send(socket, "x");
        assertThat(read(socket, 1)).isEqualTo("x");
        server.shutdown(Duration.ofDays(1));
        assertReadsUntilEof(socket, new byte[0]);
    }

    @Test
    void outboundConnectionsOutliveTheAcceptedOnesThatTheyServe() throws Exception {
        var upstream = closeAfterTest(new ServerSocket(0, 1, LOOPBACK));
        TcpClient client = TcpClient.to("127.0.0.1", upstream.getLocalPort()).build();
        var outbound = new RecordingReceiver();
        var accepted =
                new RecordingReceiver() {
                    @Override
                    public void shutdownRequested(Connection connection) {
                        shutdownRequested.complete(null);
                    }
                };
        TcpServer server = startServer(accepted);
        connect(server);
        accepted.runOnLoop(connection -> client.connect(connection.loop(), outbound));
        Socket upstreamSocket = closeAfterTest(upstream.accept());
        FutureTask<?> closing = startClose(server);
        send(upstreamSocket, "reply");
        outbound.expectEvents("opened", "reply");
        accepted.runOnLoop(Connection::close);
        outbound.expectEvents("closed");
        closing.get();
    }

    @Test
    void aShutdownFromTheServersOwnLoopThrows() throws Exception {
        var receiver = new RecordingReceiver();
        TcpServer server = startServer(receiver);
        connect(server);
        receiver.runOnLoop(_ -> assertThatIllegalStateException().isThrownBy(server::close));
    }

    /** Closes {@code server} on another thread, and returns once the receiver has been notified. */
    private FutureTask<?> startClose(TcpServer server) {
        FutureTask<?> closing =
                startThread(() -> {
                    server.close();
                    return null;
                });
        shutdownRequested.join();
        return closing;
    }
}
