package dev.aerie.redis.core.command;

import java.util.Locale;

/** The count and the durations of the calls that have entered the slow log. */
public final class SlowCallStats {
    private long count;
    private long totalNanos;
    private long maxNanos;

    public void record(long nanos) {
        count++;
        totalNanos += nanos;
        maxNanos = Math.max(maxNanos, nanos);
    }

    public long getCount() {
        return count;
    }

    public double getTotalMillis() {
        return totalNanos / 1e6;
    }

    public double getMaxMillis() {
        return maxNanos / 1e6;
    }

    public void reset() {
        count = totalNanos = maxNanos = 0;
    }

    /** Returns the end of a line of INFO commandstats, which is empty without a slow call. */
    public String formatCommandStats() {
        return count == 0
                ? ""
                : String.format(
                        Locale.ROOT,
                        ",slowlog_count=%d,slowlog_time_ms_sum=%.2f,slowlog_time_ms_max=%.2f",
                        count,
                        getTotalMillis(),
                        getMaxMillis());
    }
}
