package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.AddressUnavailableException;
import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.UdpSocket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

abstract class UdpContract extends ContractFixture {
    private static final int MAX_IPV4_PAYLOAD_BYTES = 65_507;

    private final MemorySegment buffer = MemorySegment.ofArray(new byte[70_000]);
    private final DatagramAddress sender = new DatagramAddress();

    UdpContract(String backend) {
        super(backend);
    }

    @BeforeEach
    void assumeUdp() {
        assumeFeature(BackendFeature.UDP);
    }

    @Test
    void echoesToEachIpv4Sender() throws IOException {
        assertEchoes(UdpSocket.bind(loop, ANY_PORT), buffer);
    }

    @Test
    void echoesToEachIpv6SenderThroughANativeSegment() throws IOException {
        try {
            assertEchoes(
                    UdpSocket.bind(loop, parseAddress("::1", 0)), Arena.ofAuto().allocate(70_000));
        } catch (AddressUnavailableException e) {
            abort(e.toString());
        }
    }

    @Test
    void isReadableUntilEveryDatagramIsReceived() throws IOException {
        var socket = UdpSocket.bind(loop, ANY_PORT);
        loop.createFileEvent(
                socket.getHandle(),
                READABLE,
                (_, _) -> log.add("" + socket.receive(buffer, 0, 10, sender)));
        assertSleeps();
        DatagramSocket peer = openPeer(socket);
        for (int length : new int[] {3, 0, 11, 10}) {
            peer.send(new DatagramPacket(new byte[length], length, socket.getLocalAddress()));
        }
        while (log.size() < 4) {
            loop.processEvents(FILE_EVENTS);
        }
        assertThat(log).containsExactly("3", "0", "" + UdpSocket.TRUNCATED, "10");
        assertThat(socket.receive(buffer, 0, 10, sender)).isEqualTo(NONE);
        assertSleeps();
    }

    @Test
    void anIdleSocketIsWritable() throws IOException {
        loop.createFileEvent(
                UdpSocket.bind(loop, ANY_PORT).getHandle(),
                WRITABLE,
                newLoggingHandler("writable"));
        assertThat(loop.processEvents(FILE_EVENTS)).isEqualTo(1);
    }

    @Test
    void aFailedSendLeavesTheSocketUsable() throws IOException {
        var socket = UdpSocket.bind(loop, ANY_PORT);
        var self = DatagramAddress.of(socket.getLocalAddress());
        for (int length : new int[] {MAX_IPV4_PAYLOAD_BYTES + 1, 70_000}) {
            assertThatThrownBy(() -> socket.send(buffer, 0, length, self))
                    .isInstanceOf(IOException.class);
        }
        var otherFamily = DatagramAddress.of(parseAddress("::1", self.getPort()));
        assertThatThrownBy(() -> socket.send(buffer, 0, 1, otherFamily))
                .isInstanceOf(IOException.class);
        assertEchoes(socket, buffer);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void anUnreachablePortIsNotAnError() throws IOException {
        var socket = UdpSocket.bind(loop, ANY_PORT);
        DatagramAddress closedPort;
        try (var other = UdpSocket.bind(loop, ANY_PORT)) {
            closedPort = DatagramAddress.of(other.getLocalAddress());
        }
        assertThat(socket.send(buffer, 0, 1, closedPort)).isTrue();
        assertThat(socket.receive(buffer, 0, 1, sender)).isEqualTo(NONE);
    }

    @Test
    void aPortIsExclusiveUntilCloseReleasesIt() throws IOException {
        var socket = UdpSocket.bind(loop, ANY_PORT);
        InetSocketAddress boundAddress = socket.getLocalAddress();
        loop.createFileEvent(socket.getHandle(), READABLE, newLoggingHandler("readable"));
        runIteration();
        assertThatThrownBy(() -> UdpSocket.bind(loop, boundAddress))
                .isInstanceOf(BindException.class);
        socket.close();
        assertEchoes(UdpSocket.bind(loop, boundAddress), buffer);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void loopsShareAPortWithReusePort() throws IOException {
        InetSocketAddress shared = UdpSocket.bind(loop, ANY_PORT, true).getLocalAddress();
        assertThat(UdpSocket.bind(open(newOptions()), shared, true).getLocalAddress())
                .isEqualTo(shared);
    }

    @Test
    void aClosedSocketDoesNotUseItsReusedHandle() throws IOException {
        var closed = UdpSocket.bind(loop, ANY_PORT);
        loop.close(closed.getHandle());
        var next = UdpSocket.bind(loop, ANY_PORT);
        assertThat(next.getHandle()).isEqualTo(closed.getHandle());
        assertThatThrownBy(() -> closed.receive(buffer, 0, 1, sender))
                .isInstanceOf(IllegalStateException.class);
        closed.close();
        assertThat(next.receive(buffer, 0, 1, sender)).isEqualTo(NONE);
    }

    @Test
    void streamOperationsAreRejected() throws IOException {
        int handle = UdpSocket.bind(loop, ANY_PORT).getHandle();
        assertThatThrownBy(() -> read(handle, 1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> write(handle, "x")).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> loop.detach(handle)).isInstanceOf(IllegalStateException.class);
    }

    private void assertEchoes(UdpSocket socket, MemorySegment segment) throws IOException {
        loop.createFileEvent(
                socket.getHandle(),
                READABLE,
                (_, _) -> {
                    int length = socket.receive(segment, 7, 66_000, sender);
                    assertThat(socket.send(segment, 7, length, sender)).isTrue();
                });
        // macOS limits a datagram to 9 KB by default.
        int maxLength = OS.LINUX.isCurrentOs() ? MAX_IPV4_PAYLOAD_BYTES : 8192;
        for (int length : new int[] {5, 0, maxLength}) {
            DatagramSocket peer = openPeer(socket);
            byte[] payload = randomBytes(length, length);
            peer.send(new DatagramPacket(payload, length, socket.getLocalAddress()));
            assertThat(loop.processEvents(FILE_EVENTS)).isEqualTo(1);
            assertThat(sender.toSocketAddress()).isEqualTo(peer.getLocalSocketAddress());
            var reply = new DatagramPacket(new byte[70_000], 70_000);
            peer.receive(reply);
            assertThat(Arrays.copyOf(reply.getData(), reply.getLength())).isEqualTo(payload);
        }
    }

    /** The peer is unconnected, since the JDK does not send an empty datagram otherwise. */
    private DatagramSocket openPeer(UdpSocket socket) throws IOException {
        var peer = closeAfterTest(new DatagramSocket(0, socket.getLocalAddress().getAddress()));
        peer.setSoTimeout(20_000);
        return peer;
    }
}
