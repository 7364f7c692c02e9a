package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.IoVector;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class GatheringContract extends ContractFixture {
    private final IoVector vector = new IoVector();

    GatheringContract(String backend) {
        super(backend);
    }

    @Test
    void sendsHeapAndNativeRangesInOrderWithPlainWrites() throws IOException {
        Peer peer = connectPeer();
        try (var arena = Arena.ofConfined()) {
            write(peer.handle, "<");
            vector.add(toSegment("..$5\r\n"), 2, 4)
                    .add(toSegment(""))
                    .add(arena.allocateFrom("hello").asReadOnly(), 0, 5)
                    .add(toSegment("\r\n"));
            assertThat(loop.write(peer.handle, vector)).isEqualTo(11);
        }
        assertThat(vector.isEmpty()).isTrue();
        assertThat(loop.write(peer.handle, vector)).isZero();
        write(peer.handle, ">");
        runUntil(() -> peer.receive() == 13);
        assertThat(peer.getReceivedText()).isEqualTo("<$5\r\nhello\r\n>");
    }

    /** Covers more ranges than IOV_MAX, more bytes than a socket holds, and every range size. */
    @Test
    void partialWritesResumeWhereTheyStopped() throws IOException {
        Peer peer = connectPeer();
        byte[] bytes = randomBytes(12 << 20, 1);
        var heapSegment = MemorySegment.ofArray(bytes);
        var nativeSegment = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, bytes);
        var random = new Random(2);
        write(peer.handle, "<");
        for (int offset = 0, index = 0; offset < bytes.length; index++) {
            int maxLength = index < 2000 ? 100 : 1 << random.nextInt(21);
            int length = Math.min(1 + random.nextInt(maxLength), bytes.length - offset);
            vector.add(random.nextBoolean() ? heapSegment : nativeSegment, offset, length);
            offset += length;
        }
        while (loop.write(peer.handle, vector) > 0) {
            runIteration();
        }
        loop.createFileEvent(peer.handle, WRITABLE, (_, handle) -> loop.write(handle, vector));
        runUntil(() -> peer.receive() == 1 + bytes.length);
        assertThat(ByteBuffer.wrap(peer.getReceivedBytes(), 1, bytes.length))
                .isEqualTo(ByteBuffer.wrap(bytes));
    }

    @Test
    void aFullSocketAcceptsNothingAndLetsTheLoopSleep(@TempDir Path directory) throws IOException {
        Peer peer =
                acceptNewPeer(loop.listen(UnixDomainSocketAddress.of(directory.resolve("s")), 1));
        var segment = Arena.ofAuto().allocate(100_000);
        while (loop.write(peer.handle, vector.clear().add(segment).add(segment)) > 0) {
            runIteration();
        }
        assertThat(vector.getRemainingBytes()).isEqualTo(200_000);
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("writable"));
        assertSleeps();
    }

    @Test
    void writingToAResetPeerReturnsClosed() throws IOException {
        for (int length : new int[] {1, 100_000}) {
            Peer peer = connectPeer();
            peer.reset();
            var segment = Arena.ofAuto().allocate(length);
            runUntil(() -> loop.write(peer.handle, vector.clear().add(segment)) == CLOSED);
            assertThat(vector.getRemainingBytes()).isEqualTo(length);
        }
    }

    @Test
    void aSegmentOfAClosedArenaIsRejected() throws IOException {
        int handle = connectPeer().handle;
        try (var arena = Arena.ofConfined()) {
            vector.add(arena.allocate(100_000));
        }
        assertThatThrownBy(() -> loop.write(handle, vector))
                .isInstanceOf(IllegalStateException.class);
    }
}
