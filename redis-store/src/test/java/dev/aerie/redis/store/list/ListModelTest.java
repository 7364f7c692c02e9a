package dev.aerie.redis.store.list;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordedValue;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.keyspace.RecordLayout;
import dev.aerie.redis.store.listpack.Listpacks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Does the same random things to a list and to an {@link ArrayList}. */
class ListModelTest {
    private static final String KEY = "list";
    private static final int ROUNDS = 12;
    private static final int STEPS_PER_ROUND = 600;

    private final List<Bytes> model = new ArrayList<>();
    private final TestStore test = new TestStore();
    private SplittableRandom random;
    private Supplier<Bytes> elementSupplier = this::element;

    @AfterEach
    void assertNoLeak() {
        test.assertNoLeak();
        test.close();
    }

    @ParameterizedTest
    @CsvSource({
        "-5, 0", "-2, 0", "-1, 0", "0, 0", "1, 0", "3, 0", "16, 0", "128, 0", "-1, 1", "3, 2"
    })
    void matchesTheModelAcrossEncodings(int limit, String compressDepth) {
        start(limit);
        test.configure("list-compress-depth", compressDepth);
        var encodings = new HashSet<String>();
        for (int round = 0; round < ROUNDS; round++) {
            for (int step = 0; step < STEPS_PER_ROUND; step++) {
                change(round % 3 == 0 ? 80 : round % 3 == 1 ? 50 : 25);
                try (var list = test.read(KEY, Type.LIST)) {
                    assertThat(list.exists()).isEqualTo(!model.isEmpty());
                    if (list.exists()) {
                        encodings.add(list.encoding());
                        checkReads(list);
                    }
                }
            }
            test.compactFully();
            assertMatchesModel(KEY, model);
        }
        assertThat(encodings).containsExactlyInAnyOrder("listpack", "quicklist");
    }

