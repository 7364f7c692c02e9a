package dev.aerie.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class StatisticsTest {
    @Test
    void computesMedianRangeAndGeometricMean() {
        assertThat(Statistics.computeMedian(9, 1, 2)).isEqualTo(2);
        assertThat(Statistics.computeMedian(9, 1, 2, 4)).isEqualTo(3);
        assertThat(Statistics.computeRelativeRange(90, 100, 110)).isCloseTo(0.2, within(1e-9));
        assertThat(Statistics.computeGeometricMean(1, 4, 16)).isCloseTo(4, within(1e-9));
    }

    @Test
    void runningMedianIgnoresSingleOutlier() {
        assertThat(Statistics.computeRunningMedians(new double[] {1, 1, 9, 2, 8, 8}, 1))
                .containsExactly(1, 1, 2, 8, 8, 8);
    }
}
