package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.storage.SampleBuffer;
import dev.aerie.modules.timeseries.storage.SampleCursor;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.redis.api.type.Blocks;

/** Iterates over the samples of a range that are within the retention period and pass a filter. */
public final class VisibleSamples {
    private final SampleCursor cursor = new SampleCursor();
    private final SampleBuffer openBucket = new SampleBuffer();
    private final SampleFilter filter;
    private SampleBuffer batch = openBucket;
    private long from;
    private long to;
    private boolean isReverse;
    private boolean hasOpenBucket;

    public VisibleSamples(SampleFilter filter) {
        this.filter = filter;
    }

    /** Starts on the timestamps from {@code first} to {@code last}, both inclusive. */
    public void open(Blocks series, long first, long last, boolean isDescending) {
        from =
                Math.max(
                        Math.max(first, filter.getMinTimestamp()),
                        Series.getRetentionStart(series));
        to = Math.min(last, filter.getMaxTimestamp());
        isReverse = isDescending;
        hasOpenBucket = false;
        cursor.open(series, from, to, isDescending);
    }

    /** Adds the sample of LATEST, which must follow all stored ones, to the opened range. */
    void addOpenBucket(long timestamp, double value) {
        hasOpenBucket =
                timestamp >= from
                        && timestamp <= to
                        && filter.apply(openBucket.clear().add(timestamp, value));
    }

    /** Moves to the next batch, which has at least one sample, or returns false at the end. */
    public boolean next(Blocks series) {
        while (!(hasOpenBucket && isReverse) && cursor.next(series)) {
            batch = cursor.getSamples();
            if (filter.apply(batch)) {
                return true;
            }
        }
        boolean hadOpenBucket = hasOpenBucket;
        hasOpenBucket = false;
        batch = openBucket;
        return hadOpenBucket;
    }

    public SampleBuffer getBatch() {
        return batch;
    }
}
