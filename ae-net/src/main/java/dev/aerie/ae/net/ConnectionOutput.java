package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.CLOSED;

import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.ae.net.buffer.ChunkPool;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;

/**
 * The send side of a {@link Connection}: writes directly where it can, and queues the remainder.
 */
final class ConnectionOutput {
    /** Larger writes bypass the queue, since the copy would cost more than it saves. */
    private static final int MAX_COALESCED_BYTES = 8 * 1024;

    private static final int HIGH_WATER_MARK_BYTES = 64 * 1024;
    private static final int LOW_WATER_MARK_BYTES = 32 * 1024;

    /**
     * After this many bytes the output counts as blocked until the next iteration, so that a writer
     * with a fast peer cannot starve other connections.
     */
    private static final int MAX_BYTES_WITHOUT_YIELD = 4 << 20;

    private final Connection connection;
    private final Transport transport;
    private final OutputQueue queue;

    /** Whether the transport merges small writes itself, so that the first needs no copy here. */
    private final boolean transportCoalesces;

    private boolean wroteSinceFlush;

    /** Whether output must wait for the transport to open or to become writable. */
    private boolean blocked = true;

    private boolean writable = true;
    private boolean released;
    private long bytesSinceYield;

    ConnectionOutput(
            Connection connection,
            Transport transport,
            boolean transportCoalesces,
            ChunkPool pool) {
        this.transportCoalesces = transportCoalesces;
        this.connection = connection;
        this.transport = transport;
        queue = new OutputQueue(pool);
    }

    long getSize() {
        return queue.getSize();
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    boolean isBlocked() {
        return blocked;
    }

    boolean isWritable() {
        return writable;
    }

    /** Applies the water marks, and returns whether {@link #isWritable} has changed. */
    boolean updateWritability() {
        boolean wasWritable = writable;
        writable =
                !blocked
                        || getSize() < (wasWritable ? HIGH_WATER_MARK_BYTES : LOW_WATER_MARK_BYTES);
        return writable != wasWritable;
    }

    /** Writes or queues the bytes. With {@code coalesce}, the caller flushes afterwards. */
    void write(MemorySegment bytes, long offset, int length, boolean coalesce) {
        int sentBytes = 0;
        if (prepareDirectWrite(length, coalesce)) {
            sentBytes = transport.write(bytes, offset, length);
            recordSend(sentBytes, sentBytes == length);
        }
        if (!released) {
            queue.append(bytes, offset + sentBytes, length - sentBytes);
        }
    }

    void write(IoVector vector, boolean coalesce) {
        if (prepareDirectWrite(vector.getRemainingBytes(), coalesce)) {
            int sentBytes = transport.write(vector);
            recordSend(sentBytes, vector.isEmpty());
        }
        for (int i = 0; i < vector.getRangeCount() && !released; i++) {
            queue.append(vector.getSegment(i), vector.getOffset(i), vector.getLength(i));
        }
    }

    /** Takes ownership of {@code file}, even if the range is invalid. */
    void writeFile(FileSource file, long position, long length) {
        if (position < 0 || length < 0 || length > file.getSize() - position) {
            file.close();
            throw new IndexOutOfBoundsException(
                    "position "
                            + position
                            + " and length "
                            + length
                            + " exceed the file size "
                            + file.getSize());
        }
        queue.appendFile(file, position, length);
        flush();
    }

    /** Called when the transport has opened or become writable. */
    void unblock() {
        blocked = false;
        bytesSinceYield = 0;
        flush();
    }

    void flush() {
        wroteSinceFlush = false;
        if (!blocked && !queue.isEmpty()) {
            try {
                long sentBytes = queue.sendTo(transport);
                recordSend(sentBytes, queue.isEmpty());
            } catch (IOException e) {
                connection.failAndReport(e);
            }
        }
    }

    void shrink() {
        queue.shrink();
    }

    void release() {
        released = true;
        queue.release();
    }

    /**
     * Returns whether {@code length} bytes go to the transport now, after flushing earlier ones.
     */
    private boolean prepareDirectWrite(long length, boolean coalesce) {
        boolean queues =
                coalesce
                        && (wroteSinceFlush || !transportCoalesces)
                        && length <= MAX_COALESCED_BYTES
                        && getSize() < Chunk.POOLED_BYTES;
        if (queues || length == 0) {
            return false;
        }
        flush();
        wroteSinceFlush = true;
        return !blocked && !released;
    }

    private void recordSend(long result, boolean complete) {
        if (result == CLOSED) {
            IOException error = transport.getError();
            connection.fail(
                    error != null
                            ? error
                            : new SocketException("The peer has closed the connection"));
            return;
        }
        bytesSinceYield += result;
        blocked = !complete || bytesSinceYield >= MAX_BYTES_WITHOUT_YIELD;
        if (result > 0) {
            connection.markActive();
        }
    }
}
