package dev.aerie.redis.admin.hotkeys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import org.junit.jupiter.api.Test;

class HeavyHittersTest {
    private final HeavyHitters keys = new HeavyHitters();

    @Test
    void findsKeysThatBecomeHotAmongManyOthersWithoutOverestimating() {
        for (int i = 0; i < 100_000; i++) {
            keys.add(Bytes.of("cold" + i), 10);
            if (i >= 50_000 && i % 100 == 0) {
                keys.add(Bytes.of("warm"), 10);
                keys.add(Bytes.of("hot"), 30);
            }
        }

        var heaviest = keys.getHeaviest(2);

        assertThat(heaviest)
                .extracting(counter -> counter.key.toString())
                .containsExactly("hot", "warm");
        assertThat(heaviest.getFirst().weight).isBetween(14_000L, 15_000L);
        assertThat(keys.getHeaviest(Integer.MAX_VALUE)).hasSizeLessThanOrEqualTo(2_048);
    }

    @Test
    void truncatesALongKey() {
        keys.add(Bytes.of("k".repeat(1_030)), 1);
        keys.add(Bytes.of("k".repeat(1_030)), 2);

        assertThat(keys.getHeaviest(5))
                .singleElement()
                .satisfies(counter -> {
                    assertThat(counter.key.toString())
                            .isEqualTo("k".repeat(1_024) + "... (6 more bytes)");
                    assertThat(counter.weight).isEqualTo(3);
                });
    }
}
