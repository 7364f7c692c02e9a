package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.DatasetObserver;
import dev.aerie.redis.store.spi.TrimProgress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClusterSlotsTest {
    private static final List<String> TAGS = List.of("{a}", "{b}", "{c}");

    @AutoClose
    private final TestStore test = new TestStore(1, true, "maxmemory-policy", "allkeys-random");

    private final Store store = test.store();
    private final ClusterSlots slots = store.slots();

    @Test
    void hiddenKeysAreNotScannedSampledExpiredOrEvicted() {
        slots.setHiddenSlots(getSlots("{a}"));
        test.set("{a}1", "v", test.now() + 1);
        test.set("{b}1", "v");
        test.advance(2);
        test.expireFully();
        List<String> scanned = new ArrayList<>();
        test.db().scan(0, 100, (key, _) -> scanned.add(key.toString()));

        assertThat(scanned).containsExactly("{b}1");
        assertThat(test.db().size()).isOne();
        assertThat(test.db().averageTtlMillis()).isZero();
        while (store.evictor().evictExcept(Set.of())) {}
        assertThat(test.db().randomKey()).isNull();
        assertThat(test.db().getStoredKeyCount()).isOne();

        slots.setHiddenSlots(new BitSet());
        test.expireFully();
        assertThat(test.db().getStoredKeyCount()).isZero();
    }

    @Test
    void observersReceiveKeysWhenRevealedAndDeletionsWhenTrimmed() {
        Set<String> indexedKeys = observeStrings();
        slots.setHiddenSlots(getSlots("{a}"));
        IntStream.range(0, 1_000).forEach(i -> test.set("{a}" + i, "v"));
        assertThat(indexedKeys).isEmpty();

        slots.setHiddenSlots(new BitSet());
        assertThat(slots.runRevealSlice()).as("more than one slice").isTrue();
        while (slots.runRevealSlice()) {}
        assertThat(indexedKeys).hasSize(1_000);

        assertThat(slots.trim(getSlots("{a}"))).isEqualTo(1_000);
        test.set("{a}7", "written after the trim");
        finishTrims();
        assertThat(indexedKeys).containsExactly("{a}7");
        test.assertNoLeak();
    }

    @Test
    void trimCorrectsAllCounts() {
        slots.setTracksMemory(true);
        test.set("{a}1", "x".repeat(100_000), test.now() + 1_000);
        test.set("{b}1", "v");
        try (Value value = test.write("{a}1", Type.ANY)) {
            Store.setNoEvict(value, true);
        }
        int slot = getSlots("{a}").nextSetBit(0);
        assertThat(slots.getMemoryUsage(slot)).isBetween(100_000L, 140_000L);

        slots.trim(getSlots("{a}"));
        assertThat(test.get("{a}1")).isNull();
        assertThat(test.db().size()).isOne();
        finishTrims();

        assertThat(
                        List.of(
                                slots.getMemoryUsage(slot),
                                test.db().expiringKeyCount(),
                                test.db().noEvictKeyCount()))
                .containsOnly(0L);
        assertThat(slots.getTrimProgress()).isEqualTo(new TrimProgress(0, 1, 0, 1, 1));
        test.assertNoLeak();
    }

    @Test
    void snapshotsOfSlotsAndOfAllKeysEqualTheModelDespiteWritesAndTrims() {
        var random = new SplittableRandom(1);
        Map<String, String> model = new HashMap<>();
        Runnable write =
                () -> {
                    String key = TAGS.get(random.nextInt(TAGS.size())) + random.nextInt(4_000);
                    model.put(key, "v" + random.nextInt());
                    test.set(key, model.get(key));
                };
        for (int round = 0; round < 12; round++) {
            IntStream.range(0, 8_000).forEach(_ -> write.run());
            String prefix = round % 3 == 2 ? "" : TAGS.get(random.nextInt(TAGS.size()));
            Map<String, String> expected = new HashMap<>(model);
            expected.keySet().removeIf(key -> !key.startsWith(prefix));
            var sink = new RecordingSink();
            if (prefix.isEmpty()) {
                store.beginSnapshot(sink);
            } else {
                store.beginSlotSnapshot(getSlots(prefix), sink);
            }
            while (store.isSnapshotting()) {
                IntStream.range(0, 200).forEach(_ -> write.run());
                if (random.nextBoolean()) {
                    String tag = TAGS.get(random.nextInt(TAGS.size()));
                    slots.trim(getSlots(tag));
                    model.keySet().removeIf(key -> key.startsWith(tag));
                    finishTrims();
                }
                store.runSnapshotSlice();
            }
            Map<String, String> saved = new HashMap<>();
            sink.keys()
                    .forEach((name, value) ->
                            saved.put(name.key().toString(), value.value().joined().toString()));
            assertThat(saved.equals(expected)).as("round %d", round).isTrue();
        }
        test.assertNoLeak();
    }

    private void finishTrims() {
        while (slots.hasTrimWork()) {
            slots.runTrimSlice(100);
        }
        test.finishLazyFree();
    }

    private static BitSet getSlots(String key) {
        var slots = new BitSet();
        slots.set(HashSlots.of(Bytes.of(key)));
        return slots;
    }

    private Set<String> observeStrings() {
        Set<String> keys = new HashSet<>();
        store.addObserver(
                new DatasetObserver() {
                    @Override
                    public boolean observes(Type<?> type) {
                        return type == Type.STRING;
                    }

                    @Override
                    public void onKeyChanged(
                            Dataset dataset,
                            int database,
                            Value value,
                            KeyspaceObserver.Cause cause) {
                        if (value.exists()) {
                            keys.add(value.key().toString());
                        } else {
                            keys.remove(value.key().toString());
                        }
                    }

                    @Override
                    public void onFlush(Dataset dataset, int database) {}

                    @Override
                    public void onSwap(Dataset dataset, int firstDatabase, int secondDatabase) {}
                });
        return keys;
    }
}
