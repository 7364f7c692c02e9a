package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.AddressUnavailableException;
import dev.aerie.ae.BackendUnavailableException;
import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

abstract class SocketContract extends ContractFixture {
    SocketContract(String backend) {
        super(backend);
    }

    @Test
    void aBackendIsChosenByNameInAnyCase() throws IOException {
        String upperCaseName = backend.toUpperCase(Locale.ROOT);
        assertThat(open(newOptions().withBackend(upperCaseName)).backendName()).isEqualTo(backend);
    }

    @Test
    void anUnknownBackendIsRejectedWithTheUsableNames() {
        assertThatThrownBy(() -> open(newOptions().withBackend("evport")))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageStartingWith("Unknown backend 'evport'. Usable backends: ")
                .hasMessageContaining(backend);
    }

    @Test
    void handlesAreTheLowestFree() throws IOException {
        assertThat(List.of(listener, connectPeer().handle, connectPeer().handle))
                .containsExactly(0, 1, 2);
        loop.close(1);
        assertThat(List.of(connectPeer().handle, connectPeer().handle)).containsExactly(1, 3);
    }

    @Test
    void servesIpv4() throws IOException {
        assertServes(listener);
    }

    @Test
    void servesIpv6() throws IOException {
        assertServes(listenOnIpv6("::1", 0));
    }

    @Test
    void servesAUnixSocket(@TempDir Path directory) throws IOException {
        var path = UnixDomainSocketAddress.of(directory.resolve("ae.sock"));
        int unix = loop.listen(path, 8);
        assertThat(loop.localAddress(unix)).isEqualTo(path);
        assertServes(unix);
        assertThatThrownBy(() -> loop.listen(path, 8)).isInstanceOf(BindException.class);
    }

    @Test
    void rejectsAUnixPathThatIsTooLong(@TempDir Path directory) {
        var path = UnixDomainSocketAddress.of(directory.resolve("x".repeat(120)));
        assertThatThrownBy(() -> loop.listen(path, 8)).hasMessageContaining("too long");
    }

    @Test
    void listensOnBothWildcardsWithOnePortInEitherOrder() throws IOException {
        int ipv4Listener = loop.listen("0.0.0.0", 0);
        assertListenerPerFamily(ipv4Listener, listenOnIpv6("::", getPort(ipv4Listener)));
        int ipv6Listener = listenOnIpv6("::", findFreePort());
        assertListenerPerFamily(loop.listen("0.0.0.0", getPort(ipv6Listener)), ipv6Listener);
    }

    @Test
    void aPortInUseThrowsBindException() throws IOException {
        assertThatThrownBy(() -> loop.listen(address, 8)).isInstanceOf(BindException.class);
        EventLoop other = open(newOptions());
        assertThatThrownBy(() -> other.listen(address, 8)).isInstanceOf(BindException.class);
        assertThatThrownBy(() -> other.listen(address, 8, true)).isInstanceOf(BindException.class);
    }

