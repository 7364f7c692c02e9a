package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.EventLoop;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * Closes a socket without losing its output.
 *
 * <p>If input is unread at {@code close}, or arrives later, the kernel resets the connection and
 * drops the output that it has not sent. So this sends EOF, discards input until the peer's EOF,
 * and only then closes the socket.
 */
public final class LingeringClose {
    /**
     * The target of discarded input. Loops may overwrite it concurrently, since nothing reads it.
     */
    private static final MemorySegment DISCARD_BUFFER = Arena.global().allocate(64 * 1024);

    private final EventLoop loop;
    private final int handle;
    private final Runnable onClosed;
    private long timerId = EventLoop.NONE;

    private LingeringClose(EventLoop loop, int handle, Runnable onClosed) {
        this.loop = loop;
        this.handle = handle;
        this.onClosed = onClosed;
    }

    /**
     * Takes ownership of the established connection {@code handle}, which the caller must neither
     * use nor close afterwards. A handle that cannot have events, or a backend without half-close,
     * cannot linger: the socket is then closed after one read.
     *
     * @param timeout how long to wait for the peer's EOF
     * @param onClosed runs when the handle has been closed, unless the loop is closed first
     */
    public static void start(EventLoop loop, int handle, Duration timeout, Runnable onClosed) {
        new LingeringClose(loop, handle, onClosed).linger(timeout);
    }

    /** Reads once and discards the bytes. Returns the result of the read. */
    static int discardInput(Transport transport) {
        return transport.read(DISCARD_BUFFER, 0, (int) DISCARD_BUFFER.byteSize());
    }

    private void linger(Duration timeout) {
        if (handle >= loop.setSize() || !loop.supports(BackendFeature.HALF_CLOSE)) {
            readAndDiscard();
            closeSocket();
            return;
        }
        loop.shutdownOutput(handle);
        try {
            loop.createFileEvent(
                    handle,
                    READABLE,
                    (_, _) -> {
                        if (readAndDiscard() == CLOSED) {
                            completeEvent(READABLE);
                        }
                    });
            // Writable means that the backend has passed all accepted bytes to the kernel.
            loop.createFileEvent(handle, WRITABLE, (_, _) -> completeEvent(WRITABLE));
        } catch (UncheckedIOException _) {
            closeSocket(); // The kernel cannot watch another socket.
            return;
        }
        timerId =
                loop.createTimeEvent(
                        timeout,
                        _ -> {
                            closeSocket();
                            return null;
                        });
    }

    private int readAndDiscard() {
        return loop.read(handle, DISCARD_BUFFER, 0, (int) DISCARD_BUFFER.byteSize());
    }

    private void completeEvent(int event) {
        loop.deleteFileEvent(handle, event);
        if (loop.fileEvents(handle) == 0) {
            closeSocket();
        }
    }

    private void closeSocket() {
        loop.deleteTimeEvent(timerId);
        loop.close(handle);
        onClosed.run();
    }
}
