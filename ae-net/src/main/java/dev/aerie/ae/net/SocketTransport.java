package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.util.Objects.requireNonNull;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The lowest transport: one socket of the loop, from its connect to its lingering close. */
public final class SocketTransport implements Transport {
    /** Decides how a socket closes, and is notified when it has. */
    public interface Owner {
        /** Closes at once, for protocols that tolerate the loss of their last output. */
        Owner NO_LINGER = (_, _) -> false;

        /**
         * Returns whether the closing {@code socket} gets a {@link LingeringClose}.
         *
         * @param mayHaveUnsentOutput whether more was written than the peer's receive window is
         *     sure to hold
         */
        boolean beginLinger(SocketTransport socket, boolean mayHaveUnsentOutput);

        /** Called once when the handle has been closed, unless the loop is closed first. */
        default void onClosed(SocketTransport socket, boolean hasLingered) {}
    }

    static final Duration LINGER_TIMEOUT = Duration.ofSeconds(30);

    /**
     * This much output fits the peer's receive window, so it is transmitted whether or not the peer
     * reads. A shutdown need not wait for the lingering close of such a socket.
     */
    private static final int MAX_WINDOW_BYTES = 32 * 1024;

    private final Owner owner;
    private final EventLoop loop;
    private final @Nullable Connector connector;
    private final FileProc readHandler = (_, _) -> requireNonNull(this.listener).onReadable();
    private final FileProc writeHandler = (_, _) -> requireNonNull(this.listener).onWritable();
    private @Nullable Listener listener;

    /** NONE before the connect completes, and after the close. */
    private int handle;

    private int interest;
    private long recentOutputBytes;
    private boolean inputEnded;
    private boolean closed;

    /**
     * Takes ownership of the established connection {@code handle}, for use without a {@link
     * Connection}.
     */
    public SocketTransport(EventLoop loop, int handle, Owner owner) {
        this(loop, handle, owner, null);
    }

    /** Wraps {@code handle}, or the socket that {@code connector} will open. */
    SocketTransport(EventLoop loop, int handle, Owner owner, @Nullable Connector connector) {
        this.loop = loop;
        this.handle = handle;
        this.owner = owner;
        this.connector = connector;
    }

    @Override
    public int getHandle() {
        return handle;
    }

    @Override
    public Optional<InetSocketAddress> getConnectTarget() {
        return Optional.ofNullable(connector)
                .map(Connector::getTarget)
                .map(target -> InetSocketAddress.createUnresolved(target.host(), target.port()));
    }

    boolean isOutbound() {
        return connector != null;
    }

    /** Returns the handle, or throws unless the socket is connected. */
    int requireHandle() throws SocketException {
        if (handle == NONE) {
            throw new SocketException(
                    closed ? "The connection is closed" : "The connection is not established yet");
        }
        return handle;
    }

    /** Called when the last write is older than {@link #LINGER_TIMEOUT}. */
    void clearRecentOutput() {
        recentOutputBytes = 0;
    }

    @Override
    public void start(Listener listener) {
        this.listener = listener;
        if (connector == null) {
            listener.onOpen();
        } else {
            connector.start(
                    connectedHandle -> {
                        handle = connectedHandle;
                        listener.onOpen();
                    },
                    listener::onFailure);
        }
    }

    @Override
    public void setInterest(int mask) {
        if (mask == interest || handle == NONE) {
            return;
        }
        int addedMask = mask & ~interest;
        int removedMask = interest & ~mask;
        interest = mask;
        try {
            if ((addedMask & READABLE) != 0) {
                loop.createFileEvent(handle, READABLE, readHandler);
            }
            if ((addedMask & WRITABLE) != 0) {
                loop.createFileEvent(handle, WRITABLE, writeHandler);
            }
            loop.deleteFileEvent(handle, removedMask);
        } catch (UncheckedIOException e) {
            loop.execute(() -> {
                if (!closed) {
                    requireNonNull(listener).onFailure(requireNonNull(e.getCause()));
                }
            });
        }
    }

    @Override
    public int read(MemorySegment buffer, long offset, int length) {
        int count = handle == NONE ? CLOSED : loop.read(handle, buffer, offset, length);
        if (count == CLOSED) {
            inputEnded = true;
        }
        return count;
    }

    @Override
    public int write(MemorySegment bytes, long offset, int length) {
        return handle == NONE ? CLOSED : countOutput(loop.write(handle, bytes, offset, length));
    }

    @Override
    public int write(IoVector vector) {
        return handle == NONE ? CLOSED : countOutput(loop.write(handle, vector));
    }

    @Override
    public FileSource openFile(Path path) throws IOException {
        return loop.openFile(path);
    }

    @Override
    public int sendFile(FileSource file, long position, int length) throws IOException {
        return handle == NONE ? CLOSED : countOutput(loop.sendFile(handle, file, position, length));
    }

    @Override
    public @Nullable IOException getError() {
        if (handle == NONE) {
            return new SocketException("The socket is not connected");
        }
        return loop.supports(BackendFeature.HALF_CLOSE) ? loop.getSocketError(handle) : null;
    }

    @Override
    public void shutdownOutput() {
        if (handle != NONE) {
            loop.shutdownOutput(handle);
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        int closingHandle = takeHandle();
        boolean mayHaveUnsentOutput = recentOutputBytes > MAX_WINDOW_BYTES;
        if (closingHandle != NONE
                && (mayHaveUnsentOutput || !inputEnded)
                && owner.beginLinger(this, mayHaveUnsentOutput)) {
            LingeringClose.start(
                    loop,
                    closingHandle,
                    LINGER_TIMEOUT,
                    () -> owner.onClosed(this, /* hasLingered= */ true));
        } else {
            loop.close(closingHandle);
            owner.onClosed(this, /* hasLingered= */ false);
        }
    }

    @Override
    public void abort() {
        if (!closed) {
            loop.abort(takeHandle());
            owner.onClosed(this, /* hasLingered= */ false);
        }
    }

    private int takeHandle() {
        closed = true;
        if (connector != null) {
            connector.cancel();
        }
        int takenHandle = handle;
        handle = NONE;
        return takenHandle;
    }

    private int countOutput(int count) {
        recentOutputBytes += Math.max(count, 0);
        return count;
    }
}
