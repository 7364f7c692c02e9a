package dev.aerie.ae.posix;

import static dev.aerie.ae.posix.Errno.EINTR;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Calls into libc, for one thread at a time. A failure is returned as {@code -errno}.
 *
 * <p>Linking a downcall costs milliseconds and memory, so there are just two. Both supported ABIs
 * pass integers and pointers alike and let a function ignore surplus arguments, so one handle of
 * seven longs calls anything. The other moves bytes to and from heap segments without a copy.
 */
public final class Libc {
    /** {@code O_CLOEXEC}, which the SOCK_, EFD_ and EPOLL_ flags of that name equal. */
    public static final int CLOEXEC = 0x80000;

    /** {@code O_NONBLOCK}, likewise. */
    public static final int NONBLOCK = 0x800;

    /** Makes a send on a closed connection fail with EPIPE instead of raising SIGPIPE. */
    public static final int MSG_NOSIGNAL = 0x4000;

    /** Makes TCP delay a partial segment until a send without this flag. */
    public static final int MSG_MORE = 0x8000;

    public static final int SHUT_WR = 1;
    public static final int SHUT_RDWR = 2;

    private static final int PROT_READ_WRITE = 0x3;
    private static final int MAP_SHARED = 0x1;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;

    /** A critical downcall delays safepoints, so each transfer is bounded. */
    static final int MAX_BYTES_PER_CALL = 2 << 20;

    /**
     * A downcall takes no offset, and escape analysis does not remove a slice of a heap segment. So
     * up to this many bytes at a non-zero offset are copied, without allocation; larger ranges are
     * sliced.
     */
    static final int STAGING_BYTES = 64 * 1024;

    private static final long ERRNO_OFFSET =
            Linker.Option.captureStateLayout().byteOffset(PathElement.groupElement("errno"));

    private static final MethodHandle CALL =
            Linker.nativeLinker()
                    .downcallHandle(
                            FunctionDescriptor.of(
                                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                                    JAVA_LONG, JAVA_LONG, JAVA_LONG),
                            Linker.Option.captureCallState("errno"));

    /** Critical, which is safe only because these sockets never block. */
    private static final MethodHandle TRANSFER =
            Linker.nativeLinker()
                    .downcallHandle(
                            FunctionDescriptor.of(
                                    JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT),
                            Linker.Option.captureCallState("errno"),
                            Linker.Option.critical(true));

    private final MemorySegment callState =
            Arena.ofAuto().allocate(Linker.Option.captureStateLayout());

    private @Nullable MemorySegment staging;

    Libc() {}

    public long call(CFunction function, long a) {
        return call(function, a, 0, 0, 0);
    }

    public long call(CFunction function, long a, long b) {
        return call(function, a, b, 0, 0);
    }

    public long call(CFunction function, long a, long b, long c) {
        return call(function, a, b, c, 0);
    }

    public long call(CFunction function, long a, long b, long c, long d) {
        return call(function, a, b, c, d, 0);
    }

    public long call(CFunction function, long a, long b, long c, long d, long e) {
        return call(function, a, b, c, d, e, 0, 0);
    }

    public long call(CFunction function, long a, long b, long c, long d, long e, long f, long g) {
        while (true) {
            long result;
            try {
                result = (long) CALL.invokeExact(function.address, callState, a, b, c, d, e, f, g);
            } catch (Throwable error) {
                throw toUnchecked(error);
            }
            result = applyErrno(function.returns64Bits() ? result : (int) result);
            if (result != -EINTR || !function.isRetried()) {
                return result;
            }
        }
    }

    /** Calls {@code recv}. Returns a count, 0 at EOF, or a negated errno. */
    public int receive(int fd, MemorySegment buffer, long offset, int length) {
        if (offset == 0) {
            return transfer(CFunction.RECV, fd, buffer, length, 0);
        }
        if (length > STAGING_BYTES) {
            return receive(fd, buffer.asSlice(offset), 0, length);
        }
        int count = receive(fd, getStagingBuffer(), 0, length);
        MemorySegment.copy(getStagingBuffer(), 0, buffer, offset, Math.max(count, 0));
        return count;
    }

    /** Calls {@code send}. Returns a count or a negated errno. */
    public int send(int fd, MemorySegment buffer, long offset, int length, int flags) {
        if (offset == 0) {
            return transfer(CFunction.SEND, fd, buffer, length, flags | MSG_NOSIGNAL);
        }
        if (length > STAGING_BYTES) {
            return send(fd, buffer.asSlice(offset), 0, length, flags);
        }
        MemorySegment.copy(buffer, offset, getStagingBuffer(), 0, length);
        return send(fd, getStagingBuffer(), 0, length, flags);
    }

    public void close(int fd) {
        call(CFunction.CLOSE, fd);
    }

    /** Maps zeroed memory, which becomes resident only where it is touched. */
    public MemorySegment map(long bytes) throws IOException {
        return map(bytes, MAP_PRIVATE_ANONYMOUS, -1, 0);
    }

    /** Maps memory that is shared with the kernel. */
    public MemorySegment map(long bytes, int fd, long offset) throws IOException {
        return map(bytes, MAP_SHARED, fd, offset);
    }

    private MemorySegment map(long bytes, int flags, int fd, long offset) throws IOException {
        long address = call(CFunction.MMAP, 0, bytes, PROT_READ_WRITE, flags, fd, offset, 0);
        checkResult("mmap", address);
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    /** Unmaps {@code mapping}, which must not be accessed afterwards. */
    public void unmap(MemorySegment mapping) {
        call(CFunction.MUNMAP, mapping.address(), mapping.byteSize());
    }

    /** Returns {@code result}, or throws if it is a negated errno. */
    public int checkResult(String functionName, long result) throws IOException {
        if (result < 0) {
            throw new IOException(functionName + ": " + describeError(result));
        }
        return (int) result;
    }

    /** Creates the exception for a call that fails only for lack of kernel memory, or a bug. */
    public UncheckedIOException newFatalError(String functionName, long result) {
        return new UncheckedIOException(
                new IOException(functionName + ": " + describeError(result)));
    }

    /** Returns the {@code strerror} text of a negated errno. */
    public String describeError(long result) {
        long text = call(CFunction.STRERROR, -result);
        return MemorySegment.ofAddress(text).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    private int transfer(CFunction function, int fd, MemorySegment buffer, int length, int flags) {
        long bytes = Math.min(length, MAX_BYTES_PER_CALL);
        long result;
        do {
            try {
                result =
                        (long)
                                TRANSFER.invokeExact(
                                        function.address, callState, fd, buffer, bytes, flags);
            } catch (Throwable error) {
                throw toUnchecked(error);
            }
            result = applyErrno(result);
        } while (result == -EINTR);
        return (int) result;
    }

    /** Returns {@link #STAGING_BYTES} of native scratch memory, which any transfer overwrites. */
    MemorySegment getStagingBuffer() {
        if (staging == null) {
            staging = Arena.ofAuto().allocate(STAGING_BYTES, Long.BYTES);
        }
        return staging;
    }

    private long applyErrno(long result) {
        return result == -1 ? -callState.get(JAVA_INT, ERRNO_OFFSET) : result;
    }

    /** A downcall throws only for a segment that is closed or confined, or for lack of memory. */
    private static RuntimeException toUnchecked(Throwable thrown) {
        return switch (thrown) {
            case RuntimeException exception -> exception;
            case Error error -> throw error;
            default -> new IllegalStateException(thrown);
        };
    }
}
