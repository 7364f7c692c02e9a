package dev.aerie.redis.store.chunk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.store.keyspace.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChunkTreeTest {
    private final StoreContext context = new StoreContext(_ -> {}, new SplittableRandom(1));
    private final ChunkTree trees = new ChunkTree(context);
    private final long tree = trees.create(ChunkTree.HEADER_BYTES);
    private final TreeMap<Long, Long> model = new TreeMap<>(Long::compareUnsigned);

    @AfterEach
    void freeTree() {
        assertThat(trees.getBytes(tree)).isEqualTo(context.usedBytes());
        var freedValues = new ArrayList<Long>();
        boolean isFreed = false;
        while (!isFreed) {
            int previousCount = freedValues.size();
            isFreed =
                    trees.freeSlice(
                            tree,
                            ChunkTree.HEADER_BYTES,
                            100,
                            value -> freedValues.add(value) ? 1 : 0);
            assertThat(freedValues.size() - previousCount).isLessThanOrEqualTo(100);
        }
        assertThat(freedValues.reversed()).isEqualTo(List.copyOf(model.values()));
        assertThat(context.usedBytes()).isZero();
        context.allocator().close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 300, 5_000, 150_000, Long.MAX_VALUE})
    void matchesASortedMap(long keyBound) {
        var random = new SplittableRandom(keyBound);
        for (int insertPercent : new int[] {95, 5, 50}) {
            for (int step = 0; step < 70_000; step++) {
                long key = random.nextLong(keyBound) * (keyBound == Long.MAX_VALUE ? 2 : 1);
                Long ceiling = model.ceilingKey(key);
                if (random.nextInt(100) < insertPercent) {
                    insertIfAbsent(key);
                } else if (ceiling != null) {
                    trees.remove(tree, ceiling);
                    model.remove(ceiling);
                }
                if (step % 16 == 0) {
                    checkSearches(key + step % 3);
                }
            }
            checkIteration();
        }
    }

    @Test
    void appendingFillsTheNodes() {
        for (long key = 0; key < 100_000; key++) {
            insertIfAbsent(key);
        }
        assertThat(trees.getBytes(tree)).isLessThan(1_630_000);
        checkIteration();
    }

    @Test
    void keysMayArriveInDescendingOrder() {
        for (long key = 100_000; key >= 0; key--) {
            insertIfAbsent(key);
        }
        assertThat(trees.getBytes(tree)).isLessThan(2_100_000);
        checkIteration();
    }

    private void insertIfAbsent(long key) {
        if (model.putIfAbsent(key, ~key) == null) {
            trees.insert(tree, key, ~key);
        }
    }

    private void checkSearches(long key) {
        assertThat(getKeyOrNull(trees.find(tree, key)))
                .isEqualTo(model.containsKey(key) ? key : null);
        assertThat(getKeyOrNull(trees.findCeiling(tree, key))).isEqualTo(model.ceilingKey(key));
        assertThat(getKeyOrNull(trees.findFloor(tree, key))).isEqualTo(model.floorKey(key));
    }

    private Long getKeyOrNull(long entry) {
        return entry == 0 ? null : trees.getKey(entry);
    }

    private void checkIteration() {
        assertThat(trees.getSize(tree)).isEqualTo(model.size());
        assertThat(readValues(0, false)).isEqualTo(List.copyOf(model.values()));
        assertThat(readValues(-1, true)).isEqualTo(List.copyOf(model.reversed().values()));
    }

    private List<Long> readValues(long startKey, boolean isDescending) {
        var values = new ArrayList<Long>();
        for (var cursor = new ChunkCursor(trees).open(tree, startKey, isDescending);
                cursor.next(); ) {
            values.add(cursor.getValue());
        }
        return values;
    }
}
