package dev.aerie.ae.posix;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** The libc functions in use. Each takes only integers and pointers. */
public enum CFunction {
    ACCEPT4,
    BIND,
    CLOSE,
    CONNECT,
    EPOLL_CREATE1,
    EPOLL_CTL,
    EPOLL_WAIT,
    EVENTFD,
    EVENTFD_READ,
    EVENTFD_WRITE,
    GETPEERNAME,
    GETSOCKNAME,
    GETSOCKOPT,
    LISTEN,
    LSEEK,
    MMAP,
    MUNMAP,
    OPEN,
    RECV,
    RECVFROM,
    SELECT,
    SEND,
    SENDFILE,
    SENDMSG,
    SENDTO,
    SETSOCKOPT,
    SHUTDOWN,
    SOCKET,
    STRERROR,
    SYSCALL;

    @SuppressWarnings("ImmutableEnumChecker") // A zero-length segment is immutable.
    final MemorySegment address =
            Linker.nativeLinker().defaultLookup().findOrThrow(name().toLowerCase(Locale.ROOT));

    /** Other functions return an int, or a count that fits one; the upper 32 bits are undefined. */
    boolean returns64Bits() {
        return this == LSEEK || this == MMAP || this == STRERROR;
    }

    /**
     * Whether to retry after EINTR. Linux frees a descriptor even if close is interrupted, and the
     * loop itself retries a poll with the remaining timeout.
     */
    boolean isRetried() {
        return this != CLOSE && this != EPOLL_WAIT && this != SELECT && this != SYSCALL;
    }
}
