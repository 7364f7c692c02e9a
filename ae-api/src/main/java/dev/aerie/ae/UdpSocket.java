package dev.aerie.ae;

import dev.aerie.ae.spi.Backend;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.Objects;

/**
 * A non-blocking, unconnected UDP socket of a loop. Its {@link #getHandle handle} takes file events
 * like any other: it is readable while a datagram is queued.
 */
public final class UdpSocket implements AutoCloseable {
    /** Result of {@link #receive}: the datagram exceeded {@code length}, and was discarded. */
    public static final int TRUNCATED = -3;

    /** The 16-bit UDP length less the header. Over IPv4 the limit is 20 bytes lower. */
    private static final int MAX_PAYLOAD_BYTES = 65_527;

    private final EventLoop loop;
    private final Backend backend;
    private final int handle;
    private final SocketState state;

    private UdpSocket(EventLoop loop, InetSocketAddress address, boolean reusePort)
            throws IOException {
        this.loop = loop;
        backend = loop.backend;
        handle = loop.findFreeHandle();
        EventLoop.requireResolved(address);
        backend.bindUdp(handle, address, reusePort);
        state = loop.fileEvents.registerHandle(handle, SocketState.Kind.UDP);
    }

    /**
     * Opens a socket on {@code address}. Port 0 selects an ephemeral port.
     *
     * @throws java.net.BindException if the port is in use or not permitted
     * @throws AddressUnavailableException if the address is not local or its family is unsupported
     * @throws UnsupportedOperationException if the backend lacks {@link BackendFeature#UDP}
     */
    public static UdpSocket bind(EventLoop loop, InetSocketAddress address) throws IOException {
        return bind(loop, address, false);
    }

    /** Opens a socket, with {@code SO_REUSEPORT} if several loops are to share the port. */
    public static UdpSocket bind(EventLoop loop, InetSocketAddress address, boolean reusePort)
            throws IOException {
        loop.requireFeature(BackendFeature.UDP);
        return new UdpSocket(loop, address, reusePort);
    }

    /** Returns the handle, for {@link EventLoop#createFileEvent}. */
    public int getHandle() {
        return handle;
    }

    public InetSocketAddress getLocalAddress() throws IOException {
        requireOpen();
        return (InetSocketAddress) backend.localAddress(handle);
    }

    /**
     * Receives one datagram, and stores its source address in {@code sender}.
     *
     * @return its length, which may be 0; {@link EventLoop#NONE} if no datagram is queued; or
     *     {@link #TRUNCATED}
     */
    public int receive(MemorySegment buffer, long offset, int length, DatagramAddress sender)
            throws IOException {
        EventLoop.checkReadTarget(buffer, offset, length);
        Objects.requireNonNull(sender, "sender");
        requireOpen();
        int datagramLength = backend.receiveDatagram(handle, buffer, offset, length, sender);
        return datagramLength > length ? TRUNCATED : datagramLength;
    }

    /**
     * Sends one datagram to {@code target}, which must be in the socket's address family.
     *
     * @return false if nothing was sent because the send buffer is full; the handle becomes
     *     writable when it has space
     * @throws IOException if this datagram cannot be sent; the socket remains usable
     */
    public boolean send(MemorySegment buffer, long offset, int length, DatagramAddress target)
            throws IOException {
        Objects.checkFromIndexSize(offset, length, buffer.byteSize());
        requireOpen();
        if (length > MAX_PAYLOAD_BYTES) {
            throw new SocketException(
                    "A datagram holds at most " + MAX_PAYLOAD_BYTES + " bytes, got " + length);
        }
        return backend.sendDatagram(handle, buffer, offset, length, target);
    }

    /** Closes the socket and frees its handle. Does nothing if it is already closed. */
    @Override
    public void close() {
        if (isOpen()) {
            loop.close(handle);
        }
    }

    /** Compares the state, since the handle may have been closed through the loop and reused. */
    private boolean isOpen() {
        return loop.fileEvents.findState(handle) == state;
    }

    private void requireOpen() {
        if (!isOpen()) {
            throw new IllegalStateException("The UDP socket is closed");
        }
    }
}
