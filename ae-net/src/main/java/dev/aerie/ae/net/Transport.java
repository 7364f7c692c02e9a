package dev.aerie.ae.net;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.net.buffer.ReceiveBuffer;
import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.ae.spi.ChannelFileSource;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The non-blocking byte stream below a {@link Connection}: a socket, or a layer such as TLS that
 * wraps another transport and transforms its bytes. It is used only on its loop's thread.
 *
 * <p>Reads and writes return a count, 0 if they would block, or {@link EventLoop#CLOSED}. A layer
 * that buffers bytes that a write has accepted must send them without further calls. A transport
 * calls its listener only from {@link #start} and from events, tasks and timers of the loop.
 */
public interface Transport extends ReceiveBuffer.Source, SendBuffer.Drain {
    /** Creates a layer for each connection, on the thread of {@code loop}. */
    @FunctionalInterface
    interface Factory {
        /** Adds no layer. */
        Factory NONE = (_, socket) -> socket;

        /** Returns a transport on top of {@code socket}, which is not started yet. */
        Transport wrap(EventLoop loop, Transport socket);
    }

    /** Receives the events of a transport. */
    interface Listener {
        /** The connect and any handshake are complete. Called once, before readiness events. */
        void onOpen();

        /** The transport has failed outside a read or write. The listener aborts it. */
        void onFailure(IOException cause);

        void onReadable();

        void onWritable();
    }

    /** Starts the transport. Until it is open, only {@link #close} and {@link #abort} follow. */
    void start(Listener listener);

    /**
     * Replaces the events of interest with {@link EventLoop#READABLE}, {@link EventLoop#WRITABLE},
     * both or 0. They are level-triggered, also for input that a layer has buffered.
     */
    void setInterest(int mask);

    /** Returns why a read or write returned CLOSED, or null if the peer has sent an orderly EOF. */
    @Nullable IOException getError();

    /** Returns whether a layer still buffers bytes that a write has accepted. */
    default boolean hasUnsentOutput() {
        return false;
    }

    /** Returns the socket's handle in its loop, for diagnostics, or {@link EventLoop#NONE}. */
    default int getHandle() {
        return EventLoop.NONE;
    }

    /**
     * Returns the unresolved host and port that a {@link TcpClient} is connecting this socket to.
     */
    default Optional<InetSocketAddress> getConnectTarget() {
        return Optional.empty();
    }

    /** Returns the verified certificate of the peer, if the transport is open and has one. */
    default Optional<X509Certificate> getPeerCertificate() {
        return Optional.empty();
    }

    /** Opens a file for {@link #sendFile}. */
    default FileSource openFile(Path path) throws IOException {
        return ChannelFileSource.open(path);
    }

    /** Writes part of {@code file}. By default it is copied through {@code write}. */
    default int sendFile(FileSource file, long position, int length) throws IOException {
        MemorySegment bytes = ChannelFileSource.cast(file).read(position, length);
        return write(bytes, 0, (int) bytes.byteSize());
    }

    /** Sends EOF after the accepted bytes. Called at most once, and no write follows. */
    void shutdownOutput();

    /**
     * Sends the accepted bytes and closes, with no further events. A layer that must flush first
     * closes the transport below it later, or aborts it after a timeout.
     */
    void close();

    /** Resets the connection, with no further events. */
    void abort();
}
