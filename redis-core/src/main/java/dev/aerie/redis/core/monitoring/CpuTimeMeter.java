package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.log.Log;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/**
 * Estimates the processor time of slow calls. Reading it is a system call, so it is read before a
 * call at most once a millisecond, and an estimate may be that much too high.
 */
public final class CpuTimeMeter {
    private static final long CHECKPOINT_INTERVAL_NANOS = 1_000_000;

    /** A shorter call is not measured, and a shorter time off the processor is not reported. */
    private static final long MIN_MEASURED_NANOS = 10_000_000;

    private static final long LOG_INTERVAL_NANOS = 1_000_000_000;

    private final LongSupplier threadCpuNanos;
    private final Setting<Boolean> isEnabled;
    private final Counter offCpuEvents;
    private final Counter offCpuIterations;
    private final Log log;
    private long checkpointNanos;

    /** Negative if there is no checkpoint. */
    private long checkpointCpuNanos = -1;

    private boolean iterationHasCalls;
    private long iterationStartNanos;
    private long iterationCpuNanos;
    private OptionalLong lastLogNanos = OptionalLong.empty();

    /**
     * {@code threadCpuNanos} returns the calling thread's processor time, or -1 if it is unknown.
     */
    public CpuTimeMeter(
            LongSupplier threadCpuNanos, Settings settings, InfoRegistry info, Log log) {
        this.threadCpuNanos = threadCpuNanos;
        this.log = log;
        isEnabled =
                Setting.ofBoolean("off-cpu-tracking", true)
                        .summary(
                                "Whether the slow log shows processor times, and waits in slow commands are reported.")
                        .declareIn(settings);
        offCpuEvents = info.counter("stats", "slow_command_off_cpu_events");
        offCpuIterations = info.counter("stats", "eventloop_off_cpu_events");
        isEnabled.onChange(_ -> checkpointCpuNanos = iterationCpuNanos = -1);
    }

    /** Called before a call that starts at {@code nowNanos}. */
    void updateCheckpoint(long nowNanos) {
        if (Math.abs(nowNanos - checkpointNanos) >= CHECKPOINT_INTERVAL_NANOS) {
            checkpointNanos = nowNanos;
            checkpointCpuNanos = isEnabled.get() ? threadCpuNanos.getAsLong() : -1;
        }
        if (!iterationHasCalls) {
            iterationHasCalls = true;
            iterationStartNanos = nowNanos;
            iterationCpuNanos = checkpointCpuNanos;
        }
    }

    /** Checks this iteration's calls as a whole, if they took at least {@code thresholdNanos}. */
    void measureIteration(long endNanos, long thresholdNanos) {
        long nanos = endNanos - iterationStartNanos;
        if (iterationHasCalls
                && nanos >= Math.max(MIN_MEASURED_NANOS, thresholdNanos)
                && iterationCpuNanos >= 0) {
            long cpuNanos = threadCpuNanos.getAsLong() - iterationCpuNanos;
            if (nanos - cpuNanos >= MIN_MEASURED_NANOS) {
                offCpuIterations.increment();
                logStall("Event loop cycle off-CPU: its commands", endNanos, nanos, cpuNanos);
            }
        }
        iterationHasCalls = false;
    }

    /** Returns the processor time of a call that has just ended, or 0 if it is not measured. */
    long measureCall(CommandEntry entry, long startNanos, long nanos) {
        if (nanos < MIN_MEASURED_NANOS
                || checkpointCpuNanos < 0
                || checkpointNanos - startNanos > 0) {
            return 0;
        }
        long cpuNanos = Math.min(nanos, threadCpuNanos.getAsLong() - checkpointCpuNanos);
        if (nanos - cpuNanos >= MIN_MEASURED_NANOS) {
            offCpuEvents.increment();
            logStall(
                    "Slow command off-CPU: '" + entry.name() + "'",
                    startNanos + nanos,
                    nanos,
                    cpuNanos);
        }
        return cpuNanos;
    }

    private void logStall(String subject, long endNanos, long nanos, long cpuNanos) {
        if (lastLogNanos.isEmpty() || endNanos - lastLogNanos.getAsLong() >= LOG_INTERVAL_NANOS) {
            lastLogNanos = OptionalLong.of(endNanos);
            log.notice(
                    "%s took %s us, with %s us of processor time. The thread waited for I/O, the garbage collector or a processor."
                            .formatted(subject, nanos / 1_000, cpuNanos / 1_000));
        }
    }
}
