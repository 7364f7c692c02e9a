package dev.aerie.redis.core.net;

import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.ae.net.buffer.Chunk;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.SocketException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An I/O thread's side of a client's socket. */
final class IoThreadSocket implements Transport.Listener, IoBatch.Recipient {
    /** Enough for a whole TLS record. */
    private static final int MIN_READ_BYTES = 17 * 1024;

    /** How long a closed client may take to read its last replies. */
    private static final Duration LINGER = Duration.ofSeconds(10);

    private final IoThread thread;
    private final IoThreadTransport owner;
    private final ArrayDeque<MemorySegment> unsent = new ArrayDeque<>(1);
    private final AtomicLong sentBytes = new AtomicLong();
    private volatile int handle = -1;
    private volatile boolean aborted;

    /** Null once the socket is closed. */
    private @Nullable Transport transport;

    private boolean reportsDrain;
    private boolean inputEnded;
    private boolean closing;

    IoThreadSocket(IoThread thread, IoThreadTransport owner) {
        this.thread = thread;
        this.owner = owner;
    }

    /** For any thread. */
    int handle() {
        return handle;
    }

    /** For any thread. */
    long getSentBytes() {
        return sentBytes.getAcquire();
    }

    void adopt(DetachedSocket socket, Transport.Factory wrapper, ClientSockets sockets) {
        EventLoop loop = thread.loop;
        try (socket) {
            handle = loop.adopt(socket);
            if (handle >= loop.setSize()) {
                loop.resize(Math.min(2 * handle, loop.maxSetSize()));
            }
            transport = wrapper.wrap(loop, sockets.createTransport(loop, handle));
        } catch (IOException e) {
            onFailure(e);
        }
    }

    void start() {
        if (transport != null) {
            transport.start(this);
        }
    }

    @Override
    public void onOpen() {
        X509Certificate certificate =
                Objects.requireNonNull(transport).getPeerCertificate().orElse(null);
        thread.inbound.send(() -> owner.onOpen(certificate));
        updateInterest();
    }

    @Override
    public void onFailure(IOException cause) {
        abort();
        thread.inbound.send(() -> owner.onEnded(cause));
    }

    private void updateInterest() {
        if (transport != null) {
            transport.setInterest(
                    (inputEnded ? 0 : EventLoop.READABLE)
                            | (unsent.isEmpty() ? 0 : EventLoop.WRITABLE));
        }
    }

    @Override
    public void onReadable() {
        if (transport == null) {
            return;
        }
        IoBatch batch = thread.inbound.getWritableBatch(MIN_READ_BYTES);
        int from = batch.getPosition();
        int count =
                transport.read(
                        batch.chunk.segment(),
                        from,
                        Math.min(batch.getFreeBytes(), Chunk.POOLED_BYTES));
        if (count == EventLoop.CLOSED) {
            IOException error = transport.getError();
            inputEnded = true;
            updateInterest();
            thread.inbound.send(() -> owner.onEnded(error));
        } else if (count > 0 && !closing) {
            batch.add(owner, count, batch.map.add(batch.chunk.array(), from, from + count));
        }
    }

    @Override
    public void receive(IoBatch batch, int offset, int length, int mapIndex) {
        int writtenBytes = unsent.isEmpty() ? write(batch.chunk.segment(), offset, length) : 0;
        if (writtenBytes < length && transport != null) {
            unsent.add(
                    MemorySegment.ofArray(
                            batch.chunk
                                    .segment()
                                    .asSlice(offset + writtenBytes, length - writtenBytes)
                                    .toArray(ValueLayout.JAVA_BYTE)));
            updateInterest();
        }
    }

    @Override
    public void onWritable() {
        while (!unsent.isEmpty()) {
            MemorySegment segment = unsent.removeFirst();
            int writtenBytes = write(segment, 0, (int) segment.byteSize());
            if (writtenBytes < segment.byteSize() && transport != null) {
                unsent.addFirst(segment.asSlice(writtenBytes));
                return;
            }
        }
        if (transport != null) {
            updateInterest();
            afterDraining();
        }
    }

    private int write(MemorySegment bytes, int offset, int length) {
        int count = transport == null ? 0 : transport.write(bytes, offset, length);
        if (count == EventLoop.CLOSED) {
            onFailure(new SocketException("The peer has closed the connection"));
            return 0;
        }
        sentBytes.setRelease(sentBytes.getPlain() + count);
        return count;
    }

    void reportWhenDrained() {
        reportsDrain = true;
        if (unsent.isEmpty() && transport != null) {
            afterDraining();
        }
    }

    void closeWhenDrained() {
        closing = true;
        if (unsent.isEmpty()) {
            close();
        } else {
            thread.loop.createTimeEvent(
                    LINGER,
                    _ -> {
                        abort();
                        return null;
                    });
        }
    }

    private void afterDraining() {
        if (closing) {
            close();
        } else if (reportsDrain) {
            reportsDrain = false;
            thread.inbound.send(owner::onDrained);
        }
    }

    /** For any thread. */
    boolean isAborted() {
        return aborted;
    }

    void abort() {
        aborted = true;
        unsent.clear();
        if (transport != null) {
            transport.abort();
            transport = null;
        }
    }

    private void close() {
        unsent.clear();
        if (transport != null) {
            transport.close();
            transport = null;
        }
    }
}
