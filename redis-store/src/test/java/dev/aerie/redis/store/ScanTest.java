package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.key.HashSlots;
import java.util.HashSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScanTest {
    private static final int STABLE_KEYS = 1_000;
    private static final int PASSING_KEYS = 12_000;

    private final SplittableRandom random = new SplittableRandom(6);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void returnsEachStableKeyOnceWhileTheIndexGrowsAndShrinks(boolean clusterMode) {
        try (var test = new TestStore(7, clusterMode)) {
            for (int i = 0; i < STABLE_KEYS; i++) {
                test.set("steady" + i, "v");
            }
            var seen = new HashSet<String>();
            long cursor = 0;
            int writeCount = 0;
            do {
                cursor =
                        test.db()
                                .scan(
                                        cursor,
                                        1 + random.nextInt(80),
                                        (key, _) -> assertTrue(seen.add(key.toString())));
                assertThat(cursor).isBetween(0L, (1L << 53) - 1);
                for (int i = 0; i < 600; i++, writeCount++) {
                    String key = "passing" + writeCount % PASSING_KEYS;
                    if (!test.delete(key)) {
                        test.set(key, "v");
                    }
                }
            } while (cursor != 0);

            assertThat(writeCount).isGreaterThan(3 * PASSING_KEYS);
            assertThat(seen.stream().filter(key -> key.startsWith("steady"))).hasSize(STABLE_KEYS);
            test.assertNoLeak();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void scanWithAnArbitraryCursorTerminates(boolean clusterMode) {
        try (var test = new TestStore(7, clusterMode)) {
            test.set("k", "v");
            for (int i = 0; i < 200; i++) {
                long cursor = random.nextLong() >> random.nextInt(64);
                assertThat(test.db().scan(cursor, 10, (_, _) -> {})).isZero();
            }
        }
    }

    @Test
    void listsAndCountsTheKeysOfASlot() {
        try (var test = new TestStore(7, true)) {
            for (int i = 0; i < 3_000; i++) {
                test.set("{a}" + i, "v");
                test.set("{b}" + i, "v");
            }
            int slot = HashSlots.of(Bytes.of("a"));
            var seen = new HashSet<String>();
            test.db().scanSlot(slot, Long.MAX_VALUE, (key, _) -> seen.add(key.toString()));

            assertThat(seen).hasSize(3_000).allMatch(key -> key.startsWith("{a}"));
            assertThat(test.db().countKeysInSlot(slot)).isEqualTo(3_000);
            assertThat(test.db().countKeysInSlot(slot + 1)).isZero();
            assertThat(test.db().randomKey()).isNotNull();
        }
    }
}
