package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.stats.ServerStats;

/** Counts, by command, the calls that are timed together, and divides their time among them. */
final class CallRun {
    private static final int MAX_COMMANDS = 8;

    private final CommandEntry[] entries = new CommandEntry[MAX_COMMANDS];
    private final int[] callCounts = new int[MAX_COMMANDS];
    private int entryCount;
    private long estimatedNanos;

    boolean isEmpty() {
        return entryCount == 0;
    }

    /** Whether calls of two more commands can be added. */
    boolean hasCapacity() {
        return entryCount + 2 <= MAX_COMMANDS;
    }

    /** Returns the time that the calls would take at their commands' sampled speeds. */
    long getEstimatedNanos() {
        return estimatedNanos;
    }

    void add(CommandEntry entry, int callCount) {
        int index = 0;
        while (index < entryCount && entries[index] != entry) {
            index++;
        }
        if (index == entryCount) {
            entries[entryCount] = entry;
            callCounts[entryCount++] = 0;
        }
        callCounts[index] += callCount;
        estimatedNanos += callCount * entry.getStats().getSampledNanos();
    }

    /**
     * Divides {@code nanos} among the commands in proportion to their estimates, and empties the
     * run.
     */
    void record(long nanos, ServerStats stats) {
        double scale = (double) nanos / estimatedNanos;
        for (int i = 0; i < entryCount; i++) {
            long estimate = callCounts[i] * entries[i].getStats().getSampledNanos();
            stats.countCalls(entries[i], callCounts[i], Math.round(estimate * scale));
        }
        entryCount = 0;
        estimatedNanos = 0;
    }
}
