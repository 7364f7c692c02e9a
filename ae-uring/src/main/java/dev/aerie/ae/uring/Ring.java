package dev.aerie.ae.uring;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.aerie.ae.posix.CFunction;
import dev.aerie.ae.posix.Errno;
import dev.aerie.ae.posix.Libc;
import dev.aerie.ae.spi.Backend;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * The submission and completion queues, as {@code linux/io_uring.h} lays them out. The layouts and
 * call numbers are the same on x86_64 and aarch64.
 *
 * <p>With {@code DEFER_TASKRUN} the kernel touches the queues and the buffers only while this
 * thread is inside {@code io_uring_enter}. So plain loads and stores need no fences.
 */
final class Ring {
    static final int CQE_F_BUFFER = 1;
    static final int CQE_F_MORE = 2;
    static final int CQE_BUFFER_SHIFT = 16;
    static final int POLLIN = 0x1;
    static final int POLLOUT = 0x4;
    static final int POLLRDHUP = 0x2000;

    private static final int SQ_ENTRIES = 256;
    private static final int CQ_ENTRIES = 1024;

    private static final int SYS_SETUP = 425;
    private static final int SYS_ENTER = 426;
    private static final int SYS_REGISTER = 427;

    private static final int SETUP_CQSIZE = 1 << 3;
    private static final int SETUP_R_DISABLED = 1 << 6;
    private static final int SETUP_SUBMIT_ALL = 1 << 7;
    private static final int SETUP_SINGLE_ISSUER = 1 << 12;
    private static final int SETUP_DEFER_TASKRUN = 1 << 13;
    private static final int ENTER_GETEVENTS = 1;
    private static final int ENTER_EXT_ARG = 1 << 3;
    private static final int ENTER_NO_IOWAIT = 1 << 7;
    private static final int FEAT_NO_IOWAIT = 1 << 17;
    private static final int REGISTER_ENABLE_RINGS = 12;
    private static final int REGISTER_PBUF_RING = 22;
    private static final int SQ_CQ_OVERFLOW = 1 << 1;
    private static final long OFF_SQ_RING = 0;
    private static final long OFF_SQES = 0x1000_0000;

    private static final byte OP_POLL_ADD = 6;
    private static final byte OP_ASYNC_CANCEL = 14;
    private static final byte OP_SEND = 26;
    private static final byte OP_RECV = 27;
    private static final byte SQE_BUFFER_SELECT = 1 << 5;
    private static final byte SQE_CQE_SKIP_SUCCESS = 1 << 6;
    private static final int POLL_ADD_MULTI = 1;
    private static final short RECV_MULTISHOT = 1 << 1;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_WAITALL = 0x100;

    // struct io_uring_params
    private static final int PARAMS_BYTES = 120;
    private static final int PARAMS_CQ_ENTRIES = 4;
    private static final int PARAMS_FLAGS = 8;
    private static final int PARAMS_FEATURES = 20;
    private static final int PARAMS_SQ_HEAD = 40;
    private static final int PARAMS_SQ_TAIL = 44;
    private static final int PARAMS_SQ_FLAGS = 56;
    private static final int PARAMS_SQ_ARRAY = 64;
    private static final int PARAMS_CQ_HEAD = 80;
    private static final int PARAMS_CQ_TAIL = 84;
    private static final int PARAMS_CQES = 100;

    // struct io_uring_sqe. The fields that are not named stay zero, the buffer group among them.
    private static final long SQE_BYTES = 64;
    private static final int SQE_OPCODE = 0;
    private static final int SQE_FLAGS = 1;
    private static final int SQE_IOPRIO = 2;
    private static final int SQE_FD = 4;
    private static final int SQE_ADDR = 16;
    private static final int SQE_LEN = 24;
    private static final int SQE_OP_FLAGS = 28;
    private static final int SQE_USER_DATA = 32;

    // struct io_uring_cqe
    private static final long CQE_BYTES = 16;
    private static final int CQE_RESULT = 8;
    private static final int CQE_FLAGS = 12;

    // struct io_uring_buf_reg
    private static final int BUF_REG_BYTES = 40;
    private static final int BUF_REG_ENTRIES = 8;

    // struct io_uring_getevents_arg
    private static final int WAIT_BYTES = 24;
    private static final int WAIT_TIMESPEC = 16;

    /** Receives each CQE. */
    interface CompletionHandler {
        void onCompletion(long userData, int result, int flags);
    }

