package dev.aerie.modules.timeseries.aggregation;

/**
 * The running aggregate of one bucket. It takes samples in batches, so that each subclass has its
 * own tight loop, and skips NaN unless it counts them.
 */
public abstract sealed class Accumulator
        permits CountAccumulator,
                EndpointAccumulator,
                ExtremaAccumulator,
                MeanAccumulator,
                SumAccumulator,
                TimeWeightedAccumulator,
                VarianceAccumulator {
    /** Whether the bucket has a sample that counts, and so a result. */
    boolean hasSamples;

    boolean isReverse;

    /** Empties the accumulator for samples in ascending or descending order. */
    public final void reset(boolean isDescending) {
        isReverse = isDescending;
        hasSamples = false;
        clear();
    }

    /** Starts the next bucket, which covers the timestamps from {@code start} to {@code end}. */
    public void beginBucket(long start, long end) {
        reset(isReverse);
    }

    /** Gives the sample that precedes the bucket in the order of iteration, before any other. */
    public void setPreviousSample(long timestamp, double value) {}

    /** Gives the sample that follows the bucket in the order of iteration, after all others. */
    public void setNextSample(long timestamp, double value) {}

    /** Adds the samples from index {@code from} up to, but not including, {@code to}. */
    public abstract void add(long[] timestamps, double[] values, int from, int to);

    public final boolean hasSamples() {
        return hasSamples;
    }

    public abstract double getResult();

    /** Writes the state as the bits of the {@linkplain Aggregation#getFieldCount RDB fields}. */
    public abstract void saveFields(long[] fields);

    /** The inverse of {@link #saveFields}, for samples in ascending order. */
    public final void restore(long[] fields, boolean hadSamples) {
        isReverse = false;
        hasSamples = hadSamples;
        loadFields(fields);
    }

    abstract void loadFields(long[] fields);

    abstract void clear();
}
