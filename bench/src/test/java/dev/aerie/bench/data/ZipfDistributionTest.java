package dev.aerie.bench.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ZipfDistributionTest {
    @Test
    void rankFrequenciesAreProportionalToWeights() {
        var zipf = new ZipfDistribution(3, 1);
        int[] counts = new int[3];
        for (int i = 0; i < 110_000; i++) {
            counts[zipf.nextRank()]++;
        }
        assertThat(counts[0]).isCloseTo(60_000, within(600));
        assertThat(counts[1]).isCloseTo(30_000, within(600));
        assertThat(counts[2]).isCloseTo(20_000, within(600));
    }
}
