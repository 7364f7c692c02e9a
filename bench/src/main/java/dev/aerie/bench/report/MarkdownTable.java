package dev.aerie.bench.report;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Formats a Markdown table row by row, so that a long run can print each result immediately. */
public final class MarkdownTable {
    private static final int MIN_COLUMN_WIDTH = 7;

    private final List<String> headings;
    private final int[] labelWidths;

    /** The first columns are left-aligned labels of {@code labelWidths}; the rest are numbers. */
    public MarkdownTable(List<String> headings, int... labelWidths) {
        this.headings = headings;
        this.labelWidths = labelWidths;
    }

    public static int getMaxLength(Stream<String> labels) {
        return labels.mapToInt(String::length).max().orElse(0);
    }

    /**
     * Formats {@code value} with {@code decimals} and {@code unit}, or as a dash if it is not
     * finite.
     */
    public static String formatNumber(double value, int decimals, String unit) {
        return Double.isFinite(value)
                ? String.format(Locale.ROOT, "%,." + decimals + "f", value) + unit
                : "-";
    }

    public static String formatRatio(double value) {
        return formatNumber(value, 2, "x");
    }

    /** Returns a blank line, the header row and the delimiter row. */
    public String formatHeader() {
        List<String> delimiters =
                IntStream.range(0, headings.size())
                        .mapToObj(column ->
                                "-".repeat(getColumnWidth(column) - 1)
                                        + (column < labelWidths.length ? "-" : ":"))
                        .toList();
        return "\n" + formatRow(headings) + "\n" + formatRow(delimiters);
    }

    public String formatRow(List<String> cells) {
        var line = new StringBuilder("|");
        for (int column = 0; column < cells.size(); column++) {
            String cell = cells.get(column);
            String padding = " ".repeat(Math.max(0, getColumnWidth(column) - cell.length()));
            line.append(' ')
                    .append(column < labelWidths.length ? cell + padding : padding + cell)
                    .append(" |");
        }
        return line.toString();
    }

    private int getColumnWidth(int column) {
        return Math.max(
                headings.get(column).length(),
                column < labelWidths.length ? labelWidths[column] : MIN_COLUMN_WIDTH);
    }
}
