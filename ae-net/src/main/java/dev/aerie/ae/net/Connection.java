package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An accepted or outbound TCP connection. It must be used on the thread of its {@link #loop()}:
 * elsewhere, every method that changes it throws {@link IllegalStateException}.
 *
 * <p>A write never blocks, and its bytes may be reused on return. What the socket does not accept
 * is buffered, so a writer must stop while the connection is not {@link #isWritable writable}.
 * Writes to a closing connection are ignored. Buffers are borrowed from the loop's pool, and an
 * idle connection holds none.
 */
public final class Connection {
    private enum State {
        OPENING,
        OPEN,
        CLOSED
    }

    /** Ordered by strength: a later request replaces an earlier one. */
    private enum CloseRequest {
        NONE,
        WHEN_IDLE,
        AFTER_OUTPUT
    }

    private enum OutputState {
        OPEN,
        SHUTDOWN_REQUESTED,
        SHUT_DOWN
    }

    private final ConnectionGroup group;
    private final EventLoop loop;
    private final SocketTransport socket;
    private final Transport transport;
    private final Receiver receiver;
    private final Duration idleTimeout;
    private final ConnectionInput input;
    private final ConnectionOutput output;
    private final Runnable dispatchTask = this::runScheduledDispatch;
    private State state = State.OPENING;
    private CloseRequest closeRequest = CloseRequest.NONE;
    private OutputState outputState = OutputState.OPEN;
    private @Nullable IOException closeCause;

    private boolean dispatchScheduled;
    private boolean paused;
    private boolean autoPause;
    private boolean connectFailed;
    private long connectTimerId = EventLoop.NONE;
    private int idleCheckCount;

    Connection(
            ConnectionGroup group,
            SocketTransport socket,
            ConnectionOptions options,
            Receiver receiver) {
        this.group = group;
        this.socket = socket;
        this.receiver = Objects.requireNonNull(receiver, "receiver");
        loop = group.getLoop();
        transport = options.transportFactory().wrap(loop, socket);
        idleTimeout = options.idleTimeout();
        autoPause = !socket.isOutbound();
        input =
                new ConnectionInput(
                        this, transport, receiver, options.maxMessageBytes(), group.getChunkPool());
        output =
                new ConnectionOutput(
                        this,
                        transport,
                        transport == socket && loop.supports(BackendFeature.WRITE_COALESCING),
                        group.getChunkPool());
    }

    /** Returns the loop, for timers and for submitting tasks from other threads. */
    public EventLoop loop() {
        return loop;
    }

    /** Returns the topmost transport, to query a layer such as TLS. Do not perform I/O on it. */
    public Transport transport() {
        return transport;
    }

    public SocketAddress localAddress() throws IOException {
        return loop.localAddress(socket.requireHandle());
    }

    public SocketAddress remoteAddress() throws IOException {
        return loop.remoteAddress(socket.requireHandle());
    }

    /** Returns false once the connection is closing or closed. */
    public boolean isOpen() {
        return state != State.CLOSED && closeRequest != CloseRequest.AFTER_OUTPUT;
    }

    /**
     * Returns false from the time that 64 KB are unsent until fewer than 32 KB are, and once the
     * connection takes no more output.
     */
    public boolean isWritable() {
        return output.isWritable() && isOpen() && outputState == OutputState.OPEN;
    }

    /** Returns the number of bytes that are written but not sent, those of files included. */
    public int unsentBytes() {
        return Math.clamp(output.getSize(), 0, Integer.MAX_VALUE);
    }

    public void write(MemorySegment bytes) {
        write(bytes, 0, Math.toIntExact(bytes.byteSize()));
    }

    /** Sends the bytes. Small writes made while handling one read are coalesced. */
    public void write(MemorySegment bytes, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.byteSize());
        if (checkOutputOpen()) {
            output.write(bytes, offset, length, input.isDispatching());
            updateFlowControl();
        }
    }

    /** Sends the ranges of {@code vector} with a gathering write, and clears it. */
    public void write(IoVector vector) {
        if (checkOutputOpen()) {
            output.write(vector, input.isDispatching());
        }
        vector.clear();
        updateFlowControl();
    }

    /** Sends a whole file. See {@link #writeFile(Path, long, long)}. */
    public void writeFile(Path path) throws IOException {
        if (checkOutputOpen()) {
            FileSource file = transport.openFile(path);
            output.writeFile(file, 0, file.getSize());
            updateFlowControl();
        }
    }

    /**
     * Sends a range of a file, in order with other writes and with {@code sendfile} where the
     * transport allows. The file stays open until then; if reading it fails, the connection is
     * reset.
     *
     * @throws IOException if the file cannot be opened; the connection is then unchanged
     */
    public void writeFile(Path path, long position, long length) throws IOException {
        if (checkOutputOpen()) {
            output.writeFile(transport.openFile(path), position, length);
            updateFlowControl();
        }
    }

    /** Stops calling {@link Receiver#receive}, even for input that is already buffered. */
    public void pauseReading() {
        ConnectionGroup.checkThread(loop);
        paused = true;
        updateInterest();
    }

    /** Undoes {@link #pauseReading}. Buffered input is dispatched later, never inside this call. */
    public void resumeReading() {
        ConnectionGroup.checkThread(loop);
        if (paused) {
            paused = false;
            scheduleDispatch();
        }
    }

    /**
     * Sets whether reading also pauses while this connection's own output is blocked, which bounds
     * the replies to a peer that does not read. It is on for accepted connections and off for
     * outbound ones. Turn it off where the two directions are independent, as in a proxy.
     */
    public void setAutoPause(boolean enabled) {
        ConnectionGroup.checkThread(loop);
        autoPause = enabled;
        scheduleDispatch();
    }

    /**
     * Sends EOF after all output, and continues to read. Further writes throw. The connection
     * closes when both directions have ended.
     *
     * @throws UnsupportedOperationException if the backend lacks {@link BackendFeature#HALF_CLOSE}
     */
    public void shutdownOutput() {
        ConnectionGroup.checkThread(loop);
        if (!loop.supports(BackendFeature.HALF_CLOSE)) {
            throw new UnsupportedOperationException(
                    "The " + loop.backendName() + " backend does not support HALF_CLOSE");
        }
        if (outputState == OutputState.OPEN) {
            outputState = OutputState.SHUTDOWN_REQUESTED;
            flush();
        }
    }

    /** Discards further input, sends all output and then EOF. */
    public void close() {
        ConnectionGroup.checkThread(loop);
        closeRequest = CloseRequest.AFTER_OUTPUT;
        flush();
    }

    /**
     * Closes as soon as all input is dispatched, no output is unsent and reading is not paused. So
     * a reply that is streamed from {@link Receiver#writabilityChanged} is completed first.
     */
    public void closeWhenIdle() {
        ConnectionGroup.checkThread(loop);
        if (closeRequest == CloseRequest.NONE) {
            closeRequest = CloseRequest.WHEN_IDLE;
            flush();
        }
    }

    /** Closes now, discards the unsent output, and resets the connection so that the peer knows. */
    public void abort() {
        ConnectionGroup.checkThread(loop);
        if (state != State.CLOSED) {
            terminate(new SocketException("The connection was aborted"), /* reset= */ true);
        }
    }

    void setConnectTimeout(Connector.Target target) {
        connectTimerId =
                loop.createTimeEvent(
                        target.timeout(),
                        _ -> {
                            fail(
                                    new SocketTimeoutException(
                                            "Connecting to "
                                                    + target
                                                    + " timed out after "
                                                    + target.timeout()));
                            return null;
                        });
    }

    void start() {
        try {
            transport.start(new TransportListener());
        } catch (RuntimeException | Error e) {
            failAndReport(e);
        }
    }

    boolean hasConnectFailed() {
        return connectFailed;
    }

    boolean canReceive() {
        return state == State.OPEN
                && closeRequest != CloseRequest.AFTER_OUTPUT
                && !paused
                && !(autoPause && output.isBlocked());
    }

    void markActive() {
        idleCheckCount = 0;
    }

    void requestShutdown() {
        notifyReceiver(Receiver::shutdownRequested);
    }

    /** Runs once in each idle check period. */
    void checkIdle() {
        Duration idleTime = ConnectionGroup.IDLE_CHECK_PERIOD.multipliedBy(idleCheckCount++);
        if (idleTime.isZero() || state == State.CLOSED) {
            return;
        }
        input.shrink();
        output.shrink();
        if (idleTime.compareTo(SocketTransport.LINGER_TIMEOUT) >= 0) {
            socket.clearRecentOutput();
        }
        if (!idleTimeout.isZero() && idleTime.compareTo(idleTimeout) >= 0) {
            terminate(
                    new SocketTimeoutException("The connection was idle for " + idleTimeout),
                    /* reset= */ !output.isEmpty());
        }
    }

    void closeWithCause(IOException cause) {
        closeCause = cause;
        close();
    }

    void fail(IOException cause) {
        connectFailed |= state == State.OPENING && socket.isOutbound();
        terminate(cause, /* reset= */ true);
    }

    void failAndReport(Throwable cause) {
        terminate(cause, /* reset= */ true);
        loop.reportError(cause);
    }

    /** Sends the queued output, and performs a requested shutdown or close if none is left. */
    void flush() {
        output.flush();
        if (state == State.OPEN && output.isEmpty()) {
            if (outputState == OutputState.SHUTDOWN_REQUESTED) {
                outputState = OutputState.SHUT_DOWN;
                transport.shutdownOutput();
            }
            boolean idle = !paused && !input.isDispatching() && !dispatchScheduled;
            if (closeRequest == CloseRequest.AFTER_OUTPUT
                    || (closeRequest == CloseRequest.WHEN_IDLE && idle)
                    || (outputState == OutputState.SHUT_DOWN && input.isEofDispatched())) {
                terminate(closeCause, /* reset= */ false);
            }
        } else if (state == State.OPENING && !isOpen() && output.isEmpty()) {
            terminate(null, /* reset= */ false);
        }
        updateFlowControl();
    }

    /** Returns false if the connection is closing, and throws if writing is a programming error. */
    private boolean checkOutputOpen() {
        ConnectionGroup.checkThread(loop);
        if (outputState != OutputState.OPEN && isOpen()) {
            throw new IllegalStateException("Cannot write after shutdownOutput");
        }
        return isOpen();
    }

    private void updateFlowControl() {
        updateInterest();
        if (output.updateWritability() && isOpen() && outputState == OutputState.OPEN) {
            notifyReceiver(Receiver::writabilityChanged);
        }
    }

    private void updateInterest() {
        if (state == State.OPEN) {
            boolean reads = !input.isEofReceived() && (canReceive() || !isOpen());
            transport.setInterest((reads ? READABLE : 0) | (output.isBlocked() ? WRITABLE : 0));
        }
    }

    private void scheduleDispatch() {
        updateInterest();
        boolean hasWork = input.hasUndispatchedInput() || closeRequest == CloseRequest.WHEN_IDLE;
        if (hasWork && canReceive() && !dispatchScheduled && !input.isDispatching()) {
            try {
                loop.execute(dispatchTask);
                dispatchScheduled = true;
            } catch (RejectedExecutionException _) {
                // The loop is closing, and is about to close this connection.
            }
        }
    }

    private void runScheduledDispatch() {
        dispatchScheduled = false;
        input.dispatchMessages();
    }

    private void notifyReceiver(BiConsumer<Receiver, Connection> callback) {
        try {
            if (state != State.CLOSED) {
                callback.accept(receiver, this);
            }
        } catch (RuntimeException | Error e) {
            failAndReport(e);
        }
    }

    private void terminate(@Nullable Throwable cause, boolean reset) {
        if (state == State.CLOSED) {
            return;
        }
        state = State.CLOSED;
        loop.deleteTimeEvent(connectTimerId);
        input.release();
        output.release();
        try {
            if (reset) {
                transport.abort();
            } else {
                transport.close();
            }
            receiver.closed(this, cause);
        } catch (RuntimeException | Error e) {
            loop.reportError(e);
        } finally {
            group.removeConnection(this);
        }
    }

    private final class TransportListener implements Transport.Listener {
        @Override
        public void onOpen() {
            if (state == State.OPENING) {
                state = State.OPEN;
                loop.deleteTimeEvent(connectTimerId);
                output.unblock();
                notifyReceiver(Receiver::opened);
                flush();
            }
        }

        @Override
        public void onFailure(IOException cause) {
            fail(cause);
        }

        @Override
        public void onReadable() {
            if (isOpen()) {
                input.readMessages();
            } else if (state == State.OPEN) {
                input.discardInput();
                updateInterest();
            }
        }

        @Override
        public void onWritable() {
            output.unblock();
            updateFlowControl();
            input.dispatchMessages();
        }
    }
}
