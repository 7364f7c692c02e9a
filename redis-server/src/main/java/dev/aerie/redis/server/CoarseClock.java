package dev.aerie.redis.server;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.function.LongSupplier;

/**
 * Linux's {@code CLOCK_MONOTONIC_COARSE}, in nanoseconds. It advances with the kernel's tick, every
 * 1 to 10 ms, and is read without the hardware counter that makes {@link System#nanoTime} slow.
 */
final class CoarseClock implements LongSupplier {
    private static final int CLOCK_MONOTONIC_COARSE = 6;

    /** A {@code struct timespec} of a 64-bit platform. */
    private final long[] time = new long[2];

    private final MemorySegment timeSegment = MemorySegment.ofArray(time);

    private static final class Linkage {
        static final MethodHandle CLOCK_GETTIME =
                Linker.nativeLinker()
                        .downcallHandle(
                                Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
                                FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS),
                                Linker.Option.critical(/* allowHeapAccess= */ true));
    }

    private CoarseClock() {}

    /** Takes milliseconds, since it links the function. */
    static CoarseClock create() {
        var clock = new CoarseClock();
        long _ = clock.getAsLong();
        return clock;
    }

    @Override
    public long getAsLong() {
        try {
            Linkage.CLOCK_GETTIME.invokeExact(CLOCK_MONOTONIC_COARSE, timeSegment);
        } catch (Throwable e) {
            throw new LinkageError("clock_gettime", e);
        }
        return time[0] * 1_000_000_000 + time[1];
    }
}
