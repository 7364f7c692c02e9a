package dev.aerie.bench.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProcessStatsTest {
    @Test
    void parsesStatAndSmapsFields() {
        assertThat(
                        ProcessStats.CpuTime.parse(
                                "7 (a) b c) S 1 7 7 0 -1 4194560 90 0 0 0 12 34 5 6 20"))
                .isEqualTo(new ProcessStats.CpuTime(120_000_000, 340_000_000));
        assertThat(ProcessStats.parseSizeBytes("Rss:  9 kB\nPss:\t  3 kB\nPss_Anon: 2 kB\n", "Pss"))
                .isEqualTo(3072);
    }
}
