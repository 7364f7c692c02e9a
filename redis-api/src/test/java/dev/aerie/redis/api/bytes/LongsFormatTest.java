package dev.aerie.redis.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LongsFormatTest {
    @Test
    void matchesTheJdkAroundEveryPowerOfTwoAndOfTen() {
        for (int exponent = 0; exponent < Long.SIZE; exponent++) {
            for (long power : new long[] {1L << exponent, Math.powExact(10L, exponent % 19)}) {
                for (long number : new long[] {power - 1, power, power + 1, 1 - power, -power}) {
                    assertThat(new BytesBuilder().appendLong(number))
                            .hasToString(Long.toString(number));
                    assertThat(Longs.length(number)).isEqualTo(Long.toString(number).length());
                }
            }
        }
    }
}
