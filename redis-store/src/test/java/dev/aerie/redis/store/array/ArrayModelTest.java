package dev.aerie.redis.store.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.rdb.RdbException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares arrays with a sorted map under seeded random changes. */
class ArrayModelTest {
    private static final String KEY = "array";

    private final TestStore test = new TestStore("array-slice-size", "256");
    private final SplittableRandom random = new SplittableRandom(1);
    private final TreeMap<Long, Bytes> model = new TreeMap<>(Long::compareUnsigned);

    @AfterEach
    void checkForLeaks() {
        test.assertNoLeak();
        test.close();
    }

    @ParameterizedTest
    @CsvSource({"10, 5, 600", "10, 5, 20000", "0, 0, 3000", "256, 255, 2000", "1, 0, 500000"})
    void matchesASortedMap(String maxSparseCount, String minDenseCount, int span) {
        test.configure("array-sparse-kmin", "0");
        test.configure("array-sparse-kmax", maxSparseCount);
        test.configure("array-sparse-kmin", minDenseCount);
        for (int growthPercent : new int[] {99, 30, 90, 0}) {
            for (int step = 0; step < 3_000; step++) {
                change(growthPercent, span);
            }
            test.compactFully();
            checkContent(KEY, model);
        }
    }

    @Test
    void snapshotHasTheContentOfItsStart() {
        for (int step = 0; step < 30_000; step++) {
            change(100, 40_000);
        }
        set(7, Bytes.of("long".repeat(200_000)));
        try (var array = test.write(KEY, Type.ARRAY)) {
            array.setInsertIndex(-1);
        }
        var frozen = new TreeMap<>(model);
        Bytes expected = test.dump(KEY).encoded();
        RecordingSink sink = test.beginSnapshot();
        int sliceCount = 0;
        while (test.store().runSnapshotSlice()) {
            if (++sliceCount == 2) {
                set(7, Bytes.of("replaced in the middle of its save"));
            }
            for (int step = 0; step < 500; step++) {
                change(80, 40_000);
            }
        }
        assertThat(sliceCount).isGreaterThan(10);
        assertThat(sink.get(KEY).value().encoded().equals(expected)).isTrue();
        checkContent(KEY, model);
        test.restore("restored", expected, 1_000);
        checkContent("restored", frozen);
        try (var array = test.read("restored", Type.ARRAY)) {
            assertThat(array.getInsertIndex()).isEqualTo(-1);
        }
    }

    @Test
    void copyOfAFrozenArrayOutlivesIt() {
        for (int step = 0; step < 10_000; step++) {
            change(100, 40_000);
        }
        Bytes expected = test.dump(KEY).encoded();
        RecordingSink sink = test.beginSnapshot();
        change(100, 40_000);
        try (var source = test.write(KEY, Type.ARRAY);
                var target = test.write("copy", Type.ANY)) {
            source.copyTo(target);
            assertThat(source.removeRange(0, ArrayValue.MAX_INDEX)).isEqualTo(model.size());
        }
        test.finishSnapshot();
        assertThat(sink.get(KEY).value().encoded().equals(expected)).isTrue();
        assertThat(test.store().isLazyFreeing()).isTrue();
        test.finishLazyFree();
        checkContent("copy", model);
        checkContent(KEY, new TreeMap<>());
    }

