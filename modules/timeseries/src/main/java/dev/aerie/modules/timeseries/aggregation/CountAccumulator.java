package dev.aerie.modules.timeseries.aggregation;

/** COUNT, COUNTNAN and COUNTALL. */
final class CountAccumulator extends Accumulator {
    private final Aggregation aggregation;
    private double count;

    CountAccumulator(Aggregation aggregation) {
        this.aggregation = aggregation;
    }

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        int nanCount = 0;
        for (int i = from; i < to; i++) {
            nanCount += Double.isNaN(values[i]) ? 1 : 0;
        }
        int added =
                switch (aggregation) {
                    case COUNTNAN -> nanCount;
                    case COUNTALL -> to - from;
                    default -> to - from - nanCount;
                };
        count += added;
        hasSamples |= added > 0;
    }

    @Override
    public double getResult() {
        return count;
    }

    @Override
    public void saveFields(long[] fields) {
        fields[0] = Double.doubleToLongBits(count);
    }

    @Override
    void loadFields(long[] fields) {
        count = Double.longBitsToDouble(fields[0]);
    }

    @Override
    void clear() {
        count = 0;
    }
}
