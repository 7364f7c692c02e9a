package dev.aerie.ae.epoll;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.aerie.ae.posix.CFunction;
import dev.aerie.ae.posix.Errno;
import dev.aerie.ae.posix.Libc;
import dev.aerie.ae.posix.Platform;
import dev.aerie.ae.posix.PosixBackend;
import dev.aerie.ae.posix.PosixSocket;
import dev.aerie.ae.spi.ReadyList;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Polls with level-triggered epoll. */
final class EpollBackend extends PosixBackend<PosixSocket> {
    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLL_CTL_MOD = 3;

    private static final int EPOLLIN = 0x1;
    private static final int EPOLLOUT = 0x4;
    private static final int EPOLLERR = 0x8;
    private static final int EPOLLHUP = 0x10;

    // struct epoll_event { u32 events; u64 data; } is packed on x86_64 and padded elsewhere.
    private static final long DATA_OFFSET = Platform.isX86() ? 4 : 8;
    private static final long EVENT_BYTES = DATA_OFFSET + Long.BYTES;

    /** If more sockets are ready, the kernel reports the others first in the next poll. */
    private static final int MAX_EVENTS = 1024;

    /** The {@code epoll_event.data} of the wake-up eventfd. */
    private static final int WAKE_UP_HANDLE = -1;

    private final MemorySegment events = Arena.ofAuto().allocate(MAX_EVENTS * EVENT_BYTES, 8);
    private final int epollFd;

    EpollBackend() throws IOException {
        try {
            epollFd =
                    libc.checkResult(
                            "epoll_create1", libc.call(CFunction.EPOLL_CREATE1, Libc.CLOEXEC));
            onClose(() -> libc.close(epollFd));
            libc.checkResult(
                    "epoll_ctl", epollCtl(EPOLL_CTL_ADD, wakeFd, READABLE, WAKE_UP_HANDLE));
        } catch (IOException e) {
            throw closeAfterFailure(e);
        }
    }

    @Override
    protected PosixSocket newSocket(int handle, int fd) {
        return new PosixSocket(handle, fd);
    }

    @Override
    public void watch(int handle, int mask) {
        PosixSocket socket = sockets.get(handle);
        int operation =
                mask == 0 ? EPOLL_CTL_DEL : socket.interest == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
        long result = epollCtl(operation, socket.fd, mask, handle);
        if (result < 0) {
            throw libc.newFatalError("epoll_ctl", result);
        }
        socket.interest = mask;
    }

    @Override
    public void poll(int timeoutMillis, ReadyList ready) {
        long count =
                libc.call(
                        CFunction.EPOLL_WAIT, epollFd, events.address(), MAX_EVENTS, timeoutMillis);
        if (count < 0 && count != -Errno.EINTR) {
            throw libc.newFatalError("epoll_wait", count);
        }
        for (int i = 0; i < count; i++) {
            int bits = events.get(JAVA_INT, i * EVENT_BYTES);
            int handle = events.get(JAVA_INT, i * EVENT_BYTES + DATA_OFFSET);
            if (handle == WAKE_UP_HANDLE) {
                clearWakeUp();
            } else {
                int readable = (bits & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0 ? READABLE : 0;
                int writable = (bits & (EPOLLOUT | EPOLLERR | EPOLLHUP)) != 0 ? WRITABLE : 0;
                ready.add(handle, readable | writable);
            }
        }
    }

    /** Calls {@code epoll_ctl}, reusing the first entry of {@code events} as the argument. */
    private long epollCtl(int operation, int fd, int mask, int handle) {
        int bits = ((mask & READABLE) != 0 ? EPOLLIN : 0) | ((mask & WRITABLE) != 0 ? EPOLLOUT : 0);
        events.set(JAVA_INT, 0, bits);
        events.set(JAVA_INT, DATA_OFFSET, handle);
        return libc.call(CFunction.EPOLL_CTL, epollFd, operation, fd, events.address());
    }
}