    @Test
    void aNonLocalOrUnresolvedAddressIsNotABindException() {
        // Reserved for documentation, so no machine has it. Binding sends nothing.
        assertThatThrownBy(() -> loop.listen("203.0.113.77", 0))
                .isInstanceOf(AddressUnavailableException.class);
        assertThatThrownBy(() -> loop.listen(InetSocketAddress.createUnresolved("nowhere", 0), 8))
                .isInstanceOf(UnknownHostException.class);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void loopsShareAPortWithReusePort() throws IOException {
        SocketAddress shared = loop.localAddress(loop.listen(ANY_PORT, 8, true));
        EventLoop other = open(newOptions());
        assertThat(other.localAddress(other.listen(shared, 8, true))).isEqualTo(shared);
    }

    @Test
    void aConnectIsWritableWhenItIsDone() throws IOException {
        int client = loop.connect(address);
        awaitWritable(client);
        loop.finishConnect(client);
        assertThat(loop.remoteAddress(client)).isEqualTo(address);
        write(client, "hello");
        loop.createFileEvent(
                listener,
                READABLE,
                (_, _) ->
                        loop.createFileEvent(
                                loop.accept(listener), READABLE, newReadLoggingHandler()));
        runUntil(() -> log.contains("hello"));
    }

    @Test
    @EnabledOnOs(OS.LINUX) // where all of 127/8 is local
    void connectBindsTheSourceAddress() throws IOException {
        int client = loop.connect(address, new InetSocketAddress("127.0.0.2", 0));
        awaitWritable(client);
        loop.finishConnect(client);
        assertThat(((InetSocketAddress) loop.localAddress(client)).getAddress().getHostAddress())
                .isEqualTo("127.0.0.2");
        var otherFamily = parseAddress("::1", 0);
        assertThatThrownBy(() -> loop.connect(address, otherFamily))
                .isInstanceOf(IOException.class);
    }

    @Test
    void aRefusedConnectThrows() {
        loop.close(listener);
        assertThatThrownBy(
                        () -> {
                            int client = loop.connect(address);
                            awaitWritable(client);
                            loop.finishConnect(client);
                        })
                .isInstanceOf(ConnectException.class);
    }

    @Test
    void anUnreadSocketMovesToAnotherLoop() throws IOException {
        Peer peer = acceptNewPeer(listener);
        peer.send("moved");
        runIteration();
        DetachedSocket socket = loop.detach(peer.handle);
        loop.close();
        loop = open(newOptions());
        loop.createFileEvent(loop.adopt(socket), READABLE, newReadLoggingHandler());
        socket.close();
        loop.processEvents(FILE_EVENTS);
        assertThat(log).containsExactly("moved");
        assertThatThrownBy(() -> loop.adopt(socket)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aDetachedSocketCanBeClosedWithoutAdoption() throws IOException {
        Peer peer = acceptNewPeer(listener);
        loop.detach(peer.handle).close();
        runUntil(peer::isAtEndOfStream);
    }

    @Test
    void aUsedSocketCannotBeDetached() throws IOException {
        int handle = connectPeer().handle;
        assertThatThrownBy(() -> loop.detach(handle)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> loop.detach(listener)).isInstanceOf(IllegalStateException.class);
    }

    private void assertServes(int listener) throws IOException {
        Peer peer = acceptNewPeer(listener);
        assertThat(loop.localAddress(peer.handle)).isEqualTo(peer.channel().getRemoteAddress());
        assertThat(loop.remoteAddress(peer.handle)).isEqualTo(peer.channel().getLocalAddress());
        loop.setNoDelay(peer.handle, true);
        for (Duration idle : List.of(Duration.ZERO, Duration.ofMillis(1), Duration.ofDays(99))) {
            loop.setKeepAlive(peer.handle, idle);
        }
        loop.createFileEvent(peer.handle, READABLE, (_, handle) -> write(handle, read(handle, 9)));
        for (String word : List.of("one", "two", "three")) {
            int expected = peer.receive() + word.length();
            peer.send(word);
            runUntil(() -> peer.receive() == expected);
        }
        assertThat(peer.getReceivedText()).isEqualTo("onetwothree");
    }

    private void assertListenerPerFamily(int ipv4Listener, int ipv6Listener) throws IOException {
        int port = getPort(ipv4Listener);
        closeAfterTest(new Peer(parseAddress("127.0.0.1", port)));
        assertAccepts(ipv4Listener);
        closeAfterTest(new Peer(parseAddress("::1", port)));
        assertAccepts(ipv6Listener);
        EventLoop other = open(newOptions());
        assertThatThrownBy(() -> other.listen("0.0.0.0", port)).isInstanceOf(BindException.class);
        assertThatThrownBy(() -> other.listen("::", port)).isInstanceOf(BindException.class);
    }

    private void assertAccepts(int listener) {
        loop.createFileEvent(listener, READABLE, (_, _) -> loop.close(loop.accept(listener)));
        assertThat(loop.processEvents(FILE_EVENTS)).isEqualTo(1);
        loop.deleteFileEvent(listener, READABLE);
    }

    private void awaitWritable(int handle) {
        loop.createFileEvent(handle, WRITABLE, (_, _) -> loop.deleteFileEvent(handle, WRITABLE));
        assertThat(loop.processEvents(FILE_EVENTS)).isEqualTo(1);
    }

    private int listenOnIpv6(String host, int port) throws IOException {
        try {
            loop.close(loop.listen("::1", 0));
        } catch (AddressUnavailableException e) {
            abort(e.toString());
        }
        return loop.listen(host, port);
    }

    private int findFreePort() throws IOException {
        int probe = loop.listen("0.0.0.0", 0);
        int port = getPort(probe);
        loop.close(probe);
        return port;
    }

    private int getPort(int handle) throws IOException {
        return ((InetSocketAddress) loop.localAddress(handle)).getPort();
    }
}
