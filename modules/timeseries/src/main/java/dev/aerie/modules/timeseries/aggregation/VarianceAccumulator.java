package dev.aerie.modules.timeseries.aggregation;

/** VAR.P, VAR.S, STD.P and STD.S, from the sums that RDB stores for a compaction rule. */
final class VarianceAccumulator extends Accumulator {
    private final boolean isOfSample;
    private final boolean isDeviation;
    private double sum;
    private double sumOfSquares;
    private long count;

    VarianceAccumulator(Aggregation aggregation) {
        isOfSample = aggregation == Aggregation.STD_S || aggregation == Aggregation.VAR_S;
        isDeviation = aggregation == Aggregation.STD_S || aggregation == Aggregation.STD_P;
    }

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            double value = values[i];
            if (!Double.isNaN(value)) {
                sum += value;
                sumOfSquares += value * value;
                count++;
            }
        }
        hasSamples = count > 0;
    }

    @Override
    public double getResult() {
        // The order of the operations gives Redis's rounding, which can also fall below zero.
        double mean = sum / count;
        double variance =
                Math.max((sumOfSquares - 2 * sum * sum / count + mean * mean * count) / count, 0);
        if (isOfSample) {
            variance = count == 1 ? 0 : variance * count / (count - 1);
        }
        return isDeviation ? Math.sqrt(variance) : variance;
    }

    @Override
    public void saveFields(long[] fields) {
        fields[0] = Double.doubleToLongBits(sum);
        fields[1] = Double.doubleToLongBits(sumOfSquares);
        fields[2] = count;
    }

    @Override
    void loadFields(long[] fields) {
        sum = Double.longBitsToDouble(fields[0]);
        sumOfSquares = Double.longBitsToDouble(fields[1]);
        count = fields[2];
        hasSamples = count > 0;
    }

    @Override
    void clear() {
        sum = 0;
        sumOfSquares = 0;
        count = 0;
    }
}
