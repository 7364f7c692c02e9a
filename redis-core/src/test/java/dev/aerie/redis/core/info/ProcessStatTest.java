package dev.aerie.redis.core.info;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProcessStatTest {
    @Test
    void aFieldThatAnEmulatedStatFileLacksIsZero() {
        String stat = "1 (a) b) R" + " 7".repeat(40) + " 44\n";
        assertThat(new ProcessStat(stat).getField(44)).isEqualTo(44);
        assertThat(new ProcessStat(stat).getField(48)).isZero();
    }
}
