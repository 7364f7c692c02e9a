package dev.aerie.lua.vm;

import dev.aerie.lua.ExecutionMonitor;
import dev.aerie.lua.LuaError;
import java.lang.ref.WeakReference;

/**
 * Counts a run's steps, and periodically calls the {@link ExecutionMonitor} and checks the memory
 * limit.
 *
 * <p>Lua values are ordinary Java objects, so memory use is measured as heap growth since the run's
 * first check. A run exceeds its limit if the growth persists after a garbage collection. The limit
 * is at most half of the free heap, so that a script cannot cause an {@link OutOfMemoryError}
 * elsewhere in the program.
 */
public final class ResourceBudget {
    private static final int STEPS_PER_CHECK = 20_000;
    private static final int BYTES_PER_STEP = 32;
    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;
    private static final long UNMEASURED = -1;

    /** The approximate allocation of a run between two checks. */
    private static final long BYTES_PER_CHECK = (long) STEPS_PER_CHECK * BYTES_PER_STEP;

    /** The garbage that can accumulate before a young collection. */
    private static final long YOUNG_BYTES = 10 << 20;

    private final ExecutionMonitor monitor;
    private long remainingSteps = STEPS_PER_CHECK;
    private long maxGrowthBytes;
    private long heapLimitBytes = UNMEASURED;
    private long gcThresholdBytes;

    ResourceBudget(ExecutionMonitor monitor) {
        this.monitor = monitor;
    }

    void startRun() {
        remainingSteps = STEPS_PER_CHECK;
        heapLimitBytes = UNMEASURED;
    }

    public void chargeSteps(long steps) {
        remainingSteps -= steps;
        if (remainingSteps < 0) {
            checkLimits(0);
        }
    }

    public void reserveMemory(long bytes) {
        remainingSteps -= bytes / BYTES_PER_STEP;
        if (remainingSteps < 0) {
            checkLimits(bytes);
        }
    }

    /** Returns the used bytes of the JVM's heap, including garbage. */
    public static long getUsedHeapBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private void checkLimits(long requestedBytes) {
        remainingSteps = STEPS_PER_CHECK;
        monitor.checkInterrupt();
        if (requestedBytes > MAX_ARRAY_BYTES) {
            throw LuaError.outOfMemory();
        }
        long usedBytes = getUsedHeapBytes();
        if (heapLimitBytes == UNMEASURED) {
            setHeapBaseline(usedBytes);
        }
        if (!tryReserveFromMonitor(requestedBytes)) {
            throw LuaError.outOfMemory();
        }
        if (usedBytes + requestedBytes > gcThresholdBytes) {
            if (!tryCollectGarbage()) {
                // Explicit GC is disabled, so only the maximum heap size limits the run.
                gcThresholdBytes = Long.MAX_VALUE;
                return;
            }
            usedBytes = getUsedHeapBytes();
            if (usedBytes < heapLimitBytes - maxGrowthBytes) {
                setHeapBaseline(usedBytes); // the baseline included garbage
            }
            if (usedBytes + requestedBytes > heapLimitBytes) {
                throw LuaError.outOfMemory();
            }
            // Raise the threshold, so that a run just below its limit does not trigger a GC at
            // every check.
            gcThresholdBytes = Math.max(heapLimitBytes, usedBytes + maxGrowthBytes / 4);
        }
    }

    /**
     * A table doubles its capacity without a reservation, so reserve twice the run's retained
     * bytes.
     */
    private boolean tryReserveFromMonitor(long requestedBytes) {
        long retainedBytes = estimateRetainedBytes();
        return monitor.tryReserve(requestedBytes + BYTES_PER_CHECK + 2 * retainedBytes)
                || (retainedBytes > 0
                        && tryCollectGarbage()
                        && monitor.tryReserve(
                                requestedBytes + BYTES_PER_CHECK + 2 * estimateRetainedBytes()));
    }

    private long estimateRetainedBytes() {
        return Math.max(0, getUsedHeapBytes() - (heapLimitBytes - maxGrowthBytes) - YOUNG_BYTES);
    }

    /** Requests a full GC, and returns false if the JVM ignores explicit GC requests. */
    private static boolean tryCollectGarbage() {
        var garbage = new WeakReference<>(new Object());
        System.gc();
        return garbage.refersTo(null);
    }

    private void setHeapBaseline(long usedBytes) {
        maxGrowthBytes =
                Math.min(
                        monitor.getMemoryLimitBytes(),
                        (Runtime.getRuntime().maxMemory() - usedBytes) / 2);
        heapLimitBytes = usedBytes + maxGrowthBytes;
        gcThresholdBytes = heapLimitBytes;
    }
}
