package dev.aerie.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.bench.data.Scale;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkloadTest {
    @Test
    void unexpectedMissesAndHitsThrow() {
        Workload.ExpectedReplies.HITS.verifyCounts(10, 0, 3);
        Workload.ExpectedReplies.MISSES.verifyCounts(10, 10, 0);
        assertThatThrownBy(() -> Workload.ExpectedReplies.HITS.verifyCounts(10, 1, 0))
                .hasMessage("1 unexpected misses in 10 replies");
        assertThatThrownBy(() -> Workload.ExpectedReplies.NONZERO.verifyCounts(10, 0, 3))
                .hasMessage("3 unexpected misses in 10 replies");
        assertThatThrownBy(() -> Workload.ExpectedReplies.MISSES.verifyCounts(10, 8, 0))
                .hasMessage("2 unexpected hits in 10 replies");
    }

    @Test
    void seedDeterminesSizesAndMixes() {
        assertThat(new Scale(0.5, 0).applyTo(1000)).isEqualTo(500);
        assertThat(new Scale(1, 7).applyTo(1000))
                .isBetween(600, 1400)
                .isEqualTo(new Scale(1, 7).applyTo(1000))
                .isNotEqualTo(new Scale(1, 8).applyTo(1000));
        assertThat(getMixNames(7))
                .isEqualTo(getMixNames(7))
                .doesNotContainAnyElementsOf(getMixNames(8));
    }

    private static List<String> getMixNames(long seed) {
        return MixedWorkloads.createAll(new Scale(1, seed)).stream().map(Workload::name).toList();
    }
}
