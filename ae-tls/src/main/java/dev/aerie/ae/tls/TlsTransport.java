package dev.aerie.ae.tls;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.util.Objects.requireNonNull;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * TLS on top of another transport, with the JDK's {@link SSLEngine}. {@link TlsServerContext} and
 * {@link TlsClientContext} create one for each connection.
 *
 * <p>A {@code close_notify} alert is the EOF of this transport. A TCP EOF without it is an error,
 * since the stream may have been truncated. Before the handshake is complete, reads and writes
 * return 0 and the interest is only recorded. Renegotiation is rejected.
 */
public final class TlsTransport implements Transport {
    /** The handshake timeout of the contexts, unless their builders set another. */
    public static final Duration DEFAULT_HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

    /** How long a closed transport may take to send its buffered records. */
    private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(30);

    private enum State {
        CONNECTING,
        HANDSHAKING,
        /** Another thread runs the engine's delegated tasks, and the socket is not read. */
        RUNNING_TASKS,
        OPEN,
        FAILED,
        /** Closed by its user, and sending the buffered records. */
        FLUSHING,
        CLOSED
    }

    private final EventLoop loop;
    private final Transport socket;
    private final SSLEngine engine;
    private final Duration handshakeTimeout;
    private final TlsSharedResources resources;
    private final TlsRecordLayer records;
    private final Runnable readEventTask = this::dispatchBufferedInput;

    /** Volatile, so that the delegated tasks of a closed connection are skipped. */
    private volatile State state = State.CONNECTING;

    private @Nullable Listener listener;
    private @Nullable IOException error;
    private long timerId = NONE;
    private int interest;
    private boolean readEventScheduled;
    private boolean shutdownPending;
    private boolean sentFatalAlert;

    /** Creates a transport with a custom {@code engine}, whose client mode must already be set. */
    public TlsTransport(
            EventLoop loop, Transport socket, SSLEngine engine, Duration handshakeTimeout) {
        this.loop = loop;
        this.socket = socket;
        this.engine = engine;
        this.handshakeTimeout = checkHandshakeTimeout(handshakeTimeout);
        resources = TlsSharedResources.of(loop);
        records = new TlsRecordLayer(socket, engine, resources);
    }

    /** Returns the transport of {@code connection}, or throws unless that is TLS. */
    public static TlsTransport of(Connection connection) {
        if (connection.transport() instanceof TlsTransport tls) {
            return tls;
        }
        throw new IllegalArgumentException("The topmost transport of the connection is not TLS");
    }

    /**
     * Continues the handshakes and reads of {@code loop} that wait for one of its tasks. Only a
     * nested iteration needs this, since it runs no tasks.
     */
    public static void runPendingTasks(EventLoop loop) {
        TlsSharedResources.of(loop).runPendingTasks();
    }

