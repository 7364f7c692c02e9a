package dev.aerie.bench.sweep;

import dev.aerie.bench.report.MarkdownTable;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.template.WorkloadTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Reports the commands with the worst ratios to the reference server, and those whose time grows
 * faster with dataset size.
 */
public final class SweepReport {
    /** The CPU time of one step at the small and the large dataset size. */
    public record StepTimes(double smallNanos, double largeNanos) {
        static final StepTimes NONE = new StepTimes(Double.NaN, Double.NaN);

        double getGrowthFactor() {
            return largeNanos / smallNanos;
        }
    }

    public record Row(WorkloadTemplate template, StepTimes reference, StepTimes aerie) {
        /**
         * Returns Aerie's speedup over the reference server: the lower of the two sizes' values.
         */
        double getWorstRatio() {
            return Math.min(
                    reference.smallNanos() / aerie.smallNanos(),
                    reference.largeNanos() / aerie.largeNanos());
        }

        boolean isGrowingFaster() {
            return aerie.getGrowthFactor() > GROWTH_TOLERANCE * reference.getGrowthFactor();
        }
    }

    /** Allows for lower constant overhead, which by itself increases the growth factor. */
    private static final double GROWTH_TOLERANCE = 2;

    private static final int NAME_WIDTH = 21;

    private final MarkdownTable table;
    private final Map<String, Row> rows = new LinkedHashMap<>();

    SweepReport(String reference, int smallSize, int largeSize) {
        table =
                new MarkdownTable(
                        List.of(
                                "Command",
                                reference + " ns, " + smallSize,
                                "aerie ns, " + smallSize,
                                "Ratio",
                                reference + " ns, " + largeSize,
                                "aerie ns, " + largeSize,
                                "Ratio",
                                reference + " growth",
                                "aerie growth"),
                        NAME_WIDTH);
    }

    /** Replaces any earlier row for the command. */
    void add(Row row) {
        rows.put(row.template().getCommandName(), row);
    }

    /** Returns the {@code count} rows with the lowest ratios. Rows without a ratio sort last. */
    List<Row> getWorstRows(int count) {
        return rows.values().stream()
                .sorted(Comparator.comparingDouble(Row::getWorstRatio))
                .limit(count)
                .toList();
    }

    List<Row> getFasterGrowingRows() {
        return rows.values().stream().filter(Row::isGrowingFaster).toList();
    }

    String formatSummary(int worstCount) {
        double[] ratios =
                rows.values().stream()
                        .mapToDouble(Row::getWorstRatio)
                        .filter(Double::isFinite)
                        .toArray();
        var lines = new ArrayList<String>();
        lines.add(
                "- %d commands measured, %d of them on both servers"
                        .formatted(rows.size(), ratios.length));
        if (ratios.length > 0) {
            lines.add(
                    "- Lower ratio of the two sizes: geometric mean %s, %d below 1x"
                            .formatted(
                                    MarkdownTable.formatRatio(
                                            Statistics.computeGeometricMean(ratios)),
                                    Arrays.stream(ratios).filter(ratio -> ratio < 1).count()));
        }
        lines.add(formatSection("Worst ratios", getWorstRows(worstCount)));
        lines.add(
                formatSection(
                        "Commands that scale worse than on the reference server",
                        getFasterGrowingRows()));
        return String.join("\n", lines);
    }

    private String formatSection(String title, List<Row> sectionRows) {
        return sectionRows.isEmpty()
                ? "\n" + title + ": none."
                : sectionRows.stream()
                        .map(this::formatRow)
                        .collect(
                                Collectors.joining(
                                        "\n",
                                        "\n" + title + ":\n" + table.formatHeader() + "\n",
                                        ""));
    }

    private String formatRow(Row row) {
        var cells = new ArrayList<>(List.of(row.template().getCommandName().replace('|', ' ')));
        cells.addAll(formatComparison(row.reference().smallNanos(), row.aerie().smallNanos()));
        cells.addAll(formatComparison(row.reference().largeNanos(), row.aerie().largeNanos()));
        cells.add(MarkdownTable.formatNumber(row.reference().getGrowthFactor(), 1, "x"));
        cells.add(MarkdownTable.formatNumber(row.aerie().getGrowthFactor(), 1, "x"));
        return table.formatRow(cells);
    }

    private static List<String> formatComparison(double reference, double aerie) {
        return List.of(
                MarkdownTable.formatNumber(reference, 0, ""),
                MarkdownTable.formatNumber(aerie, 0, ""),
                MarkdownTable.formatRatio(reference / aerie));
    }
}
