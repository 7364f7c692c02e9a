package dev.aerie.redis.store.index;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import org.agrona.collections.LongArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HashIndexTest {
    private final SplittableRandom random = new SplittableRandom(2);
    private final Memory memory = new Memory();
    @AutoClose private final Allocator allocator = new Allocator(memory);
    private final KeyHasher hasher = new KeyHasher(3);
    private final ItemLayout items = new ItemLayout(memory, hasher, 0);
    private final HashIndex index = new HashIndex(memory, allocator, items);
    private final Map<Bytes, Long> model = new HashMap<>();
    private long root = index.create(0);

    @Test
    void matchesTheModelThroughSplitsAndMerges() {
        for (int insertPercent : new int[] {95, 50, 2, 80, 0}) {
            for (int step = 0; step < 40_000; step++) {
                int number = random.nextInt(20_000);
                Bytes key = Bytes.of(number % 100 == 0 ? "k".repeat(60) + number : "k" + number);
                assertEquals(model.getOrDefault(key, 0L), index.find(root, hasher.hash(key), key));
                if (model.containsKey(key)) {
                    remove(model.remove(key));
                }
                if (random.nextInt(100) < insertPercent) {
                    insert(key, random.nextBoolean() ? NO_DEADLINE : random.nextInt(1_000));
                }
            }
            compact();
            assertMatchesModel();
        }
        while (!index.freeSegment(root, this::free)) {}
        assertThat(allocator.usedBytes()).isZero();
    }

    @Test
    void shrinksToMinimumSizeWhenEmptiedInHashOrder() {
        long emptyBytes = allocator.usedBytes();
        for (int i = 0; i < 70_000; i++) {
            insert(Bytes.of(i), NO_DEADLINE);
        }
        all().forEach(this::remove);

        assertThat(allocator.usedBytes()).isEqualTo(emptyBytes);
    }

    @Test
    void collectsExactlyTheExpiredItems() {
        for (int i = 0; i < 10_000; i++) {
            insert(Bytes.of(i), i % 2 == 0 ? i : NO_DEADLINE);
        }
        for (int now = 0; now <= 10_000; now += 1_000) {
            long position = 0;
            do {
                var expiredItems = new LongArrayList();
                index.collectExpired(root, position, now, expiredItems);
                position = index.nextSegment(root, position);
                expiredItems.forEachOrderedLong(this::remove);
            } while (position != 0);
            assertThat(index.expiringSize(root)).isEqualTo(5_000 - now / 2);
            assertThat(index.size(root)).isEqualTo(10_000 - now / 2);
        }
        assertThat(index.earliestExpirationTime(root)).isEqualTo(ItemLayout.NEVER);
        assertThat(index.randomExpiringItem(root, random)).isZero();
    }

    @Test
    void samplesUniformlyFromSegmentsOfDifferentSizes() {
        for (int i = 0, kept = 0; kept < 4_000; i++) { // three times as many in the upper half
            if (hasher.hash(Bytes.of(i)) < 0 || i % 3 == 0) {
                insert(Bytes.of(i), NO_DEADLINE);
                kept++;
            }
        }
        long upper = all().stream().filter(item -> items.hashOf(item) < 0).count();
        var drawn = new LongSummaryStatistics();
        for (int i = 0; i < 40_000; i++) {
            drawn.accept(items.hashOf(index.randomItem(root, random)) < 0 ? 1 : 0);
        }
        assertEquals(upper / 4_000.0, drawn.getAverage(), 0.01);
    }

    @Test
    void spreadIterationVisitsEachItemOnceAndCoversTheHashSpaceEvenly() {
        for (int size : new int[] {0, 1, 20, 700, 1_900, 20_000}) {
            while (model.size() < size) {
                insert(Bytes.of(model.size()), NO_DEADLINE);
            }
            List<Long> isScanComplete = spread();
            assertThat(isScanComplete).hasSize(size);
            assertEquals(new HashSet<>(model.values()), new HashSet<>(isScanComplete));
            if (size >= 700) {
                int[] quarters = new int[4];
                isScanComplete
                        .subList(0, size / 4)
                        .forEach(item -> quarters[(int) (items.hashOf(item) >>> 62)]++);
                for (int count : quarters) {
                    assertThat(count).isBetween(size / 32, size / 8);
                }
            }
        }
    }

    private List<Long> spread() {
        var found = new LongArrayList();
        for (int pass = 0; pass < index.sampler().passCount(root); pass++) {
            index.sampler().collectSpread(root, pass, found);
        }
        return found;
    }

    private void assertMatchesModel() {
        assertThat(index.size(root)).isEqualTo(model.size());
        List<Long> isScanComplete = all();
        assertThat(isScanComplete).hasSize(model.size());
        assertEquals(new HashSet<>(model.values()), new HashSet<>(isScanComplete));
        List<Long> expiring = isScanComplete.stream().filter(items::hasExpiration).toList();
        assertThat(index.expiringSize(root)).isEqualTo(expiring.size());
        long earliest = index.earliestExpirationTime(root);
        for (long item : expiring) {
            assertTrue(earliest <= items.expirationTime(item));
            assertTrue(items.hasExpiration(index.randomExpiringItem(root, random)));
        }
    }

    private List<Long> all() {
        var found = new LongArrayList();
        long position = 0;
        do {
            position = index.scan(root, position, 1 + random.nextInt(3_000), found);
        } while (position != 0);
        return new ArrayList<>(found);
    }

    private void compact() {
        allocator.beginCompaction();
        root = index.relocateRoot(root);
        long position = 0;
        do {
            index.relocateSegment(root, position);
            position = index.nextSegment(root, position);
        } while (position != 0);
        model.replaceAll((key, item) -> {
            long moved = allocator.relocate(item, items.payload(item) - item);
            index.replace(root, hasher.hash(key), item, moved);
            return moved;
        });
    }

    private void insert(Bytes key, long expirationTime) {
        long item = allocator.allocate(items.headBytes(key.length(), expirationTime));
        items.writeHead(item, key, expirationTime, false);
        index.insert(root, hasher.hash(key), item, ItemLayout.toIndexTime(expirationTime));
        model.put(key, item);
    }

    private void remove(long item) {
        index.remove(root, items.hashOf(item), item);
        free(item);
    }

    private void free(long item) {
        allocator.free(item, items.payload(item) - item);
    }
}
