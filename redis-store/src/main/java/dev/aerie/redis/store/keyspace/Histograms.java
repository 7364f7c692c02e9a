package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.key.HashSlots;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/**
 * The base-2 histograms of one database, by row number. Bin 0 counts the value 0, and bin {@code i}
 * the values from 2^(i-1) to 2^i - 1. The last bin also counts all larger values.
 */
public final class Histograms {
    private static final int BIN_COUNT = 60;
    private static final List<String> UNITS = List.of("", "K", "M", "G", "T", "P");

    private long[][] rows = {};
    private long[] slotBytes = {};

    void addSlotBytes(int slot, long delta) {
        if (slotBytes.length == 0) {
            slotBytes = new long[HashSlots.COUNT];
        }
        slotBytes[slot] += delta;
    }

    /** Returns the memory usage of the keys in {@code slot}, if that is tracked. */
    public long getSlotBytes(int slot) {
        return slotBytes.length == 0 ? 0 : slotBytes[slot];
    }

    /** Adds {@code delta} to the bin of {@code value} in {@code row}. */
    public void add(int row, long value, int delta) {
        if (row >= rows.length || rows[row].length == 0) {
            createRow(row);
        }
        rows[row][Math.min(Long.SIZE - Long.numberOfLeadingZeros(value), BIN_COUNT - 1)] += delta;
    }

    private void createRow(int row) {
        int oldCount = rows.length;
        rows = Arrays.copyOf(rows, Math.max(oldCount, row + 1));
        Arrays.fill(rows, oldCount, rows.length, new long[0]);
        rows[row] = new long[BIN_COUNT];
    }

    /** Returns the non-empty bins of {@code row} as INFO shows them, such as {@code 4=1,2K=7}. */
    String formatRow(int row) {
        long[] counts = row < rows.length ? rows[row] : new long[0];
        var bins = new StringJoiner(",");
        for (int bin = 0; bin < counts.length; bin++) {
            if (counts[bin] != 0) {
                bins.add(formatLowerBound(bin) + "=" + counts[bin]);
            }
        }
        return bins.toString();
    }

    private static String formatLowerBound(int bin) {
        int exponent = bin - 1;
        return bin == 0 ? "0" : (1 << exponent % 10) + UNITS.get(exponent / 10);
    }
}
