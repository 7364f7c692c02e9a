package dev.aerie.ae.uring;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.uring.BufferRing.NONE;

import dev.aerie.ae.posix.Errno;
import dev.aerie.ae.posix.Libc;
import dev.aerie.ae.posix.PosixSocket;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The receive side of one socket, which has two modes.
 *
 * <p>For small messages, a multishot receive fills the shared buffers, and a read needs no system
 * call. A socket that receives more than is read in one iteration would exhaust those buffers and
 * have each byte copied twice. So it is polled instead, and read with {@code recv}, until its reads
 * are small again. A new socket starts in that mode, which also covers listeners.
 */
final class SocketInput {
    private static final int SMALL_READS_AFTER_BULK = 16;

    private final Libc libc;
    private final BufferRing buffers;
    private final PosixSocket socket;
    private final int fd;

    private @Nullable Operation armed;
    private boolean cancelling;
    private int smallReadsUntilMultishot = 1;

    /** The last poll found bytes that are still in the kernel. */
    private boolean kernelReadable;

    private boolean endOfStream;
    private int firstBuffer = NONE;
    private int lastBuffer = NONE;

    /**
     * Bytes left unread at the end of an iteration. Receiving stops while it is non-null, which
     * bounds its size.
     */
    private @Nullable MemorySegment overflow;

    private int overflowOffset;

    SocketInput(Libc libc, BufferRing buffers, PosixSocket socket) {
        this.libc = libc;
        this.buffers = buffers;
        this.socket = socket;
        fd = socket.fd;
    }

    boolean isReady() {
        return firstBuffer != NONE || overflow != null || endOfStream || kernelReadable;
    }

    boolean isArmed() {
        return armed != null;
    }

    int read(MemorySegment target, long offset, int length) {
        int count = readBuffered(target, offset, length);
        if (count > 0) {
            return count;
        }
        if (endOfStream) {
            return CLOSED;
        }
        if (armed == Operation.RECEIVE) {
            return 0; // A direct read could be reordered before a pending completion.
        }
        count = socket.toReadResult(libc.receive(fd, target, offset, length));
        if (count >= BufferRing.BUFFER_BYTES) {
            smallReadsUntilMultishot = SMALL_READS_AFTER_BULK;
        } else if (count > 0 && smallReadsUntilMultishot > 0) {
            smallReadsUntilMultishot--;
        }
        return count;
    }

    /**
     * Before a poll: releases the shared buffers, and arms or cancels to match {@code
     * readInterest}.
     */
    void prepare(Ring ring, boolean readInterest) {
        kernelReadable = false;
        if (firstBuffer != NONE) {
            moveToOverflow();
        }
        boolean needsKernel = readInterest && overflow == null && !endOfStream;
        if (armed == null && needsKernel) {
            if (smallReadsUntilMultishot == 0) {
                armed = Operation.RECEIVE;
                ring.receive(fd, armed.toUserData(fd));
            } else {
                armed = Operation.POLL_INPUT;
                ring.poll(fd, Ring.POLLIN, armed.toUserData(fd));
            }
        } else if (armed != null && !needsKernel && !cancelling) {
            cancelling = true;
            ring.cancel(armed.toUserData(fd), Operation.CANCEL_INPUT.toUserData(fd));
        }
    }

    void onReceive(int result, int flags) {
        if ((flags & Ring.CQE_F_BUFFER) != 0) {
            appendBuffer(flags >>> Ring.CQE_BUFFER_SHIFT, result);
        }
        if (result == -Errno.ENOBUFS) {
            kernelReadable = true; // The buffer ring is empty, so read with recv instead.
        } else if (result <= 0 && result != -Errno.ECANCELED) {
            endOfStream = socket.toReadResult(result) == CLOSED;
        }
        if ((flags & Ring.CQE_F_MORE) == 0) {
            disarm();
        }
    }

    void onPoll(int result) {
        kernelReadable = result != -Errno.ECANCELED;
        disarm();
    }

    /** Lets the next poll retry the cancellation if the operation is still armed. */
    void onCancelFailed() {
        cancelling = false;
    }

    /** Drops the unread bytes of a socket that is closed. */
    void discard() {
        overflow = null;
        while (firstBuffer != NONE) {
            firstBuffer = buffers.release(firstBuffer);
        }
    }

    private void disarm() {
        armed = null;
        cancelling = false;
    }

    private void appendBuffer(int buffer, int length) {
        if (length <= 0) {
            buffers.release(buffer);
        } else if (firstBuffer == NONE) {
            buffers.markFilled(buffer, length, NONE);
            firstBuffer = buffer;
            lastBuffer = buffer;
        } else {
            buffers.markFilled(buffer, length, lastBuffer);
            lastBuffer = buffer;
        }
    }

    private int readBuffered(MemorySegment target, long offset, int length) {
        int count = 0;
        if (overflow != null) {
            count = Math.min(length, getOverflowBytes());
            MemorySegment.copy(overflow, overflowOffset, target, offset, count);
            overflowOffset += count;
            if (getOverflowBytes() == 0) {
                overflow = null;
            }
        }
        while (count < length && firstBuffer != NONE) {
            count += buffers.read(firstBuffer, target, offset + count, length - count);
            if (buffers.isEmpty(firstBuffer)) {
                firstBuffer = buffers.release(firstBuffer);
            }
        }
        return count;
    }

    private void moveToOverflow() {
        int bytes = getOverflowBytes() + buffers.countUnreadBytes(firstBuffer);
        MemorySegment all = MemorySegment.ofArray(new byte[bytes]);
        readBuffered(all, 0, bytes);
        overflow = all;
        overflowOffset = 0;
        smallReadsUntilMultishot = SMALL_READS_AFTER_BULK;
    }

    private int getOverflowBytes() {
        return overflow == null ? 0 : (int) overflow.byteSize() - overflowOffset;
    }
}
