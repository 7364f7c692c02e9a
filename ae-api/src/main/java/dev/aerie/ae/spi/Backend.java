package dev.aerie.ae.spi;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The sockets of one loop and their I/O multiplexer. Each method has the semantics of the {@link
 * EventLoop} method with the same name.
 *
 * <p>The loop allocates the handles, lowest first, and validates every argument: a method that
 * opens a socket receives a free handle, and any other an open one. Only {@link #wakeUp} is called
 * concurrently.
 *
 * <p>The default methods are optional. Gathering writes and file transfer fall back to {@link
 * #write(int, MemorySegment, long, int)}; the others are used only if {@link #supports} says so.
 */
public interface Backend extends AutoCloseable {
    /** The timeout of a poll that blocks indefinitely. */
    int FOREVER = -1;

    default int maxSetSize() {
        return Integer.MAX_VALUE;
    }

    /**
     * Returns whether the backend implements {@code feature}; false for one that it does not know.
     */
    default boolean supports(BackendFeature feature) {
        return false;
    }

    /** Replaces a socket's interest with {@code READABLE}, {@code WRITABLE}, both or 0. */
    void watch(int handle, int mask);

    /**
     * Blocks until a watched socket is ready, {@link #wakeUp} is called or {@code timeoutMillis}
     * elapses, and reports the ready sockets. A hang-up or an error counts as every event. It may
     * return early with no events: the loop then polls again for the remaining time.
     */
    void poll(int timeoutMillis, ReadyList ready);

    /** Ends the current poll, or else the next. Any thread may call it, but one at a time. */
    void wakeUp();

    void listen(int handle, SocketAddress address, int backlog, boolean reusePort)
            throws IOException;

    /** Returns false if no connection is pending. */
    boolean accept(int listener, int handle) throws IOException;

    void connect(int handle, SocketAddress address, @Nullable SocketAddress source)
            throws IOException;

    void finishConnect(int handle) throws IOException;

    /** The length is positive, and the range lies within the buffer. */
    int read(int handle, MemorySegment buffer, long offset, int length);

    /** The length is positive, and the range lies within the buffer. */
    int write(int handle, MemorySegment buffer, long offset, int length);

    /** Writes a prefix of {@code vector}, which is not empty, without modifying the vector. */
    default int write(int handle, IoVector vector) {
        int total = 0;
        for (int i = 0; i < vector.getRangeCount() && total < Integer.MAX_VALUE; i++) {
            int length = Math.min(vector.getLength(i), Integer.MAX_VALUE - total);
            int count = write(handle, vector.getSegment(i), vector.getOffset(i), length);
            if (count == EventLoop.CLOSED) {
                return total > 0 ? total : count;
            }
            total += count;
            if (count < length) {
                break;
            }
        }
        return total;
    }

    default FileSource openFile(Path path) throws IOException {
        return ChannelFileSource.open(path);
    }

    /** The length is positive, and the range lies within the file's size when it was opened. */
    default int sendFile(int handle, FileSource file, long position, int length)
            throws IOException {
        MemorySegment bytes = ChannelFileSource.cast(file).read(position, length);
        return write(handle, bytes, 0, (int) bytes.byteSize());
    }

    /** {@link BackendFeature#HALF_CLOSE}. Called at most once, on an established connection. */
    default void shutdownOutput(int handle) {
        throw new UnsupportedOperationException("shutdownOutput is not implemented");
    }

    /**
     * {@link BackendFeature#HALF_CLOSE}. The kernel reports an error once, so it must be stored.
     */
    default @Nullable IOException getSocketError(int handle) {
        throw new UnsupportedOperationException("getSocketError is not implemented");
    }

    /** {@link BackendFeature#RESET}. Like {@link #close(int)}, but resets a TCP connection. */
    default void abort(int handle) {
        close(handle);
    }

    /**
     * {@link BackendFeature#UDP}. Must not set {@code SO_REUSEADDR}, which would share the port.
     */
    default void bindUdp(int handle, InetSocketAddress address, boolean reusePort)
            throws IOException {
        throw new UnsupportedOperationException("bindUdp is not implemented");
    }

    /**
     * {@link BackendFeature#UDP}. Returns the datagram's full length, even if that exceeds {@code
     * length}, or {@link EventLoop#NONE}.
     */
    default int receiveDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress sender)
            throws IOException {
        throw new UnsupportedOperationException("receiveDatagram is not implemented");
    }

    /**
     * {@link BackendFeature#UDP}. {@code length} is 0 to 65,527. Returns false if it would block.
     */
    default boolean sendDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress target)
            throws IOException {
        throw new UnsupportedOperationException("sendDatagram is not implemented");
    }

    SocketAddress localAddress(int handle) throws IOException;

    SocketAddress remoteAddress(int handle) throws IOException;

    void setNoDelay(int handle, boolean on) throws IOException;

    /** Configures TCP keep-alive, or disables it if {@code idleSeconds} is 0. */
    void setKeepAlive(int handle, int idleSeconds, int intervalSeconds, int probes)
            throws IOException;

    /** Removes a connection that was never watched, read or written, without closing it. */
    DetachedSocket detach(int handle);

    void adopt(int handle, DetachedSocket socket) throws IOException;

    /** Closes a socket that is no longer watched. Its handle may be reused at once. */
    void close(int handle);

    /**
     * Releases all resources, possibly on a thread that never polled. Every socket is already
     * closed.
     */
    @Override
    void close();
}
