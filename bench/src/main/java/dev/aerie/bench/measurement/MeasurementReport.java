package dev.aerie.bench.measurement;

import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.report.MarkdownTable;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.server.ServerSpec.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table with one column per server, and the ratios of Aerie's metrics to the better peer's and to
 * the baseline's.
 */
final class MeasurementReport {
    private static final int LABEL_WIDTH = 32;

    private final List<ServerSpec> specs;
    private final Optional<ServerSpec> baseline;
    private final MarkdownTable table;

    MeasurementReport(List<String> names, List<ServerSpec> specs) {
        this.specs = specs;
        baseline = specs.stream().filter(spec -> spec.role() == Role.BASELINE).findFirst();
        var headings = new ArrayList<>(List.of("Measurement", "Metric"));
        specs.forEach(spec -> headings.add(spec.name()));
        streamCandidates().forEach(aerie -> headings.add(aerie.name() + " / better peer"));
        streamBaselineComparisons().forEach(aerie -> headings.add(aerie.name() + " / baseline"));
        table =
                new MarkdownTable(
                        headings, MarkdownTable.getMaxLength(names.stream()), LABEL_WIDTH);
    }

    String formatHeader() {
        return table.formatHeader();
    }

    /** Returns one row per metric. Missing values are formatted as dashes. */
    List<String> formatRows(String name, Map<ServerSpec, List<Metric>> results) {
        var byLabel = new LinkedHashMap<String, Map<ServerSpec, Metric>>();
        results.forEach((spec, metrics) ->
                metrics.forEach(metric ->
                        byLabel.computeIfAbsent(metric.label(), _ -> new LinkedHashMap<>())
                                .put(spec, metric)));
        return byLabel.entrySet().stream()
                .map(entry -> formatRow(name, entry.getKey(), entry.getValue()))
                .toList();
    }

    private String formatRow(String name, String label, Map<ServerSpec, Metric> metrics) {
        double bestPeerValue =
                metrics.entrySet().stream()
                        .filter(entry -> entry.getKey().isPeer())
                        .map(Map.Entry::getValue)
                        .min(
                                Comparator.comparingDouble(metric ->
                                        metric.higherIsBetter() ? -metric.value() : metric.value()))
                        .map(Metric::value)
                        .orElse(Double.NaN);
        var cells = new ArrayList<>(List.of(name, label));
        for (ServerSpec spec : specs) {
            double value = getValueOrNan(metrics.get(spec));
            cells.add(MarkdownTable.formatNumber(value, value < 100 ? 2 : 0, ""));
        }
        streamCandidates()
                .forEach(aerie ->
                        cells.add(
                                MarkdownTable.formatRatio(
                                        getValueOrNan(metrics.get(aerie)) / bestPeerValue)));
        double baselineValue = getValueOrNan(baseline.map(metrics::get).orElse(null));
        streamBaselineComparisons()
                .forEach(aerie ->
                        cells.add(
                                MarkdownTable.formatRatio(
                                        getValueOrNan(metrics.get(aerie)) / baselineValue)));
        return table.formatRow(cells);
    }

    private Stream<ServerSpec> streamBaselineComparisons() {
        return baseline.isPresent() ? streamCandidates() : Stream.empty();
    }

    private Stream<ServerSpec> streamCandidates() {
        return specs.stream().filter(spec -> spec.role() == Role.CANDIDATE);
    }

    private static double getValueOrNan(@Nullable Metric metric) {
        return metric == null ? Double.NaN : metric.value();
    }
}
