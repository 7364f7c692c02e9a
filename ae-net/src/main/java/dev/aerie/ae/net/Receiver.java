package dev.aerie.ae.net;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The protocol handler of one connection. Every method runs on that connection's loop. If one
 * throws, the connection is reset and the exception goes to the loop's error handler.
 */
@FunctionalInterface
public interface Receiver {
    /** Called once when the connection is established, before any input. */
    default void opened(Connection connection) {}

    /**
     * Consumes the next message from the received bytes, which are valid only during this call. It
     * is called again with the remainder unless reading is paused.
     *
     * @return the number of bytes consumed, or 0 to be called again when more have arrived
     */
    int receive(Connection connection, MemorySegment bytes, int offset, int length);

    /**
     * Called when {@link Connection#isWritable} changes. The change to false happens inside the
     * write that causes it.
     */
    default void writabilityChanged(Connection connection) {}

    /**
     * Called after the last message when the peer has sent EOF. By default it closes the
     * connection; override it to continue writing to a half-closed one.
     */
    default void inputShutdown(Connection connection) {
        connection.close();
    }

    /**
     * Called when the server starts to shut down. By default it calls {@link
     * Connection#closeWhenIdle}; override it to finish other work first. A connection that is still
     * open at the shutdown timeout is reset.
     */
    default void shutdownRequested(Connection connection) {
        connection.closeWhenIdle();
    }

    /**
     * Called once, last, and also for a connect that has failed. By default it passes the failure
     * of a connect to the loop's error handler, and calls {@link #closed()}.
     *
     * @param cause null after an orderly close; otherwise the error, timeout or abort
     */
    default void closed(Connection connection, @Nullable Throwable cause) {
        if (cause != null && connection.hasConnectFailed()) {
            connection.loop().reportError(cause);
        }
        closed();
    }

    /** The short form of {@link #closed(Connection, Throwable)}. */
    default void closed() {}
}
