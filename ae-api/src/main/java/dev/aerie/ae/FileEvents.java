package dev.aerie.ae;

import static dev.aerie.ae.EventLoop.BARRIER;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.ReadyList;
import dev.aerie.ae.spi.SocketTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The handle table of a loop, the file events registered on each handle, and their dispatch.
 *
 * <p>Polls have sequence numbers, and an event records the last poll before its creation. It fires
 * only for a later poll, so a stale poll result cannot reach a newer event or a reused handle.
 */
final class FileEvents {
    private static final int READ_OR_WRITE = READABLE | WRITABLE;

    /** The result of one poll. Each nesting depth has its own instance. */
    static final class FiredEvents implements ReadyList {
        private int[] handlesAndMasks = new int[128];
        private int size;
        private long pollSequence;
        private int dispatchingHandle = EventLoop.NONE;
        private @Nullable FiredEvents nested;

        @Override
        public void add(int handle, int mask) {
            if (size == handlesAndMasks.length) {
                handlesAndMasks = Arrays.copyOf(handlesAndMasks, 2 * size);
            }
            handlesAndMasks[size++] = handle;
            handlesAndMasks[size++] = mask;
        }

        boolean isEmpty() {
            return size == 0;
        }

        FiredEvents getNested() {
            if (nested == null) {
                nested = new FiredEvents();
            }
            return nested;
        }
    }

    private final SocketTable<SocketState> sockets = new SocketTable<>();
    private final BitSet openHandles = new BitSet();
    private final Backend backend;
    private final Consumer<Throwable> errorHandler;
    private int setSize;
    private long pollSequence;

    FileEvents(Backend backend, int setSize, Consumer<Throwable> errorHandler) {
        this.backend = backend;
        this.setSize = setSize;
        this.errorHandler = errorHandler;
    }

    int getSetSize() {
        return setSize;
    }

    void resize(int size) {
        if (size < 1 || size > backend.maxSetSize()) {
            throw new IllegalArgumentException(
                    "setSize must be between 1 and " + backend.maxSetSize() + ", got " + size);
        }
        for (int handle = openHandles.nextSetBit(size);
                handle >= 0;
                handle = openHandles.nextSetBit(handle + 1)) {
            if (getMask(handle) != 0) {
                throw new IllegalArgumentException(
                        "Handle " + handle + " has events, so the set cannot shrink to " + size);
            }
        }
        setSize = size;
    }

    int findFreeHandle() {
        return openHandles.nextClearBit(0);
    }

    /** Returns the highest open handle, or -1. */
    int getHighestHandle() {
        return openHandles.length() - 1;
    }

    SocketState registerHandle(int handle, SocketState.Kind kind) {
        var socket = new SocketState(kind);
        sockets.put(handle, socket);
        openHandles.set(handle);
        return socket;
    }

    /** Returns {@code handle}, or throws if it is not open. */
    int requireOpen(int handle) {
        sockets.get(handle);
        return handle;
    }

    /** Returns the state of {@code handle}, or throws if it is not open. */
    SocketState getState(int handle) {
        return sockets.get(handle);
    }

    @Nullable SocketState findState(int handle) {
        return sockets.find(handle);
    }

    /** Deletes a handle's events and frees it. Returns false if it was not open. */
    boolean releaseHandle(int handle) {
        if (sockets.find(handle) == null) {
            return false;
        }
        delete(handle, READ_OR_WRITE);
        sockets.remove(handle);
        openHandles.clear(handle);
        return true;
    }

