package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.aerie.ae.IoVector;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class FlowControlTest extends NetFixture {
    @Test
    void writabilityFollowsTheWaterMarks() throws Exception {
        var receiver = new RecordingReceiver();
        Socket socket = connect(startServer(receiver));
        var writtenBytes = new AtomicLong();
        receiver.runOnLoop(connection -> {
            while (connection.isWritable()) {
                connection.write(MemorySegment.ofArray(LARGE_PAYLOAD), 0, 1000);
                writtenBytes.addAndGet(1000);
            }
            assertThat(connection.unsentBytes()).isBetween(64 * 1024, 64 * 1024 + 1000);
            assertThat(receiver.events).containsExactly("opened", "unwritable");
        });
        socket.getInputStream().skipNBytes(writtenBytes.get());
        receiver.expectEvents("opened", "unwritable", "writable");
    }

    @Test
    void pausingDefersBufferedMessagesAndEof() throws Exception {
        var receiver =
                new RecordingReceiver() {
                    @Override
                    public int receive(
                            Connection connection, MemorySegment bytes, int offset, int length) {
                        connection.pauseReading();
                        return super.receive(connection, bytes, offset, 1);
                    }
                };
        Socket socket = connect(startServer(receiver));
        send(socket, "abc");
        socket.shutdownOutput();
        receiver.expectEvents("opened");
        for (String expected : List.of("a", "b", "c")) {
            receiver.expectEvents(expected);
            receiver.runOnLoop(_ -> {});
            receiver.runOnLoop(connection -> {
                connection.resumeReading();
                assertThat(receiver.events).isEmpty();
            });
        }
        receiver.expectEvents("EOF");
    }

    @Test
    void withoutAutoPauseInputIsReadWhileOutputIsBlocked() throws Exception {
        var receiver = new RecordingReceiver();
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> connection.write(MemorySegment.ofArray(LARGE_PAYLOAD)));
        send(socket, "input");
        receiver.expectEvents("opened", "unwritable");
        receiver.runOnLoop(_ -> {});
        receiver.runOnLoop(connection -> {
            assertThat(receiver.events).isEmpty();
            connection.setAutoPause(false);
        });
        receiver.expectEvents("input");
    }

    @Test
    void aWriterWithAFastPeerYieldsToTheLoop() throws Exception {
        var receiver = new RecordingReceiver();
        serverBuilder.transport((_, socket) ->
                new XorTransport(socket, (byte) 0, false) {
                    @Override
                    public int write(MemorySegment bytes, long offset, int length) {
                        return length;
                    }
                });
        connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            while (connection.isWritable()) {
                connection.write(MemorySegment.ofArray(LARGE_PAYLOAD), 0, 10_000);
            }
        });
        receiver.expectEvents("opened", "unwritable", "writable");
    }

    @Test
    void bytesVectorsAndFilesKeepTheirOrder(@TempDir Path directory) throws Exception {
        Path file = Files.write(directory.resolve("file"), LARGE_PAYLOAD);
        var expected = new ByteArrayOutputStream();
        var receiver = new RecordingReceiver();
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            var random = new Random(3);
            var heapSegment = MemorySegment.ofArray(LARGE_PAYLOAD);
            var nativeSegment = Arena.ofAuto().allocateFrom(JAVA_BYTE, LARGE_PAYLOAD);
            var vector = new IoVector();
            for (int i = 0; i < 300; i++) {
                int length = random.nextInt(1 << random.nextInt(21));
                int offset = random.nextInt(LARGE_PAYLOAD.length - length);
                int half = length / 2;
                switch (i % 3) {
                    case 0 -> connection.write(heapSegment, offset, length);
                    case 1 ->
                            connection.write(
                                    vector.add(heapSegment, offset, half)
                                            .add(
                                                    nativeSegment,
                                                    (long) offset + half,
                                                    length - half));
                    default -> writeFile(connection, file, offset, length);
                }
                expected.write(LARGE_PAYLOAD, offset, length);
            }
            connection.close();
        });
        assertReadsUntilEof(socket, expected.toByteArray());
    }

    @Test
    void aMissingFileThrowsAndATruncatedOneResetsTheConnection(@TempDir Path directory)
            throws Exception {
        Path file = Files.write(directory.resolve("file"), new byte[10]);
        var receiver = new RecordingReceiver();
        Socket socket = connect(startServer(receiver));
        receiver.runOnLoop(connection -> {
            assertThatThrownBy(() -> connection.writeFile(directory.resolve("missing")))
                    .isInstanceOf(NoSuchFileException.class);
            assertThatThrownBy(() -> connection.writeFile(file, 5, 6))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            connection.write(MemorySegment.ofArray(LARGE_PAYLOAD));
            writeFile(connection, file, 0, 10);
        });
        Files.write(file, new byte[0]);
        assertReset(socket);
        receiver.runOnLoop(_ -> {});
        assertThat(errors).singleElement().isInstanceOf(EOFException.class);
        errors.clear();
    }

    @Test
    void theSmallWritesOfOneReadLeaveTogether() throws Exception {
        var firstWriteDone = new CompletableFuture<Void>();
        var checked = new CompletableFuture<Void>();
        Socket socket =
                connect(
                        startServer((connection, _, _, length) -> {
                            connection.write(toSegment("a"));
                            firstWriteDone.complete(null);
                            checked.join();
                            connection.write(new IoVector().add(toSegment("b")));
                            connection.write(toSegment("c"));
                            return length;
                        }));
        send(socket, "x");
        firstWriteDone.join();
        int earlyBytes = socket.getInputStream().available();
        checked.complete(null);
        assertThat(earlyBytes).isZero();
        assertThat(socket.getInputStream().read(new byte[10])).isEqualTo(3);
    }

    @Test
    void anEchoAllocatesNothingPerMessage() throws Exception {
        var messageCount = new AtomicLong();
        TcpServer server = startServer(NetFixture::echo);
        Connection client =
                TcpClient.to("127.0.0.1", server.port())
                        .build()
                        .connect(
                                loop,
                                (connection, bytes, offset, length) -> {
                                    messageCount.incrementAndGet();
                                    return echo(connection, bytes, offset, length);
                                });
        client.write(toSegment("ping"));
        // Early rounds run before the JIT has compiled the code. A real allocation fails them all.
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = Long.MAX_VALUE;
        for (int round = 0; round < 500 && bytes >= 1000; round++) {
            long before = threads.getTotalThreadAllocatedBytes();
            for (messageCount.set(0); messageCount.get() < 1000; ) {
                loop.processEvents(ALL_EVENTS);
            }
            bytes = threads.getTotalThreadAllocatedBytes() - before;
        }
        assertThat(bytes).isLessThan(1000);
    }

    private static void writeFile(Connection connection, Path file, int position, int length) {
        try {
            connection.writeFile(file, position, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
