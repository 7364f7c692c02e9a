package dev.aerie.bench.throughput;

import dev.aerie.bench.report.MarkdownTable;
import dev.aerie.bench.report.RatioChart;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.server.ServerSpec.Role;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats a detail table, incrementally as workloads complete, and the final tables of ratios. */
final class ThroughputReport {
    private static final List<String> DETAIL_HEADINGS =
            List.of(
                    "Workload",
                    "Server",
                    "k cmd/s",
                    "Ratio",
                    "Spread",
                    "p50 us",
                    "p99 us",
                    "p99.9 us",
                    "User ns",
                    "Sys ns",
                    "Main ns",
                    "Server CPU",
                    "Load CPU");

    /** The cell of a server that does not support the workload. */
    private static final String UNSUPPORTED_MARK = "n/a";

    /**
     * A summary column: a rate or a ratio, computed from the results of one workload. {@code
     * metric} is empty if a server that it needs was skipped, and NaN if no peer has a result.
     */
    private record Column(
            String heading,
            boolean isRatio,
            Function<List<ThroughputResult>, Optional<Double>> metric) {
        String formatCell(List<ThroughputResult> row) {
            return metric.apply(row)
                    .map(value -> isRatio ? MarkdownTable.formatRatio(value) : formatRate(value))
                    .orElse(UNSUPPORTED_MARK);
        }

        /** Formats the ratios that exist. Rates of different workloads are not aggregated. */
        String formatAggregate(
                Collection<List<ThroughputResult>> rows, Function<double[], String> formatter) {
            return isRatio
                    ? formatter.apply(
                            rows.stream()
                                    .flatMap(row -> metric.apply(row).stream())
                                    .mapToDouble(Double::doubleValue)
                                    .filter(Double::isFinite)
                                    .toArray())
                    : "";
        }
    }

    private final List<ServerSpec> specs;
    private final int nameWidth;
    private final MarkdownTable detailTable;
    private final Map<String, List<ThroughputResult>> results = new LinkedHashMap<>();
    private final List<List<ThroughputResult>> pipelinedResults = new ArrayList<>();

    ThroughputReport(List<String> workloads, List<ServerSpec> specs) {
        this.specs = specs;
        nameWidth =
                MarkdownTable.getMaxLength(
                        Stream.concat(workloads.stream(), Stream.of("Geometric mean")));
        detailTable =
                new MarkdownTable(
                        DETAIL_HEADINGS,
                        nameWidth,
                        MarkdownTable.getMaxLength(specs.stream().map(ServerSpec::name)));
    }

    String formatHeader() {
        return detailTable.formatHeader();
    }

    /**
     * Records the results of {@code workload} and returns its rows. A server without a result is
     * marked as skipped.
     */
    String addResults(
            String workload, boolean isPipelined, List<ThroughputResult> workloadResults) {
        results.put(workload, workloadResults);
        if (isPipelined) {
            pipelinedResults.add(workloadResults);
        }
        return specs.stream()
                .map(spec ->
                        Stream.concat(
                                        Stream.of(workload, spec.name()),
                                        findResult(workloadResults, spec)
                                                .map(result ->
                                                        formatDetailCells(result, workloadResults))
                                                .orElseGet(() ->
                                                        Stream.generate(() -> UNSUPPORTED_MARK)
                                                                .limit(DETAIL_HEADINGS.size() - 2)))
                                .toList())
                .map(detailTable::formatRow)
                .collect(Collectors.joining("\n"));
    }

    private static Stream<String> formatDetailCells(
            ThroughputResult result, List<ThroughputResult> workloadResults) {
        return Stream.of(
                formatRate(result.getCommandsPerSecond()),
                MarkdownTable.formatRatio(result.getRatioToFastestPeer(workloadResults)),
                formatPercent(result.getRelativeRange()),
                formatPercentileMicros(result, 50),
                formatPercentileMicros(result, 99),
                formatPercentileMicros(result, 99.9),
                MarkdownTable.formatNumber(result.getUserNanosPerCommand(), 0, ""),
                MarkdownTable.formatNumber(result.getSystemNanosPerCommand(), 0, ""),
                MarkdownTable.formatNumber(result.mainThreadNanos(), 0, ""),
                formatPercent(result.getServerUtilization()),
                formatPercent(result.getLoadUtilization()));
    }

    /** Returns each server's rate and ratio to the faster peer, then the ratios to any baseline. */
    String formatSummary() {
        if (results.isEmpty()) {
            return "";
        }
        List<Column> peerColumns =
                specs.stream().flatMap(ThroughputReport::createPeerColumns).toList();
        List<Column> baselineColumns =
                getSpecsWith(Role.BASELINE)
                        .flatMap(baseline ->
                                getSpecsWith(Role.CANDIDATE)
                                        .map(candidate ->
                                                createBaselineColumn(candidate, baseline)))
                        .toList();
        return formatTable(peerColumns)
                + (baselineColumns.isEmpty() ? "" : "\n" + formatTable(baselineColumns));
    }

