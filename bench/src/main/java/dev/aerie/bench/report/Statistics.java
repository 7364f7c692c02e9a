package dev.aerie.bench.report;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Descriptive statistics of small samples. */
public final class Statistics {
    private Statistics() {}

    public static double computeMedian(double... values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /**
     * Returns the median of each value's window, which extends {@code radius} values to each side.
     */
    public static double[] computeRunningMedians(double[] values, int radius) {
        return IntStream.range(0, values.length)
                .mapToDouble(i ->
                        computeMedian(
                                Arrays.copyOfRange(
                                        values,
                                        Math.max(0, i - radius),
                                        Math.min(values.length, i + radius + 1))))
                .toArray();
    }

    /** Returns (max - min) / median. */
    public static double computeRelativeRange(double... values) {
        var summary = Arrays.stream(values).summaryStatistics();
        return (summary.getMax() - summary.getMin()) / computeMedian(values);
    }

    public static double computeGeometricMean(double... values) {
        return Math.exp(Arrays.stream(values).map(Math::log).average().orElseThrow());
    }
}
