package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.CLOSED;

import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.ae.net.buffer.ReceiveBuffer;
import java.io.IOException;

/** The receive side of a {@link Connection}: reads, and passes messages and EOF to the receiver. */
final class ConnectionInput {
    private static final int MAX_READS_PER_ITERATION = 4;

    /**
     * The read size while input arrives in bulk. It saves system calls, and still fits the L2
     * cache.
     */
    private static final int BULK_READ_BYTES = 256 * 1024;

    private final Connection connection;
    private final Transport transport;
    private final Receiver receiver;
    private final int maxMessageBytes;
    private final ReceiveBuffer buffer;
    private int readBytes = Chunk.POOLED_BYTES;
    private boolean dispatching;
    private boolean eofReceived;
    private boolean eofDispatched;

    ConnectionInput(
            Connection connection,
            Transport transport,
            Receiver receiver,
            int maxMessageBytes,
            ChunkPool pool) {
        this.connection = connection;
        this.transport = transport;
        this.receiver = receiver;
        this.maxMessageBytes = maxMessageBytes;
        buffer = new ReceiveBuffer(pool);
    }

    /** Returns whether the receiver is being called, possibly with a view of the buffer. */
    boolean isDispatching() {
        return dispatching;
    }

    boolean isEofReceived() {
        return eofReceived;
    }

    boolean isEofDispatched() {
        return eofDispatched;
    }

    boolean hasUndispatchedInput() {
        return buffer.size() > 0 || eofReceived != eofDispatched;
    }

    /** Reads and dispatches while the reads fill their buffer. */
    void readMessages() {
        boolean mayHaveMore = true;
        for (int i = 0;
                i < MAX_READS_PER_ITERATION
                        && mayHaveMore
                        && !dispatching
                        && connection.canReceive();
                i++) {
            int count = buffer.fill(transport, 0, readBytes);
            mayHaveMore = count >= readBytes;
            if (count > 0) {
                readBytes = count >= Chunk.POOLED_BYTES ? BULK_READ_BYTES : Chunk.POOLED_BYTES;
                connection.markActive();
            } else if (count == CLOSED) {
                handleEndOfStream();
            }
            dispatchMessages();
        }
    }

    /** Reads for a closing connection, whose peer may not read its output until it has written. */
    void discardInput() {
        if (LingeringClose.discardInput(transport) == CLOSED) {
            handleEndOfStream();
        }
    }

    void dispatchMessages() {
        if (dispatching) {
            return;
        }
        dispatching = true;
        try {
            while (buffer.size() > 0 && connection.canReceive() && dispatchMessage()) {}
            if (eofReceived && !eofDispatched && connection.canReceive()) {
                eofDispatched = true;
                receiver.inputShutdown(connection);
            }
        } catch (RuntimeException | Error e) {
            connection.failAndReport(e);
        } finally {
            dispatching = false;
            if (connection.isOpen()) {
                buffer.settle();
            } else {
                buffer.release();
            }
        }
        connection.flush();
    }

    void shrink() {
        buffer.shrink();
    }

    /** Frees the buffer, or leaves that to the dispatch that is using it. */
    void release() {
        if (!dispatching) {
            buffer.release();
        }
    }

    /** Returns false if the next message is incomplete. */
    private boolean dispatchMessage() {
        int length = buffer.size();
        int count = receiver.receive(connection, buffer.chunk().segment(), buffer.start(), length);
        if (count < 0 || count > length) {
            throw new IllegalStateException(
                    "receive returned " + count + " for a length of " + length);
        }
        if (count > 0) {
            buffer.consume(buffer.start() + count);
        } else if (length >= maxMessageBytes && connection.canReceive()) {
            connection.closeWithCause(
                    new IOException(
                            "No complete message in "
                                    + length
                                    + " bytes; maxMessageBytes is "
                                    + maxMessageBytes));
        }
        return count > 0;
    }

    private void handleEndOfStream() {
        IOException error = transport.getError();
        if (error != null) {
            connection.fail(error);
        } else {
            eofReceived = true;
        }
    }
}