    static Duration checkHandshakeTimeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("handshakeTimeout must be positive, got " + timeout);
        }
        return timeout;
    }

    /** Returns the negotiated session, once the transport is open. */
    public SSLSession getSession() {
        return engine.getSession();
    }

    /** Returns the protocol that ALPN has negotiated, if any. */
    public Optional<String> getApplicationProtocol() {
        return Optional.ofNullable(engine.getApplicationProtocol()).filter(name -> !name.isEmpty());
    }

    /** Returns the host name that the client has requested with SNI, if any. */
    public Optional<String> getServerName() {
        return SniKeyManager.findServerName(engine.getSession());
    }

    @Override
    public Optional<X509Certificate> getPeerCertificate() {
        try {
            return Optional.of((X509Certificate) engine.getSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException _) {
            return Optional.empty();
        }
    }

    @Override
    public int getHandle() {
        return socket.getHandle();
    }

    @Override
    public void start(Listener listener) {
        this.listener = listener;
        socket.start(new SocketListener());
    }

    @Override
    public void setInterest(int mask) {
        if (mask != interest) {
            interest = mask;
            updateEvents();
        }
    }

    @Override
    public int read(MemorySegment buffer, long offset, int length) {
        if (state != State.OPEN) {
            return isOpening() ? 0 : CLOSED;
        }
        ByteBuffer target = buffer.asSlice(offset, length).asByteBuffer();
        try {
            records.decrypt(target);
        } catch (IOException | RuntimeException e) {
            setFailed(e);
        }
        updateEvents();
        boolean hasEnded = state == State.FAILED || records.isInputEnded();
        return hasEnded && target.position() == 0 ? CLOSED : target.position();
    }

    @Override
    public int write(MemorySegment bytes, long offset, int length) {
        return writeBuffers(bytes.asSlice(offset, length).asByteBuffer());
    }

    /** Packs the ranges into as few records as possible. */
    @Override
    public int write(IoVector vector) {
        var sources = new ByteBuffer[vector.getRangeCount()];
        Arrays.setAll(
                sources,
                i ->
                        vector.getSegment(i)
                                .asSlice(vector.getOffset(i), vector.getLength(i))
                                .asByteBuffer());
        int count = sources.length == 0 ? 0 : writeBuffers(sources);
        vector.skipBytes(Math.max(count, 0));
        return count;
    }

    private int writeBuffers(ByteBuffer... sources) {
        if (state != State.OPEN) {
            return isOpening() ? 0 : CLOSED;
        }
        int count;
        try {
            count = records.encrypt(sources);
        } catch (IOException e) {
            setFailed(e);
            count = CLOSED;
        }
        updateEvents();
        return count;
    }

    @Override
    public boolean hasUnsentOutput() {
        return state == State.OPEN && records.hasUnsentBytes();
    }

    @Override
    public @Nullable IOException getError() {
        return error;
    }

    /** With TLS 1.2, which has no half-close, the peer may answer by closing its output too. */
    @Override
    public void shutdownOutput() {
        if (state == State.OPEN) {
            shutdownPending = true;
            try {
                records.sendCloseNotify();
                flushRecords();
            } catch (IOException e) {
                setFailed(e);
                resources.execute(this::reportFailure);
            }
            updateEvents();
        }
    }

    @Override
    public void close() {
        if (state == State.OPEN) {
            try {
                records.sendCloseNotify();
                if (records.hasUnsentBytes()) {
                    state = State.FLUSHING;
                    startTimer(FLUSH_TIMEOUT, this::abort);
                    updateEvents();
                    return;
                }
            } catch (IOException _) {
                // The peer has closed the connection, and needs no alert.
            }
        }
        if (state != State.FLUSHING) {
            closeSocket(/* reset= */ false);
        }
    }

    /** After a fatal alert it closes normally, since a reset could discard that alert. */
    @Override
    public void abort() {
        closeSocket(/* reset= */ !sentFatalAlert);
    }

    private void closeSocket(boolean reset) {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            loop.deleteTimeEvent(timerId);
            if (reset) {
                socket.abort();
            } else {
                socket.close();
            }
        }
    }

    private boolean isOpening() {
        return state.compareTo(State.OPEN) < 0;
    }

    private void startTimer(Duration timeout, Runnable action) {
        timerId =
                loop.createTimeEvent(
                        timeout,
                        _ -> {
                            action.run();
                            return null;
                        });
    }

    private void continueHandshake() {
        HandshakeStatus status;
        try {
            status = records.advanceHandshake();
        } catch (IOException | RuntimeException e) {
            failAndReport(e);
            return;
        }
        if (status == HandshakeStatus.NEED_TASK) {
            state = State.RUNNING_TASKS;
            resources.delegate(this::runDelegatedTasks, this::resumeHandshake);
        } else if (status == HandshakeStatus.NOT_HANDSHAKING) {
            state = State.OPEN;
            loop.deleteTimeEvent(timerId);
            requireNonNull(listener).onOpen();
        }
        updateEvents();
    }

    /** Runs on another thread. The engine throws a task's failure from its next operation. */
    private void runDelegatedTasks() {
        for (Runnable task;
                state == State.RUNNING_TASKS && (task = engine.getDelegatedTask()) != null; ) {
            task.run();
        }
    }

    private void resumeHandshake() {
        if (state == State.RUNNING_TASKS) {
            state = State.HANDSHAKING;
            continueHandshake();
        }
    }

    /** Returns whether all buffered records have been sent. */
    private boolean flushRecords() throws IOException {
        boolean isFlushed = records.flush();
        if (isFlushed && shutdownPending) {
            shutdownPending = false;
            socket.shutdownOutput();
        }
        return isFlushed;
    }

    /**
     * Sets the socket's interest, and keeps events level-triggered for input that is buffered here.
     */
    private void updateEvents() {
        State current = state;
        if (current == State.CONNECTING || current == State.CLOSED) {
            return;
        }
        int unsentMask = records.hasUnsentBytes() ? WRITABLE : 0;
        socket.setInterest(
                switch (current) {
                    case HANDSHAKING -> READABLE | unsentMask;
                    case OPEN -> interest | unsentMask;
                    case FLUSHING -> (records.isSocketEnded() ? 0 : READABLE) | WRITABLE;
                    default -> 0;
                });
        if (!readEventScheduled && isReadableWithoutSocket()) {
            readEventScheduled = true;
            resources.execute(readEventTask);
        }
    }

    private boolean isReadableWithoutSocket() {
        return (interest & READABLE) != 0
                && (state == State.FAILED || (state == State.OPEN && records.hasBufferedInput()));
    }

    private void dispatchBufferedInput() {
        readEventScheduled = false;
        if (isReadableWithoutSocket()) {
            requireNonNull(listener).onReadable();
            updateEvents();
        }
    }

    private void setFailed(Exception cause) {
        error = cause instanceof IOException io ? io : new SSLException(cause);
        sentFatalAlert =
                state != State.RUNNING_TASKS
                        && cause instanceof SSLException
                        && records.sendFatalAlert();
        state = State.FAILED;
        loop.deleteTimeEvent(timerId);
    }

    private void failAndReport(Exception cause) {
        if (state == State.FLUSHING) {
            abort();
        } else if (state != State.FAILED && state != State.CLOSED) {
            setFailed(cause);
            updateEvents();
            reportFailure();
        }
    }

    private void reportFailure() {
        if (state == State.FAILED) {
            requireNonNull(listener).onFailure(requireNonNull(error));
        }
    }

    private final class SocketListener implements Listener {
        @Override
        public void onOpen() {
            state = State.HANDSHAKING;
            startTimer(
                    handshakeTimeout,
                    () ->
                            failAndReport(
                                    new SocketTimeoutException(
                                            "The TLS handshake timed out after "
                                                    + handshakeTimeout)));
            try {
                engine.beginHandshake();
            } catch (SSLException e) {
                failAndReport(e);
                return;
            }
            continueHandshake();
        }

        @Override
        public void onFailure(IOException cause) {
            failAndReport(cause);
        }

        @Override
        public void onReadable() {
            switch (state) {
                case HANDSHAKING -> continueHandshake();
                case OPEN -> requireNonNull(listener).onReadable();
                case FLUSHING -> {
                    records.discardInput(); // The peer may not read until it has written.
                    updateEvents();
                }
                default -> {}
            }
        }

        @Override
        public void onWritable() {
            boolean isFlushed;
            try {
                isFlushed = flushRecords();
            } catch (IOException e) {
                failAndReport(e);
                return;
            }
            if (isFlushed && state == State.FLUSHING) {
                closeSocket(/* reset= */ false);
            } else if (isFlushed && state == State.OPEN && (interest & WRITABLE) != 0) {
                requireNonNull(listener).onWritable();
            }
            updateEvents();
        }
    }
}
