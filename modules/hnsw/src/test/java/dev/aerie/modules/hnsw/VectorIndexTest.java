package dev.aerie.modules.hnsw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorIndexTest {
    private static final VectorSpace SPACE = new VectorSpace(ElementType.INT8, 6, Metric.L2);

    private final RandomGenerator random = new SplittableRandom(1);
    private final Map<Integer, double[]> model = new HashMap<>();

    private EncodedVector createVector() {
        return TestVectors.encode(SPACE, TestVectors.createRandom(ElementType.INT8, 6, random));
    }

    private void putRandom(VectorIndex index, int id) {
        double[] elements = TestVectors.createRandom(ElementType.INT8, 6, random);
        model.put(id, elements);
        index.put(id, TestVectors.encode(SPACE, elements), 24);
    }

    private static List<Integer> getIds(Neighbors neighbors) {
        return IntStream.range(0, neighbors.size()).mapToObj(neighbors::getId).toList();
    }

    /** Checks that links are distinct and bidirectional, and that each level is connected. */
    private static void checkGraph(VectorReader index) {
        for (int level = 0; level <= index.getMaxLevel(); level++) {
            var unreached = new TreeSet<Integer>();
            for (int slot = 0; slot < index.size(); slot++) {
                if (index.getLevel(slot) >= level) {
                    unreached.add(slot);
                }
            }
            var queue = new ArrayDeque<>(List.of(unreached.removeFirst()));
            while (!queue.isEmpty()) {
                int slot = queue.pop();
                int[] links = index.getLinks(slot, level);
                assertThat(links).doesNotHaveDuplicates().doesNotContain(slot);
                for (int link : links) {
                    assertThat(
                                    Arrays.stream(index.getLinks(link, level))
                                            .anyMatch(back -> back == slot))
                            .isTrue();
                    if (unreached.remove(link)) {
                        queue.add(link);
                    }
                }
            }
            assertThat(unreached).as("unreachable at level %d", level).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 8})
    void searchesMatchABruteForceScanUnderRandomWrites(int m) {
        try (var index =
                m == 0 ? VectorIndex.createFlat(SPACE) : VectorIndex.createHnsw(SPACE, m)) {
            for (int removalPercent : new int[] {10, 50, 90}) {
                for (int i = 0; i < 1200; i++) {
                    int id = random.nextInt(800);
                    if (random.nextInt(100) < removalPercent) {
                        assertThat(index.remove(id)).isEqualTo(model.remove(id) != null);
                    } else {
                        putRandom(index, id);
                    }
                }
                assertThat(index.size()).isEqualTo(model.size());
                checkSearches(index);
                if (m > 0) {
                    checkGraph(index);
                }
            }
        }
    }

    private void checkSearches(VectorIndex index) {
        int foundCount = 0;
        for (int i = 0; i < 20; i++) {
            double[] elements = TestVectors.createRandom(ElementType.INT8, 6, random);
            int modulus = 1 + i % 3;
            IntPredicate filter = id -> id % modulus == 0;
            var distances = new HashMap<Integer, Double>();
            model.forEach((id, stored) ->
                    distances.put(id, TestVectors.computeDistance(Metric.L2, stored, elements)));
            List<Integer> expected =
                    model.keySet().stream()
                            .filter(filter::test)
                            .sorted(Comparator.comparing(distances::get))
                            .limit(10)
                            .toList();
            EncodedVector query = TestVectors.encode(SPACE, elements);
            Neighbors exact = index.search(new SearchRequest(query).filter(filter).exact(true));
            assertThat(getIds(exact)).isEqualTo(expected);
            for (var request :
                    List.of(
                            new SearchRequest(query).ef(30),
                            new SearchRequest(query).radius(exact.getDistance(9), 0.5))) {
                List<Integer> found = getIds(index.search(request.filter(filter)));
                assertThat(found)
                        .hasSizeLessThanOrEqualTo(10)
                        .allMatch(filter::test)
                        .isSortedAccordingTo(Comparator.comparing(distances::get));
                foundCount += (int) found.stream().filter(expected::contains).count();
            }
        }
        assertThat(foundCount).isGreaterThanOrEqualTo(390);
    }

    @Test
    void duplicatesKeepTheGraphConnected() {
        try (var index = VectorIndex.createHnsw(SPACE, 4)) {
            List<EncodedVector> vectors = Stream.generate(this::createVector).limit(3).toList();
            IntStream.range(0, 600).forEach(id -> index.put(id, vectors.get(id % 3), 10));
            checkGraph(index);
            IntStream.range(0, 300).forEach(index::remove);
            checkGraph(index);
        }
    }

    @Test
    void aSnapshotOutlivesChangesAndTheIndex() {
        var index = VectorIndex.createHnsw(SPACE, 4);
        IntStream.range(0, 500).forEach(id -> putRandom(index, id));
        EncodedVector query = createVector();
        List<Integer> expected = getIds(index.search(new SearchRequest(query).limit(50)));
        try (var snapshot = index.createSnapshot()) {
            var searches =
                    CompletableFuture.supplyAsync(() ->
                            IntStream.range(0, 20)
                                    .mapToObj(_ ->
                                            getIds(
                                                    snapshot.search(
                                                            new SearchRequest(query).limit(50))))
                                    .toList());
            IntStream.range(0, 500).forEach(id -> putRandom(index, id));
            index.close();
            assertThat(searches.join()).containsOnly(expected);
            checkGraph(snapshot);
        }
        assertThat(index.getMemoryUsage()).isZero();
        assertThat(index.getPagePool().getRetainedBytes()).isZero();
        assertThatIllegalStateException().isThrownBy(() -> index.contains(0));
    }

    @Test
    void shortSnapshotsAddNothingToWhatALongOneRetains() {
        try (var index = VectorIndex.createHnsw(SPACE, 4)) {
            IntStream.range(0, 200).forEach(id -> putRandom(index, id));
            long initialBytes = index.getMemoryUsage();
            try (var _ = index.createSnapshot()) {
                for (int id = 0; id < 100; id++) {
                    try (var _ = index.createSnapshot()) {
                        putRandom(index, id);
                    }
                }
                assertThat(index.getPagePool().getRetainedBytes()).isEqualTo(initialBytes);
            }
        }
    }

    @Test
    void aPlanSurvivesTheRemovalOfItsNeighbors() {
        try (var index = VectorIndex.createHnsw(SPACE, 4)) {
            IntStream.range(0, 50).forEach(id -> putRandom(index, id));
            EncodedVector vector = createVector();
            InsertPlan plan = index.planInsert(vector, 20);
            IntStream.range(0, 50).forEach(index::remove);
            IntStream.range(50, 100).forEach(id -> putRandom(index, id));
            index.put(0, vector, plan);
            checkGraph(index);
        }
    }

    @Test
    void removalsReleasePages() {
        try (var index = VectorIndex.createFlat(SPACE)) {
            EncodedVector vector = createVector();
            IntStream.range(0, 20_000).forEach(id -> index.put(id, vector, 0));
            long fullBytes = index.getMemoryUsage();
            IntStream.range(0, 20_000).filter(id -> id % 100 != 0).forEach(index::remove);
            assertThat(index.getMemoryUsage()).isLessThan(fullBytes / 5);
        }
    }

    @Test
    void aSearchCanBeCancelled() {
        try (var index = VectorIndex.createHnsw(SPACE, 4)) {
            IntStream.range(0, 100).forEach(id -> putRandom(index, id));
            for (boolean isExact : new boolean[] {false, true}) {
                var request = new SearchRequest(createVector()).exact(isExact);
                assertThat(index.search(request).isCancelled()).isFalse();
                assertThat(index.search(request.cancelWhen(() -> true)).isCancelled()).isTrue();
            }
        }
    }
}
