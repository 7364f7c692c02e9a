package dev.aerie.redis.store.sortedset;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordedValue;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.sortedset.SortedSetModel.Scored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedSetModelTest {
    private static final double[] ODD_SCORES = {
        NEGATIVE_INFINITY, POSITIVE_INFINITY, Double.MAX_VALUE, Double.MIN_VALUE, 0x1p62, 5e18, 0
    };

    /** Enough for a tree with two levels of branches. */
    private static final int MANY = 12_000;

    /** How scores are drawn. */
    enum Scores {
        SPREAD,
        TIED,
        EQUAL,
        INTEGERS,
        ASCENDING
    }

    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(1);
    private final SortedSetModel model = new SortedSetModel();
    private Scores scores = Scores.SPREAD;
    private int names = 2 * MANY;
    private int nextAscendingScore;

    @AfterEach
    void assertNoLeak() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "40, SPREAD",
        "40, TIED",
        "40, EQUAL",
        "400, SPREAD",
        "400, TIED",
        "24000, SPREAD",
        "24000, TIED",
        "24000, EQUAL",
        "24000, INTEGERS",
        "24000, ASCENDING"
    })
    void agreesWithTheModelWhileItGrowsAndShrinks(int names, Scores scores) {
        this.names = names;
        this.scores = scores;
        for (int round = 0; round < (names < MANY ? 10 : 1); round++) {
            fill(names / 2);
            assertSameAsModel("z");
            for (int step = 0; step < 300; step++) {
                change(3);
                query();
            }
            assertSameAsModel("z");
            while (!model.ordered.isEmpty()) {
                change(names / 50 + 5);
                query();
            }
            assertThat(store.db().size()).isZero();
        }
    }

    @Test
    void survivesCompactionUnderWrites() {
        // Sets that grow side by side share spans, which the other's deletion leaves sparse.
        for (int i = 0; i < 2 * MANY; i++) {
            put(member(), score());
            try (var other = store.write("other", Type.SORTED_SET)) {
                other.put(Bytes.of("m" + i), i);
            }
        }
        store.delete("other");
        store.finishLazyFree();
        while (store.store().runCompactionSlice()) {
            change(10);
            query();
        }
        assertSameAsModel("z");
    }

    @Test
    void savesTheSetAsItWasWhenTheSnapshotBegan() {
        fill(MANY);
        var before = Map.copyOf(model.scores);
        var sink = store.beginSnapshot();
        while (store.store().runSnapshotSlice()) {
            IntStream.range(0, 40).forEach(_ -> change(50));
        }
        assertThat(sink.get("z").sliced()).isTrue();
        assertEquals(before, scoresOf(sink.get("z").value()));
        assertEquals(model.scores, scoresOf(store.dump("z")));
    }

    @Test
    void savesAnUnchangedSetInAscendingOrder() {
        fill(MANY);
        var sink = store.beginSnapshot();
        while (store.store().runSnapshotSlice()) {}

        assertEquals(
                model.ordered.stream().map(Scored::member).toList(),
                List.copyOf(scoresOf(sink.get("z").value()).keySet()));
    }

    @ParameterizedTest
    @CsvSource({"SPREAD", "TIED", "EQUAL", "INTEGERS"})
    void putAllAgreesWithTheModel(Scores scores) {
        this.scores = scores;
        var planned = new SortedSetModel();
        IntStream.range(0, MANY)
                .forEach(i ->
                        planned.put(
                                Bytes.of(i % 500 == 0 ? "x".repeat(200) + i : "p" + i), score()));
        var runs = new ArrayList<List<Scored>>();
        for (int from = 0, to; from < MANY; from = to) {
            to = Math.min(from + random.nextInt(1, 150), MANY);
            var run = new ArrayList<>(planned.ordered.subList(from, to));
            switch (random.nextInt(10)) {
                case 0 -> run.add(new Scored(run.getFirst().member(), run.getLast().score() + 1));
                case 1 ->
                        run.set(
                                0,
                                new Scored(
                                        Bytes.of("p" + random.nextInt(MANY)),
                                        run.getFirst().score()));
                case 2 -> Collections.swap(run, 0, run.size() - 1);
                default -> {}
            }
            runs.add(run);
        }
        Collections.shuffle(runs, random);
        runs.subList(0, runs.size() / 2).forEach(this::putAll);
        var before = Map.copyOf(model.scores);
        var sink = store.beginSnapshot();
        for (List<Scored> run : runs.subList(runs.size() / 2, runs.size())) {
            putAll(run);
            change(3);
        }
        while (store.store().runSnapshotSlice()) {}

        assertEquals(before, scoresOf(sink.get("z").value()));
        assertSameAsModel("z");
    }

    private void putAll(List<Scored> run) {
        var entries =
                new SortedSetValue.Entries() {
                    @Override
                    public int count() {
                        return run.size();
                    }

                    @Override
                    public Bytes member(int index) {
                        return run.get(index).member();
                    }

                    @Override
                    public double score(int index) {
                        return run.get(index).score();
                    }
                };
        int sizeBefore = model.ordered.size();
        run.forEach(scored -> model.put(scored.member(), scored.score()));
        try (var set = store.write("z", Type.SORTED_SET)) {
            set.expect(MANY, 0);
            assertEquals(model.ordered.size() - sizeBefore, set.putAll(entries));
        }
    }

    @Test
    void aCopyIsIndependent() {
        fill(MANY);
        try (var source = store.read("z", Type.ANY);
                var target = store.write("copy", Type.ANY)) {
            source.copyTo(target);
        }
        store.delete("z");
        store.finishLazyFree();
        assertSameAsModel("copy");
    }

    @Test
    void aCopyMadeDuringASnapshotIsSavedByTheNext() {
        fill(MANY);
        store.beginSnapshot();
        change(50);
        try (var source = store.read("z", Type.ANY);
                var target = store.write("copy", Type.ANY)) {
            source.copyTo(target);
        }
        while (store.store().runSnapshotSlice()) {}
        var sink = store.beginSnapshot();
        while (store.store().runSnapshotSlice()) {}
        assertEquals(model.scores, scoresOf(sink.get("copy").value()));
    }

    @ParameterizedTest
    @CsvSource({"m5, 1000", "m5, 99", "a, 99", "z, NaN", "z, 98"})
    void replacementRejectsARepeatedOrMisplacedMember(String lastMember, double lastScore) {
        var source =
                new SortedSetValue.Cursor() {
                    private int index = -1;

                    @Override
                    public boolean next() {
                        return ++index <= 100;
                    }

                    @Override
                    public double score() {
                        return index < 100 ? index : lastScore;
                    }

                    @Override
                    public Bytes member() {
                        return Bytes.of(index < 100 ? "m" + index : lastMember);
                    }

                    @Override
                    public Bytes memberBytes() {
                        return member();
                    }
                };
        try (var set = store.write("z", Type.SORTED_SET)) {
            assertThatIllegalArgumentException().isThrownBy(() -> set.replaceWith(source, 0));
            assertThat(set.exists()).isFalse();
        }
    }

    @Test
    void scanReturnsEveryStableMember() {
        fill(2_000);
        var missed = new HashMap<>(model.scores);
        long cursor = 0;
        do {
            try (var set = store.write("z", Type.SORTED_SET)) {
                cursor = set.scan(cursor, 10, missed::remove);
                IntStream.range(0, 10).forEach(_ -> set.put(Bytes.of("n" + random.nextLong()), 1));
            }
        } while (cursor != 0);
        assertThat(missed).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"ASCENDING, 23", "DESCENDING, 23", "INTEGERS, 28", "FRACTIONS, 34"})
    void storesMembersCompactly(String order, double maxBytesPerMember) {
        long before = store.store().usedBytes();
        try (var set = store.write("z", Type.SORTED_SET)) {
            for (int i = 0; i < MANY; i++) {
                double score =
                        switch (order) {
                            case "ASCENDING" -> i;
                            case "DESCENDING" -> -i;
                            case "INTEGERS" -> random.nextInt();
                            default -> random.nextDouble();
                        };
                set.put(Bytes.of("customer:" + (1_000_000 + i)), score);
            }
        }
        assertThat((double) (store.store().usedBytes() - before) / MANY)
                .isLessThan(maxBytesPerMember);
    }

    @Test
    void keepsEveryScoreExactly() {
        double[] values = {-0.0, 127, 128, -129, 0x1p53, -0x1p53, 0x1p53 + 2, 0x1p31, 0.1, -0x1p63};
        for (double other : values) {
            try (var set = store.write("z" + other, Type.SORTED_SET)) {
                set.expect(MANY, 1);
                set.put(Bytes.of("zero"), 0);
                for (double score : values) {
                    set.put(Bytes.of("first"), other);
                    set.put(Bytes.of("second"), score);
                    assertEquals(other, set.score(Bytes.of("first")));
                    assertEquals(score, set.score(Bytes.of("second")));
                }
            }
        }
    }

    @Test
    void packsScoresAsRedisDoes() {
        put(Bytes.of("b"), 1.5);
        put(Bytes.of("7"), -0.0);
        put(Bytes.of("a"), POSITIVE_INFINITY);
        put(Bytes.of("c"), 1e30);
        assertThat(store.dump("z").unpacked())
                .map(Bytes::toString)
                .containsExactly("7", "0", "b", "1.5", "c", "1e+30", "a", "inf");
    }

    @Test
    void convertsAtTheLimitsAndPacksAgainOnRequest() {
        try (var set = store.write("z", Type.SORTED_SET)) {
            IntStream.range(0, 128).forEach(i -> set.put(Bytes.of(i), i));
            assertThat(set.encoding()).isEqualTo("listpack");
            set.put(Bytes.of(128), 0);
            set.packIfSmall();
            assertThat(set.encoding()).isEqualTo("btree");
            set.removeRange(0, 2);
            var members = SortedSetModel.drain(set.ascending(0, 127));
            set.packIfSmall();
            assertThat(set.encoding()).isEqualTo("listpack");
            assertThat(SortedSetModel.drain(set.ascending(0, 127))).isEqualTo(members);
            set.put(Bytes.of("x".repeat(65)), 0);
            set.packIfSmall();
            assertThat(set.encoding()).isEqualTo("btree");
        }
    }

    @Test
    void convertsBeforeItOutgrowsARecord() {
        store.configure("zset-max-listpack-value", "100mb");
        try (var set = store.write("z", Type.SORTED_SET)) {
            set.put(Bytes.of(new byte[5 << 20]), 1);
            assertThat(set.encoding()).isEqualTo("listpack");
            set.put(Bytes.of(new byte[4 << 20]), 1);
            set.packIfSmall();
            assertThat(set.encoding()).isEqualTo("btree");
            assertThat(set.size()).isEqualTo(2);
        }
    }

    private Bytes member() {
        int name = random.nextInt(names);
        return Bytes.of(
                name % 3 == 0
                        ? "" + name
                        : name % 20 == 19 ? "x".repeat(name % 140) + name : "m" + name);
    }

    private double score() {
        return switch (scores) {
            case EQUAL -> 7;
            case TIED -> random.nextInt(-3, 4) / 2.0;
            case SPREAD ->
                    random.nextInt(20) == 0
                            ? ODD_SCORES[random.nextInt(ODD_SCORES.length)]
                            : random.nextInt(-1_000_000, 1_000_000) / 4.0;
            case INTEGERS -> random.nextLong() >> random.nextInt(10, Long.SIZE);
            case ASCENDING -> nextAscendingScore++;
        };
    }

    private void fill(int size) {
        while (model.ordered.size() < size) {
            put(member(), score());
        }
    }

    private void put(Bytes member, double score) {
        try (var set = store.write("z", Type.SORTED_SET)) {
            assertEquals(model.put(member, score), set.put(member, score));
        }
    }

    private void change(int longestRange) {
        put(member(), score());
        try (var set = store.write("z", Type.SORTED_SET)) {
            Bytes member = member();
            assertEquals(model.remove(member), set.remove(member));
            int size = model.ordered.size();
            int from = random.nextInt(4) == 0 ? 0 : random.nextInt(size + 1);
            int to = Math.min(size, from + random.nextInt(longestRange));
            model.removeRange(from, to);
            set.removeRange(from, to);
        }
    }

    private void query() {
        try (var set = store.read("z", Type.SORTED_SET)) {
            assertEquals(model.ordered.size(), set.size());
            Bytes member = member();
            assertEquals(model.score(member), set.score(member));
            assertEquals(model.rank(member), set.rank(member));
            double score = score();
            assertEquals(
                    model.countWhile(own -> own.score() < score), set.countBelow(score, false));
            assertEquals(
                    model.countWhile(own -> own.score() <= score), set.countBelow(score, true));
            if (scores == Scores.EQUAL) {
                assertEquals(
                        model.countWhile(own -> own.member().compareTo(member) < 0),
                        set.countBelow(member, false));
                assertEquals(
                        model.countWhile(own -> own.member().compareTo(member) <= 0),
                        set.countBelow(member, true));
            }
            int from = random.nextInt(model.ordered.size() + 1);
            assertSameRange(set, from, Math.min(model.ordered.size(), from + random.nextInt(100)));
        }
    }

    private void assertSameRange(SortedSetValue set, int from, int to) {
        var expected = model.ordered.subList(from, to);
        assertEquals(expected, SortedSetModel.drain(set.ascending(from, to)));
        assertEquals(expected.reversed(), SortedSetModel.drain(set.descending(from, to)));
    }

    private void assertSameAsModel(String key) {
        try (var set = store.read(key, Type.SORTED_SET)) {
            assertSameRange(set, 0, model.ordered.size());
            for (int rank = 0; rank < model.ordered.size(); rank++) {
                assertEquals(rank, set.rank(model.ordered.get(rank).member()));
            }
        }
    }

    private static Map<Object, Object> scoresOf(RecordedValue value) {
        List<Object> parts = value.parts();
        assertThat(parts).hasSize(1 + 2 * ((Long) parts.getFirst()).intValue());
        var saved = new LinkedHashMap<>();
        for (int i = 1; i < parts.size(); i += 2) {
            saved.put(parts.get(i), Double.longBitsToDouble((Long) parts.get(i + 1)));
        }
        return saved;
    }
}
