package dev.aerie.ae;

import dev.aerie.ae.SocketState.Kind;
import dev.aerie.ae.spi.Backend;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A single-threaded event loop over non-blocking sockets and timers.
 *
 * <p>A socket is identified by a handle: the lowest {@code int} that is free in this loop. File
 * events are level-triggered. A loop is bound to the platform thread that runs its first iteration;
 * another thread may set it up before that, and close it after the last. Only {@link #execute} and
 * {@link #stop} are thread-safe.
 */
public final class EventLoop implements AutoCloseable, Executor {
    /** File event: input, a pending connection, a hang-up or an error. */
    public static final int READABLE = 1;

    /** File event: free send buffer space, a completed connect, a hang-up or an error. */
    public static final int WRITABLE = 2;

    /** With {@link #WRITABLE}: run the socket's write handler before its read handler. */
    public static final int BARRIER = 4;

    /**
     * Result of {@link #read} and {@link #write}: the peer has closed, or the connection failed.
     */
    public static final int CLOSED = -1;

    /** Result of {@link #accept} and {@link UdpSocket#receive}: nothing is pending. */
    public static final int NONE = -2;

    // The flags of processEvents.
    public static final int FILE_EVENTS = 1;
    public static final int TIME_EVENTS = 2;
    public static final int ALL_EVENTS = FILE_EVENTS | TIME_EVENTS;
    public static final int DONT_WAIT = 4;
    public static final int CALL_BEFORE_SLEEP = 8;
    public static final int CALL_AFTER_SLEEP = 16;

    /** Leaves the tasks of {@link #execute} queued. */
    public static final int SKIP_TASKS = 32;

    private static final int DEFAULT_BACKLOG = 511;
    private static final int KEEP_ALIVE_PROBES = 3;

    /** The limit of one {@link #sendFile}, so that a fast peer cannot starve other sockets. */
    private static final int MAX_SEND_FILE_BYTES = 2 << 20;

    /** The maximum {@code TCP_KEEPIDLE} on Linux. */
    private static final int MAX_KEEP_ALIVE_SECONDS = 32_767;

    final Backend backend;
    final FileEvents fileEvents;
    private final SelectedBackend selectedBackend;

    private final TimeEvents timeEvents;
    private final TaskQueue taskQueue;
    private final EventProcessor processor;
    private final Consumer<Throwable> errorHandler;
    private final Map<Class<?>, AutoCloseable> attachments = new LinkedHashMap<>();

    private EventLoop(SelectedBackend selectedBackend, LoopOptions options) {
        this.selectedBackend = selectedBackend;
        backend = selectedBackend.backend();
        errorHandler = options.errorHandler();
        int setSize = Math.min(options.setSize(), backend.maxSetSize());
        fileEvents = new FileEvents(backend, setSize, options.errorHandler());
        timeEvents = new TimeEvents(options.clock(), options.errorHandler());
        taskQueue = new TaskQueue(backend);
        processor = new EventProcessor(fileEvents, timeEvents, taskQueue, options);
    }

    /** Opens a loop on the highest-ranked backend that can run. */
    public static EventLoop open() throws IOException {
        return open(LoopOptions.defaults());
    }

    /**
     * Opens a loop with {@code options}.
     *
     * @throws BackendUnavailableException with the reason and the names of the usable backends
     */
    public static EventLoop open(LoopOptions options) throws IOException {
        return new EventLoop(SelectedBackend.open(options), options);
    }

    public String backendName() {
        return selectedBackend.name();
    }

    /** Returns, for each higher-ranked backend, the reason why it cannot run. */
    public List<String> skippedBackends() {
        return selectedBackend.skippedReasons();
    }

    public boolean supports(BackendFeature feature) {
        return backend.supports(feature);
    }

    /** Returns the set size: only handles below it may have file events. */
    public int setSize() {
        return fileEvents.getSetSize();
    }

    /** Returns the backend's limit on the set size, regardless of {@code RLIMIT_NOFILE}. */
    public int maxSetSize() {
        return backend.maxSetSize();
    }

    /**
     * Changes the set size.
     *
     * @throws IllegalArgumentException if {@code setSize} exceeds {@link #maxSetSize}, or would
     *     exclude a handle that has events
     */
    public void resize(int setSize) {
        fileEvents.resize(setSize);
    }

    // Sockets

    public int listen(String host, int port) throws IOException {
        return listen(new InetSocketAddress(host, port), DEFAULT_BACKLOG);
    }

    public int listen(SocketAddress address, int backlog) throws IOException {
        return listen(address, backlog, false);
    }

    /**
     * Listens on a TCP address, with {@code SO_REUSEADDR}, or on a Unix socket, whose file the
     * caller removes.
     *
     * <p>One loop can listen on both {@code 0.0.0.0} and {@code ::} with one port. The native
     * backends make an IPv6 listener IPv6-only. Java's channels cannot, so on {@code nio} a
     * listener on {@code ::} also receives the IPv4 connections that no IPv4 listener matches.
     *
     * @param reusePort whether to set {@code SO_REUSEPORT}, which lets several loops share a port
     * @throws java.net.BindException if the port or path is in use or not permitted
     * @throws AddressUnavailableException if the address is not local or its family is unsupported
     */
    public int listen(SocketAddress address, int backlog, boolean reusePort) throws IOException {
        int handle = findFreeHandle();
        backend.listen(handle, requireResolved(address), backlog, reusePort);
        fileEvents.registerHandle(handle, Kind.LISTENER);
        return handle;
    }

    /**
     * Accepts a pending connection and returns its handle, or {@link #NONE}. When the set is full
     * the handle is not below the set size: it cannot have events, but can be written to and
     * closed, so the accept queue can always be drained.
     *
     * @throws IOException if the process is out of descriptors or memory; the listener then stays
     *     readable, so delete its event temporarily
     */
    public int accept(int listener) throws IOException {
        int handle = findFreeHandle();
        if (!backend.accept(fileEvents.requireOpen(listener), handle)) {
            return NONE;
        }
        fileEvents.registerHandle(handle, Kind.CONNECTED);
        return handle;
    }

    /** Starts a non-blocking connect. Call {@link #finishConnect} once the handle is writable. */
    public int connect(SocketAddress address) throws IOException {
        return connect(address, null);
    }

    /** Starts a connect from {@code source} or, if that is null, from an ephemeral address. */
    public int connect(SocketAddress address, @Nullable SocketAddress source) throws IOException {
        int handle = findFreeHandle();
        backend.connect(
                handle, requireResolved(address), source == null ? null : requireResolved(source));
        fileEvents.registerHandle(handle, Kind.CONNECTING);
        return handle;
    }

    /** Throws unless the connection is established. Even then the handle must be closed. */
    public void finishConnect(int handle) throws IOException {
        SocketState socket = fileEvents.getState(handle);
        backend.finishConnect(handle);
        if (socket.kind == Kind.CONNECTING) {
            socket.kind = Kind.CONNECTED;
        }
    }

    /**
     * Reads into a heap or native segment. Returns the byte count, 0 if the read would block, or
     * {@link #CLOSED}.
     */
    public int read(int handle, MemorySegment buffer, long offset, int length) {
        checkReadTarget(buffer, offset, length);
        fileEvents.getState(handle).prepareRead();
        return length == 0 ? 0 : backend.read(handle, buffer, offset, length);
    }

    /**
     * Writes from a heap or native segment, which may be reused on return. Returns the byte count,
     * 0 if the write would block, or {@link #CLOSED}. Accepted bytes are passed to the kernel by
     * the next poll, or when the socket is closed.
     */
    public int write(int handle, MemorySegment buffer, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, buffer.byteSize());
        fileEvents.getState(handle).prepareWrite();
        return length == 0 ? 0 : backend.write(handle, buffer, offset, length);
    }

    /**
     * Writes the ranges of {@code vector} in order, and removes the accepted bytes from it. The
     * result is that of a plain write. No other thread may close a segment's arena during the call.
     */
    public int write(int handle, IoVector vector) {
        fileEvents.getState(handle).prepareWrite();
        int count = vector.isEmpty() ? 0 : backend.write(handle, vector);
        vector.skipBytes(Math.max(count, 0));
        return count;
    }

    /** Opens a regular file for {@link #sendFile}. The caller must close it. */
    public FileSource openFile(Path path) throws IOException {
        checkOpen();
        return backend.openFile(path);
    }

    /**
     * Sends up to {@code length} bytes of {@code file} from {@code position}, with {@code sendfile}
     * where the backend can. The result is that of a write. Reading the disk blocks the loop.
     *
     * @throws IOException if the file cannot be read; {@link java.io.EOFException} if it has been
     *     truncated
     */
    public int sendFile(int handle, FileSource file, long position, long length)
            throws IOException {
        Objects.checkFromIndexSize(position, length, file.getSize());
        fileEvents.getState(handle).prepareWrite();
        int boundedLength = (int) Math.min(length, MAX_SEND_FILE_BYTES);
        return length == 0 ? 0 : backend.sendFile(handle, file, position, boundedLength);
    }

    /**
     * Sends EOF after the accepted bytes. Reads continue, and further writes throw. Does nothing
     * the second time.
     *
     * @throws IllegalStateException if the handle is neither accepted nor past {@link
     *     #finishConnect}
     * @throws UnsupportedOperationException if the backend lacks {@link BackendFeature#HALF_CLOSE}
     */
    public void shutdownOutput(int handle) {
        requireFeature(BackendFeature.HALF_CLOSE);
        SocketState socket = fileEvents.getState(handle);
        if (socket.kind == Kind.CONNECTED) {
            socket.prepareWrite();
            socket.kind = Kind.OUTPUT_SHUT_DOWN;
            backend.shutdownOutput(handle);
        } else if (socket.kind != Kind.OUTPUT_SHUT_DOWN) {
            throw new IllegalStateException(
                    "Handle " + handle + " is not connected: its state is " + socket.kind);
        }
    }

    /**
     * Returns the first error that a read or write of the connection has met, or null. After a read
     * has returned {@link #CLOSED}, null means that the peer sent EOF, and may still be receiving.
     *
     * @throws UnsupportedOperationException if the backend lacks {@link BackendFeature#HALF_CLOSE}
     */
    public @Nullable IOException getSocketError(int handle) {
        requireFeature(BackendFeature.HALF_CLOSE);
        return backend.getSocketError(fileEvents.requireOpen(handle));
    }

    /** Deletes the socket's events and frees its handle. Does nothing if it is not open. */
    public void close(int handle) {
        if (fileEvents.releaseHandle(handle)) {
            backend.close(handle);
        }
    }

    /**
     * Closes a TCP connection with a reset, so that the peer reads an error rather than EOF.
     * Accepted bytes may be lost. Any other socket is closed normally. Does nothing if it is not
     * open.
     */
    public void abort(int handle) {
        if (fileEvents.releaseHandle(handle)) {
            backend.abort(handle);
        }
    }

    public SocketAddress localAddress(int handle) throws IOException {
        return backend.localAddress(fileEvents.requireOpen(handle));
    }

    /** May throw once the peer has reset the connection. */
    public SocketAddress remoteAddress(int handle) throws IOException {
        return backend.remoteAddress(fileEvents.requireOpen(handle));
    }

    /** Sets {@code TCP_NODELAY}. Does nothing to a Unix socket. */
    public void setNoDelay(int handle, boolean enabled) throws IOException {
        backend.setNoDelay(fileEvents.requireOpen(handle), enabled);
    }

    /**
     * Enables TCP keep-alive: probes start after {@code idle} without traffic, and the connection
     * fails after the same time again. Zero disables it. Does nothing to a Unix socket.
     */
    public void setKeepAlive(int handle, Duration idle) throws IOException {
        int seconds =
                idle.isPositive() ? Math.clamp(idle.toSeconds(), 1, MAX_KEEP_ALIVE_SECONDS) : 0;
        int interval = Math.max(1, seconds / KEEP_ALIVE_PROBES);
        backend.setKeepAlive(fileEvents.requireOpen(handle), seconds, interval, KEEP_ALIVE_PROBES);
    }

    /**
     * Frees the handle of an accepted connection, so that another loop can {@link #adopt} it.
     *
     * @throws IllegalStateException if the socket ever had an event, a read or a write
     */
    public DetachedSocket detach(int handle) {
        if (fileEvents.getState(handle).used) {
            throw new IllegalStateException(
                    "Handle "
                            + handle
                            + " cannot be detached: it is not an unused accepted connection");
        }
        DetachedSocket socket = backend.detach(handle);
        fileEvents.releaseHandle(handle);
        return socket;
    }

    /**
     * Registers a connection detached from a loop with the same backend, and returns its handle.
     */
    public int adopt(DetachedSocket socket) throws IOException {
        int handle = findFreeHandle();
        backend.adopt(handle, socket);
        fileEvents.registerHandle(handle, Kind.CONNECTED);
        return handle;
    }

    // Events

    /**
     * Adds events to a socket, or replaces their handler. A handler that serves both events runs
     * once per iteration.
     *
     * @throws IndexOutOfBoundsException if the handle is past the set size
     */
    public void createFileEvent(int handle, int mask, FileProc proc) {
        fileEvents.create(handle, mask, proc);
    }

    /** Removes events from a socket. Removing {@link #WRITABLE} also removes {@link #BARRIER}. */
    public void deleteFileEvent(int handle, int mask) {
        fileEvents.delete(handle, mask);
    }

    /** Returns the event mask of {@code handle}: 0 if it has no events or is not open. */
    public int fileEvents(int handle) {
        return fileEvents.getMask(handle);
    }

    /** Creates a timer and returns its id, which is higher than any before. */
    public long createTimeEvent(Duration delay, TimeProc proc) {
        return timeEvents.create(delay, proc);
    }

    /** Cancels a timer, even from its own handler. Returns false if it had already ended. */
    public boolean deleteTimeEvent(long id) {
        return timeEvents.delete(id);
    }

    // Iterations

    /** Sets or removes the hook that runs before each poll. */
    public void beforeSleep(@Nullable Runnable hook) {
        processor.beforeSleep = hook;
    }

    /** Sets or removes the hook that runs after each poll. */
    public void afterSleep(@Nullable Runnable hook) {
        processor.afterSleep = hook;
    }

    /**
     * While set, polls do not sleep. Setting it in the before-sleep hook affects that iteration.
     */
    public void setDontWait(boolean dontWait) {
        processor.dontWait = dontWait;
    }

    /**
     * Runs one iteration, and returns the number of sockets and timers dispatched. An iteration
     * started by a handler is nested: it skips that handler's socket, and runs neither timers nor
     * tasks.
     */
    public int processEvents(int flags) {
        checkOpen();
        return processor.processEvents(this, flags, /* stoppable= */ false);
    }

    /** Runs full iterations until {@link #stop} or {@link #close()}. */
    public void run() {
        checkOpen();
        int flags = ALL_EVENTS | CALL_BEFORE_SLEEP | CALL_AFTER_SLEEP;
        while (!taskQueue.getAndClearStopRequest() && !taskQueue.isClosed()) {
            processor.processEvents(this, flags, /* stoppable= */ true);
        }
    }

    /** Ends the current {@link #run} after its iteration, or else the next call. Thread-safe. */
    public void stop() {
        taskQueue.requestStop();
    }

    /**
     * Returns whether a {@link #stop} is pending, so that a long-running handler can return early.
     */
    public boolean isStopping() {
        return taskQueue.isStopping();
    }

    /**
     * Runs {@code task} on the loop's thread, in submission order. Thread-safe.
     *
     * @throws java.util.concurrent.RejectedExecutionException if the loop is closed
     */
    @Override
    public void execute(Runnable task) {
        taskQueue.addTask(task);
    }

    /** Returns whether the caller is the loop's thread, or no thread has run an iteration yet. */
    public boolean inEventLoop() {
        return processor.isOwnerThread();
    }

    /** Passes {@code error} to the loop's error handler. */
    public void reportError(Throwable error) {
        errorHandler.accept(error);
    }

    /**
     * Returns this loop's instance of {@code type}, which {@code factory} creates on first use.
     * Libraries keep per-loop state here. {@link #close()} closes it before the sockets.
     */
    public <T extends AutoCloseable> T getAttachment(
            Class<T> type, Function<EventLoop, T> factory) {
        checkOpen();
        if (!attachments.containsKey(type)) {
            attachments.put(type, factory.apply(this));
        }
        return type.cast(Objects.requireNonNull(attachments.get(type)));
    }

    /**
     * Closes every socket and drops the timers and tasks that have not run. Bytes that {@link
     * #write} accepted are still delivered, which takes at most a second.
     */
    @Override
    public void close() {
        if (taskQueue.isClosed()) {
            return;
        }
        taskQueue.close();
        processor.transferOwnership();
        for (AutoCloseable attachment : attachments.values()) {
            try {
                attachment.close();
            } catch (Exception e) {
                reportError(e);
            }
        }
        timeEvents.clear();
        while (fileEvents.getHighestHandle() >= 0) {
            close(fileEvents.getHighestHandle());
        }
        backend.close();
    }

    void requireFeature(BackendFeature feature) {
        if (!supports(feature)) {
            throw new UnsupportedOperationException(
                    "The " + backendName() + " backend does not support " + feature);
        }
    }

    static void checkReadTarget(MemorySegment buffer, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, buffer.byteSize());
        if (buffer.isReadOnly()) {
            throw new IllegalArgumentException("The buffer is read-only");
        }
    }

    int findFreeHandle() {
        checkOpen();
        return fileEvents.findFreeHandle();
    }

    private void checkOpen() {
        if (taskQueue.isClosed()) {
            throw new IllegalStateException("The event loop is closed");
        }
    }

    static SocketAddress requireResolved(SocketAddress address) throws UnknownHostException {
        return switch (address) {
            case InetSocketAddress inet when inet.isUnresolved() ->
                    throw new UnknownHostException(inet.getHostString());
            case InetSocketAddress _, UnixDomainSocketAddress _ -> address;
            default -> throw new UnsupportedAddressTypeException();
        };
    }
}
