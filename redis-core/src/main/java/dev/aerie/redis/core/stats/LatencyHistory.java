package dev.aerie.redis.core.stats;

import java.util.ArrayDeque;
import java.util.List;
import java.util.LongSummaryStatistics;

/** The latest latency spikes of one event, at most one for each second. */
final class LatencyHistory {
    private static final int MAX_SAMPLES = 160;

    record Sample(long unixSeconds, long millis) {}

    private final ArrayDeque<Sample> samples = new ArrayDeque<>();
    private long maxMillis;

    void add(long unixSeconds, long millis) {
        maxMillis = Math.max(maxMillis, millis);
        long maxOfSecond = millis;
        if (!samples.isEmpty() && getLatest().unixSeconds == unixSeconds) {
            maxOfSecond = Math.max(millis, samples.removeLast().millis);
        } else if (samples.size() == MAX_SAMPLES) {
            samples.removeFirst();
        }
        samples.addLast(new Sample(unixSeconds, maxOfSecond));
    }

    /** Oldest first. */
    List<Sample> getSamples() {
        return List.copyOf(samples);
    }

    Sample getLatest() {
        return samples.getLast();
    }

    /** The worst of all, even if it is no longer among the samples. */
    long getMaxMillis() {
        return maxMillis;
    }

    LongSummaryStatistics computeSummary() {
        return samples.stream().mapToLong(Sample::millis).summaryStatistics();
    }
}
