package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class ClosingContract extends ContractFixture {
    ClosingContract(String backend) {
        super(backend);
    }

    /** A deferred send could reach the next connection that reuses the descriptor. */
    @Test
    void bytesWrittenBeforeCloseReachThatPeerAndNotTheNext() throws IOException {
        Peer closedPeer = connectWatchedPeer();
        Peer next = closeAfterTest(new Peer(address));
        write(closedPeer.handle, "secret");
        loop.close(closedPeer.handle);
        while (next.handle == NONE) {
            next.handle = loop.accept(listener);
        }
        assertThat(next.handle).isEqualTo(closedPeer.handle);
        write(next.handle, "welcome");
        runUntil(() -> closedPeer.isAtEndOfStream() && next.receive() >= 7);
        assertThat(closedPeer.getReceivedText()).isEqualTo("secret");
        assertThat(next.getReceivedText()).isEqualTo("welcome");
    }

    @Test
    void inputOfAClosedSocketDoesNotReachAReusedHandle() throws IOException {
        Peer closedPeer = connectWatchedPeer();
        closedPeer.send("stale");
        loop.close(closedPeer.handle);
        Peer next = connectWatchedPeer();
        assertThat(next.handle).isEqualTo(closedPeer.handle);
        next.send("fresh");
        loop.processEvents(FILE_EVENTS);
        assertSleeps();
        assertThat(log).containsExactly("fresh");
    }

    /** An armed receive would keep the socket open. */
    @Test
    void closingAWatchedSocketSendsEof() throws IOException {
        Peer peer = connectWatchedPeer();
        loop.close(peer.handle);
        runUntil(peer::isAtEndOfStream);
        assertSleeps();
    }

    /** An armed accept would keep the port. */
    @Test
    void closingAWatchedListenerReleasesItsPortImmediately() throws IOException {
        loop.close(connectPeer().handle);
        loop.createFileEvent(listener, READABLE, newLoggingHandler("connection"));
        runIteration();
        loop.close(listener);
        assertThat(loop.localAddress(loop.listen(address, 8))).isEqualTo(address);
    }

    @Test
    void closingAFullSocketStillDeliversWhatWasAccepted() throws IOException {
        Peer peer = connectWatchedPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        loop.close(peer.handle);
        assertThat(connectPeer().handle).isEqualTo(peer.handle);
        runUntil(peer::isAtEndOfStream);
        assertThat(peer.getReceivedBytes()).isEqualTo(accepted);
    }

    @Test
    void closingTheLoopStillDeliversWhatWasAccepted() throws Exception {
        Peer peer = connectWatchedPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        var reading = new CompletableFuture<Boolean>();
        FutureTask<byte[]> reader =
                startThread(() -> {
                    reading.complete(true);
                    while (!peer.isAtEndOfStream()) {
                        parkBriefly();
                    }
                    return peer.getReceivedBytes();
                });
        reading.get();
        loop.close();
        assertThat(reader.get()).isEqualTo(accepted);
    }

    @Test
    void aStalledPeerDoesNotBlockLoopClose() throws IOException {
        Peer peer = connectWatchedPeer();
        fillSendBuffer(peer.handle);
        loop.createFileEvent(listener, READABLE, newLoggingHandler("connection"));
        runIteration();
        loop.close();
        EventLoop next = open(newOptions());
        assertThat(next.localAddress(next.listen(address, 8))).isEqualTo(address);
    }

    @Test
    void closeIsIdempotent() throws IOException {
        int handle = connectPeer().handle;
        loop.close(handle);
        loop.close(handle);
        loop.close();
        loop.close();
        assertThatThrownBy(() -> loop.listen(ANY_PORT, 8))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void abortResetsTheConnection() throws IOException {
        assumeFeature(BackendFeature.RESET);
        Peer full = connectWatchedPeer();
        fillSendBuffer(full.handle);
        for (Peer peer : List.of(full, connectWatchedPeer(), acceptNewPeer(listener))) {
            loop.abort(peer.handle);
            runUntil(peer::isAtEndOfStream);
            assertThat(peer.wasReset()).isTrue();
        }
        assertSleeps();
    }

    @Test
    void abortClosesAListenerAndAUnixSocket(@TempDir Path directory) throws IOException {
        Peer peer =
                acceptNewPeer(loop.listen(UnixDomainSocketAddress.of(directory.resolve("s")), 1));
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        loop.createFileEvent(listener, READABLE, newLoggingHandler("connection"));
        runIteration();
        loop.abort(peer.handle);
        loop.abort(listener);
        loop.abort(listener);
        runUntil(peer::isAtEndOfStream);
        assertThat(loop.localAddress(loop.listen(address, 8))).isEqualTo(address);
    }

    /** A backend that buffers output may give it up, but must not end the stream with EOF then. */
    @Test
    void aStalledPeerOfAClosedSocketReceivesEverythingOrAReset() throws IOException {
        assumeFeature(BackendFeature.RESET);
        Peer peer = connectWatchedPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        loop.close(peer.handle);
        advanceClock(Duration.ofMinutes(1));
        runIteration();
        runUntil(peer::isAtEndOfStream);
        assertThat(peer.wasReset() || peer.receive() == accepted.length).isTrue();
    }

    @Test
    void closingTheLoopClosesItsAttachmentsBeforeItsSockets() throws IOException {
        Peer peer = connectPeer();
        AutoCloseable attachment = () -> write(peer.handle, "closing");
        assertThat(loop.getAttachment(AutoCloseable.class, _ -> attachment)).isSameAs(attachment);
        assertThat(loop.getAttachment(AutoCloseable.class, _ -> () -> {})).isSameAs(attachment);
        loop.close();
        while (!peer.isAtEndOfStream()) {
            parkBriefly();
        }
        assertThat(peer.getReceivedText()).isEqualTo("closing");
    }
}
