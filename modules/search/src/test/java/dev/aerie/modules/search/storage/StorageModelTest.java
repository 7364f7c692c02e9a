package dev.aerie.modules.search.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Compares the structures with the JDK's collections while they grow past several splits and
 * shrink.
 */
class StorageModelTest {
    private static final int STEP_COUNT = 120_000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final MemoryCounter memory = new MemoryCounter();
    private final BlockHeap heap = new BlockHeap(memory);

    @Test
    void postingListsAgreeWithSortedMaps() {
        var lists = new PostingLists(heap);
        List<TreeMap<Integer, Integer>> model =
                Stream.generate(TreeMap<Integer, Integer>::new).limit(4).toList();
        var cursor = new PostingCursor();
        for (int step = 0; step < STEP_COUNT; step++) {
            int term = random.nextInt(model.size());
            TreeMap<Integer, Integer> postings = model.get(term);
            int document = random.nextInt(8 << (3 * term));
            if (shouldAdd(step)) {
                lists.put(term, document, step);
                postings.put(document, step);
            } else {
                assertThat(lists.remove(term, document))
                        .isEqualTo(postings.remove(document) != null && postings.isEmpty());
            }
            lists.open(term, cursor);
            for (int target = random.nextInt(500);
                    step % 20 == 0 && target < 5_000;
                    target += random.nextInt(1, 1 << random.nextInt(1, 12))) {
                Map.Entry<Integer, Integer> expected = postings.ceilingEntry(target);
                assertThat(cursor.seek(target))
                        .isEqualTo(expected == null ? IdAllocator.END : expected.getKey());
                assertThat(expected == null || cursor.getPayload() == expected.getValue()).isTrue();
            }
        }
        for (int term = 0; term < model.size(); term++) {
            assertThat(lists.getDocumentCount(term)).isEqualTo(model.get(term).size());
            for (int document : model.get(term).keySet()) {
                var _ = lists.remove(term, document);
            }
        }
        assertThat(memory.getByteCount()).isZero();
    }

    @Test
    void orderedIndexAgreesWithASortedSet() {
        var index = new OrderedIndex(memory, Integer::compare);
        var model = new TreeSet<Integer>();
        for (int step = 0; step < STEP_COUNT; step++) {
            int pair = random.nextInt(8_000);
            if (shouldAdd(step)) {
                index.add(pair / 400, pair % 400);
                model.add(pair);
            } else {
                index.remove(pair / 400, pair % 400);
                model.remove(pair);
            }
            if (step % 500 == 0) {
                List<Integer> actual = new ArrayList<>();
                for (OrderedIndex.Cursor cursor = index.seek(pair / 400, pair % 400);
                        cursor.next(); ) {
                    actual.add((int) cursor.getKey() * 400 + cursor.getId());
                }
                assertThat(actual).isEqualTo(List.copyOf(model.tailSet(pair)));
            }
        }
        model.forEach(pair -> index.remove(pair / 400, pair % 400));
        assertThat(memory.getByteCount()).isZero();
    }

    @Test
    void bytesTableAgreesWithAMapAndReusesTheLowestId() {
        var table = new BytesTable(heap);
        Map<Bytes, Integer> model = new HashMap<>();
        var ids = new BitSet();
        for (int step = 0; step < STEP_COUNT; step++) {
            int number = random.nextInt(30_000);
            Bytes string =
                    Bytes.of(number + "x".repeat(number % 1_000 == 0 ? number : number % 50));
            Integer id = model.get(string);
            assertThat(table.find(string)).isEqualTo(id == null ? BytesTable.ABSENT : id);
            if (id == null && shouldAdd(step)) {
                model.put(string, ids.nextClearBit(0));
                assertThat(table.add(string)).isEqualTo(ids.nextClearBit(0));
                ids.set(ids.nextClearBit(0));
            } else if (id != null && !shouldAdd(step)) {
                table.remove(id);
                model.remove(string);
                ids.clear(id);
            }
        }
        model.values().forEach(table::remove);
        assertThat(memory.getByteCount()).isLessThan(1_000);
    }

    private boolean shouldAdd(int step) {
        return random.nextInt(100) < (step < STEP_COUNT / 2 ? 80 : 2);
    }
}
