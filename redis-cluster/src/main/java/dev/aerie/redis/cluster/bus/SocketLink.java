package dev.aerie.redis.cluster.bus;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.SocketTransport;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.wire.MalformedMessageException;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageDecoder;
import dev.aerie.redis.core.net.Endpoints;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cluster bus link over a TCP or TLS socket. An error closes this link only. */
public final class SocketLink extends Link implements Transport.Listener {
    private static final int NO_HANDLE = -1;
    private static final int INPUT_BYTES = 4096;
    private static final int MAX_RETAINED_BYTES = 64 * 1024;

    /** A message must fit into an array. */
    private static final int MAX_PUBLICATION_BYTES = Integer.MAX_VALUE - MAX_RETAINED_BYTES;

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(30);

    private final BusSockets bus;

    private final ArrayDeque<byte[]> sendQueue = new ArrayDeque<>();
    private ByteBuffer input = ByteBuffer.allocate(INPUT_BYTES);
    private @Nullable Transport transport;
    private int handle = NO_HANDLE;
    private int sendOffset;
    private long unsentBytes;
    private String localIp = "";
    private String remoteIp = "";
    private boolean scheduled;
    private boolean closed;
    private boolean hadNoPeer;

    /**
     * The cause of a synchronous connect failure. The next flush reports it, after the caller has
     * set up the link.
     */
    private @Nullable String connectError;

    SocketLink(BusSockets bus) {
        this.bus = bus;
    }

    void connect(InetSocketAddress address) {
        if (closed) {
            return;
        }
        try {
            handle = bus.dialer.connect(address);
            bus.loop.createFileEvent(handle, EventLoop.WRITABLE, (_, _) -> onConnected());
        } catch (IOException | IndexOutOfBoundsException e) {
            connectError = String.valueOf(e.getMessage());
            schedule();
        }
    }

    private void onConnected() {
        try {
            bus.loop.deleteFileEvent(handle, EventLoop.WRITABLE);
            bus.loop.finishConnect(handle);
            Transport socket = createTransport(getEndpoints());
            start(bus.isSecure() ? bus.tls.connect(socket) : socket);
        } catch (IOException e) {
            fail(String.valueOf(e.getMessage()));
        }
    }

    void adopt(int accepted) {
        handle = accepted;
        try {
            Endpoints endpoints = getEndpoints();
            // The bus has no password, and whoever joins can take slots and copy data.
            if (!bus.isSecure() && bus.listeners.isDeniedByProtectedMode(endpoints)) {
                throw new IOException("protected mode admits only nodes on this machine");
            }
            Transport socket = createTransport(endpoints);
            start(bus.isSecure() ? bus.tls.acceptPeer(socket) : socket);
        } catch (IOException | IndexOutOfBoundsException e) {
            fail(String.valueOf(e.getMessage()));
        }
    }

    private Endpoints getEndpoints() throws IOException {
        return new Endpoints(bus.loop.localAddress(handle), bus.loop.remoteAddress(handle));
    }

    private Transport createTransport(Endpoints endpoints) throws IOException {
        localIp = formatIp(endpoints.local());
        remoteIp = formatIp(endpoints.remote());
        bus.loop.setNoDelay(handle, true);
        bus.loop.setKeepAlive(handle, KEEP_ALIVE);
        return new SocketTransport(bus.loop, handle, SocketTransport.Owner.NO_LINGER);
    }

    /** Without the scope of a link-local address, which means nothing to other machines. */
    private static String formatIp(SocketAddress address) {
        return Endpoints.formatIp(((InetSocketAddress) address).getAddress())
                .replaceFirst("%.*", "");
    }

    private void start(Transport started) {
        transport = started;
        started.start(this);
    }

    @Override
    public void onOpen() {
        flush();
    }

    @Override
    public void onFailure(IOException cause) {
        fail(String.valueOf(cause.getMessage()));
    }

    @Override
    public String localIp() {
        return localIp;
    }

    @Override
    public String remoteIp() {
        return remoteIp;
    }

    public long unsentBytes() {
        return unsentBytes;
    }

    long getBufferBytes() {
        return unsentBytes + input.capacity();
    }

    @Override
    public void send(Message message) {
        if (!closed) {
            byte[] bytes = bus.encode(message);
            sendQueue.add(bytes);
            unsentBytes += bytes.length;
            schedule();
        }
    }

