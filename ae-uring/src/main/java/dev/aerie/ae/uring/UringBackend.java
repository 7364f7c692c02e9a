package dev.aerie.ae.uring;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.posix.CFunction;
import dev.aerie.ae.posix.Libc;
import dev.aerie.ae.posix.PosixBackend;
import dev.aerie.ae.spi.ChannelFileSource;
import dev.aerie.ae.spi.ReadyList;
import dev.aerie.ae.spi.SocketTable;
import dev.aerie.ae.uring.UringSocket.State;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Level-triggered readiness on top of io_uring completions.
 *
 * <p>Only {@link #poll} accesses the ring. Other methods change a socket's state and mark it
 * active, and the poll submits the operations that this state requires. So nothing is queued for a
 * descriptor that is closed before submission, and any thread can set up or close the backend.
 */
final class UringBackend extends PosixBackend<UringSocket> {
    /** How long a closed socket may take to send its backlog. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** The linger timeout when the loop closes. */
    private static final long FINAL_LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long FINAL_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** One {@code io_uring_enter} may stop after this many completions, though more are pending. */
    private static final int KERNEL_BATCH_SIZE = 20;

    /** The completion limit of one poll. Many more would exhaust the buffer ring. */
    private static final int MAX_COMPLETIONS_PER_POLL = BufferRing.BUFFER_COUNT * 3 / 4;

    private final LongSupplier clock;
    private final Ring ring;
    private final BufferRing buffers;
    private final SendArena sendArena;
    private final Ring.CompletionHandler completionHandler = this::onCompletion;

    /** Every socket that has been active and whose descriptor is open. */
    private final SocketTable<UringSocket> socketsByFd = new SocketTable<>();

    private final List<UringSocket> activeSockets = new ArrayList<>();

    /** In the order of their deadlines. */
    private final Queue<UringSocket> lingeringSockets = new ArrayDeque<>();

    private @Nullable Thread ringThread;
    private boolean wakeUpArmed;

    UringBackend(LongSupplier clock) throws IOException {
        this.clock = clock;
        try {
            ring = new Ring(libc, this::onClose);
            buffers = new BufferRing(libc, ring, this::onClose);
            sendArena = new SendArena(libc, this::onClose);
        } catch (IOException e) {
            throw closeAfterFailure(e);
        }
        onClose(this::releaseAll);
    }

    @Override
    protected UringSocket newSocket(int handle, int fd) {
        return new UringSocket(handle, fd, libc, buffers, sendArena);
    }

    @Override
    public boolean supports(BackendFeature feature) {
        return feature == BackendFeature.WRITE_COALESCING || super.supports(feature);
    }

    @Override
    public void connect(int handle, SocketAddress address, @Nullable SocketAddress source)
            throws IOException {
        super.connect(handle, address, source);
        sockets.get(handle).output.markBlocked();
    }

    @Override
    public void watch(int handle, int mask) {
        activate(sockets.get(handle)).interest = mask;
    }

    @Override
    public int read(int handle, MemorySegment buffer, long offset, int length) {
        return activate(sockets.get(handle)).input.read(buffer, offset, length);
    }

    @Override
    public int write(int handle, MemorySegment buffer, long offset, int length) {
        return activate(sockets.get(handle)).output.write(buffer, offset, length);
    }

    @Override
    public int write(int handle, IoVector vector) {
        SocketOutput output = activate(sockets.get(handle)).output;
        int queuedBytes = output.enqueueVector(vector);
        if (queuedBytes > 0 || !output.prepareDirectSend()) {
            return queuedBytes;
        }
        return output.recordSendResult(super.write(handle, vector), vector.getRemainingBytes());
    }

    @Override
    public int sendFile(int handle, FileSource file, long position, int length) throws IOException {
        if (file instanceof ChannelFileSource) {
            return super.sendFile(handle, file, position, length); // It calls write.
        }
        SocketOutput output = activate(sockets.get(handle)).output;
        return output.prepareDirectSend()
                ? output.recordSendResult(super.sendFile(handle, file, position, length), length)
                : 0;
    }

    @Override
    public void shutdownOutput(int handle) {
        activate(sockets.get(handle)).output.shutdown();
    }

    @Override
    public void bindUdp(int handle, InetSocketAddress address, boolean reusePort)
            throws IOException {
        super.bindUdp(handle, address, reusePort);
        sockets.get(handle).isUdp = true;
    }

    @Override
    public boolean sendDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress target)
            throws IOException {
        boolean sent = super.sendDatagram(handle, buffer, offset, length, target);
        if (!sent) {
            activate(sockets.get(handle)).output.markBlocked();
        }
        return sent;
    }

    @Override
    public void abort(int handle) {
        UringSocket socket = sockets.get(handle);
        socket.output.flush();
        resetConnection(socket);
        close(handle);
    }

    @Override
    public void close(int handle) {
        UringSocket socket = activate(sockets.remove(handle));
        socket.state = State.LINGERING;
        if (!socket.output.flush()) {
            socket.lingerDeadlineNanos = clock.getAsLong() + LINGER_NANOS;
            lingeringSockets.add(socket);
        }
        continueClosing(socket);
        if (socket.isUdp && socket.isArmed() && Thread.currentThread() == ringThread) {
            // shutdown does not free a UDP port, so reap the armed poll and close the descriptor
            // now.
            poll(0, (_, _) -> {});
            continueClosing(socket);
        }
    }

    @Override
    public void poll(int timeoutMillis, ReadyList ready) {
        if (ringThread == null) {
            ring.enable();
            ringThread = Thread.currentThread();
        }
        if (!wakeUpArmed) {
            ring.poll(wakeFd, Ring.POLLIN, Operation.WAKE_UP.toUserData(wakeFd));
            wakeUpArmed = true;
        }
        int waitMillis = expireLingering(timeoutMillis);
        ring.submitAndWait(prepareActive() ? 0 : waitMillis);
        reap();
        sendArena.clear();
        for (int i = 0; i < activeSockets.size(); i++) {
            UringSocket socket = activeSockets.get(i);
            int events = socket.getReadyEvents();
            if (events != 0) {
                ready.add(socket.handle, events);
            }
        }
    }

    /**
     * Prepares the SQEs of each active socket. Only ready sockets stay active; returns whether any
     * do.
     */
    private boolean prepareActive() {
        int readyCount = 0;
        for (int i = 0; i < activeSockets.size(); i++) {
            UringSocket socket = activeSockets.get(i);
            if (socket.state != State.OPEN) {
                continueClosing(socket);
            }
            if (socket.state != State.RELEASED) {
                socket.input.prepare(ring, (socket.interest & READABLE) != 0);
                socket.output.prepare(ring, (socket.interest & WRITABLE) != 0);
            }
            socket.active = socket.getReadyEvents() != 0;
            if (socket.active) {
                activeSockets.set(readyCount++, socket);
            }
        }
        while (activeSockets.size() > readyCount) {
            activeSockets.removeLast();
        }
        return readyCount > 0;
    }

    /**
     * Under load the kernel defers completions to later calls. Fetching them now keeps batches as
     * large as with epoll, which matters to a caller that calls fsync once per iteration.
     */
    private void reap() {
        int count = ring.reap(completionHandler);
        for (int total = count;
                count >= KERNEL_BATCH_SIZE && total < MAX_COMPLETIONS_PER_POLL;
                total += count) {
            ring.submitAndWait(0);
            count = ring.reap(completionHandler);
        }
    }

    private void onCompletion(long userData, int result, int flags) {
        int fd = Operation.getFd(userData);
        switch (Operation.fromUserData(userData)) {
            case WAKE_UP -> {
                clearWakeUp();
                wakeUpArmed = false;
            }
            case RECEIVE -> activate(socketsByFd.get(fd)).input.onReceive(result, flags);
            case POLL_INPUT -> activate(socketsByFd.get(fd)).input.onPoll(result);
            case CANCEL_INPUT -> activate(socketsByFd.get(fd)).input.onCancelFailed();
            case SEND -> activate(socketsByFd.get(fd)).output.onShortSend(result);
            case POLL_OUTPUT -> activate(socketsByFd.get(fd)).output.onPoll(result, flags);
            case CANCEL_OUTPUT -> {} // The poll had already ended.
        }
    }

    private UringSocket activate(UringSocket socket) {
        if (!socket.active) {
            socket.active = true;
            activeSockets.add(socket);
            socketsByFd.put(socket.fd, socket);
        }
        return socket;
    }

    /** Advances a closed socket to the next state that it can reach. */
    private void continueClosing(UringSocket socket) {
        socket.input.discard();
        if (socket.state == State.RELEASED || socket.output.hasBacklog()) {
            return;
        }
        if (!socket.isArmed()) {
            release(socket);
        } else if (socket.state == State.LINGERING) {
            // An armed operation holds a file reference, so close alone would not send a FIN or
            // free the port.
            libc.call(CFunction.SHUTDOWN, socket.fd, Libc.SHUT_RDWR);
            socket.state = State.SHUT_DOWN;
        }
    }

    /**
     * Drops the backlog and resets the connection, so that the peer does not mistake the truncated
     * stream for a complete one. {@code SO_LINGER} would act only once the armed operations are
     * reaped.
     */
    private void resetConnection(UringSocket socket) {
        socket.output.dropBacklog();
        disconnect(socket.fd);
    }

    private void release(UringSocket socket) {
        socket.state = State.RELEASED;
        libc.close(socketsByFd.remove(socket.fd).fd);
    }

    /**
     * Drops expired backlogs. Returns {@code timeoutMillis}, capped at the next linger deadline.
     */
    private int expireLingering(int timeoutMillis) {
        for (UringSocket socket;
                (socket = lingeringSockets.peek()) != null;
                lingeringSockets.remove()) {
            if (socket.output.hasBacklog()) {
                long remainingNanos = socket.lingerDeadlineNanos - clock.getAsLong();
                if (remainingNanos > 0) {
                    int remainingMillis = (int) Math.ceilDiv(remainingNanos, 1_000_000);
                    return timeoutMillis == FOREVER
                            ? remainingMillis
                            : Math.min(timeoutMillis, remainingMillis);
                }
                resetConnection(activate(socket));
            }
        }
        return timeoutMillis;
    }

    /** Releases the remaining sockets without the ring, which this thread may not own. */
    private void releaseAll() {
        long deadlineNanos = System.nanoTime() + FINAL_LINGER_NANOS;
        while (true) {
            lingeringSockets.removeIf(socket -> socket.output.flush());
            if (lingeringSockets.isEmpty() || System.nanoTime() - deadlineNanos > 0) {
                break;
            }
            LockSupport.parkNanos(FINAL_RETRY_NANOS);
        }
        for (UringSocket socket : socketsByFd.toList()) {
            if (socket.output.hasBacklog()) {
                resetConnection(socket);
            }
            continueClosing(socket);
            if (socket.state != State.RELEASED) {
                release(socket);
            }
        }
    }
}
