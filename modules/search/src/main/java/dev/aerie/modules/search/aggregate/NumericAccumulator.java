package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;

/** The statistics that need constant memory. They skip values that are not numbers. */
final class NumericAccumulator implements Reducer.Accumulator {
    enum Statistic {
        SUM,
        AVG,
        MIN,
        MAX,
        STDDEV
    }

    private final int slot;
    private final Statistic statistic;
    private long count;

    /** The sum or the extreme; for STDDEV, the sum of squared deviations (Welford's method). */
    private double result;

    private double mean;

    NumericAccumulator(int slot, Statistic statistic) {
        this.slot = slot;
        this.statistic = statistic;
        result =
                switch (statistic) {
                    case MIN -> Double.POSITIVE_INFINITY;
                    case MAX -> Double.NEGATIVE_INFINITY;
                    default -> 0;
                };
    }

    @Override
    public void add(Row row) {
        PropertyValue value = row.values[slot];
        if (value instanceof PropertyValue.Sequence sequence && statistic == Statistic.STDDEV) {
            sequence.elements().forEach(this::addValue);
        } else if (value != null) {
            addValue(value);
        }
    }

    private void addValue(PropertyValue value) {
        double number = value.toNumber();
        if (Double.isNaN(number) && !value.isNumeric()) {
            return;
        }
        count++;
        switch (statistic) {
            case SUM, AVG -> result += number;
            case MIN -> result = Math.min(result, number);
            case MAX -> result = Math.max(result, number);
            case STDDEV -> {
                double deviation = number - mean;
                mean += deviation / count;
                result += deviation * (number - mean);
            }
        }
    }

    @Override
    public PropertyValue finish() {
        return PropertyValue.of(
                switch (statistic) {
                    case SUM -> count == 0 ? Double.NaN : result;
                    case AVG -> result / count;
                    case MIN, MAX -> result;
                    case STDDEV -> count < 2 ? 0 : Math.sqrt(result / (count - 1));
                });
    }
}
