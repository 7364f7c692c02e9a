package dev.aerie.modules.timeseries.compaction;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.aggregation.Buckets;
import dev.aerie.modules.timeseries.query.Neighbors;
import dev.aerie.modules.timeseries.query.SampleFilter;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.query.VisibleSamples;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.storage.DuplicatePolicy;
import dev.aerie.modules.timeseries.storage.SampleBuffer;
import dev.aerie.modules.timeseries.storage.SampleEditor;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.BlockValue;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the destinations of a series' rules up to date. A rule accumulates the bucket of the last
 * sample, and writes it when a sample of a later bucket arrives. Any other change recomputes the
 * buckets that it touches. A rule that turns out not to be in force is removed.
 */
public final class Compactor {
    private static final KeyEvent ADD_TO_DESTINATION = KeyEvent.module("ts.add:dest");

    private final Rule rule = new Rule();
    private final SampleEditor editor;
    private final SampleFilter acceptAll = new SampleFilter();
    private final VisibleSamples samples = new VisibleSamples(acceptAll);
    private final Neighbors neighbors = new Neighbors(acceptAll);
    private final long[] oneTimestamp = new long[1];
    private final double[] oneValue = new double[1];

    public Compactor(SampleEditor editor) {
        this.editor = editor;
    }

    /** Takes a sample that has become the last one of {@code source}. */
    public void onAppend(Db db, BlockValue source, long timestamp, double value) {
        oneTimestamp[0] = timestamp;
        oneValue[0] = value;
        for (rule.rewind(); rule.next(source); ) {
            Accumulator accumulator = rule.loadAccumulator(source);
            long bucketStart = rule.getBucketStart(timestamp);
            if (bucketStart > rule.getOpenBucket()) {
                accumulator.setNextSample(timestamp, value);
                if (!tryCloseBucket(db, source, accumulator)) {
                    continue;
                }
                accumulator.beginBucket(
                        bucketStart, Buckets.addSaturating(rule.getBucketLast(timestamp), 1));
            }
            accumulator.add(oneTimestamp, oneValue, 0, 1);
            rule.storeState(source, Math.max(bucketStart, rule.getOpenBucket()), accumulator);
        }
    }

    /** Writes the open bucket, or returns false if the rule has been removed. */
    private boolean tryCloseBucket(Db db, BlockValue source, Accumulator accumulator) {
        try (BlockValue destination = openDestination(db, source)) {
            long bucketStart = rule.getOpenBucket();
            if (destination != null
                    && accumulator.hasSamples()
                    && bucketStart >= Series.getRetentionStart(destination)) {
                editor.upsert(
                        destination, bucketStart, accumulator.getResult(), DuplicatePolicy.LAST);
                destination.announce(ADD_TO_DESTINATION);
            }
            return destination != null;
        }
    }

    private @Nullable BlockValue openDestination(Db db, BlockValue source) {
        BlockValue destination = SeriesKeys.tryOpenDestination(db, source, rule, Db.Access.WRITE);
        if (destination == null) {
            rule.remove(source);
        }
        return destination;
    }

    /** Takes a sample at or before the last one that has been inserted or updated. */
    public void onUpsert(Db db, BlockValue source, long timestamp) {
        for (rule.rewind(); rule.next(source); ) {
            if (timestamp >= rule.getBucketStart(Series.getLastTimestamp(source))) {
                recomputeOpenBucket(source, timestamp);
                continue;
            }
            try (BlockValue destination = openDestination(db, source)) {
                if (destination != null) {
                    recomputeClosedBucket(source, destination, timestamp);
                }
            }
        }
    }

    /**
     * Returns whether the buckets that a deletion from {@code from} on touches can be recomputed.
     */
    public boolean canRecomputeFrom(Db db, BlockValue source, long from) {
        for (rule.rewind(); rule.next(source); ) {
            if (rule.getBucketStart(from) < Series.getRetentionStart(source)
                    && SeriesKeys.isInForce(db, source, rule)) {
                return false;
            }
        }
        return true;
    }

    /** Takes the deletion of a range from a source whose last sample was at {@code oldLast}. */
    public void onDelete(Db db, BlockValue source, long from, long to, long oldLast) {
        for (rule.rewind(); rule.next(source); ) {
            try (BlockValue destination = openDestination(db, source)) {
                if (destination == null) {
                    continue;
                }
                long openStart = rule.getBucketStart(oldLast);
                if (from < openStart) {
                    long closedTo = Math.min(to, openStart - 1);
                    editor.delete(
                            destination,
                            rule.getBucketLast(from) + 1,
                            rule.getBucketStart(closedTo) - 1);
                    recomputeClosedBucket(source, destination, from);
                    recomputeClosedBucket(source, destination, closedTo);
                }
                if (to >= openStart) {
                    reopenLastBucket(source, destination, openStart);
                }
            }
        }
    }

    /**
     * If the open bucket has lost all samples, takes the new last one back from the destination.
     */
    private void reopenLastBucket(BlockValue source, BlockValue destination, long openStart) {
        long last = Series.getLastTimestamp(source);
        long lastStart = rule.getBucketStart(last);
        if (Series.getSampleCount(source) == 0) {
            rule.storeState(source, Rule.NO_BUCKET, rule.getEmptyAccumulator());
            return;
        }
        if (lastStart < openStart) {
            editor.delete(destination, lastStart, lastStart);
        }
        recomputeOpenBucket(source, last);
    }

    private void recomputeOpenBucket(BlockValue source, long timestamp) {
        rule.storeState(
                source, rule.getBucketStart(timestamp), accumulateBucket(source, timestamp));
    }

    private void recomputeClosedBucket(BlockValue source, BlockValue destination, long timestamp) {
        Accumulator accumulator = accumulateBucket(source, timestamp);
        long bucketStart = rule.getBucketStart(timestamp);
        if (accumulator.hasSamples()) {
            editor.upsert(destination, bucketStart, accumulator.getResult(), DuplicatePolicy.LAST);
        } else {
            editor.delete(destination, bucketStart, bucketStart);
        }
    }

    private Accumulator accumulateBucket(Blocks source, long timestamp) {
        long start = rule.getBucketStart(timestamp);
        long last = rule.getBucketLast(timestamp);
        boolean isTimeWeighted = rule.getAggregation() == Aggregation.TWA;
        Accumulator accumulator = rule.getEmptyAccumulator();
        accumulator.beginBucket(start, Buckets.addSaturating(last, 1));
        neighbors.invalidate();
        if (isTimeWeighted) {
            neighbors.passNearest(source, start, false, accumulator::setPreviousSample);
        }
        for (samples.open(source, start, last, false); samples.next(source); ) {
            SampleBuffer batch = samples.getBatch();
            accumulator.add(
                    batch.getTimestamps(), batch.getValues(), batch.getStart(), batch.getEnd());
        }
        if (isTimeWeighted) {
            neighbors.passNearest(source, last, true, accumulator::setNextSample);
        }
        return accumulator;
    }
}
