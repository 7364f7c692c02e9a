package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.core.stats.ServerStats;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Times and counts commands. Reading the clock is a large part of a quick command's cost, so within
 * a batch one command's end is the next one's start, and calls are timed together unless a
 * threshold is low enough for a single call to reach it.
 *
 * <p>Consecutive calls of one quick command form a group, which is timed as a whole. With a coarse
 * clock, any data command starts a group, and groups form a {@link CallRun} until that clock ticks.
 * A slow group contains a tick, so it is always the last of its run.
 */
public final class CommandTimer {
    private static final long MIN_THRESHOLD_FOR_GROUPS_NANOS = 1_000_000;

    /** The longest interval between two ticks of a coarse clock. */
    private static final long MIN_THRESHOLD_FOR_RUNS_NANOS = 10_000_000;

    /** One batch in this many has no runs, which keeps each command's sampled time current. */
    private static final int SAMPLING_INTERVAL = 16;

    /** After a command this long, the time that the next one sees is read again. */
    private static final long STALE_NANOS = 100_000;

    private static final long IN_GROUP = Long.MIN_VALUE;

    private final CommandClock commandClock;
    private final Clock clock;
    private final ServerStats stats;
    private final CommandLogs logs;
    private final CpuTimeMeter cpuTime;
    private final CallObservers observers;
    private final LatencyMonitor latency;
    private final CallRun run = new CallRun();
    private @Nullable LongSupplier coarseClock;
    private boolean inBatch;
    private boolean allowsGroups;
    private boolean allowsRuns;
    private int batchCount;
    private long lastClockNanos;
    private long lastTick;

    /** The first call of the open group, which stays valid until the batch ends. */
    private @Nullable Invocation groupStart;

    /** The command of the open group, if its next call may join that. */
    private @Nullable CommandEntry repeatableEntry;

    private int groupSize;

    public CommandTimer(
            ServerStats stats,
            CommandLogs logs,
            CpuTimeMeter cpuTime,
            CallObservers observers,
            LatencyMonitor latency,
            Clock clock,
            CommandClock commandClock) {
        this.clock = clock;
        this.commandClock = commandClock;
        this.stats = stats;
        this.latency = latency;
        this.logs = logs;
        this.cpuTime = cpuTime;
        this.observers = observers;
    }

    /** Sets a clock that is cheap to read, and changes at least every 10 ms. */
    public void setCoarseClock(LongSupplier coarseClock) {
        this.coarseClock = coarseClock;
    }

    public void beginBatch() {
        inBatch = true;
        batchCount++;
        lastClockNanos = clock.nanoTime();
        readThresholds();
    }

    public void endBatch() {
        endGroup();
        inBatch = false;
        allowsGroups = false;
        allowsRuns = false;
    }

    /** Called after the commands of an event loop iteration. */
    public void endIteration() {
        cpuTime.measureIteration(lastClockNanos, logs.getSlowThresholdNanos());
    }

    /** Returns what {@link #stop} needs. */
    public long start(Invocation call, CommandEntry entry) {
        if (call.script() != null) {
            endGroup();
            return clock.nanoTime(); // the script's own work lies between its calls
        }
        if (entry == repeatableEntry) {
            groupSize++;
            return IN_GROUP;
        }
        boolean joinsRun = allowsRuns && canJoinRun(entry);
        if (!joinsRun || !tryAddGroupToRun()) {
            if (endGroup() > STALE_NANOS && !call.isNested()) {
                commandClock.refresh();
            }
            if (!inBatch) {
                lastClockNanos = clock.nanoTime();
            }
            cpuTime.updateCheckpoint(lastClockNanos);
            if (!joinsRun && !(allowsGroups && entry.isQuick())) {
                return lastClockNanos;
            }
        }
        groupStart = call;
        groupSize = 1;
        repeatableEntry = entry.isQuick() ? entry : null;
        return IN_GROUP;
    }

    /** Returns the duration of {@code call}, or 0 if it is timed together with others. */
    public long stop(Invocation call, CommandEntry entry, long startNanos) {
        if (startNanos == IN_GROUP) {
            return 0;
        }
        if (groupStart == null) {
            lastClockNanos = clock.nanoTime();
        } else {
            endGroup(); // of calls nested in this one, which end when it does
        }
        long nanos = lastClockNanos - startNanos;
        if (call.isBlocked()) {
            recordCalls(call, entry, 0, 0);
        } else {
            entry.getStats().addSample(nanos);
            recordCalls(call, entry, 1, nanos);
        }
        if (entry.has(Flag.ADMIN)) {
            readThresholds();
        }
        if (nanos > STALE_NANOS && !call.isNested()) {
            commandClock.refresh();
        }
        return nanos;
    }

    /** Counts a blocked call that ends without running again. */
    public void countUnblocked(Invocation call) {
        call.client().countCommand();
        recordCalls(call, call.entry(), 1, 0);
    }

    private static boolean canJoinRun(CommandEntry entry) {
        return entry.isSelfContained() && entry.getStats().getSampledNanos() > 0;
    }

    /** Closes the open group without reading the clock, unless it may have been slow. */
    private boolean tryAddGroupToRun() {
        if (groupStart == null || coarseClock == null) {
            return false;
        }
        long previousTick = lastTick;
        lastTick = coarseClock.getAsLong();
        if (lastTick != previousTick || !run.hasCapacity() || !canJoinRun(groupStart.entry())) {
            return false;
        }
        run.add(groupStart.entry(), groupSize);
        return true;
    }

    /** Records the open group and the run before it, and returns the time of both. */
    private long endGroup() {
        Invocation first = groupStart;
        if (first == null) {
            return 0;
        }
        groupStart = null;
        repeatableEntry = null;
        long startNanos = lastClockNanos;
        lastClockNanos = clock.nanoTime();
        long nanos = lastClockNanos - startNanos;
        CommandEntry entry = first.entry();
        if (run.isEmpty()) {
            entry.getStats().addSample(nanos / groupSize);
            recordCalls(first, entry, groupSize, nanos);
        } else if (nanos < MIN_THRESHOLD_FOR_RUNS_NANOS) {
            run.add(entry, groupSize);
            run.record(nanos, stats);
        } else {
            long runNanos = Math.min(run.getEstimatedNanos(), STALE_NANOS);
            run.record(runNanos, stats);
            recordCalls(first, entry, groupSize, nanos - runNanos);
        }
        return nanos;
    }

    private void recordCalls(Invocation call, CommandEntry entry, int calls, long nanos) {
        stats.countCalls(entry, calls, nanos);
        if (calls > 0 && logs.isSlow(entry, nanos)) {
            logs.recordSlowCall(
                    call, entry, nanos, cpuTime.measureCall(entry, lastClockNanos - nanos, nanos));
        }
        if (nanos >= latency.getThresholdNanos()) {
            latency.record(entry.has(Flag.FAST) ? "fast-command" : "command", nanos);
        }
    }

    private void readThresholds() {
        long thresholdNanos = Math.min(logs.getSlowThresholdNanos(), latency.getThresholdNanos());
        allowsGroups =
                inBatch
                        && !observers.isActive()
                        && thresholdNanos >= MIN_THRESHOLD_FOR_GROUPS_NANOS;
        allowsRuns =
                allowsGroups
                        && coarseClock != null
                        && thresholdNanos >= MIN_THRESHOLD_FOR_RUNS_NANOS
                        && batchCount % SAMPLING_INTERVAL != 0;
    }
}
