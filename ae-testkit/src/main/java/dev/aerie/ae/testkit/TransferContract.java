package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class TransferContract extends ContractFixture {
    TransferContract(String backend) {
        super(backend);
    }

    @Test
    void readAndWriteCheckTheirBounds() throws IOException {
        Peer peer = connectReadablePeer();
        byte[] bytes = "abcd".getBytes(ISO_8859_1);
        MemorySegment buffer = MemorySegment.ofArray(bytes);
        assertThat(loop.read(peer.handle, buffer, 4, 0)).isZero();
        assertThatThrownBy(() -> loop.read(peer.handle, buffer, 1, 4))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> loop.write(peer.handle, buffer, 0, -1))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> loop.read(peer.handle, buffer.asReadOnly(), 0, 1))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(loop.read(peer.handle, buffer, 2, 2)).isEqualTo(1);
        assertThat(loop.read(peer.handle, buffer, 0, 4)).isZero();
        assertThat(loop.write(peer.handle, buffer.asReadOnly(), 1, 2)).isEqualTo(2);
        buffer.fill((byte) '?');
        runUntil(() -> peer.receive() == 2);
        assertThat(peer.getReceivedText()).isEqualTo("bx");
    }

    @Test
    void echoesMegabytesThroughAHeapSegment() throws IOException {
        assertEchoes(MemorySegment.ofArray(new byte[300_000]));
    }

    @Test
    void echoesMegabytesThroughANativeSegment() throws IOException {
        try (var arena = Arena.ofConfined()) {
            assertEchoes(arena.allocate(300_000));
        }
    }

    @Test
    void interleavedWritesOfOneIterationKeepTheirOrder() throws IOException {
        List<Peer> peers = List.of(connectPeer(), connectPeer());
        var expected = new StringBuilder();
        for (int i = 0; i < 2000; i++) {
            String fragment = i == 1500 ? "large".repeat(4000) : i + ",";
            expected.append(fragment);
            for (Peer peer : peers) {
                assertThat(write(peer.handle, fragment)).isEqualTo(fragment.length());
                peer.receive();
            }
        }
        for (Peer peer : peers) {
            runUntil(() -> peer.receive() == expected.length());
            assertThat(peer.getReceivedText()).isEqualTo(expected.toString());
        }
    }

    @Test
    void coalescedWritesAreSentByThePoll() throws IOException {
        assumeFeature(BackendFeature.WRITE_COALESCING);
        Peer peer = connectPeer();
        write(peer.handle, "a");
        write(peer.handle, "b");
        assertThat(peer.receive()).isZero();
        runUntil(() -> peer.receive() > 0);
        assertThat(peer.getReceivedText()).isEqualTo("ab");
    }

    @Test
    void aFullSocketIsWritableOnceThePeerReadsAndLosesNothing() throws IOException {
        Peer peer = connectPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("writable"));
        runUntil(() -> peer.receive() == accepted.length && !log.isEmpty());
        assertThat(peer.getReceivedBytes()).isEqualTo(accepted);
    }

    @Test
    void aFullSocketLetsTheLoopSleep(@TempDir Path directory) throws IOException {
        // Unlike TCP, whose send buffer drains as acknowledgements arrive, a Unix socket stays
        // full.
        Peer peer =
                acceptNewPeer(loop.listen(UnixDomainSocketAddress.of(directory.resolve("s")), 1));
        fillSendBuffer(peer.handle);
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("writable"));
        assertSleeps();
    }

    @Test
    void acceptedBytesAreSentWhileTheLoopSleeps() throws Exception {
        Peer peer = connectPeer();
        byte[] accepted = fillSendBuffer(peer.handle);
        FutureTask<byte[]> reader =
                startThread(() -> {
                    while (peer.receive() < accepted.length) {
                        parkBriefly();
                    }
                    loop.stop();
                    return peer.getReceivedBytes();
                });
        loop.run();
        assertThat(reader.get()).isEqualTo(accepted);
    }

    @Test
    void writingToAClosedPeerReturnsClosed() throws IOException {
        Peer peer = connectPeer();
        peer.close();
        runUntil(() -> write(peer.handle, "x") == CLOSED);
        assertThat(write(peer.handle, "x")).isEqualTo(CLOSED);
    }

    @Test
    void aHalfClosedPeerStillGetsItsReply() throws IOException {
        Peer peer = connectPeer();
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        peer.channel().shutdownOutput();
        runUntil(() -> log.contains("CLOSED"));
        write(peer.handle, "reply");
        runUntil(() -> peer.receive() == 5);
    }

    /** With shared receive buffers, such a socket could exhaust them. */
    @Test
    void anUnreadSocketAppliesBackPressureWithoutStarvingOthers() throws IOException {
        Peer bulkSender = connectPeer();
        Peer other = connectPeer();
        loop.createFileEvent(bulkSender.handle, READABLE, (_, _) -> {});
        loop.createFileEvent(other.handle, READABLE, newReadLoggingHandler());
        runIteration();
        ByteBuffer bulkData = ByteBuffer.wrap(randomBytes(48 << 20, 1));
        for (int blockedWrites = 0; blockedWrites < 10; runIteration()) {
            bulkData.limit(Math.min(bulkData.capacity(), bulkData.position() + (4 << 20)));
            blockedWrites = bulkSender.trySend(bulkData) == 0 ? blockedWrites + 1 : 0;
        }
        assertThat(bulkData.position()).isLessThan(bulkData.capacity());
        other.send("served");
        runUntil(() -> log.contains("served"));

        var received = new ByteArrayOutputStream();
        loop.createFileEvent(
                bulkSender.handle,
                READABLE,
                (_, handle) -> received.writeBytes(read(handle, 50_000).getBytes(ISO_8859_1)));
        while (received.size() < bulkData.position()) {
            loop.processEvents(FILE_EVENTS);
        }
        assertThat(ByteBuffer.wrap(received.toByteArray())).isEqualTo(bulkData.flip());
    }

    @Test
    void inputIsRetainedWithoutReadInterest() throws IOException {
        Peer peer = connectReadablePeer();
        peer.send("y");
        assertSleeps();
        peer.send("z");
        loop.createFileEvent(peer.handle, READABLE, newReadLoggingHandler());
        while (!String.join("", log).equals("xyz")) {
            loop.processEvents(FILE_EVENTS);
        }
        assertSleeps();
    }

    /** More than a backend's queues and shared buffers are likely to hold. */
    @Test
    void hundredsOfSimultaneouslyReadySocketsAreAllDispatched() throws IOException {
        var peers = new ArrayList<Peer>();
        while (peers.size() < Math.min(600, loop.setSize() - 1)) {
            peers.add(connectPeer());
            loop.createFileEvent(
                    peers.getLast().handle,
                    READABLE,
                    (_, handle) -> write(handle, read(handle, 100)));
        }
        for (int round = 1; round <= 2; round++) {
            peers.forEach(peer -> peer.send("%04d".formatted(peer.handle)));
            int expectedBytes = 4 * round;
            for (Peer peer : peers) {
                runUntil(() -> peer.receive() == expectedBytes);
                assertThat(peer.getReceivedText())
                        .isEqualTo("%04d".formatted(peer.handle).repeat(round));
            }
        }
    }

    /** More than a completion queue holds, or than one call of a poller reports. */
    @Test
    void thousandsOfSimultaneousResetsAreAllReported() throws IOException {
        loop.resize(Math.min(4096, loop.maxSetSize()));
        var peers = new ArrayList<Peer>();
        var closedHandles = new HashSet<Integer>();
        while (peers.size() < Math.min(1500, loop.setSize() - 1)) {
            peers.add(connectPeer());
            loop.createFileEvent(
                    peers.getLast().handle,
                    READABLE,
                    (_, handle) -> {
                        if (loop.read(handle, MemorySegment.ofArray(new byte[8]), 0, 8) == CLOSED) {
                            closedHandles.add(handle);
                            loop.close(handle);
                        }
                    });
        }
        MemorySegment unread = MemorySegment.ofArray(new byte[1]);
        peers.forEach(peer -> loop.write(peer.handle, unread, 0, 1));
        runIteration();
        for (Peer peer : peers) {
            peer.close(); // a reset, so that each of these writes fails in the same poll
            loop.write(peer.handle, unread, 0, 1);
        }
        runUntil(() -> closedHandles.size() == peers.size());
    }

    /** Bursts, reads and writes of random sizes cover every code path of a backend. */
    private void assertEchoes(MemorySegment buffer) throws IOException {
        Peer peer = connectPeer();
        var random = new Random(buffer.isNative() ? 1 : 2);
        loop.createFileEvent(peer.handle, READABLE, new Echo(buffer, random));
        ByteBuffer stream = ByteBuffer.wrap(randomBytes(6 << 20, 3));
        runUntil(() -> {
            int burst = random.nextInt(40) == 0 ? randomSize(random, 1 << 20) : 50;
            peer.trySend(stream.limit(Math.min(stream.capacity(), stream.position() + burst)));
            return random.nextInt(4) == 0 && peer.receive() == stream.capacity();
        });
        assertThat(ByteBuffer.wrap(peer.getReceivedBytes())).isEqualTo(stream.flip());
    }

    private static int randomSize(Random random, long max) {
        return 1 + random.nextInt((int) max >> random.nextInt(8));
    }

    private static final class Echo implements FileProc {
        private final MemorySegment buffer;
        private final Random random;
        private int start;
        private int end;

        Echo(MemorySegment buffer, Random random) {
            this.buffer = buffer;
            this.random = random;
        }

        @Override
        public void onReady(EventLoop loop, int handle) {
            if (start == end) {
                start = random.nextInt(3);
                end =
                        start
                                + loop.read(
                                        handle,
                                        buffer,
                                        start,
                                        randomSize(random, buffer.byteSize() - start));
            }
            start += loop.write(handle, buffer, start, end - start);
            int next = start < end ? WRITABLE : READABLE;
            loop.deleteFileEvent(handle, (READABLE | WRITABLE) & ~next);
            loop.createFileEvent(handle, next, this);
        }
    }
}
