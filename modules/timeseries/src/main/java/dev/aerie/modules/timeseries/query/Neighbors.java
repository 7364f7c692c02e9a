package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.aggregation.TimeWeightedAccumulator;
import dev.aerie.modules.timeseries.storage.SampleBuffer;
import dev.aerie.redis.api.type.Blocks;

/**
 * The nearest visible samples other than NaN on both sides of a timestamp, for interpolating and
 * for filling empty buckets. They are kept while they are valid, so that a run of buckets with only
 * NaN costs one search.
 */
public final class Neighbors {
    /** Takes one sample. */
    @FunctionalInterface
    public interface SampleConsumer {
        void accept(long timestamp, double value);
    }

    private static final int MAX_SAMPLES = 2;

    private final VisibleSamples samples;

    // Each has the nearest sample first.
    private final SampleBuffer before = new SampleBuffer();
    private final SampleBuffer after = new SampleBuffer();

    private boolean isLocated;

    public Neighbors(SampleFilter filter) {
        samples = new VisibleSamples(filter);
    }

    /** Must be called whenever the series or the filter may have changed. */
    public void invalidate() {
        isLocated = false;
    }

    /** Finds the samples before {@code timestamp}, and those at or after it. */
    void locate(Blocks series, long timestamp) {
        if (!isLocated
                || (before.size() > 0 && before.getTimestamps()[0] >= timestamp)
                || (after.size() > 0 && after.getTimestamps()[0] < timestamp)) {
            collect(series, 0, timestamp - 1, true, before);
            collect(series, timestamp, Long.MAX_VALUE, false, after);
            isLocated = true;
        }
    }

    private void collect(
            Blocks series, long from, long to, boolean isDescending, SampleBuffer found) {
        found.clear();
        samples.open(series, from, to, isDescending);
        while (found.size() < MAX_SAMPLES && samples.next(series)) {
            SampleBuffer batch = samples.getBatch();
            for (int i = batch.getStart(); i < batch.getEnd() && found.size() < MAX_SAMPLES; i++) {
                if (!Double.isNaN(batch.getValues()[i])) {
                    found.add(batch.getTimestamps()[i], batch.getValues()[i]);
                }
            }
        }
    }

    /** Passes the nearest sample after or else before {@code timestamp}, if there is one. */
    public void passNearest(
            Blocks series, long timestamp, boolean isAfter, SampleConsumer consumer) {
        if (isAfter && timestamp == Long.MAX_VALUE) {
            return;
        }
        locate(series, isAfter ? timestamp + 1 : timestamp);
        SampleBuffer side = isAfter ? after : before;
        if (side.size() > 0) {
            consumer.accept(side.getTimestamps()[0], side.getValues()[0]);
        }
    }

    boolean hasSamplesOnBothSides() {
        return before.size() > 0 && after.size() > 0;
    }

    double getPreviousValue() {
        return before.size() > 0 ? before.getValues()[0] : Double.NaN;
    }

    /**
     * Returns the TWA of a bucket without samples. Beyond either end of the series, the outermost
     * value holds for half the interval between the outermost two samples.
     */
    double estimateMean(long bucketStart, long bucketEnd) {
        if (hasSamplesOnBothSides()) {
            return (interpolate(bucketStart) + interpolate(bucketEnd)) / 2;
        }
        SampleBuffer side = before.size() > 0 ? before : after;
        if (side.size() < MAX_SAMPLES) {
            return Double.NaN;
        }
        long[] timestamps = side.getTimestamps();
        long distance = before.size() > 0 ? bucketStart - timestamps[0] : timestamps[0] - bucketEnd;
        return distance < Math.abs(timestamps[1] - timestamps[0]) / 2
                ? side.getValues()[0]
                : Double.NaN;
    }

    private double interpolate(long timestamp) {
        return TimeWeightedAccumulator.interpolate(
                before.getTimestamps()[0],
                before.getValues()[0],
                after.getTimestamps()[0],
                after.getValues()[0],
                timestamp);
    }
}