    private final Libc libc;
    private final int fd;
    private final MemorySegment queues;
    private final MemorySegment sqes;
    private final MemorySegment waitArguments = Arena.ofAuto().allocate(WAIT_BYTES, Long.BYTES);
    private final MemorySegment timespec = Arena.ofAuto().allocate(JAVA_LONG, 2);
    private final int enterFlags;
    private final int sqHeadOffset;
    private final int sqTailOffset;
    private final int sqFlagsOffset;
    private final int cqHeadOffset;
    private final int cqTailOffset;
    private final int cqesOffset;
    private int sqTail;
    private int unsubmitted;

    /** Creates a ring that no thread owns until {@link #enable}. */
    Ring(Libc libc, Consumer<Runnable> onClose) throws IOException {
        this.libc = libc;
        try (var arena = Arena.ofConfined()) {
            MemorySegment params = arena.allocate(PARAMS_BYTES, Long.BYTES);
            fd = setUp(params);
            onClose.accept(() -> libc.close(fd));
            // Without NO_IOWAIT, an idle loop is accounted as iowait.
            boolean canIdle = (params.get(JAVA_INT, PARAMS_FEATURES) & FEAT_NO_IOWAIT) != 0;
            enterFlags = ENTER_EXT_ARG | (canIdle ? ENTER_NO_IOWAIT : 0);
            sqHeadOffset = params.get(JAVA_INT, PARAMS_SQ_HEAD);
            sqTailOffset = params.get(JAVA_INT, PARAMS_SQ_TAIL);
            sqFlagsOffset = params.get(JAVA_INT, PARAMS_SQ_FLAGS);
            cqHeadOffset = params.get(JAVA_INT, PARAMS_CQ_HEAD);
            cqTailOffset = params.get(JAVA_INT, PARAMS_CQ_TAIL);
            cqesOffset = params.get(JAVA_INT, PARAMS_CQES);
            long array = params.get(JAVA_INT, PARAMS_SQ_ARRAY);

            long bytes =
                    Math.max(
                            array + SQ_ENTRIES * Integer.BYTES,
                            cqesOffset + CQ_ENTRIES * CQE_BYTES);
            queues = libc.map(bytes, fd, OFF_SQ_RING);
            onClose.accept(() -> libc.unmap(queues));
            sqes = libc.map(SQ_ENTRIES * SQE_BYTES, fd, OFF_SQES);
            onClose.accept(() -> libc.unmap(sqes));
            for (int i = 0; i < SQ_ENTRIES; i++) {
                queues.set(JAVA_INT, array + (long) i * Integer.BYTES, i);
            }
        }
        // A seccomp filter may allow io_uring_setup but not io_uring_enter. A disabled ring returns
        // EBADFD.
        long probe = libc.call(CFunction.SYSCALL, SYS_ENTER, fd);
        if (probe != -Errno.EBADFD) {
            libc.checkResult("io_uring_enter", probe);
        }
    }

    private int setUp(MemorySegment params) throws IOException {
        int flags =
                SETUP_CQSIZE
                        | SETUP_R_DISABLED
                        | SETUP_SUBMIT_ALL
                        | SETUP_SINGLE_ISSUER
                        | SETUP_DEFER_TASKRUN;
        params.set(JAVA_INT, PARAMS_CQ_ENTRIES, CQ_ENTRIES);
        params.set(JAVA_INT, PARAMS_FLAGS, flags);
        long result = libc.call(CFunction.SYSCALL, SYS_SETUP, SQ_ENTRIES, params.address());
        if (result == -Errno.EINVAL) {
            throw new IOException("it needs Linux 6.1, not " + System.getProperty("os.version"));
        }
        return libc.checkResult("io_uring_setup", result);
    }

    /** Registers the ring from which {@link #receive} takes its buffers. */
    void provideBuffers(MemorySegment bufferRing, int entries) throws IOException {
        try (var arena = Arena.ofConfined()) {
            MemorySegment registration = arena.allocate(BUF_REG_BYTES, Long.BYTES);
            registration.set(JAVA_LONG, 0, bufferRing.address());
            registration.set(JAVA_INT, BUF_REG_ENTRIES, entries);
            libc.checkResult(
                    "io_uring_register", register(REGISTER_PBUF_RING, registration.address(), 1));
        }
    }

    /** Makes the calling thread the only one that may submit. */
    void enable() {
        long result = register(REGISTER_ENABLE_RINGS, 0, 0);
        if (result < 0) {
            throw libc.newFatalError("io_uring_register", result);
        }
    }

    /** Completes once, when the descriptor has one of the events, a hang-up or an error. */
    void poll(int socket, int events, long userData) {
        addSqe(OP_POLL_ADD, (byte) 0, (short) 0, socket, 0, 0, events, userData);
    }

    /** Completes at each wake-up with one of the events, until it is cancelled. */
    void pollMultishot(int socket, int events, long userData) {
        addSqe(OP_POLL_ADD, (byte) 0, (short) 0, socket, 0, POLL_ADD_MULTI, events, userData);
    }

