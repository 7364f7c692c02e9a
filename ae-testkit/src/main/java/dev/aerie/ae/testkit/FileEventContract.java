package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.BARRIER;
import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import java.io.IOException;
import org.junit.jupiter.api.Test;

abstract class FileEventContract extends ContractFixture {
    FileEventContract(String backend) {
        super(backend);
    }

    @Test
    void readableFiresUntilTheBytesAreRead() throws IOException {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, READABLE, (_, handle) -> log.add(read(handle, 2)));
        assertSleeps();
        peer.send("abcde");
        for (int i = 0; i < 3; i++) {
            assertThat(loop.processEvents(FILE_EVENTS)).isEqualTo(1);
        }
        assertThat(log).containsExactly("ab", "cd", "e");
        assertSleeps();
    }

    @Test
    void writableFiresUntilItIsDeleted() throws IOException {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("write"));
        loop.processEvents(FILE_EVENTS);
        loop.processEvents(FILE_EVENTS);
        loop.deleteFileEvent(peer.handle, WRITABLE);
        assertSleeps();
        assertThat(log).containsExactly("write", "write");
    }

    @Test
    void aListenerIsReadableUntilItIsDrained() throws IOException {
        closeAfterTest(new Peer(address));
        closeAfterTest(new Peer(address));
        loop.createFileEvent(listener, READABLE, (_, _) -> log.add("got " + loop.accept(listener)));
        loop.processEvents(FILE_EVENTS);
        loop.processEvents(FILE_EVENTS);
        assertThat(log).containsExactly("got 1", "got 2");
        assertThat(loop.accept(listener)).isEqualTo(NONE);
        assertSleeps();
    }

    @Test
    void readRunsBeforeWriteUnlessTheBarrierIsSet() throws IOException {
        int handle = connectReadablePeer().handle;
        loop.createFileEvent(handle, WRITABLE, newLoggingHandler("write"));
        loop.createFileEvent(handle, READABLE, newLoggingHandler("read"));
        assertThat(runIteration()).isEqualTo(1);
        loop.createFileEvent(handle, WRITABLE | BARRIER, newLoggingHandler("write"));
        runIteration();
        assertThat(log).containsExactly("read", "write", "write", "read");
    }

    @Test
    void deletingTheWriteEventClearsTheBarrier() throws IOException {
        int handle = connectPeer().handle;
        loop.createFileEvent(handle, READABLE | WRITABLE | BARRIER, newLoggingHandler("any"));
        assertThat(loop.fileEvents(handle)).isEqualTo(READABLE | WRITABLE | BARRIER);
        loop.deleteFileEvent(handle, WRITABLE);
        assertThat(loop.fileEvents(handle)).isEqualTo(READABLE);
    }

    @Test
    void aHandlerOfBothEventsRunsOnce() throws IOException {
        loop.createFileEvent(
                connectReadablePeer().handle, READABLE | WRITABLE, newLoggingHandler("both"));
        runIteration();
        assertThat(log).containsExactly("both");
    }

    @Test
    void aWriteEventDeletedByTheReadHandlerDoesNotFire() throws IOException {
        int handle = connectReadablePeer().handle;
        loop.createFileEvent(handle, WRITABLE, newLoggingHandler("write"));
        loop.createFileEvent(handle, READABLE, (_, _) -> loop.deleteFileEvent(handle, WRITABLE));
        assertThat(runIteration()).isEqualTo(1);
        assertThat(log).isEmpty();
    }

    @Test
    void anEventDeletedByAnEarlierHandlerDoesNotFire() throws IOException {
        int first = connectReadablePeer().handle;
        int second = connectReadablePeer().handle;
        FileProc deletingHandler =
                (_, handle) -> loop.deleteFileEvent(first + second - handle, READABLE);
        loop.createFileEvent(first, READABLE, deletingHandler);
        loop.createFileEvent(second, READABLE, deletingHandler);
        assertThat(runIteration()).isEqualTo(1);
    }

    @Test
    void aReusedHandleDoesNotInheritTheClosedSocketsEvent() throws IOException {
        int first = connectReadablePeer().handle;
        int second = connectReadablePeer().handle;
        FileProc replacingHandler =
                (_, handle) -> {
                    int other = first + second - handle;
                    loop.close(other);
                    loop.deleteFileEvent(handle, READABLE);
                    assertThat(acceptNewPeer(listener).handle).isEqualTo(other);
                    loop.createFileEvent(other, READABLE, newLoggingHandler("reused handle"));
                };
        loop.createFileEvent(first, READABLE, replacingHandler);
        loop.createFileEvent(second, READABLE, replacingHandler);
        assertThat(runIteration()).isEqualTo(1);
        assertSleeps();
        assertThat(log).isEmpty();
    }

    @Test
    void aHangUpFiresTheReadHandlerAfterTheLastBytesAndKeepsFiring() throws IOException {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        runIteration();
        peer.send("bye");
        peer.close();
        runUntil(() -> log.size() == 3);
        assertThat(log).containsExactly("bye", "CLOSED", "CLOSED");
    }

    @Test
    void aResetFiresTheReadHandler() throws IOException {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        runIteration();
        peer.reset();
        loop.processEvents(FILE_EVENTS);
        assertThat(log).containsExactly("CLOSED");
    }

    @Test
    void aResetFiresTheWriteHandlerOfAFullSocket() throws IOException {
        Peer peer = connectPeer();
        fillSendBuffer(peer.handle);
        loop.createFileEvent(
                peer.handle, WRITABLE, (_, handle) -> log.add("" + write(handle, "x")));
        runIteration();
        peer.reset();
        runUntil(() -> log.contains("" + CLOSED));
    }

    @Test
    void aSocketWithoutEventsDoesNotWakeTheLoop() throws IOException {
        Peer peer = connectReadablePeer();
        peer.reset();
        assertSleeps();
    }

    @Test
    void aHandleAboveTheSetSizeIsRejectedUntilResize() throws IOException {
        loop.resize(1);
        int handle = connectPeer().handle;
        assertThatThrownBy(() -> loop.createFileEvent(handle, WRITABLE, newLoggingHandler("write")))
                .isInstanceOf(IndexOutOfBoundsException.class);
        loop.resize(2);
        loop.createFileEvent(handle, WRITABLE, newLoggingHandler("write"));
        assertThat(loop.processEvents(FILE_EVENTS)).isEqualTo(1);
    }

    @Test
    void acceptWorksWhenTheSetIsFull() throws IOException {
        loop.resize(1);
        loop.createFileEvent(
                listener,
                READABLE,
                (_, _) -> {
                    int rejectedHandle = loop.accept(listener);
                    write(rejectedHandle, "full");
                    loop.close(rejectedHandle);
                });
        Peer peer = closeAfterTest(new Peer(address));
        runUntil(peer::isAtEndOfStream);
        assertThat(peer.getReceivedText()).isEqualTo("full");
        assertSleeps();
    }

    @Test
    void theSetCannotShrinkPastAHandleWithEvents() throws IOException {
        int handle = connectPeer().handle;
        loop.createFileEvent(handle, READABLE, newLoggingHandler("read"));
        assertThatThrownBy(() -> loop.resize(handle)).isInstanceOf(IllegalArgumentException.class);
        loop.deleteFileEvent(handle, READABLE);
        loop.resize(handle);
        assertThat(loop.setSize()).isEqualTo(handle);
    }

    @Test
    void theSetSizeIsLoweredToWhatTheBackendHolds() throws IOException {
        EventLoop large = open(newOptions().withSetSize(Integer.MAX_VALUE));
        assertThat(large.setSize()).isEqualTo(large.maxSetSize());
        assertThatThrownBy(() -> large.resize(large.maxSetSize() + 1))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aHandleThatIsNotOpenIsRejected() {
        assertThatThrownBy(() -> loop.createFileEvent(5, READABLE, newLoggingHandler("read")))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> read(5, 1)).isInstanceOf(IllegalArgumentException.class);
        assertThat(loop.fileEvents(5)).isZero();
    }
}
