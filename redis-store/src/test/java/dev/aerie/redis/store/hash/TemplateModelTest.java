package dev.aerie.redis.store.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.spi.HashTemplates;
import dev.aerie.redis.store.unordered.RandomText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Applies random writes to template hashes and to maps, and compares content and template counts.
 */
class TemplateModelTest {
    private final TestStore store = new TestStore("hash-min-template-entries", "1");
    private final HashTemplates templates = store.store().hashTemplates();
    private final SplittableRandom random = new SplittableRandom(5);
    private final Map<String, Map<String, String>> model = new HashMap<>();

    @AfterEach
    void leaksNothing() {
        try (store) {
            store.assertNoLeak();
            assertThat(templates.keyCount()).isZero();
            assertThat(templates.usedBytes()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"4, 512, 100000", "12, 512, 30", "12, 0, 30", "300, 20, 100"})
    void actsLikeMapsThatShareTheirKeySets(int fieldRange, int maxListpackEntries, int longOneIn) {
        store.configure("hash-max-listpack-entries", Integer.toString(maxListpackEntries));
        for (int round = 0; round < 10; round++) {
            for (int step = 0; step < 600; step++) {
                change("k" + random.nextInt(200), fieldRange, longOneIn);
                model.values().removeIf(Map::isEmpty);
            }
            store.compactFully();
            var keySets = new HashSet<Set<String>>();
            model.forEach((key, fields) -> {
                assertThat(read(key)).isEqualTo(fields);
                store.restore("restored", store.dump(key).encoded(), 50);
                assertThat(read("restored")).isEqualTo(fields);
                store.delete("restored");
                keySets.add(fields.keySet());
            });
            assertThat(templates.keyCount()).isEqualTo(model.size());
            assertThat(templates.templateCount()).isEqualTo(keySets.size());
        }
    }

    private void change(String key, int fieldRange, int longOneIn) {
        Map<String, String> fields = model.computeIfAbsent(key, _ -> new HashMap<>());
        String otherKey = "other" + random.nextInt(20);
        try (var hash = store.write(key, Type.HASH)) {
            switch (random.nextInt(20)) {
                case 0 -> assertThat(hash.delete()).isEqualTo(!model.remove(key).isEmpty());
                case 1, 2 -> transfer(hash, otherKey, key);
                default -> {
                    for (int count = random.nextBoolean() ? 1 : random.nextInt(15);
                            count > 0;
                            count--) {
                        changeField(
                                hash,
                                fields,
                                RandomText.any(random, fieldRange, longOneIn),
                                RandomText.any(random, 1000, longOneIn));
                    }
                }
            }
        }
    }

    private void transfer(HashValue hash, String targetKey, String key) {
        try (var target = store.write(targetKey, Type.ANY)) {
            model.put(targetKey, new HashMap<>(model.get(key)));
            if (random.nextBoolean()) {
                hash.copyTo(target);
            } else {
                hash.moveTo(target);
                model.remove(key);
            }
        }
    }

    private void changeField(
            HashValue hash, Map<String, String> fields, String field, String value) {
        Bytes name = Bytes.of(field);
        ByteSource stored = hash.get(name);
        assertThat(stored == null ? null : Bytes.copyOf(stored).toString())
                .isEqualTo(fields.get(field));
        if (random.nextInt(3) == 0) {
            assertThat(hash.remove(name)).isEqualTo(fields.remove(field) != null);
        } else {
            assertThat(hash.put(name, Bytes.of(value))).isEqualTo(fields.put(field, value) == null);
        }
        assertThat(hash.size()).isEqualTo(fields.size());
    }

    private Map<String, String> read(String key) {
        var fields = new HashMap<String, String>();
        try (var hash = store.read(key, Type.HASH)) {
            assertThat(hash.encoding()).startsWith("template-");
            for (var cursor = hash.fields(); cursor.next(); ) {
                fields.put(
                        Bytes.copyOf(cursor.field()).toString(),
                        Bytes.copyOf(cursor.value()).toString());
            }
        }
        return fields;
    }

    @Test
    void compactionMovesTemplates() {
        for (int i = 0; i < 20_000; i++) {
            put("k" + i, "field" + i, "v");
        }
        for (int i = 0; i < 20_000; i++) {
            if (i % 20 != 0) {
                store.delete("k" + i);
            }
        }
        long reclaimableBytes = store.store().reclaimableBytes();
        store.compactFully();
        assertThat(store.store().reclaimableBytes()).isLessThan(reclaimableBytes / 4);
        for (int i = 0; i < 20_000; i += 20) {
            put("again", "field" + i, "v");
            assertThat(read("again")).isEqualTo(read("k" + i)).containsOnlyKeys("field" + i);
            store.delete("again");
        }
        assertThat(templates.templateCount()).isEqualTo(1_000);
    }

    @ParameterizedTest
    @CsvSource({"1, 1048576", "1048576, 1"})
    void hashAboveTheByteLimitIsPlain(int nameBytes, int valueBytes) {
        put("k", "a", "1");
        put("k", "f".repeat(nameBytes), "v".repeat(valueBytes));
        try (var hash = store.read("k", Type.HASH)) {
            assertThat(hash.encoding()).isEqualTo("hashtable");
            assertThat(hash.size()).isEqualTo(2);
        }
        assertThat(templates.templateCount()).isZero();
    }

    @Test
    void fieldTtlMakesAHashPlain() {
        put("k", "a", "1");
        try (var hash = store.write("k", Type.HASH)) {
            hash.setDeadline(Bytes.of("a"), Value.NO_DEADLINE);
            assertThat(hash.encoding()).isEqualTo("template-listpack");
            hash.setDeadline(Bytes.of("a"), store.now());
            assertThat(hash.encoding()).isEqualTo("listpackex");
        }
        assertThat(templates.templateCount()).isZero();
    }

    private void put(String key, String field, String value) {
        try (var hash = store.write(key, Type.HASH)) {
            hash.put(Bytes.of(field), Bytes.of(value));
        }
    }
}
