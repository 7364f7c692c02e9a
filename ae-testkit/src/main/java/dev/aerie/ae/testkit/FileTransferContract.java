package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.FileSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

abstract class FileTransferContract extends ContractFixture {
    @TempDir Path directory;

    private long position;

    FileTransferContract(String backend) {
        super(backend);
    }

    @Test
    void sendsARangeInOrderWithWrites() throws IOException {
        Peer peer = connectPeer();
        FileSource file = createFile("0123456789".getBytes(ISO_8859_1));
        assertThat(file.getSize()).isEqualTo(10);
        write(peer.handle, "<");
        assertThat(loop.sendFile(peer.handle, file, 2, 5)).isEqualTo(5);
        assertThat(loop.sendFile(peer.handle, file, 10, 0)).isZero();
        assertThat(loop.sendFile(peer.handle, file, 0, 1)).isEqualTo(1);
        file.close();
        write(peer.handle, ">");
        runUntil(() -> peer.receive() == 8);
        assertThat(peer.getReceivedText()).isEqualTo("<234560>");
    }

    @Test
    void sendsMoreThanTheSocketHoldsAfterEarlierWrites() throws IOException {
        Peer peer = connectPeer();
        byte[] bytes = randomBytes(12 << 20, 1);
        FileSource file = createFile(bytes);
        int prefixBytes = fillSendBuffer(peer.handle).length;
        loop.createFileEvent(
                peer.handle,
                WRITABLE,
                (_, handle) ->
                        position += loop.sendFile(handle, file, position, bytes.length - position));
        runUntil(() -> peer.receive() == prefixBytes + bytes.length);
        assertThat(ByteBuffer.wrap(peer.getReceivedBytes(), prefixBytes, bytes.length))
                .isEqualTo(ByteBuffer.wrap(bytes));
    }

    @Test
    void aFullSocketAcceptsNothingAndLetsTheLoopSleep() throws IOException {
        Peer peer =
                acceptNewPeer(loop.listen(UnixDomainSocketAddress.of(directory.resolve("s")), 1));
        FileSource file = createFile(new byte[100_000]);
        while (loop.sendFile(peer.handle, file, 0, 100_000) > 0) {
            runIteration();
        }
        loop.createFileEvent(peer.handle, WRITABLE, newLoggingHandler("writable"));
        assertSleeps();
    }

    @Test
    @EnabledOnOs(OS.LINUX) // where the file is sparse
    void positionsAreLongs() throws IOException {
        Path path = directory.resolve("sparse");
        try (var writer = new RandomAccessFile(path.toFile(), "rw")) {
            writer.seek(5L << 30);
            writer.writeBytes("tail");
        }
        Peer peer = connectPeer();
        FileSource file = closeAfterTest(loop.openFile(path));
        assertThat(loop.sendFile(peer.handle, file, file.getSize() - 4, 4)).isEqualTo(4);
        runUntil(() -> peer.receive() == 4);
        assertThat(peer.getReceivedText()).isEqualTo("tail");
        assertThat(loop.sendFile(peer.handle, file, 0, file.getSize())).isPositive();
    }

    @Test
    void sendsAFileOfAnotherFileSystemOnAnInterruptedThread() throws IOException {
        Peer peer = connectPeer();
        FileSystem archive =
                closeAfterTest(
                        FileSystems.newFileSystem(
                                directory.resolve("a.zip"), Map.of("create", "true")));
        FileSource entry =
                closeAfterTest(loop.openFile(Files.writeString(archive.getPath("entry"), "zip")));
        FileSource file = createFile("file".getBytes(ISO_8859_1));
        Thread.currentThread().interrupt();
        assertThat(loop.sendFile(peer.handle, entry, 0, 3)).isEqualTo(3);
        assertThat(loop.sendFile(peer.handle, file, 0, 4)).isEqualTo(4);
        assertThat(Thread.interrupted()).isTrue();
        runUntil(() -> peer.receive() == 7);
        assertThat(peer.getReceivedText()).isEqualTo("zipfile");
    }

    @Test
    void fileErrorsThrowAndLeaveTheSocketUsable() throws IOException {
        Peer peer = connectPeer();
        FileSource file = createFile(new byte[10]);
        assertThatThrownBy(() -> loop.sendFile(peer.handle, file, 5, 6))
                .isInstanceOf(IndexOutOfBoundsException.class);
        Files.write(directory.resolve("file"), new byte[5]);
        assertThatThrownBy(() -> loop.sendFile(peer.handle, file, 5, 5))
                .isInstanceOf(EOFException.class);
        file.close();
        file.close();
        assertThatThrownBy(() -> loop.sendFile(peer.handle, file, 0, 1))
                .isInstanceOf(IOException.class);
        write(peer.handle, "usable");
        runUntil(() -> peer.receive() == 6);
    }

    @Test
    void onlyAnExistingRegularFileOpens() {
        assertThatThrownBy(() -> loop.openFile(directory.resolve("missing")))
                .isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> loop.openFile(directory))
                .isInstanceOf(FileSystemException.class)
                .hasMessageContaining("Not a regular file");
    }

    @Test
    void sendingToAResetPeerReturnsClosed() throws IOException {
        Peer peer = connectPeer();
        FileSource file = createFile(new byte[10]);
        peer.reset();
        while (loop.sendFile(peer.handle, file, 0, 10) != CLOSED) {
            runIteration();
        }
        // Now EPIPE, with SIGPIPE.
        assertThat(loop.sendFile(peer.handle, file, 0, 10)).isEqualTo(CLOSED);
    }

    private FileSource createFile(byte[] content) throws IOException {
        return closeAfterTest(loop.openFile(Files.write(directory.resolve("file"), content)));
    }
}