    private void schedule() {
        if (!scheduled) {
            scheduled = true;
            bus.schedule(this);
        }
    }

    void flush() {
        scheduled = false;
        if (connectError != null) {
            fail(connectError);
        }
        Transport socket = transport;
        if (socket == null || closed) {
            return;
        }
        for (byte[] first; (first = sendQueue.peek()) != null; ) {
            int count =
                    socket.write(
                            MemorySegment.ofArray(first), sendOffset, first.length - sendOffset);
            if (count == EventLoop.CLOSED) {
                fail("the peer closed the connection");
                return;
            }
            unsentBytes -= count;
            sendOffset += count;
            if (sendOffset < first.length) {
                break;
            }
            sendQueue.remove();
            sendOffset = 0;
        }
        socket.setInterest(EventLoop.READABLE | (sendQueue.isEmpty() ? 0 : EventLoop.WRITABLE));
    }

    @Override
    public void onWritable() {
        flush();
    }

    @Override
    public void onReadable() {
        int count =
                Objects.requireNonNull(transport)
                        .read(
                                MemorySegment.ofArray(input.array()),
                                input.position(),
                                input.remaining());
        if (count == EventLoop.CLOSED) {
            fail("the peer closed the connection");
            return;
        }
        boolean filled = count == input.remaining();
        input.position(input.position() + count).flip();
        try {
            resizeInput(handleCompleteMessages(), filled);
        } catch (MalformedMessageException e) {
            // Any host can send these, so only the verbose level has the cause of each.
            String event =
                    "Closing the cluster link with "
                            + remoteIp
                            + " after a malformed message: "
                            + e.getMessage();
            bus.log.warnOnceAMinute("bad cluster message", event);
            bus.log.verbose(event);
            fail("malformed message");
        } catch (OutOfMemoryError _) {
            fail("out of memory for the input buffer");
        }
        bus.afterReceiving();
    }

    /** Returns the length of the message that is still arriving, or 0 if that is not known yet. */
    private int handleCompleteMessages() throws MalformedMessageException {
        int maxPublicationBytes =
                (int)
                        Math.min(
                                2 * Math.min(bus.store.maxStringBytes(), Integer.MAX_VALUE)
                                        + Long.BYTES,
                                MAX_PUBLICATION_BYTES);
        while (!closed && input.remaining() >= MessageDecoder.PREFIX_BYTES) {
            int length = MessageDecoder.readLength(input, maxPublicationBytes);
            if (length > input.remaining()) {
                return length;
            }
            Message message =
                    MessageDecoder.decode(input.slice(input.position(), length), bus.isSecure());
            input.position(input.position() + length);
            if (message != null) {
                bus.receive(this, message);
            }
        }
        return 0;
    }

    /** Grows the input buffer as bytes arrive, never by an untrusted length field. */
    private void resizeInput(int pendingMessageBytes, boolean wasFilled) {
        int targetCapacity = Math.max(pendingMessageBytes, MAX_RETAINED_BYTES);
        if (input.capacity() > targetCapacity || (wasFilled && input.capacity() < targetCapacity)) {
            input =
                    ByteBuffer.allocate((int) Math.min(2L * input.capacity(), targetCapacity))
                            .put(input);
        } else if (input.position() > 0) {
            input.compact();
        } else {
            input.position(input.limit()).limit(input.capacity());
        }
    }

    void closeIfPeerUnknown() {
        if (hadNoPeer && peer == null) {
            fail("the peer is still unknown after the handshake timeout");
        }
        hadNoPeer = peer == null;
    }

    /** Closes the link, and notifies the protocol. */
    public void fail(String cause) {
        if (!closed) {
            bus.log.debug(
                    "The cluster link with "
                            + (peer == null ? remoteIp : peer)
                            + " is closed: "
                            + cause);
            closeSocket(true);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closeSocket(false);
        }
    }

    private void closeSocket(boolean unexpectedly) {
        closed = true;
        sendQueue.clear();
        unsentBytes = 0;
        if (transport != null) {
            transport.close();
        } else if (handle != NO_HANDLE) {
            bus.loop.close(handle);
        }
        bus.onClosed(this, unexpectedly);
    }
}
