package dev.aerie.modules.timeseries.query;

/** Receives the result of a range query. */
@FunctionalInterface
public interface RowSink {
    /** Takes one row, whose {@code valueCount} values start at {@code offset} in {@code values}. */
    void addRow(long timestamp, double[] values, int offset, int valueCount);
}
