package dev.aerie.modules.timeseries.aggregation;

/**
 * TWA: the mean of the line through the samples. It covers the bucket up to each edge beyond which
 * there is a sample, and otherwise up to the outermost sample.
 */
public final class TimeWeightedAccumulator extends Accumulator {
    private double area;
    private long lastTimestamp;
    private double lastValue;

    // The edges of the bucket and of the covered interval, in the order of iteration.
    private long entryEdge;
    private long exitEdge;
    private long coveredFrom;
    private long coveredTo;

    private boolean hasPreviousSample;
    private long count;

    TimeWeightedAccumulator() {}

    /** Returns the value at {@code timestamp} of the line through an earlier and a later sample. */
    public static double interpolate(
            long earlierTimestamp,
            double earlierValue,
            long laterTimestamp,
            double laterValue,
            long timestamp) {
        return earlierValue
                + (timestamp - earlierTimestamp)
                        * (laterValue - earlierValue)
                        / (laterTimestamp - earlierTimestamp);
    }

    /** The last sample of the finished bucket becomes the previous sample. */
    @Override
    public void beginBucket(long start, long end) {
        boolean hadSamples = hasSamples;
        long timestamp = lastTimestamp;
        double value = lastValue;
        super.beginBucket(start, end);
        entryEdge = isReverse ? end : start;
        exitEdge = isReverse ? start : end;
        if (hadSamples) {
            setPreviousSample(timestamp, value);
        }
    }

    @Override
    public void setPreviousSample(long timestamp, double value) {
        lastTimestamp = timestamp;
        lastValue = value;
        hasPreviousSample = true;
    }

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            long timestamp = timestamps[i];
            double value = values[i];
            if (Double.isNaN(value)) {
                continue;
            }
            if (count++ > 0) {
                addTrapezoid(lastValue, value, timestamp - lastTimestamp);
            } else if (hasPreviousSample) {
                coveredFrom = entryEdge;
                addTrapezoid(getValueAt(entryEdge, timestamp, value), value, timestamp - entryEdge);
            } else {
                coveredFrom = timestamp;
            }
            coveredTo = timestamp;
            lastTimestamp = timestamp;
            lastValue = value;
        }
        hasSamples = count > 0;
    }

    @Override
    public void setNextSample(long timestamp, double value) {
        if (!Double.isNaN(value)) {
            addTrapezoid(
                    getValueAt(exitEdge, timestamp, value), lastValue, exitEdge - lastTimestamp);
            coveredTo = exitEdge;
        }
    }

    /** Interpolates between the last sample and the given one. */
    private double getValueAt(long edge, long timestamp, double value) {
        return isReverse
                ? interpolate(timestamp, value, lastTimestamp, lastValue, edge)
                : interpolate(lastTimestamp, lastValue, timestamp, value, edge);
    }

    private void addTrapezoid(double firstValue, double secondValue, long signedWidth) {
        area += (firstValue + secondValue) * Math.abs((double) signedWidth) / 2;
    }

    @Override
    public double getResult() {
        return coveredTo == coveredFrom
                ? lastValue
                : area / Math.abs((double) (coveredTo - coveredFrom));
    }

    @Override
    public void saveFields(long[] fields) {
        fields[0] = Double.doubleToLongBits(area);
        fields[1] = lastTimestamp;
        fields[2] = Double.doubleToLongBits(lastValue);
        fields[3] = entryEdge;
        fields[4] = exitEdge;
        fields[5] = coveredFrom;
        fields[6] = coveredTo;
        fields[7] = hasPreviousSample ? 0 : 1;
        fields[8] = count;
        fields[9] = isReverse ? 1 : 0;
    }

    @Override
    void loadFields(long[] fields) {
        area = Double.longBitsToDouble(fields[0]);
        lastTimestamp = fields[1];
        lastValue = Double.longBitsToDouble(fields[2]);
        entryEdge = fields[3];
        exitEdge = fields[4];
        coveredFrom = fields[5];
        coveredTo = fields[6];
        hasPreviousSample = fields[7] == 0;
        count = fields[8];
        hasSamples = count > 0;
    }

    @Override
    void clear() {
        area = 0;
        lastTimestamp = 0;
        lastValue = 0;
        entryEdge = 0;
        exitEdge = 0;
        coveredFrom = 0;
        coveredTo = 0;
        hasPreviousSample = false;
        count = 0;
    }
}
