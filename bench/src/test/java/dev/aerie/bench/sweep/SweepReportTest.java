package dev.aerie.bench.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.bench.sweep.SweepReport.Row;
import dev.aerie.bench.sweep.SweepReport.StepTimes;
import dev.aerie.bench.template.WorkloadTemplate;
import java.util.List;
import org.junit.jupiter.api.Test;

class SweepReportTest {
    @Test
    void rowsAreSortedByWorstRatioAndFasterGrowthIsReported() {
        var missingOnPeer =
                new Row(WorkloadTemplate.parse("A"), StepTimes.NONE, new StepTimes(1, 10));
        var linear =
                new Row(WorkloadTemplate.parse("B"), new StepTimes(10, 100), new StepTimes(4, 50));
        var fasterGrowing =
                new Row(WorkloadTemplate.parse("C"), new StepTimes(10, 10), new StepTimes(2, 20));
        var report = new SweepReport("redis", 1, 10);
        List.of(missingOnPeer, linear, fasterGrowing).forEach(report::add);
        assertThat(report.getWorstRows(3)).containsExactly(fasterGrowing, linear, missingOnPeer);
        assertThat(report.getFasterGrowingRows()).containsExactly(fasterGrowing);
        assertThat(report.formatSummary(1))
                .contains("3 commands measured, 2 of", "mean 1.00x, 1 below 1x");
    }
}
