package dev.aerie.modules.timeseries.aggregation;

/** FIRST and LAST, by timestamp. */
final class EndpointAccumulator extends Accumulator {
    private final boolean isFirst;
    private double value;

    EndpointAccumulator(Aggregation aggregation) {
        isFirst = aggregation == Aggregation.FIRST;
    }

    @Override
    public void add(long[] timestamps, double[] values, int from, int to) {
        boolean keepsEarliestAdded = isFirst != isReverse;
        if (keepsEarliestAdded && hasSamples) {
            return;
        }
        for (int i = 0; i < to - from; i++) {
            double candidate = values[keepsEarliestAdded ? from + i : to - 1 - i];
            if (!Double.isNaN(candidate)) {
                value = candidate;
                hasSamples = true;
                return;
            }
        }
    }

    @Override
    public double getResult() {
        return value;
    }

    @Override
    public void saveFields(long[] fields) {
        fields[0] = Double.doubleToLongBits(value);
        fields[1] = hasSamples ? 0 : 1;
    }

    @Override
    void loadFields(long[] fields) {
        value = Double.longBitsToDouble(fields[0]);
        hasSamples &= !isFirst || fields[1] == 0;
    }

    @Override
    void clear() {
        value = isFirst ? 0 : Double.NaN;
    }
}
