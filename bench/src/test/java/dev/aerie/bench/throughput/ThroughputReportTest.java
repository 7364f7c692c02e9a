package dev.aerie.bench.throughput;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.server.ProcessStats;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.server.ServerSpec.Role;
import java.nio.file.Path;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class ThroughputReportTest {
    private final ServerSpec redis = createSpec("redis", Role.PEER);
    private final ServerSpec valkey = createSpec("valkey", Role.PEER);
    private final ServerSpec aerie = createSpec("aerie", Role.CANDIDATE);

    @Test
    void ratiosAreAgainstTheFasterPeerOfEachWorkload() {
        var report = new ThroughputReport(List.of("a", "b"), List.of(redis, valkey, aerie));
        String rows =
                report.addResults(
                        "a",
                        true,
                        List.of(
                                createResult(redis, 100),
                                createResult(valkey, 200),
                                createResult(aerie, 800)));
        report.addResults(
                "b",
                true,
                List.of(
                        createResult(redis, 400),
                        createResult(valkey, 200),
                        createResult(aerie, 400)));

        assertThat(rows.replace(" ", ""))
                .endsWith("|a|aerie|800|4.00x|0%|2|2|2|750|250|900|80%|60%|");
        assertThat(report.formatSummary())
                .isEqualTo(
                        """

                        | Workload       | redis k/s |   Ratio | valkey k/s |   Ratio | aerie k/s |   Ratio |
                        | -------------- | --------: | ------: | ---------: | ------: | --------: | ------: |
                        | a              |       100 |   0.50x |        200 |   1.00x |       800 |   4.00x |
                        | b              |       400 |   1.00x |        200 |   0.50x |       400 |   1.00x |
                        | Geometric mean |           |   0.71x |            |   0.71x |           |   2.00x |
                        | Worst          |           |   0.50x |            |   0.50x |           |   1.00x |\
                        """);
    }

    @Test
    void ratioIsOmittedWithoutPeer() {
        var report = new ThroughputReport(List.of("a"), List.of(aerie));
        report.addResults("a", true, List.of(createResult(aerie, 800)));
        assertThat(report.formatSummary().replace(" ", ""))
                .endsWith("|a|800|-|\n|Geometricmean||-|\n|Worst||-|");
    }

    @Test
    void skippedPeerIsMarkedAndAggregatesCoverOnlyExistingRatios() {
        var report = new ThroughputReport(List.of("a", "b", "c"), List.of(redis, valkey, aerie));
        report.addResults(
                "a",
                true,
                List.of(
                        createResult(redis, 100),
                        createResult(valkey, 200),
                        createResult(aerie, 400)));
        String rows =
                report.addResults(
                        "b", true, List.of(createResult(valkey, 100), createResult(aerie, 800)));
        report.addResults("c", true, List.of(createResult(aerie, 300)));

        assertThat(rows.replace(" ", ""))
                .startsWith("|b|redis|" + "n/a|".repeat(11) + "\n|b|valkey|100|1.00x|");
        assertThat(report.formatSummary().replace(" ", ""))
                .endsWith(
                        """
                        |a|100|0.50x|200|1.00x|400|2.00x|
                        |b|n/a|n/a|100|1.00x|800|8.00x|
                        |c|n/a|n/a|n/a|n/a|300|-|
                        |Geometricmean||0.50x||1.00x||4.00x|
                        |Worst||0.50x||1.00x||2.00x|
                        |Workloads||1||2||2|\
                        """);
        assertThat(report.renderChart()).contains(">a<", ">b<", ">8.00x<").doesNotContain(">c<");
    }

    @Test
    void skippedBaselineHasNoRatioAndNoBar() {
        ServerSpec baseline = createSpec("baseline", Role.BASELINE);
        var report = new ThroughputReport(List.of("a"), List.of(baseline, redis, aerie));
        report.addResults("a", true, List.of(createResult(redis, 100), createResult(aerie, 400)));

        assertThat(report.formatSummary().replace(" ", ""))
                .endsWith("|a|n/a|\n|Geometricmean|-|\n|Worst|-|\n|Workloads|0|");
        assertThat(report.renderChart())
                .contains("<rect x='256' y='81' width='508'", ">4x<")
                .doesNotContain("y='68'");
    }

    @Test
    void pipelinedWorkloadsAreAggregatedSeparately() {
        assertThat(createReportWithFasterAndSlowerWorkload().formatSummary().replace(" ", ""))
                .endsWith(
                        "|Worst||1.00x||0.50x|\n|Geometricmean,pipelined||1.00x||4.00x|\n|Worst,pipelined||1.00x||4.00x|");
    }

    @Test
    void baselineAddsRatioTableAndIsNotCountedAsPeer() {
        ServerSpec baseline = createSpec("baseline", Role.BASELINE);
        var report = new ThroughputReport(List.of("a", "b"), List.of(baseline, redis, aerie));
        report.addResults(
                "a",
                true,
                List.of(
                        createResult(baseline, 200),
                        createResult(redis, 100),
                        createResult(aerie, 400)));
        report.addResults(
                "b",
                false,
                List.of(
                        createResult(baseline, 800),
                        createResult(redis, 100),
                        createResult(aerie, 100)));

        assertThat(report.formatSummary().replace(" ", ""))
                .contains("|a|200|2.00x|100|1.00x|400|4.00x|", "|Workload|aerie/baseline|")
                .endsWith(
                        """
                        |a|2.00x|
                        |b|0.13x|
                        |Geometricmean|0.50x|
                        |Worst|0.13x|
                        |Geometricmean,pipelined|2.00x|
                        |Worst,pipelined|2.00x|\
                        """);
    }

    @Test
    void barsStartAtOneOnLogarithmicScale() {
        assertThat(createReportWithFasterAndSlowerWorkload().renderChart())
                .contains("<rect x='425' y='68' width='339'", ">4.00x<", ">a&lt;b<")
                .contains("<rect x='256' y='85' width='169'", ">0.50x<", ">1/2x<");
    }

    private ThroughputReport createReportWithFasterAndSlowerWorkload() {
        var report = new ThroughputReport(List.of("a<b", "c"), List.of(redis, aerie));
        report.addResults("a<b", true, List.of(createResult(redis, 100), createResult(aerie, 400)));
        report.addResults("c", false, List.of(createResult(redis, 100), createResult(aerie, 50)));
        return report;
    }

    private static ServerSpec createSpec(String name, Role role) {
        return new ServerSpec(name, role, List.of(), Path.of(""));
    }

    private static ThroughputResult createResult(ServerSpec spec, int thousandsPerSecond) {
        var latencyNanos = new Histogram(3);
        latencyNanos.recordValue(2000);
        var cpu = new ProcessStats.CpuTime(600_000_000, 200_000_000);
        var round =
                new LoadGenerator.Round(
                        thousandsPerSecond * 1000L, 1_000_000_000, 400_000_000, cpu);
        return new ThroughputResult(spec, List.of(round), latencyNanos, 900);
    }
}
