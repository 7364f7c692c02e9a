package dev.aerie.bench.measurement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.server.ServerSpec.Role;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MeasurementReportTest {
    private final ServerSpec redis = new ServerSpec("redis", Role.PEER, List.of(), Path.of(""));
    private final ServerSpec valkey = new ServerSpec("valkey", Role.PEER, List.of(), Path.of(""));
    private final ServerSpec aerie =
            new ServerSpec("aerie", Role.CANDIDATE, List.of(), Path.of(""));
    private final MeasurementReport report =
            new MeasurementReport(List.of("m"), List.of(redis, valkey, aerie));

    @Test
    void ratioUsesLowestPeerCostAndHighestPeerRate() {
        assertThat(
                        formatRows(
                                Map.of(
                                        redis,
                                        createMetrics(160, 80),
                                        valkey,
                                        createMetrics(80, 40),
                                        aerie,
                                        createMetrics(60, 88))))
                .containsExactly(
                        "|m|cost|160|80.00|60.00|0.75x|", "|m|rate|80.00|40.00|88.00|1.10x|");
    }

    @Test
    void missingMetricsAreFormattedAsDashes() {
        assertThat(formatRows(Map.of(redis, List.of(), aerie, createMetrics(1, 2))))
                .containsExactly("|m|cost|-|-|1.00|-|", "|m|rate|-|-|2.00|-|");
    }

    @Test
    void baselineAddsRatioColumn() {
        var baseline = new ServerSpec("baseline", Role.BASELINE, List.of(), Path.of(""));
        var baselineReport = new MeasurementReport(List.of("m"), List.of(baseline, redis, aerie));
        List<String> rows =
                baselineReport.formatRows(
                        "m",
                        Map.of(
                                baseline,
                                createMetrics(10, 80),
                                redis,
                                createMetrics(40, 10),
                                aerie,
                                createMetrics(20, 40)));

        assertThat(baselineReport.formatHeader())
                .contains("| aerie / better peer | aerie / baseline |");
        assertThat(rows)
                .map(row -> row.replace(" ", ""))
                .containsExactly(
                        "|m|cost|10.00|40.00|20.00|0.50x|2.00x|",
                        "|m|rate|80.00|10.00|40.00|4.00x|0.50x|");
    }

    private List<String> formatRows(Map<ServerSpec, List<Measurement.Metric>> results) {
        return report.formatRows("m", results).stream().map(row -> row.replace(" ", "")).toList();
    }

    private static List<Measurement.Metric> createMetrics(double cost, double rate) {
        return List.of(
                Measurement.Metric.ofCost("cost", cost),
                new Measurement.Metric("rate", rate, true));
    }
}
