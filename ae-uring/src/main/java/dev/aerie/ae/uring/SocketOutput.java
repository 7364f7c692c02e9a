package dev.aerie.ae.uring;

import static dev.aerie.ae.EventLoop.CLOSED;

import dev.aerie.ae.IoVector;
import dev.aerie.ae.posix.CFunction;
import dev.aerie.ae.posix.Errno;
import dev.aerie.ae.posix.Libc;
import dev.aerie.ae.posix.PosixSocket;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The send side of one socket.
 *
 * <p>Small writes are queued, and submitted as one send in the next poll. The remainder of a short
 * send becomes the backlog, and no write is accepted until that is sent. Copying a large write
 * would cost more than its system call, so it calls {@code send} directly.
 */
final class SocketOutput {
    /** Bounds the backlog too. */
    private static final int MAX_QUEUED_BYTES = 16 * 1024;

    private final Libc libc;
    private final SendArena sendArena;
    private final PosixSocket socket;
    private final int fd;

    private int queuedStart;
    private int queuedLength;
    private int submittedLength;
    private @Nullable MemorySegment backlog;

    /** The socket's send buffer was full at the last attempt. */
    private boolean blocked;

    private boolean armed;
    private boolean cancelRequested;
    private boolean failed;

    /** A POLLOUT poll has completed only because the peer has shut down its output. */
    private boolean peerHalfClosed;

    /** {@code shutdown} is deferred until the backlog is sent. */
    private boolean shutdownPending;

    SocketOutput(Libc libc, SendArena sendArena, PosixSocket socket) {
        this.libc = libc;
        this.sendArena = sendArena;
        this.socket = socket;
        fd = socket.fd;
    }

    boolean isReady() {
        return !blocked;
    }

    boolean isArmed() {
        return armed;
    }

    /** A socket that is connecting is not writable until POLLOUT. */
    void markBlocked() {
        blocked = true;
    }

    int write(MemorySegment source, long offset, int length) {
        if (enqueue(source, offset, length)) {
            return length;
        }
        boolean isLarge = length > MAX_QUEUED_BYTES;
        if (!flush(isLarge ? Libc.MSG_MORE : 0)) {
            return 0;
        }
        if (failed) {
            return CLOSED;
        }
        return isLarge ? sendLarge(source, offset, length) : send(source, offset, length, 0);
    }

    /** Queues a small {@code vector} range by range. Returns the number of bytes queued. */
    int enqueueVector(IoVector vector) {
        int total = 0;
        if (vector.getRemainingBytes() <= MAX_QUEUED_BYTES - queuedLength) {
            for (int i = 0;
                    i < vector.getRangeCount()
                            && enqueue(
                                    vector.getSegment(i), vector.getOffset(i), vector.getLength(i));
                    i++) {
                total += vector.getLength(i);
            }
        }
        return total;
    }

    /** Sends the accepted bytes, and returns whether a direct system call may follow them. */
    boolean prepareDirectSend() {
        return flush(Libc.MSG_MORE);
    }

    void shutdown() {
        shutdownPending = true;
        flush();
    }

    private boolean enqueue(MemorySegment source, long offset, int length) {
        if (blocked || failed || length > MAX_QUEUED_BYTES - queuedLength) {
            return false;
        }
        int start = sendArena.append(queuedStart, queuedLength, source, offset, length);
        if (start == SendArena.FULL) {
            return false;
        }
        queuedStart = start;
        queuedLength += length;
        return true;
    }

    /**
     * A packet costs far more than a system call. So the last byte is queued, and the others are
     * sent with MSG_MORE, which coalesces them with the iteration's later writes.
     */
    private int sendLarge(MemorySegment source, long offset, int length) {
        int sent = send(source, offset, length - 1, Libc.MSG_MORE);
        return sent == length - 1 ? sent + Math.max(write(source, offset + sent, 1), 0) : sent;
    }

    private int send(MemorySegment source, long offset, int length, int flags) {
        return recordSendResult(
                socket.toWriteResult(libc.send(fd, source, offset, length, flags)), length);
    }

    /** Sends the accepted bytes with {@code send}. Returns false if a backlog remains. */
    boolean flush() {
        return flush(0);
    }

    private boolean flush(int flags) {
        if (queuedLength > 0) {
            int length = queuedLength;
            queuedLength = 0;
            sendOrRetain(sendArena.memory, queuedStart, length, flags);
        } else if (backlog != null) {
            sendOrRetain(backlog, 0, (int) backlog.byteSize(), flags);
        }
        if (shutdownPending && backlog == null) {
            shutdownPending = false;
            libc.call(CFunction.SHUTDOWN, fd, Libc.SHUT_WR);
        }
        return backlog == null;
    }

    boolean hasBacklog() {
        return backlog != null;
    }

    void dropBacklog() {
        backlog = null;
        shutdownPending = false;
    }

    /** Before a poll: submits the queued bytes, or arms a POLLOUT poll. */
    void prepare(Ring ring, boolean writeInterest) {
        if (queuedLength > 0) {
            submittedLength = queuedLength;
            queuedLength = 0;
            ring.send(
                    fd,
                    sendArena.memory.address() + queuedStart,
                    submittedLength,
                    Operation.SEND.toUserData(fd));
        } else if (blocked && !armed && (writeInterest || backlog != null)) {
            armed = true;
            armPoll(ring);
        }
        if (cancelRequested) {
            cancelRequested = false;
            ring.cancel(
                    Operation.POLL_OUTPUT.toUserData(fd), Operation.CANCEL_OUTPUT.toUserData(fd));
        }
    }

    /**
     * Most kernels add POLLRDHUP to every poll; requesting it makes all of them behave alike. Once
     * the peer has sent EOF, a one-shot poll therefore completes immediately, and the loop would
     * spin. A multishot poll is edge-triggered, so it sleeps until the next change.
     */
    private void armPoll(Ring ring) {
        int events = Ring.POLLOUT | Ring.POLLRDHUP;
        if (peerHalfClosed) {
            ring.pollMultishot(fd, events, Operation.POLL_OUTPUT.toUserData(fd));
        } else {
            ring.poll(fd, events, Operation.POLL_OUTPUT.toUserData(fd));
        }
    }

    void onShortSend(int result) {
        retainUnsent(sendArena.memory, queuedStart, submittedLength, result);
    }

    void onPoll(int result, int flags) {
        armed = (flags & Ring.CQE_F_MORE) != 0;
        if (result == Ring.POLLRDHUP) {
            peerHalfClosed = true;
        } else if (result != -Errno.ECANCELED) {
            // A multishot poll ends here: only a new poll is sure to see the next short send.
            cancelRequested = armed;
            blocked = false;
            flush();
        }
        cancelRequested &= armed;
    }

    private void sendOrRetain(MemorySegment source, int offset, int length, int flags) {
        retainUnsent(source, offset, length, libc.send(fd, source, offset, length, flags));
    }

    private void retainUnsent(MemorySegment source, int offset, int length, int result) {
        int sent = recordSendResult(socket.toWriteResult(result), length);
        if (!blocked) {
            backlog = null;
        } else if (backlog == null || sent > 0) {
            MemorySegment unsent = MemorySegment.ofArray(new byte[length - sent]);
            MemorySegment.copy(source, offset + sent, unsent, 0, length - sent);
            backlog = unsent;
        }
    }

    /** Updates the writability after a send of {@code length} bytes, and returns {@code sent}. */
    int recordSendResult(int sent, long length) {
        failed = sent == CLOSED;
        blocked = !failed && sent < length;
        return sent;
    }
}
