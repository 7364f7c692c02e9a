package dev.aerie.fuzz.harness;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.aerie.ae.EventLoop;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;

/** A connection or a listener of the {@link MemoryBackend}. A target plays the other end. */
public final class MemorySocket {
    final SocketAddress address;
    final ArrayDeque<MemorySocket> backlog = new ArrayDeque<>();
    int interest;

    private final ArrayDeque<ByteBuffer> incoming = new ArrayDeque<>();
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private boolean inputClosed;

    MemorySocket(SocketAddress address) {
        this.address = address;
    }

    /** Queues {@code chunks}, each to be returned by a separate read. */
    public MemorySocket send(List<byte[]> chunks) {
        chunks.forEach(chunk -> incoming.add(ByteBuffer.wrap(chunk)));
        return this;
    }

    /** The server sees the end once it has read all that was sent. */
    public void shutdownOutput() {
        inputClosed = true;
    }

    public byte[] getReceivedBytes() {
        return written.toByteArray();
    }

    int readyEvents() {
        boolean readable = inputClosed || !incoming.isEmpty() || !backlog.isEmpty();
        return interest & (EventLoop.WRITABLE | (readable ? EventLoop.READABLE : 0));
    }

    int read(MemorySegment buffer, long offset, int length) {
        ByteBuffer chunk = incoming.peek();
        if (chunk == null) {
            return inputClosed ? EventLoop.CLOSED : 0;
        }
        int count = Math.min(length, chunk.remaining());
        MemorySegment.copy(MemorySegment.ofBuffer(chunk), 0, buffer, offset, count);
        if (!chunk.position(chunk.position() + count).hasRemaining()) {
            incoming.remove();
        }
        return count;
    }

    int write(MemorySegment buffer, long offset, int length) {
        written.writeBytes(buffer.asSlice(offset, length).toArray(JAVA_BYTE));
        return length;
    }
}
