package dev.aerie.redis.core.net;

import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.protocol.RequestParser;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The command thread's side of a socket that an I/O thread serves. */
public final class IoThreadTransport implements Transport, IoBatch.Recipient {
    /**
     * The most that may be on its way to the socket. The rest counts against the client's limits.
     */
    private static final int WINDOW_BYTES = 256 * 1024;

    private static final int MIN_WRITE_BYTES = 16 * 1024;

    private final EventLoop loop;
    private final IoThread thread;
    private final IoThreadSocket socket;
    private @Nullable Listener listener;

    /** The run that is being offered to the listener. */
    private @Nullable IoBatch batch;

    private int offset;
    private int remaining;
    private int mapIndex;
    private boolean wasReadWhole;
    private int runLength;

    /** Runs that the listener left unread, as it does while its own command is running. */
    private final ArrayDeque<MemorySegment> unread = new ArrayDeque<>(1);

    private long unreadBytes;
    private long written;
    private long knownSent;
    private @Nullable X509Certificate peerCertificate;
    private @Nullable IOException error;
    private boolean ended;
    private boolean isReading = true;
    private boolean closed;
    private boolean readEventScheduled;
    private boolean awaitingWritable;
    private boolean drainRequested;

    IoThreadTransport(
            EventLoop loop,
            IoThread thread,
            DetachedSocket detached,
            Factory wrapper,
            ClientSockets sockets) {
        this.loop = loop;
        this.thread = thread;
        socket = new IoThreadSocket(thread, this);
        thread.outbound.send(() -> socket.adopt(detached, wrapper, sockets));
    }

    @Override
    public int getHandle() {
        return socket.handle();
    }

    /** Returns the number of the I/O thread that serves the socket. */
    public int getIoThreadId() {
        return thread.id;
    }

    @Override
    public void start(Listener started) {
        listener = started;
        thread.outbound.send(socket::start);
    }

    @Override
    public void receive(IoBatch receivedBatch, int from, int length, int firstMapIndex) {
        if (closed || listener == null) {
            return;
        }
        if (batch != null || !unread.isEmpty()) {
            bufferUnread(receivedBatch, from, length);
            listener.onReadable(); // a nested iteration runs no timers
            return;
        }
        batch = receivedBatch;
        offset = from;
        remaining = runLength = length;
        mapIndex = firstMapIndex;
        try {
            for (int before = 0; remaining > 0 && remaining != before && !closed; ) {
                before = remaining;
                listener.onReadable();
            }
        } finally {
            batch = null;
            wasReadWhole = false;
            if (remaining > 0) {
                unread.addFirst(copyUnread(receivedBatch, offset, remaining));
                remaining = 0;
                scheduleReadEvent();
            }
        }
    }

    private void bufferUnread(IoBatch receivedBatch, int from, int length) {
        if (unreadBytes > QueryBuffer.MAX_HELD_BYTES / 2) {
            error = new IOException("The unread input exceeds " + unreadBytes + " bytes");
            ended = true;
        } else if (!ended) {
            unread.addLast(copyUnread(receivedBatch, from, length));
        }
        scheduleReadEvent();
    }

    private MemorySegment copyUnread(IoBatch receivedBatch, int from, int length) {
        unreadBytes += length;
        return MemorySegment.ofArray(
                receivedBatch.chunk.segment().asSlice(from, length).toArray(ValueLayout.JAVA_BYTE));
    }

    /**
     * The peer has closed. The listener is notified in the next iteration, after earlier replies.
     */
    void onEnded(@Nullable IOException cause) {
        loop.createTimeEvent(
                Duration.ZERO,
                _ -> {
                    if (error == null) {
                        error = cause;
                    }
                    ended = true;
                    if (!isReading && error != null && !closed && listener != null) {
                        listener.onFailure(error);
                    }
                    scheduleReadEvent();
                    return null;
                });
    }

    /** Keeps reading level-triggered. */
    private void scheduleReadEvent() {
        if (!readEventScheduled) {
            readEventScheduled = true;
            loop.createTimeEvent(
                    Duration.ZERO,
                    _ -> {
                        if (!closed && isReading && listener != null) {
                            listener.onReadable();
                        }
                        readEventScheduled = !closed && isReading && (ended || !unread.isEmpty());
                        return readEventScheduled ? Duration.ZERO : null;
                    });
        }
    }

