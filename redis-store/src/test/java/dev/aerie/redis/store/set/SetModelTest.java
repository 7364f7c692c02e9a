package dev.aerie.redis.store.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordedValue;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.unordered.RandomText;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetModelTest {
    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(7);
    private final Set<String> model = new HashSet<>();

    @AfterEach
    void assertNoLeak() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "200, 0, intset",
        "3000, 0, hashtable",
        "80, 1000, listpack",
        "80, 40, hashtable",
        "9000, 50, hashtable"
    })
    void actsLikeAHashSet(int range, int longOneIn, String lastEncoding) {
        for (int round = 0; round < 12; round++) {
            Set<String> frozen = Set.copyOf(model);
            RecordingSink sink = store.beginSnapshot();
            for (int i = 0; i < range / 4 + 50; i++) {
                boolean integersOnly = longOneIn == 0 || round == 0;
                change(
                        integersOnly
                                ? RandomText.integer(random, range)
                                : RandomText.any(random, range, longOneIn));
                if (i % 300 == 299) {
                    store.store().runSnapshotSlice();
                }
            }
            store.finishSnapshot();
            assertContains(saved(sink.get("s")), frozen);
            store.compactFully();
            assertListingsMatch();
        }
        try (var set = store.read("s", Type.SET)) {
            assertThat(set.encoding()).isEqualTo(lastEncoding);
        }
    }

    private void change(String member) {
        Bytes bytes = Bytes.of(member);
        try (var set = store.write("s", Type.SET)) {
            switch (random.nextInt(8)) {
                case 0 -> assertThat(set.remove(bytes)).isEqualTo(model.remove(member));
                case 1 -> assertThat(set.contains(bytes)).isEqualTo(model.contains(member));
                case 2 ->
                        assertThat(model.isEmpty() || model.remove(set.pop().toString())).isTrue();
                default -> assertThat(set.add(bytes)).isEqualTo(model.add(member));
            }
            assertThat(set.size()).isEqualTo(model.size());
        }
    }

    private void assertListingsMatch() {
        try (var set = store.read("s", Type.SET);
                var copy = store.db().scratch(Type.SET)) {
            set.copyTo(copy);
            assertContains(list(copy.members()), model);

            var scanned = new ArrayList<String>();
            long cursor = 0;
            do {
                cursor = set.scan(cursor, 10, member -> scanned.add(member.toString()));
            } while (cursor != 0);
            assertContains(scanned, model);

            for (int count : new int[] {0, 1, model.size() / 10, model.size() / 2, 1 << 20}) {
                var sample = new HashSet<>(list(set.sample(count)));
                assertThat(sample).hasSize(Math.min(count, model.size()));
                assertThat(model.containsAll(sample)).isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"'', 40, 1", "m, 40, 1", "m, 40, 30", "m, 200, 10", "m, 200, 150"})
    void samplesMembersUniformly(String prefix, int size, int sampleSize) {
        int expected = 400;
        var sampled = new HashMap<String, Integer>();
        var drawn = new HashMap<String, Integer>();
        try (var set = store.write("s", Type.SET)) {
            IntStream.range(0, size).forEach(i -> set.add(Bytes.of(prefix + i)));
            for (int i = 0; i < expected * size / sampleSize; i++) {
                list(set.sample(sampleSize)).forEach(m -> sampled.merge(m, 1, Integer::sum));
            }
            var draws = set.draws();
            for (int i = 0; i < expected * size && draws.next(); i++) {
                drawn.merge(draws.member().toString(), 1, Integer::sum);
            }
        }
        for (var counts : List.of(sampled, drawn)) {
            assertThat(counts.values()).hasSize(size).allMatch(n -> Math.abs(n - expected) < 100);
        }
    }

    @Test
    void convertsToHashtableBeforeTheRecordOverflows() {
        store.configure("set-max-listpack-value", "100000000");
        try (var set = store.write("s", Type.SET)) {
            for (int i = 0; i < 20; i++) {
                set.add(Bytes.of("x".repeat(1 << 20) + i));
            }
            assertThat(set.size()).isEqualTo(20);
            assertThat(set.encoding()).isEqualTo("hashtable");
        }
    }

    private static void assertContains(List<String> listed, Set<String> expected) {
        assertThat(listed).hasSameSizeAs(expected);
        assertThat(new HashSet<>(listed)).isEqualTo(expected);
    }

    private static List<String> list(SetValue.Cursor members) {
        var listed = new ArrayList<String>();
        while (members.next()) {
            listed.add(members.member().toString());
        }
        return listed;
    }

    private static List<String> saved(RecordingSink.SavedValue saved) {
        if (saved == null) {
            return List.of();
        }
        RecordedValue value = saved.value();
        return switch (value.rdbType()) {
            case SetRdbTypes.INTSET -> integersOf(value.joined());
            case SetRdbTypes.LISTPACK -> value.unpacked().stream().map(Bytes::toString).toList();
            default -> value.elements().stream().map(Bytes::toString).toList();
        };
    }

    private static List<String> integersOf(Bytes intset) {
        var buffer = ByteBuffer.wrap(intset.toArray()).order(ByteOrder.LITTLE_ENDIAN);
        int width = buffer.getInt();
        var integers = new long[buffer.getInt()];
        Arrays.setAll(
                integers,
                _ ->
                        width == 2
                                ? buffer.getShort()
                                : width == 4 ? buffer.getInt() : buffer.getLong());
        assertThat(buffer.remaining()).isZero();
        assertThat(integers).isSorted();
        return Arrays.stream(integers).mapToObj(Long::toString).toList();
    }
}
