package dev.aerie.redis.core.command;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The statistics of one command, for INFO commandstats and latencystats. */
public final class CommandStats {
    private static final long MAX_LATENCY_NANOS = 1_000_000_000;

    private final SlowCallStats slowCalls = new SlowCallStats();
    private long calls;
    private long nanos;
    private long sampledNanos;
    private long rejectedCalls;
    private long failedCalls;
    private @Nullable Histogram latencies;

    /** Records {@code callCount} calls that took {@code totalNanos} together. */
    public void recordCalls(int callCount, long totalNanos, boolean tracksLatency) {
        calls += callCount;
        nanos += totalNanos;
        if (tracksLatency && callCount > 0) {
            if (latencies == null) {
                latencies = new Histogram(1, MAX_LATENCY_NANOS, 2);
            }
            latencies.recordValueWithCount(
                    Math.clamp(totalNanos / callCount, 1, MAX_LATENCY_NANOS), callCount);
        }
    }

    /** Updates the moving average of the time of one call. An outlier at most doubles it. */
    public void addSample(long callNanos) {
        sampledNanos =
                sampledNanos == 0
                        ? callNanos
                        : Math.clamp((3 * sampledNanos + callNanos) / 4, 1, 2 * sampledNanos);
    }

    /** Returns the recent time of one call, or 0 if none has been timed. */
    public long getSampledNanos() {
        return sampledNanos;
    }

    public void countRejected() {
        rejectedCalls++;
    }

    public void countFailed() {
        failedCalls++;
    }

    public long getCalls() {
        return calls;
    }

    public long getNanos() {
        return nanos;
    }

    public long getRejectedCalls() {
        return rejectedCalls;
    }

    public long getFailedCalls() {
        return failedCalls;
    }

    /** In nanoseconds. Null until a call has been tracked. */
    public @Nullable Histogram getLatencies() {
        return latencies;
    }

    public SlowCallStats getSlowCalls() {
        return slowCalls;
    }

    public void reset() {
        slowCalls.reset();
        calls = nanos = rejectedCalls = failedCalls = 0;
        latencies = null;
    }
}