    /** Completes for each buffer that it fills, until a completion lacks {@link #CQE_F_MORE}. */
    void receive(int socket, long userData) {
        addSqe(OP_RECV, SQE_BUFFER_SELECT, RECV_MULTISHOT, socket, 0, 0, 0, userData);
    }

    /**
     * Sends without blocking or retrying. Only a failed or short send posts a completion, so an
     * iteration's sends do not end the wait that they are submitted with.
     */
    void send(int socket, long address, int length, long userData) {
        int flags = Libc.MSG_NOSIGNAL | MSG_DONTWAIT | MSG_WAITALL;
        addSqe(OP_SEND, SQE_CQE_SKIP_SUCCESS, (short) 0, socket, address, length, flags, userData);
    }

    /**
     * Cancels an operation, which then completes. The request itself completes only if it fails.
     */
    void cancel(long target, long userData) {
        addSqe(OP_ASYNC_CANCEL, SQE_CQE_SKIP_SUCCESS, (short) 0, -1, target, 0, 0, userData);
    }

    /** Submits all that was added, and waits for a completion, a signal or the timeout. */
    void submitAndWait(int timeoutMillis) {
        timespec.setAtIndex(JAVA_LONG, 0, timeoutMillis / 1000);
        timespec.setAtIndex(JAVA_LONG, 1, timeoutMillis % 1000 * 1_000_000L);
        waitArguments.set(
                JAVA_LONG,
                WAIT_TIMESPEC,
                timeoutMillis == Backend.FOREVER ? 0 : timespec.address());
        enter(timeoutMillis == 0 ? 0 : 1, ENTER_GETEVENTS);
    }

    /** Passes every posted completion to the handler, and returns the count. */
    int reap(CompletionHandler completions) {
        int count = 0;
        while (true) {
            int tail = queues.get(JAVA_INT, cqTailOffset);
            for (int head = queues.get(JAVA_INT, cqHeadOffset); head != tail; head++, count++) {
                long cqe = cqesOffset + (head & (CQ_ENTRIES - 1)) * CQE_BYTES;
                queues.set(JAVA_INT, cqHeadOffset, head + 1);
                completions.onCompletion(
                        queues.get(JAVA_LONG, cqe),
                        queues.get(JAVA_INT, cqe + CQE_RESULT),
                        queues.get(JAVA_INT, cqe + CQE_FLAGS));
            }
            if ((queues.get(JAVA_INT, sqFlagsOffset) & SQ_CQ_OVERFLOW) == 0) {
                return count;
            }
            enter(0, ENTER_GETEVENTS); // Flushes the kernel's CQ overflow list.
        }
    }

    private void addSqe(
            byte opcode,
            byte flags,
            short ioprio,
            int socket,
            long address,
            int length,
            int opFlags,
            long userData) {
        if (unsubmitted == SQ_ENTRIES) {
            enter(0, 0);
        }
        long sqe = (sqTail++ & (SQ_ENTRIES - 1)) * SQE_BYTES;
        unsubmitted++;
        sqes.set(JAVA_BYTE, sqe + SQE_OPCODE, opcode);
        sqes.set(JAVA_BYTE, sqe + SQE_FLAGS, flags);
        sqes.set(JAVA_SHORT, sqe + SQE_IOPRIO, ioprio);
        sqes.set(JAVA_INT, sqe + SQE_FD, socket);
        sqes.set(JAVA_LONG, sqe + SQE_ADDR, address);
        sqes.set(JAVA_INT, sqe + SQE_LEN, length);
        sqes.set(JAVA_INT, sqe + SQE_OP_FLAGS, opFlags);
        sqes.set(JAVA_LONG, sqe + SQE_USER_DATA, userData);
    }

    private void enter(int minComplete, int flags) {
        queues.set(JAVA_INT, sqTailOffset, sqTail);
        do {
            long result =
                    libc.call(
                            CFunction.SYSCALL,
                            SYS_ENTER,
                            fd,
                            unsubmitted,
                            minComplete,
                            flags | enterFlags,
                            waitArguments.address(),
                            WAIT_BYTES);
            if (result < 0
                    && result != -Errno.ETIME
                    && result != -Errno.EINTR
                    && result != -Errno.EBUSY
                    && result != -Errno.EAGAIN) {
                throw libc.newFatalError("io_uring_enter", result);
            }
            // Under memory pressure the kernel consumes only some SQEs, and does not wait.
            unsubmitted = sqTail - queues.get(JAVA_INT, sqHeadOffset);
        } while (unsubmitted > 0);
    }

    private long register(int operation, long argument, int count) {
        return libc.call(CFunction.SYSCALL, SYS_REGISTER, fd, operation, argument, count);
    }
}