    @Test
    void compactionReleasesPagesAndKeepsTheContent() {
        for (int index = 0; index < 100_000; index++) {
            set(index * 40L, Bytes.of("element number " + index));
        }
        try (var array = test.write(KEY, Type.ARRAY)) {
            for (long first = 0; first < 4_000_000; first += 4_000) {
                array.removeRange(first, first + 3_500);
                model.subMap(first, true, first + 3_500, true).clear();
            }
        }
        long reclaimableBytes = test.store().reclaimableBytes();
        test.compactFully();
        assertThat(test.store().reclaimableBytes()).isLessThan(reclaimableBytes / 2);
        checkContent(KEY, model);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"-1234567890123456", "1234567.8901", "-0.000000000000000000001", "7 bytes"})
    void numbersAndShortStringsTakeOneWord(String element) {
        test.configure("array-slice-size", "4096");
        try (var array = test.write(KEY, Type.ARRAY)) {
            for (int index = 0; index < 40_960; index++) {
                array.set(index, Bytes.of(element));
            }
            assertThat(array.memoryUsage() / 40_960.0).isBetween(8.0, 8.6);
            assertThat(Bytes.copyOf(array.get(40_959))).hasToString(element);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1c0000, has no elements",
        "1c0102, flag is not 0 or 1",
        "1c010181ffffffffffffffff, index is out of range",
        "1c010081ffffffffffffffff000161, index is out of range",
        "1c010000040161, unknown tag",
        "1c01000003083132333435363738, longer than 7 bytes"
    })
    void corruptEncodingIsRejected(String hex, String cause) {
        assertThatThrownBy(() -> test.restore(KEY, Bytes.of(HexFormat.of().parseHex(hex)), 3))
                .isInstanceOf(RdbException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "000000000000f83f, 1.5",
        "0000000000005940, 100.0",
        "0000000000000080, -0.0",
        "030000000000f03f, 1.0"
    })
    void doubleOfRedisLoadsAsItsText(String hex, String expected) {
        test.restore(KEY, Bytes.of(HexFormat.of().parseHex("1c01000502" + hex)), 3);
        model.put(5L, Bytes.of(expected));
        checkContent(KEY, model);
    }

    private void set(long index, Bytes element) {
        try (var array = test.write(KEY, Type.ARRAY)) {
            assertThat(array.set(index, element)).isEqualTo(model.put(index, element) == null);
        }
    }

    /** Changes indexes near 0, on both sides of 2^63, or near the highest one. */
    private void change(int growthPercent, int span) {
        long base = new long[] {0, 0, Long.MAX_VALUE - span / 2, -span - 1_000L}[random.nextInt(4)];
        long first = base + random.nextInt(span);
        long last = first + (random.nextBoolean() ? 0 : random.nextInt(random.nextInt(1, 999)));
        if (random.nextInt(100) < growthPercent) {
            set(first, createElement());
            return;
        }
        NavigableMap<Long, Bytes> range = model.subMap(first, true, last, true);
        try (var array = test.write(KEY, Type.ARRAY)) {
            assertThat(readAll(array.scan(last, first)))
                    .isEqualTo(List.copyOf(range.reversed().entrySet()));
            assertThat(array.countRange(first, last)).isEqualTo(range.size());
            assertThat(array.removeRange(first, last)).isEqualTo(range.size());
            range.clear();
            assertThat(array.get(first)).isNull();
            assertThat(array.length()).isEqualTo(model.isEmpty() ? 0 : model.lastKey() + 1);
        }
    }

    private Bytes createElement() {
        var text = new StringBuilder();
        return switch (random.nextInt(5)) {
            case 0 -> Bytes.of(random.nextLong() >> random.nextInt(64));
            case 1 ->
                    Bytes.of((random.nextLong() >> random.nextInt(64)) + "." + random.nextInt(999));
            case 2 -> {
                random.ints(random.nextInt(40), 0, 8)
                        .forEach(i -> text.append("000019.-".charAt(i)));
                yield Bytes.of(text.substring(random.nextInt(text.length() + 1)));
            }
            case 3 -> Bytes.ofLatin1("\377\0a".repeat(4).substring(random.nextInt(13)));
            default ->
                    Bytes.of(
                            "x"
                                    .repeat(
                                            random.nextInt(300) == 0
                                                    ? random.nextInt(16_380, 16_388)
                                                    : random.nextInt(50)));
        };
    }

    private void checkContent(String key, NavigableMap<Long, Bytes> expected) {
        try (var array = test.read(key, Type.ARRAY)) {
            assertThat(array.exists()).isEqualTo(!expected.isEmpty());
            assertThat(array.size()).isEqualTo(expected.size());
            assertThat(readAll(array.scan(0, ArrayValue.MAX_INDEX)))
                    .isEqualTo(List.copyOf(expected.entrySet()));
            expected.forEach((index, element) ->
                    assertThat(Bytes.copyOf(array.get(index))).isEqualTo(element));
        }
    }

    private static List<Map.Entry<Long, Bytes>> readAll(ArrayValue.Cursor cursor) {
        var entries = new ArrayList<Map.Entry<Long, Bytes>>();
        while (cursor.next()) {
            entries.add(Map.entry(cursor.index(), Bytes.copyOf(cursor.element())));
        }
        return entries;
    }
}