    @ParameterizedTest
    @CsvSource({"-2, 0", "-1, 0", "1, 0", "7, 0", "7, 1"})
    void snapshotIsUnaffectedByConcurrentWrites(int limit, int compressDepth) {
        start(limit);
        if (compressDepth > 0) {
            test.configure("list-compress-depth", Integer.toString(compressDepth));
            elementSupplier = this::createHalfCompressibleElement;
        }
        for (int round = 0; round < 4; round++) {
            fill(3_000);
            List<Bytes> before = List.copyOf(model);
            RecordingSink sink = test.beginSnapshot();
            change(100);
            drop(
                    round % 2 == 0 ? End.LEFT : End.RIGHT,
                    round < 2 ? 1_500 : round == 2 ? 0 : model.size());
            do {
                for (int step = 0; step < 100; step++) {
                    change(50);
                }
                test.finishLazyFree();
                test.compactFully();
            } while (test.store().runSnapshotSlice());

            assertThat(sink.get(KEY).sliced()).isTrue();
            assertThat(sink.get(KEY).value().unpacked()).isEqualTo(before);
            assertMatchesModel(KEY, model);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void exactlyTheInteriorNodesAreCompressed(int depth) {
        start(3);
        test.configure("list-compress-depth", Integer.toString(depth));
        elementSupplier = () -> Bytes.of("x".repeat(100 + 50 * random.nextInt(8)));
        for (int step = 0; step < 2_000; step++) {
            change(model.size() < 60 ? 80 : 40);
            if (!model.isEmpty()) {
                RecordedValue dump = test.dump(KEY);
                assertThat(dump.compressedIndexes())
                        .isEqualTo(
                                IntStream.range(depth, dump.elements().size() - depth)
                                        .boxed()
                                        .toList());
            }
        }
    }

    @Test
    void compressedListOutlivesTheSetting() {
        start(-2);
        test.configure("list-compress-depth", "1");
        fill(1_000);
        try (var list = test.read(KEY, Type.LIST)) {
            assertThat(list.memoryUsage())
                    .isLessThan(model.stream().mapToLong(Bytes::length).sum() / 4);
        }
        test.configure("list-compress-depth", "0");
        while (!model.isEmpty()) {
            change(10);
        }
        assertMatchesModel(KEY, model);
    }

    @Test
    void aCopyIsIndependentEvenOfAFrozenList() {
        start(-1);
        fill(3_000);
        test.beginSnapshot();
        change(100);
        List<Bytes> copied = List.copyOf(model);
        try (var source = test.read(KEY, Type.ANY);
                var target = test.write("copy", Type.ANY)) {
            source.copyTo(target);
        }
        for (int step = 0; step < 300; step++) {
            change(40);
        }
        test.finishSnapshot();

        assertMatchesModel("copy", copied);
        assertMatchesModel(KEY, model);
    }

    @ParameterizedTest
    @EnumSource
    void longListHasLowMemoryOverhead(End end) {
        int count = 200_000;
        Bytes element = Bytes.of("sixteen bytes...");
        try (var list = test.write(KEY, Type.LIST)) {
            for (int i = 0; i < count; i++) {
                list.push(end, element);
            }
            assertThat((double) list.memoryUsage() / count / Listpacks.bytesOf(element))
                    .isBetween(1.0, 1.015);
        }
    }

    @Test
    void queueMemoryIsStableUnderPushAndPop() {
        start(-2);
        Bytes element = Bytes.of("sixteen bytes...");
        try (var list = test.write(KEY, Type.LIST)) {
            for (int i = 0; i < 50_000; i++) {
                list.push(End.LEFT, element);
            }
            long accessStats = list.memoryUsage();
            for (int i = 0; i < 100_000; i++) {
                list.push(End.RIGHT, element);
                list.drop(End.LEFT, 1);
            }
            assertThat(list.memoryUsage()).isLessThan(accessStats + 20_000);
        }
    }

    @Test
    void anElementMayBeLongerThanARecord() {
        start(-2);
        fill(10);
        Bytes huge = Bytes.of(new byte[RecordLayout.MAX_VALUE_BYTES + 1]);
        try (var list = test.write(KEY, Type.LIST)) {
            list.insert(5, huge);
            assertThat(copyOf(list.get(5)).equals(huge)).isTrue();
            list.set(5, Bytes.of("short"));
            model.add(5, Bytes.of("short"));
            assertThat(list.memoryUsage()).isLessThan(100_000);
        }
        assertMatchesModel(KEY, model);
    }

    private void start(int limit) {
        random = new SplittableRandom(limit);
        test.configure("list-max-listpack-size", Integer.toString(limit));
    }

    private void fill(int count) {
        try (var list = test.write(KEY, Type.LIST)) {
            for (int i = 0; i < count; i++) {
                model.add(elementSupplier.get());
                list.push(End.RIGHT, model.getLast());
            }
        }
    }

    private void drop(End end, int count) {
        try (var list = test.write(KEY, Type.LIST)) {
            list.drop(end, count);
        }
        seenFrom(end).subList(0, Math.min(count, model.size())).clear();
    }

    private void change(int growthPercent) {
        End end = randomEnd();
        Bytes element = elementSupplier.get();
        boolean grows = model.isEmpty() || random.nextInt(100) < growthPercent;
        int choice = random.nextInt(10);
        try (var list = test.write(KEY, Type.LIST)) {
            if (grows && choice < 6) {
                list.push(end, element);
                seenFrom(end).addFirst(element);
            } else if (grows) {
                int index = random.nextInt(model.size() + 1);
                list.insert(index, element);
                model.add(index, element);
            } else if (choice < 3) {
                int index = random.nextInt(model.size());
                list.set(index, element);
                model.set(index, element);
            } else if (choice < 6) {
                remove(list, end, random.nextInt(1, 12));
            } else {
                drop(end, choice < 9 ? 1 : random.nextInt(20));
            }
        }
    }

    private void remove(ListValue list, End from, int limit) {
        Bytes element = model.get(random.nextInt(model.size()));
        int removed = 0;
        while (removed < limit && seenFrom(from).remove(element)) {
            removed++;
        }
        assertThat(list.remove(element, from, limit)).isEqualTo(removed);
    }

    private void checkReads(ListValue list) {
        End end = randomEnd();
        int index = random.nextInt(model.size());
        Bytes element = model.get(index);
        assertThat(list.size()).isEqualTo(model.size());
        assertThat(copyOf(list.peek(end))).isEqualTo(seenFrom(end).getFirst());
        assertThat(copyOf(list.get(index))).isEqualTo(element);
        var iterator = list.walk(end, Long.MAX_VALUE);
        assertThat(iterator.nextEqual(element)).isTrue();
        assertThat(iterator.index())
                .isEqualTo(end == End.LEFT ? model.indexOf(element) : model.lastIndexOf(element));
    }

    private void assertMatchesModel(String key, List<Bytes> expected) {
        try (var list = test.read(key, Type.LIST)) {
            assertThat(elementsOf(list.range(0, list.size()))).isEqualTo(expected);
            assertThat(elementsOf(list.walk(End.RIGHT, list.size())))
                    .isEqualTo(expected.reversed());
        }
        if (!expected.isEmpty()) {
            RecordedValue dump = test.dump(key);
            assertThat(dump.unpacked()).isEqualTo(expected);
            assertThat(dump.elements())
                    .hasSize(((Long) dump.parts().getFirst()).intValue())
                    .allMatch(node -> node.length() > Listpacks.EMPTY_BYTES);
        }
    }

    private List<Bytes> seenFrom(End end) {
        return end == End.LEFT ? model : model.reversed();
    }

    private End randomEnd() {
        return random.nextBoolean() ? End.LEFT : End.RIGHT;
    }

    private Bytes element() {
        int valueType = random.nextInt(100);
        if (valueType < 30) {
            return Bytes.of(
                    valueType < 20 ? valueType % 4 : random.nextLong() >> random.nextInt(64));
        }
        return Bytes.of(
                valueType < 60
                        ? "v".repeat(valueType % 3)
                        : "x".repeat(random.nextInt(valueType < 98 ? 400 : 40_000)));
    }

    private Bytes createHalfCompressibleElement() {
        var bytes = new byte[100];
        random.nextBytes(bytes);
        return Bytes.of(Arrays.copyOf(bytes, 200));
    }

    private static List<Bytes> elementsOf(ListValue.Cursor iterator) {
        var elements = new ArrayList<Bytes>();
        while (iterator.next()) {
            elements.add(copyOf(iterator.element()));
        }
        return elements;
    }

    private static Bytes copyOf(ByteSource source) {
        return new BytesBuilder().append(source);
    }
}
