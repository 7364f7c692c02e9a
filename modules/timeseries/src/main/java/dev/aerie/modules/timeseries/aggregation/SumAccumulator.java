package dev.aerie.modules.timeseries.aggregation;

/** SUM. */
final class SumAccumulator extends Accumulator {
    private double sum;

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            if (!Double.isNaN(values[i])) {
                sum += values[i];
                hasSamples = true;
            }
        }
    }

    @Override
    public double getResult() {
        return sum;
    }

    @Override
    public void saveFields(long[] fields) {
        fields[0] = Double.doubleToLongBits(sum);
    }

    @Override
    void loadFields(long[] fields) {
        sum = Double.longBitsToDouble(fields[0]);
    }

    @Override
    void clear() {
        sum = 0;
    }
}