    void create(int handle, int mask, FileProc proc) {
        if (handle >= setSize) {
            throw new IndexOutOfBoundsException(
                    "Handle " + handle + " is not below the set size " + setSize);
        }
        if ((mask & READ_OR_WRITE) == 0 || (mask & ~(READ_OR_WRITE | BARRIER)) != 0) {
            throw new IllegalArgumentException(
                    "mask must contain READABLE or WRITABLE, and optionally BARRIER, got " + mask);
        }
        SocketState socket = sockets.get(handle);
        int addedMask = mask & ~socket.mask;
        socket.mask |= mask;
        socket.used = true;
        if ((mask & READABLE) != 0) {
            socket.onReadable = proc;
        }
        if ((mask & WRITABLE) != 0) {
            socket.onWritable = proc;
        }
        if ((addedMask & READABLE) != 0) {
            socket.readableAfterPoll = pollSequence;
        }
        if ((addedMask & WRITABLE) != 0) {
            socket.writableAfterPoll = pollSequence;
        }
        updateBackend(handle, socket);
    }

    void delete(int handle, int mask) {
        SocketState socket = sockets.find(handle);
        if (socket == null) {
            return;
        }
        socket.mask &= ~mask;
        if ((mask & READABLE) != 0) {
            socket.onReadable = null;
        }
        if ((mask & WRITABLE) != 0) {
            socket.onWritable = null;
            socket.mask &= ~BARRIER;
        }
        updateBackend(handle, socket);
    }

    int getMask(int handle) {
        SocketState socket = sockets.find(handle);
        return socket == null ? 0 : socket.mask;
    }

    /**
     * Excludes the socket that {@code iteration} is dispatching from nested iterations, or includes
     * it again.
     */
    void setDispatchSuspended(FiredEvents iteration, boolean suspended) {
        SocketState socket = sockets.find(iteration.dispatchingHandle);
        if (socket != null) {
            socket.suspended = suspended;
            updateBackend(iteration.dispatchingHandle, socket);
        }
    }

    void poll(int timeoutMillis, FiredEvents fired) {
        fired.size = 0;
        fired.pollSequence = ++pollSequence;
        backend.poll(timeoutMillis, fired);
    }

    /** Runs the handlers of the fired events, and returns the number of sockets dispatched. */
    int dispatch(EventLoop loop, FiredEvents fired) {
        int dispatchedCount = 0;
        try {
            for (int i = 0; i < fired.size; i += 2) {
                fired.dispatchingHandle = fired.handlesAndMasks[i];
                if (dispatchSocket(
                        loop,
                        fired.dispatchingHandle,
                        fired.handlesAndMasks[i + 1],
                        fired.pollSequence)) {
                    dispatchedCount++;
                }
            }
        } finally {
            fired.dispatchingHandle = EventLoop.NONE;
        }
        return dispatchedCount;
    }

    private boolean dispatchSocket(EventLoop loop, int handle, int readyMask, long pollSequence) {
        SocketState socket = sockets.find(handle);
        if (socket == null) {
            return false;
        }
        int firstEvent = (socket.mask & BARRIER) == 0 ? READABLE : WRITABLE;
        FileProc first = findHandler(socket, readyMask & firstEvent, pollSequence);
        if (first != null) {
            invokeHandler(first, loop, handle);
        }
        FileProc second =
                findHandler(socket, readyMask & READ_OR_WRITE & ~firstEvent, pollSequence);
        if (second != null && !second.equals(first)) {
            invokeHandler(second, loop, handle);
        }
        return first != null || second != null;
    }

    private static @Nullable FileProc findHandler(
            SocketState socket, int eventType, long pollSequence) {
        return switch (eventType) {
            case READABLE -> socket.readableAfterPoll < pollSequence ? socket.onReadable : null;
            case WRITABLE -> socket.writableAfterPoll < pollSequence ? socket.onWritable : null;
            default -> null;
        };
    }

    private void invokeHandler(FileProc proc, EventLoop loop, int handle) {
        try {
            proc.onReady(loop, handle);
        } catch (Throwable error) {
            errorHandler.accept(error);
        }
    }

    private void updateBackend(int handle, SocketState socket) {
        int requestedMask = socket.suspended ? 0 : socket.mask & READ_OR_WRITE;
        if (requestedMask != socket.backendMask) {
            backend.watch(handle, requestedMask);
            socket.backendMask = requestedMask;
        }
    }
}
