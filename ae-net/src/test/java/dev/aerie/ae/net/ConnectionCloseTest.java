package dev.aerie.ae.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.IoVector;
import java.lang.foreign.MemorySegment;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ConnectionCloseTest extends NetFixture {
    private final RecordingReceiver receiver = new RecordingReceiver();

    @Test
    void closeDeliversALargeReplyDespiteUnreadInput() throws Exception {
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
            connection.close();
        });
        send(socket, "x");
        assertReadsUntilEof(socket, LARGE_PAYLOAD);
        receiver.expectEvents("opened", "unwritable", "closed");
    }

    @Test
    void closeDeliversWhatTheKernelHoldsDespiteLaterInput() throws Exception {
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
            connection.close();
        });
        for (int offset = 0; offset < LARGE_PAYLOAD.length; offset += 64 * 1024) {
            send(socket, "x");
            socket.getInputStream().skipNBytes(64 * 1024);
        }
        assertReadsUntilEof(socket, new byte[0]);
    }

    @Test
    void aPeerThatWritesEverythingBeforeItReadsDoesNotDeadlockAClose() throws Exception {
        Socket socket =
                connect(
                        startServer((connection, _, _, length) -> {
                            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
                            connection.close();
                            return length;
                        }));
        for (int i = 0; i < 8; i++) {
            socket.getOutputStream().write(LARGE_PAYLOAD);
        }
        assertReadsUntilEof(socket, LARGE_PAYLOAD);
    }

    @Test
    void aLingeringCloseEndsAtThePeersEofOrAtTheTimeout() throws Exception {
        int listener = loop.listen("127.0.0.1", 0);
        var closedPeers = new ArrayList<SocketChannel>();
        var peers = new ArrayList<SocketChannel>();
        for (int i = 0; i < 2; i++) {
            SocketChannel peer = closeAfterTest(SocketChannel.open(loop.localAddress(listener)));
            peers.add(peer);
            int handle = EventLoop.NONE;
            while (handle == EventLoop.NONE) {
                handle = loop.accept(listener);
            }
            LingeringClose.start(loop, handle, Duration.ofSeconds(30), () -> closedPeers.add(peer));
            assertThat(peer.read(ByteBuffer.allocate(1))).isEqualTo(-1);
        }
        peers.getFirst().close();
        runUntil(() -> !closedPeers.isEmpty());
        assertThat(closedPeers).containsExactly(peers.getFirst());
        clockNanos.addAndGet(Duration.ofSeconds(30).toNanos());
        runUntil(() -> closedPeers.size() == 2);
        assertThat(closedPeers).isEqualTo(peers);
    }

    @Test
    void abortResetsThePeer() throws Exception {
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            connection.abort();
            connection.abort();
            connection.write(toSegment("ignored"));
        });
        assertReset(socket);
        assertThat(receiver.events).containsExactly("opened", "failed");
    }

    @Test
    void aResetIsAFailureAndNotEof() throws Exception {
        Socket socket = connect(startServer(receiver));
        receiver.expectEvents("opened");
        socket.setSoLinger(true, 0);
        socket.close();
        receiver.expectEvents("failed");
        assertThat(receiver.closeCause).isInstanceOf(SocketException.class);
    }

    @Test
    void aConnectionWritesAfterThePeersEofAndClosesWhenBothDirectionsEnd() throws Exception {
        Socket socket = connect(startServer(receiver));
        send(socket, "request");
        socket.shutdownOutput();
        receiver.expectEvents("opened", "request", "EOF");
        receiver.runOnLoop(connection -> {
            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
            connection.shutdownOutput();
        });
        assertReadsUntilEof(socket, LARGE_PAYLOAD);
        receiver.expectEvents("unwritable", "closed");
    }

    @Test
    void aConnectionReadsAfterItsOwnEof() throws Exception {
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            connection.shutdownOutput();
            assertThat(connection.isWritable()).isFalse();
            assertThatIllegalStateException().isThrownBy(() -> connection.write(toSegment("x")));
        });
        assertReadsUntilEof(socket, new byte[0]);
        send(socket, "late");
        socket.close();
        receiver.expectEvents("opened", "late", "EOF", "closed");
    }

    @Test
    void anIdleTimeoutResetsAConnectionWithUnsentOutput() throws Exception {
        serverBuilder.idleTimeout(Duration.ofMillis(1500));
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
            connection.loop().setDontWait(true);
            connection.loop().beforeSleep(() -> clockNanos.addAndGet(1_000_000_000));
        });
        receiver.expectEvents("opened", "unwritable", "failed");
        assertThat(receiver.closeCause).isInstanceOf(SocketTimeoutException.class);
        assertReset(socket);
    }

    @Test
    void everyMutatorThrowsOnAnotherThread() throws Exception {
        Socket socket = connect(startServer(receiver));
        Connection connection = receiver.openedConnection.join();
        List<Runnable> calls =
                List.of(
                        () -> connection.write(toSegment("x")),
                        () -> connection.write(new IoVector().add(toSegment("x"))),
                        () -> connection.setAutoPause(false),
                        connection::pauseReading,
                        connection::resumeReading,
                        connection::shutdownOutput,
                        connection::close,
                        connection::closeWhenIdle,
                        connection::abort,
                        () ->
                                TcpClient.to("127.0.0.1", socket.getPort())
                                        .build()
                                        .connect(connection.loop(), receiver));
        for (Runnable call : calls) {
            assertThatIllegalStateException()
                    .isThrownBy(call::run)
                    .withMessageContaining("loop().execute");
        }
        receiver.runOnLoop(_ -> connection.write(toSegment("ok")));
        assertThat(read(socket, 2)).isEqualTo("ok");
    }
}
