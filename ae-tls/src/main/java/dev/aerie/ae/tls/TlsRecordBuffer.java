package dev.aerie.ae.tls;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The encrypted bytes of one connection that are on their way between its socket and its engine.
 */
@SuppressWarnings("ByteBufferBackingArray") // the shared buffers are whole arrays
final class TlsRecordBuffer {
    private static final byte[] NONE = {};

    /** Only a peer that asks for key updates and never reads can leave more than this unsent. */
    private static final int MAX_UNSENT_BYTES = 256 * 1024;

    private final Transport socket;
    private byte[] unread = NONE;
    private byte[] unsent = NONE;
    private boolean inputEnded;

    TlsRecordBuffer(Transport socket) {
        this.socket = socket;
    }

    /** Fills the empty buffer with what was kept and what has arrived, ready for reading. */
    ByteBuffer receive(ByteBuffer buffer, int requestedBytes) {
        buffer.put(unread);
        int count =
                socket.read(
                        MemorySegment.ofArray(buffer.array()),
                        buffer.position(),
                        Math.min(buffer.remaining(), requestedBytes));
        inputEnded |= count == EventLoop.CLOSED;
        return buffer.position(buffer.position() + Math.max(count, 0)).flip();
    }

    /** Keeps what the engine has not read for the next {@link #receive}. */
    void keep(ByteBuffer buffer) {
        unread = rest(buffer.array(), buffer.position(), buffer.limit());
    }

    /** Whether the socket will bring nothing more. */
    boolean inputEnded() {
        return inputEnded;
    }

    /** Sends what has been put into the buffer, and keeps what the socket has no room for. */
    void send(ByteBuffer buffer) throws IOException {
        if (!hasUnsent()) {
            write(buffer.array(), buffer.position());
        } else if (unsent.length > MAX_UNSENT_BYTES) {
            throw new IOException("the peer does not read");
        } else {
            unsent =
                    ByteBuffer.allocate(unsent.length + buffer.position())
                            .put(unsent)
                            .put(buffer.flip())
                            .array();
        }
    }

    /** Sends what was kept, and returns whether all of it has gone. */
    boolean flush() throws IOException {
        if (hasUnsent()) {
            write(unsent, unsent.length);
        }
        return !hasUnsent();
    }

    boolean hasUnsent() {
        return unsent.length > 0;
    }

    private void write(byte[] bytes, int length) throws IOException {
        int count = socket.write(MemorySegment.ofArray(bytes), 0, length);
        if (count == EventLoop.CLOSED) {
            throw new IOException("the peer has left");
        }
        unsent = rest(bytes, count, length);
    }

    private static byte[] rest(byte[] bytes, int from, int to) {
        return from == to ? NONE : Arrays.copyOfRange(bytes, from, to);
    }
}