    /** Returns the ratios of the Aerie servers as an SVG chart, for workloads that a peer ran. */
    String renderChart() {
        List<ServerSpec> aerieSpecs = specs.stream().filter(spec -> !spec.isPeer()).toList();
        var rows = new ArrayList<RatioChart.Row>();
        results.forEach((workload, row) -> {
            if (row.stream().anyMatch(result -> result.spec().isPeer())) {
                rows.add(
                        new RatioChart.Row(
                                workload,
                                aerieSpecs.stream()
                                        .map(spec -> findRatio(row, spec).orElse(Double.NaN))
                                        .toList()));
            }
        });
        return RatioChart.renderSvg(aerieSpecs.stream().map(ServerSpec::name).toList(), rows);
    }

    private static Stream<Column> createPeerColumns(ServerSpec spec) {
        return Stream.of(
                new Column(spec.name() + " k/s", false, row -> findRate(row, spec)),
                new Column("Ratio", true, row -> findRatio(row, spec)));
    }

    private static Column createBaselineColumn(ServerSpec candidate, ServerSpec baseline) {
        return new Column(
                candidate.name() + " / baseline",
                true,
                row ->
                        findRate(row, candidate)
                                .flatMap(rate ->
                                        findRate(row, baseline)
                                                .map(baselineRate -> rate / baselineRate)));
    }

    private static Optional<ThroughputResult> findResult(
            List<ThroughputResult> row, ServerSpec spec) {
        return row.stream().filter(result -> result.spec().equals(spec)).findFirst();
    }

    private static Optional<Double> findRate(List<ThroughputResult> row, ServerSpec spec) {
        return findResult(row, spec).map(ThroughputResult::getCommandsPerSecond);
    }

    private static Optional<Double> findRatio(List<ThroughputResult> row, ServerSpec spec) {
        return findResult(row, spec).map(result -> result.getRatioToFastestPeer(row));
    }

    private Stream<ServerSpec> getSpecsWith(Role role) {
        return specs.stream().filter(spec -> spec.role() == role);
    }

    private String formatTable(List<Column> columns) {
        var table = new MarkdownTable(createCells("Workload", columns, Column::heading), nameWidth);
        var rows = new ArrayList<List<String>>();
        results.forEach((workload, row) ->
                rows.add(createCells(workload, columns, column -> column.formatCell(row))));
        rows.addAll(createAggregateRows("", columns, results.values()));
        if (!pipelinedResults.isEmpty() && pipelinedResults.size() < results.size()) {
            rows.addAll(createAggregateRows(", pipelined", columns, pipelinedResults));
        }
        return Stream.concat(Stream.of(table.formatHeader()), rows.stream().map(table::formatRow))
                .collect(Collectors.joining("\n"));
    }

    /**
     * Returns the rows for the geometric mean and the worst ratio. If a server was skipped, the
     * columns cover different workloads, so a row with their counts follows.
     */
    private List<List<String>> createAggregateRows(
            String labelSuffix, List<Column> columns, Collection<List<ThroughputResult>> rows) {
        var formatters = new LinkedHashMap<String, Function<double[], String>>();
        formatters.put(
                "Geometric mean",
                ratios ->
                        MarkdownTable.formatRatio(
                                ratios.length == 0
                                        ? Double.NaN
                                        : Statistics.computeGeometricMean(ratios)));
        formatters.put(
                "Worst",
                ratios ->
                        MarkdownTable.formatRatio(Arrays.stream(ratios).min().orElse(Double.NaN)));
        if (rows.stream().anyMatch(row -> row.size() < specs.size())) {
            formatters.put("Workloads", ratios -> Integer.toString(ratios.length));
        }
        return formatters.entrySet().stream()
                .map(entry ->
                        createCells(
                                entry.getKey() + labelSuffix,
                                columns,
                                column -> column.formatAggregate(rows, entry.getValue())))
                .toList();
    }

    private static List<String> createCells(
            String label, List<Column> columns, Function<Column, String> formatter) {
        return Stream.concat(Stream.of(label), columns.stream().map(formatter)).toList();
    }

    private static String formatRate(double commandsPerSecond) {
        double thousands = commandsPerSecond / 1000;
        return MarkdownTable.formatNumber(thousands, thousands < 100 ? 1 : 0, "");
    }

    private static String formatPercent(double fraction) {
        return MarkdownTable.formatNumber(100 * fraction, 0, "%");
    }

    private static String formatPercentileMicros(ThroughputResult result, double percentile) {
        return MarkdownTable.formatNumber(
                result.latencyNanos().getValueAtPercentile(percentile) / 1e3, 0, "");
    }
}
