package dev.aerie.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WarmupTest {
    @Test
    void endsAfterTwoSteadyIntervalsWithoutCompilation() {
        var warmup = new Warmup();
        assertThat(warmup.isSteadyAfter(100, true)).isFalse();
        assertThat(warmup.isSteadyAfter(100, true)).isFalse();
        assertThat(warmup.isSteadyAfter(100, false)).isFalse();
        assertThat(warmup.isSteadyAfter(200, false)).isFalse();
        assertThat(warmup.isSteadyAfter(205, false)).isTrue();
    }
}
