package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.aggregation.AccumulatorPool;
import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.aggregation.Buckets;
import dev.aerie.modules.timeseries.storage.SampleBuffer;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.type.Blocks;
import java.util.ArrayList;
import java.util.List;

/** Turns the samples of a range into one row for each bucket, in either direction. */
final class BucketAggregator {
    /** Empty buckets are not bounded by the data, so one command may produce only so many. */
    static final long MAX_EMPTY_BUCKETS = 10_000_000;

    private final RangeQuery query;
    private final AggregationClause clause;
    private final Neighbors neighbors;
    private final List<AccumulatorPool> pools = new ArrayList<>();
    private final Aggregation[] aggregations = new Aggregation[AggregationClause.MAX_LIST_LENGTH];
    private final Accumulator[] accumulators = new Accumulator[AggregationClause.MAX_LIST_LENGTH];
    private final double[] row = new double[AggregationClause.MAX_LIST_LENGTH];
    private int columnCount;
    private boolean isTimeWeighted;
    private RowSink sink = (_, _, _, _) -> {};
    private long remainingRows;
    private long emptyBucketCount;

    // The current bucket, both inclusive.
    private long bucketStart;
    private long bucketLast;

    /** In ascending order, the latest result of LAST, which saves searching for it; or NaN. */
    private double lastValue;

    BucketAggregator(RangeQuery query) {
        this.query = query;
        clause = query.aggregation;
        neighbors = new Neighbors(query.filter);
    }

    void beginCommand() {
        emptyBucketCount = 0;
    }

    /** Passes at most {@code rowLimit} rows to {@code rows}, and returns their number. */
    long aggregate(Blocks series, VisibleSamples samples, int list, long rowLimit, RowSink rows) {
        prepare(list);
        sink = rows;
        remainingRows = rowLimit;
        boolean hasBucket = false;
        long lastTimestamp = 0;
        while (remainingRows > 0 && samples.next(series)) {
            SampleBuffer batch = samples.getBatch();
            if (!hasBucket) {
                beginFirstBucket(series, batch.getTimestamps()[batch.getStart()]);
                hasBucket = true;
            }
            addBatch(series, batch);
            lastTimestamp = batch.getTimestamps()[batch.getEnd() - 1];
        }
        if (hasBucket) {
            endLastBucket(series, lastTimestamp);
        } else {
            fillOuterGap(series, query.from, query.to);
        }
        return rowLimit - remainingRows;
    }

    private void prepare(int list) {
        columnCount = clause.getLength(list);
        isTimeWeighted = false;
        for (int column = 0; column < columnCount; column++) {
            if (column == pools.size()) {
                pools.add(new AccumulatorPool());
            }
            aggregations[column] = clause.get(list, column);
            accumulators[column] = pools.get(column).get(aggregations[column]);
            accumulators[column].reset(query.isReverse);
            isTimeWeighted |= aggregations[column] == Aggregation.TWA;
        }
        lastValue = Double.NaN;
        neighbors.invalidate();
    }

    private void addBatch(Blocks series, SampleBuffer batch) {
        long[] timestamps = batch.getTimestamps();
        double[] values = batch.getValues();
        int end = batch.getEnd();
        for (int index = batch.getStart(); index < end && remainingRows > 0; ) {
            if (timestamps[index] < bucketStart || timestamps[index] > bucketLast) {
                switchBucket(series, timestamps[index], values[index]);
            }
            int runEnd = findEndOfBucket(timestamps, index + 1, end);
            for (int column = 0; column < columnCount; column++) {
                accumulators[column].add(timestamps, values, index, runEnd);
            }
            index = runEnd;
        }
    }

    private int findEndOfBucket(long[] timestamps, int from, int to) {
        long start = bucketStart;
        long last = bucketLast;
        for (int index = from; index < to; index++) {
            if (timestamps[index] < start || timestamps[index] > last) {
                return index;
            }
        }
        return to;
    }

    private void beginFirstBucket(Blocks series, long timestamp) {
        selectBucket(timestamp);
        fillGapToEdge(series, query.isReverse);
        beginBucket(timestamp);
        if (isTimeWeighted) {
            neighbors.passNearest(series, timestamp, query.isReverse, this::setPreviousSample);
        }
    }

    private void setPreviousSample(long timestamp, double value) {
        for (int column = 0; column < columnCount; column++) {
            accumulators[column].setPreviousSample(timestamp, value);
        }
    }

    /** Ends the current bucket, and begins that of the given sample. */
    private void switchBucket(Blocks series, long timestamp, double value) {
        setNextSample(timestamp, value);
        addBucketRow(series);
        if (clause.includesEmptyBuckets()) {
            long previousStart = bucketStart;
            long previousLast = bucketLast;
            selectBucket(timestamp);
            if (query.isReverse) {
                fillGap(series, bucketLast + 1, previousStart - 1);
            } else {
                fillGap(series, previousLast + 1, bucketStart - 1);
            }
        }
        beginBucket(timestamp);
    }

