package dev.aerie.modules.timeseries.aggregation;

/** MIN, MAX and RANGE. */
final class ExtremaAccumulator extends Accumulator {
    private final Aggregation aggregation;
    private double min;
    private double max;

    ExtremaAccumulator(Aggregation aggregation) {
        this.aggregation = aggregation;
    }

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            double value = values[i];
            if (!Double.isNaN(value)) {
                min = hasSamples ? Math.min(min, value) : value;
                max = hasSamples ? Math.max(max, value) : value;
                hasSamples = true;
            }
        }
    }

    @Override
    public double getResult() {
        return switch (aggregation) {
            case MIN -> min;
            case MAX -> max;
            default -> max - min;
        };
    }

    /** Like Redis, saves the initial value for the extreme that is not needed. */
    @Override
    public void saveFields(long[] fields) {
        fields[0] =
                Double.doubleToLongBits(aggregation == Aggregation.MIN ? -Double.MAX_VALUE : max);
        fields[1] =
                Double.doubleToLongBits(aggregation == Aggregation.MAX ? Double.MAX_VALUE : min);
    }

    @Override
    void loadFields(long[] fields) {
        max = Double.longBitsToDouble(fields[0]);
        min = Double.longBitsToDouble(fields[1]);
    }

    @Override
    void clear() {
        min = Double.MAX_VALUE;
        max = -Double.MAX_VALUE;
    }
}