    @Override
    public int read(MemorySegment buffer, long bufferOffset, int length) {
        if (batch != null && remaining > 0) {
            int count = Math.min(length, remaining);
            MemorySegment.copy(batch.chunk.segment(), offset, buffer, bufferOffset, count);
            wasReadWhole = count == runLength;
            offset += count;
            remaining -= count;
            return count;
        }
        wasReadWhole = false;
        int total = 0;
        while (total < length && !unread.isEmpty()) {
            MemorySegment run = unread.removeFirst();
            int count = (int) Math.min(length - total, run.byteSize());
            MemorySegment.copy(run, 0, buffer, bufferOffset + total, count);
            if (count < run.byteSize()) {
                unread.addFirst(run.asSlice(count));
            }
            total += count;
        }
        unreadBytes -= total;
        return total == 0 && ended ? EventLoop.CLOSED : total;
    }

    /**
     * As {@link RequestParser#parse}, for the requests that the I/O thread has found in the bytes
     * of the last read, which start {@code run}. Valid while the listener runs.
     */
    int parseNext(byte[] run, ArgumentSink sink) {
        int end =
                batch != null && wasReadWhole
                        ? batch.map.getRequestEnd(mapIndex)
                        : RequestParser.INCOMPLETE;
        if (batch == null || end < 0) {
            return RequestParser.INCOMPLETE;
        }
        mapIndex = batch.map.replay(mapIndex, run, sink);
        return end;
    }

    @Override
    public int write(MemorySegment bytes, long from, int length) {
        if (written + length - knownSent > WINDOW_BYTES) {
            knownSent =
                    socket.getSentBytes(); // another core's cache line, so read only when needed
        }
        int acceptedBytes = (int) Math.min(length, WINDOW_BYTES - (written - knownSent));
        for (int copiedBytes = 0; copiedBytes < acceptedBytes; ) {
            IoBatch open =
                    thread.outbound.getWritableBatch(
                            Math.min(acceptedBytes - copiedBytes, MIN_WRITE_BYTES));
            int count = Math.min(acceptedBytes - copiedBytes, open.getFreeBytes());
            MemorySegment.copy(
                    bytes, from + copiedBytes, open.chunk.segment(), open.getPosition(), count);
            open.add(socket, count, 0);
            copiedBytes += count;
        }
        written += acceptedBytes;
        return acceptedBytes;
    }

    /** Reading cannot be paused: READABLE may be removed only after the end of the input. */
    @Override
    public void setInterest(int mask) {
        isReading = (mask & EventLoop.READABLE) != 0;
        awaitingWritable = (mask & EventLoop.WRITABLE) != 0;
        requestDrainIfAwaited();
    }

    private void requestDrainIfAwaited() {
        if (awaitingWritable && !closed && !drainRequested) {
            drainRequested = true;
            thread.outbound.send(socket::reportWhenDrained);
        }
    }

    @Override
    public boolean hasUnsentOutput() {
        return written > socket.getSentBytes() && !socket.isAborted();
    }

    @Override
    public @Nullable IOException getError() {
        return error;
    }

    @Override
    public Optional<X509Certificate> getPeerCertificate() {
        return Optional.ofNullable(peerCertificate);
    }

    void onOpen(@Nullable X509Certificate certificate) {
        peerCertificate = certificate;
        if (!closed && listener != null) {
            listener.onOpen();
        }
    }

    void onDrained() {
        drainRequested = false;
        if (awaitingWritable && !closed && listener != null) {
            listener.onWritable();
            requestDrainIfAwaited();
        }
    }

    @Override
    public void shutdownOutput() {
        throw new UnsupportedOperationException("The server never half-closes a client");
    }

    @Override
    public void abort() {
        closed = true;
        unread.clear();
        thread.outbound.send(socket::abort);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            unread.clear();
            thread.outbound.send(socket::closeWhenDrained);
        }
    }
}
