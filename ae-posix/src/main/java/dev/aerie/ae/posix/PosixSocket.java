package dev.aerie.ae.posix;

import dev.aerie.ae.EventLoop;

/** An open socket. A backend may extend it with state of its own. */
public class PosixSocket {
    public final int handle;
    public final int fd;

    /** The events that the loop watches. */
    public int interest;

    /** The first error of a read or write, or 0. The kernel reports an error only once. */
    int errno;

    public PosixSocket(int handle, int fd) {
        this.handle = handle;
        this.fd = fd;
    }

    /** Converts the result of {@code recv} to that of {@link EventLoop#read}. */
    public final int toReadResult(int result) {
        return result == 0 ? EventLoop.CLOSED : toWriteResult(result);
    }

    /** Converts a count or a negated errno to a count, 0 or CLOSED, and records an error. */
    public final int toWriteResult(int result) {
        if (result >= 0 || result == -Errno.EAGAIN) {
            return Math.max(result, 0);
        }
        if (errno == 0) {
            errno = -result;
        }
        return EventLoop.CLOSED;
    }
}