    private void endLastBucket(Blocks series, long lastTimestamp) {
        if (isTimeWeighted && remainingRows > 0) {
            neighbors.passNearest(series, lastTimestamp, !query.isReverse, this::setNextSample);
        }
        addBucketRow(series);
        fillGapToEdge(series, !query.isReverse);
    }

    private void setNextSample(long timestamp, double value) {
        for (int column = 0; column < columnCount && isTimeWeighted; column++) {
            accumulators[column].setNextSample(timestamp, value);
        }
    }

    private void selectBucket(long timestamp) {
        bucketStart = Buckets.getStart(timestamp, clause.getDuration(), query.alignment);
        bucketLast = Buckets.getLast(timestamp, clause.getDuration(), query.alignment);
    }

    private void beginBucket(long timestamp) {
        selectBucket(timestamp);
        for (int column = 0; column < columnCount; column++) {
            accumulators[column].beginBucket(getClippedStart(), getClippedEnd());
        }
    }

    private long getClippedStart() {
        return Math.max(bucketStart, query.from);
    }

    private long getClippedEnd() {
        return Math.min(Buckets.addSaturating(bucketLast, 1), query.to);
    }

    private void addBucketRow(Blocks series) {
        boolean isReported = clause.includesEmptyBuckets();
        for (int column = 0; column < columnCount; column++) {
            isReported |= accumulators[column].hasSamples();
        }
        if (!isReported || remainingRows == 0) {
            return;
        }
        for (int column = 0; column < columnCount; column++) {
            Accumulator accumulator = accumulators[column];
            row[column] =
                    accumulator.hasSamples()
                            ? accumulator.getResult()
                            : getEmptyValue(series, aggregations[column], getClippedStart());
            if (aggregations[column] == Aggregation.LAST && !query.isReverse) {
                lastValue = row[column];
            }
        }
        addRow();
    }

    private void addRow() {
        remainingRows--;
        sink.addRow(
                Buckets.addSaturating(bucketStart, clause.getTimestampOffset()),
                row,
                0,
                columnCount);
    }

    /**
     * Fills the buckets between the current one and the upper or else the lower end of the range.
     */
    private void fillGapToEdge(Blocks series, boolean isUpper) {
        if (!isUpper) {
            fillOuterGap(series, query.from, bucketStart - 1);
        } else if (bucketLast < query.to) {
            fillOuterGap(series, bucketLast + 1, query.to);
        }
    }

    /** There are no empty buckets before the first sample of a series, nor after its last. */
    private void fillOuterGap(Blocks series, long first, long last) {
        if (clause.includesEmptyBuckets() && first <= last && remainingRows > 0) {
            neighbors.locate(series, first);
            if (neighbors.hasSamplesOnBothSides()) {
                fillGap(series, first, last);
            }
        }
    }

    /**
     * Adds a row for each bucket that overlaps the timestamps from {@code first} to {@code last}.
     */
    private void fillGap(Blocks series, long first, long last) {
        if (first > last) {
            return;
        }
        long expectedCount = Math.min((last - first) / clause.getDuration(), remainingRows - 1) + 1;
        if (expectedCount > MAX_EMPTY_BUCKETS - emptyBucketCount) {
            throw SeriesErrors.create(
                    "EMPTY would add more than " + MAX_EMPTY_BUCKETS + " buckets");
        }
        emptyBucketCount += expectedCount;
        selectBucket(first);
        for (int column = 0; column < columnCount; column++) {
            row[column] = getEmptyValue(series, aggregations[column], bucketStart);
        }
        long timestamp = query.isReverse ? last : first;
        while (remainingRows > 0 && timestamp >= first && timestamp <= last) {
            selectBucket(timestamp);
            for (int column = 0; column < columnCount && isTimeWeighted; column++) {
                if (aggregations[column]
                        == Aggregation.TWA) { // the only one that varies within a gap
                    row[column] = getEmptyValue(series, Aggregation.TWA, bucketStart);
                }
            }
            addRow();
            timestamp = query.isReverse ? bucketStart - 1 : bucketLast + 1;
        }
    }

    /**
     * Returns the current bucket's value without samples. LAST is the last before {@code gapStart}.
     */
    private double getEmptyValue(Blocks series, Aggregation aggregation, long gapStart) {
        return switch (aggregation) {
            case SUM, COUNT, COUNTNAN, COUNTALL -> 0;
            case LAST -> {
                if (!Double.isNaN(lastValue)) {
                    yield lastValue;
                }
                neighbors.locate(series, gapStart);
                yield neighbors.getPreviousValue();
            }
            case TWA -> {
                neighbors.locate(series, getClippedStart());
                yield neighbors.estimateMean(getClippedStart(), getClippedEnd());
            }
            default -> Double.NaN;
        };
    }
}
