package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.IoVector;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class HalfCloseContract extends ContractFixture {
    HalfCloseContract(String backend) {
        super(backend);
    }

    @BeforeEach
    void assumeHalfClose() {
        assumeFeature(BackendFeature.HALF_CLOSE);
    }

    @Test
    void shutdownOutputSendsEofAfterTheAcceptedBytesAndReadsContinue() throws IOException {
        Peer peer = connectWatchedPeer();
        write(peer.handle, "request");
        loop.shutdownOutput(peer.handle);
        runUntil(peer::isAtEndOfStream);
        assertThat(peer.getReceivedText()).isEqualTo("request");
        assertThat(peer.wasReset()).isFalse();
        assertSleeps();

        peer.send("reply");
        peer.close();
        runUntil(() -> log.contains("CLOSED"));
        assertThat(log).startsWith("reply");
        assertThat(loop.getSocketError(peer.handle)).isNull();
    }

    @Test
    void shutdownOutputOnAFullSocketLosesNothing() throws IOException {
        Peer peer = connectWatchedPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        loop.shutdownOutput(peer.handle);
        runUntil(peer::isAtEndOfStream);
        assertThat(peer.getReceivedBytes()).isEqualTo(accepted);
        assertThat(peer.wasReset()).isFalse();
    }

    @Test
    void shutdownOutputIsIdempotentAndLaterWritesThrow() throws IOException {
        int handle = connectPeer().handle;
        loop.shutdownOutput(handle);
        loop.shutdownOutput(handle);
        assertThatThrownBy(() -> write(handle, "x")).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> loop.write(handle, new IoVector()))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void shutdownOutputRequiresAnEstablishedConnection() throws IOException {
        int client = loop.connect(address);
        assertThatThrownBy(() -> loop.shutdownOutput(listener))
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> loop.shutdownOutput(client))
                .isInstanceOf(IllegalStateException.class);
        loop.createFileEvent(client, WRITABLE, newLoggingHandler("connected"));
        loop.processEvents(FILE_EVENTS);
        loop.finishConnect(client);
        loop.shutdownOutput(client);
    }

    @Test
    void eofHasNoSocketError() throws IOException {
        Peer peer = connectWatchedPeer();
        peer.channel().shutdownOutput();
        runUntil(() -> log.contains("CLOSED"));
        assertThat(loop.getSocketError(peer.handle)).isNull();
    }

    @Test
    void aResetIsASocketErrorThatPersists() throws IOException {
        for (Peer peer : List.of(connectWatchedPeer(), connectPeer())) {
            peer.reset();
            runUntil(() -> read(peer.handle, 1).equals("CLOSED"));
            assertThat(read(peer.handle, 1)).isEqualTo("CLOSED");
            assertThat(loop.getSocketError(peer.handle)).isNotNull();
        }
    }

    /** The kernel reports the error to the write, and then returns EOF to the read. */
    @Test
    void aResetThatAWriteMeetsFirstIsNotMistakenForEof() throws IOException {
        Peer peer = connectPeer();
        peer.reset();
        runUntil(() -> write(peer.handle, "x") == CLOSED);
        assertThat(read(peer.handle, 1)).isEqualTo("CLOSED");
        assertThat(loop.getSocketError(peer.handle)).isNotNull();
    }

    /** io_uring adds POLLRDHUP to every poll, so a plain POLLOUT poll would complete at once. */
    @Test
    void aFullSocketWhosePeerSentEofSleepsUntilItIsWritable(@TempDir Path directory)
            throws IOException {
        Peer peer =
                acceptNewPeer(loop.listen(UnixDomainSocketAddress.of(directory.resolve("s")), 1));
        peer.channel().shutdownOutput();
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("writable"));
        for (int round = 0; round < 3; round++) {
            int totalBytes = peer.receive();
            // Writes this large bypass a backend's own buffer, whose backlog would hide the fault.
            for (int count; (count = write(peer.handle, "x".repeat(100_000))) > 0; ) {
                totalBytes += count;
            }
            int expectedBytes = totalBytes;
            assertSleeps();
            log.clear();
            runUntil(() -> peer.receive() == expectedBytes && !log.isEmpty());
        }
    }

    @Test
    void aHalfClosedSocketIsWritableOnceItsAcceptedBytesAreWithTheKernel() throws IOException {
        Peer peer = connectPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        loop.shutdownOutput(peer.handle);
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("writable"));
        runUntil(() -> peer.receive() == accepted.length && !log.isEmpty());
    }
}
