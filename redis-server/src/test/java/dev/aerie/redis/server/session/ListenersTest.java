package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListenersTest {
    private final ManualClock clock = new ManualClock();

    @Test
    void infoNamesTheChosenBackend() {
        try (var server = TestServer.start(clock, "ae-backend nio")) {
            assertThat(server.getInfoField("multiplexing_api")).isEqualTo("nio");
        }
    }

    @Test
    void anUnknownBackendIsRejectedWithTheUsableOnes() {
        assertThatThrownBy(() -> TestServer.start(clock, "ae-backend evport"))
                .hasMessageContainingAll("evport", "nio");
    }

    @Test
    void aTakenPortIsRejected() {
        try (var first = TestServer.start(clock)) {
            assertThatThrownBy(() -> TestServer.start(clock, "port " + first.port()))
                    .hasMessageContaining("Failed listening on port");
        }
    }

    @Test
    void aUnixSocketReplacesAStaleOneAndIsRemovedAtTheEnd(@TempDir Path directory)
            throws IOException {
        Path file = directory.resolve("s");
        var address = UnixDomainSocketAddress.of(file);
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address).close();
        try (var _ = TestServer.start(clock, "unixsocket " + file, "unixsocketperm 700");
                var socket = SocketChannel.open(address)) {
            socket.write(ByteBuffer.wrap("PING\r\nQUIT\r\n".getBytes(StandardCharsets.US_ASCII)));
            assertThat(Channels.newInputStream(socket)).hasContent("+PONG\r\n+OK\r\n");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rwx------");
        }
        assertThat(file).doesNotExist();
    }

    @Test
    void aUnixSocketOfARunningServerIsNotReplaced(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("s");
        try (var _ = TestServer.start(clock, "unixsocket " + file)) {
            assertThatThrownBy(() -> TestServer.start(clock, "unixsocket " + file))
                    .hasMessageContaining("is already in use");
            SocketChannel.open(UnixDomainSocketAddress.of(file)).close();
        }
    }

    @Test
    void aUnixSocketGetsItsGroup(@TempDir Path directory) throws IOException {
        String socket = "unixsocket " + directory.resolve("s");
        Object group = Files.getAttribute(directory, "posix:group");
        try (var _ = TestServer.start(clock, socket, "unixsocketgroup " + group)) {
            assertThat(Files.getAttribute(directory.resolve("s"), "posix:group")).isEqualTo(group);
        }
        assertThatThrownBy(() -> TestServer.start(clock, socket, "unixsocketgroup no-such-group"))
                .hasMessageContaining("'no-such-group' does not exist");
        assertThat(directory).isEmptyDirectory();
    }
}
