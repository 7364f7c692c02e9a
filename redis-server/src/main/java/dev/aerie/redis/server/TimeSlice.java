package dev.aerie.redis.server;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Requests a short time slice for the command thread. From Linux 6.12 on, such a thread preempts
 * those with longer slices when it wakes, such as the JIT compiler's, and its share of the
 * processor stays the same. Earlier kernels ignore the request.
 */
final class TimeSlice {
    private static final int UNKNOWN_THREAD = -1;
    private static final long SLICE_NANOS = 300_000;

    /** The number of {@code sched_setattr}. That of {@code sched_getattr} is the next. */
    private static final Map<String, Long> SETATTR_NUMBERS = Map.of("amd64", 314L, "aarch64", 274L);

    // struct sched_attr
    private static final long ATTRIBUTE_BYTES = 48;
    private static final long POLICY = 4;
    private static final long FLAGS = 8;
    private static final long NICE = 16;
    private static final long RUNTIME = 24;

    private static final int PR_GET_SECCOMP = 21;
    private static final int SCHED_OTHER = 0;
    private static final long SCHED_FLAG_RESET_ON_FORK = 1;

    private TimeSlice() {}

    /** Returns the kernel's id of the calling thread, for {@link #shorten}. */
    static int getCurrentThreadId() {
        try {
            return Integer.parseInt(
                    Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName().toString());
        } catch (IOException _) {
            return UNKNOWN_THREAD; // both system calls then fail
        }
    }

    /** Leaves a thread alone that the operator has given another policy or a higher priority. */
    static void shorten(int threadId) {
        Long setNumber = SETATTR_NUMBERS.get(System.getProperty("os.arch"));
        // A seccomp filter, such as systemd's ~@resources, may kill the process for these calls.
        if (setNumber == null
                || (int) Libc.call("prctl", JAVA_INT, PR_GET_SECCOMP, 0L, 0L, 0L, 0L) != 0) {
            return;
        }
        try (var arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(ATTRIBUTE_BYTES, Long.BYTES);
            if (callKernel(setNumber + 1, threadId, attributes, ATTRIBUTE_BYTES) == 0
                    && attributes.get(JAVA_INT, POLICY) == SCHED_OTHER
                    && attributes.get(JAVA_INT, NICE) >= 0) {
                attributes.set(JAVA_LONG, RUNTIME, SLICE_NANOS);
                attributes.set(
                        JAVA_LONG, FLAGS, SCHED_FLAG_RESET_ON_FORK); // new threads keep the default
                long _ = callKernel(setNumber, threadId, attributes, 0);
            }
        }
    }

    private static long callKernel(
            long number, long threadId, MemorySegment attributes, long argument) {
        return (long) Libc.call("syscall", JAVA_LONG, number, threadId, attributes, argument, 0L);
    }
}
