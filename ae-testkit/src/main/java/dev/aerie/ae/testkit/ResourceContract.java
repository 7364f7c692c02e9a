package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.FileProc;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.UdpSocket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.BindException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
abstract class ResourceContract extends ContractFixture {
    ResourceContract(String backend) {
        super(backend);
    }

    @Test
    void aClosedLoopKeepsNoDescriptorOrKernelMapping() throws IOException {
        connectPeer().close();
        loop.close();
        List<String> before = listKernelObjects();
        loop = open(newOptions());
        listener = loop.listen(ANY_PORT, 8);
        SocketAddress boundAddress = loop.localAddress(listener);
        assertThatThrownBy(() -> loop.listen(boundAddress, 8)).isInstanceOf(BindException.class);
        try (Peer open = connectPeer();
                Peer closing = connectPeer()) {
            loop.createFileEvent(open.handle, READABLE, newLoggingHandler("open"));
            loop.createFileEvent(closing.handle, READABLE, newLoggingHandler("closing"));
            runIteration();
            loop.close(closing.handle);
            loop.close();
        }
        assertThat(listKernelObjects()).isEqualTo(before);
    }

    @Test
    void aLingeringDescriptorIsClosedAfterItsTimeout(@TempDir Path directory) throws IOException {
        Peer peer =
                acceptNewPeer(loop.listen(UnixDomainSocketAddress.of(directory.resolve("s")), 1));
        loop.createFileEvent(peer.handle, READABLE, newLoggingHandler("read"));
        fillSendBuffer(peer.handle);
        int before = listKernelObjects().size();
        loop.close(peer.handle);
        advanceClock(Duration.ofMinutes(1));
        assertSleeps();
        assertThat(listKernelObjects()).hasSize(before - 1);
    }

    @Test
    void anIterationAllocatesNothing() throws IOException {
        int client = loop.connect(address);
        int server = NONE;
        while (server == NONE) {
            server = loop.accept(listener);
        }
        MemorySegment buffer = MemorySegment.ofArray(new byte[64]);
        FileProc echo =
                (_, handle) -> loop.write(handle, buffer, 8, loop.read(handle, buffer, 8, 56));
        loop.finishConnect(client);
        loop.createFileEvent(client, READABLE, echo);
        loop.createFileEvent(server, READABLE, echo);
        loop.createTimeEvent(Duration.ZERO, _ -> Duration.ZERO);
        write(client, "ping");

        assertIterationsAllocateNothing();
    }

    @Test
    void aGatheringWriteAllocatesNothing() throws IOException {
        int client = loop.connect(address);
        int server = NONE;
        while (server == NONE) {
            server = loop.accept(listener);
        }
        loop.finishConnect(client);
        loop.setNoDelay(client, true);
        var vector = new IoVector();
        MemorySegment header = toSegment("$20000\r\n");
        MemorySegment value = Arena.ofAuto().allocate(20_000);
        MemorySegment sink = Arena.ofAuto().allocate(64 * 1024);
        loop.createFileEvent(
                client,
                WRITABLE,
                (_, handle) ->
                        loop.write(
                                handle, vector.clear().add(header).add(value).add(header, 6, 2)));
        loop.createFileEvent(
                server, READABLE, (_, handle) -> loop.read(handle, sink, 0, 64 * 1024));
        assertIterationsAllocateNothing();
    }

    @Test
    void aUdpExchangeAllocatesNothing() throws IOException {
        assumeFeature(BackendFeature.UDP);
        var socket = UdpSocket.bind(loop, ANY_PORT);
        var sender = DatagramAddress.of(socket.getLocalAddress());
        MemorySegment buffer = MemorySegment.ofArray(new byte[64]);
        loop.createFileEvent(
                socket.getHandle(),
                READABLE,
                (_, _) -> socket.send(buffer, 8, socket.receive(buffer, 8, 56, sender), sender));
        socket.send(buffer, 0, 4, sender);
        assertIterationsAllocateNothing();
    }

    /** Early rounds run before the JIT has compiled the code. A real allocation fails them all. */
    private void assertIterationsAllocateNothing() {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int iterationCount = 2000;
        long bytes = Long.MAX_VALUE;
        for (int round = 0; round < 2000 && bytes >= iterationCount; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < iterationCount; i++) {
                loop.processEvents(FULL_ITERATION);
            }
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(bytes).isLessThan(iterationCount);
    }

    /** Lists the process's sockets, pollers and rings, whether open or mapped. */
    private static List<String> listKernelObjects() throws IOException {
        var objects = new ArrayList<>(Files.readAllLines(Path.of("/proc/self/maps")));
        try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    objects.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException _) {
                    // One of the JVM's own threads has closed it since.
                }
            }
        }
        return objects.stream()
                .filter(name -> name.contains("socket:") || name.contains("anon_inode:"))
                .sorted()
                .toList();
    }
}
