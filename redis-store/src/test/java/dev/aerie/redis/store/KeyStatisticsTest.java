package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.spi.HistogramKind;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The histograms and the index of no-evict keys, which the handles keep up to date. */
class KeyStatisticsTest {
    @Test
    void countsAKeyOnceWhenTwoHandlesChangeIt() {
        try (var test = new TestStore()) {
            var first = test.write("set", Type.SET);
            var second = test.write("set", Type.SET);
            first.add(Bytes.of("a"));
            second.add(Bytes.of("b"));
            first.close();
            second.add(Bytes.of("c"));
            second.add(Bytes.of("d"));
            second.close();

            assertThat(test.db().formatHistograms(HistogramKind.SIZE))
                    .isEqualTo(Map.of("distrib_sets_items", "4=1"));
            test.assertNoLeak();
        }
    }

    @Test
    void aFlushUnderAnOpenHandleLeavesNoCount() {
        try (var test = new TestStore()) {
            test.set("key", "old");
            try (var value = test.write("key", Type.STRING)) {
                value.set(Bytes.of("changed"));
                test.store().flush(0);
                value.set(Bytes.of("x"));
            }

            assertThat(test.db().formatHistograms(HistogramKind.SIZE))
                    .isEqualTo(Map.of("distrib_strings_sizes", "1=1"));
        }
    }

    @Test
    void matchesTheKeysAfterRandomChanges() {
        var random = new SplittableRandom(7);
        Set<String> noEvictKeys = new HashSet<>();
        try (var test =
                new TestStore("key-memory-histograms", "yes", "hash-max-listpack-entries", "8")) {
            for (int step = 0; step < 20_000; step++) {
                String key = "key" + random.nextInt(600);
                try (var hash = test.write(key, Type.HASH)) {
                    switch (random.nextInt(8)) {
                        case 0 -> {
                            hash.delete();
                            noEvictKeys.remove(key);
                        }
                        case 1, 2 -> {
                            boolean isNoEvict = random.nextInt(4) > 0;
                            if (hash.exists() && Store.setNoEvict(hash, isNoEvict)) {
                                assertThat(
                                                isNoEvict
                                                        ? noEvictKeys.add(key)
                                                        : noEvictKeys.remove(key))
                                        .isTrue();
                            }
                        }
                        case 3 ->
                                hash.setDeadline(
                                        random.nextBoolean() ? Value.NO_DEADLINE : Long.MAX_VALUE);
                        default -> {
                            for (int i = random.nextInt(1 << random.nextInt(8)); i >= 0; i--) {
                                hash.put(
                                        Bytes.of("field" + random.nextInt(500)),
                                        Bytes.of("v".repeat(random.nextInt(40))),
                                        Value.NO_DEADLINE);
                            }
                        }
                    }
                }
                if (step % 2_000 == 0) {
                    test.compactFully();
                    TestStore.assertHistogramsMatchKeys(test.db());
                }
            }

            assertThat(test.db().formatHistograms(HistogramKind.MEMORY))
                    .containsOnlyKeys("distrib_hashes_sizes");
            assertThat(scanNoEvictKeys(test.db())).isNotEmpty().isEqualTo(noEvictKeys);
            test.assertNoLeak();
        }
    }

    private static Set<String> scanNoEvictKeys(Database database) {
        Set<String> keys = new HashSet<>();
        long cursor = 0;
        do {
            cursor = database.scanNoEvictKeys(cursor, 10, key -> keys.add(key.toString()));
        } while (cursor != 0);
        return keys;
    }
}
