package dev.aerie.redis.store.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the tracked idempotent IDs with a linked map for each producer. */
class ProducerModelTest {
    private static final int DURATION_SECONDS = 2;

    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(5);
    private final Map<Bytes, LinkedHashMap<Bytes, StreamId>> model = new HashMap<>();

    private long sequence;

    @AfterEach
    void assertNoLeak() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 300})
    void agreesWithTheModel(int maxSize) {
        for (int round = 0; round < 12; round++) {
            recordRandomIds(2_000, 5, maxSize);
            store.compactFully();
            advanceTime(random.nextInt(1_500));
            try (var stream = store.write("s", Type.STREAM);
                    var copy = store.write("copy", Type.STREAM)) {
                stream.copyTo(copy);
                assertMatchesModel(stream);
                assertMatchesModel(copy);
            }
        }
    }

    @Test
    void snapshotIsPointInTime() {
        recordRandomIds(30_000, 200, 100);
        List<Object> before = store.dump("s").parts();
        RecordingSink sink = store.beginSnapshot();
        for (int i = 0; i < 3; i++) {
            recordRandomIds(3_000, 200, 100);
            advanceTime(800);
            store.store().runSnapshotSlice();
        }
        store.finishSnapshot();
        assertThat(sink.get("s").sliced()).isTrue();
        assertThat(sink.get("s").value().parts()).isEqualTo(before);
    }

    private void recordRandomIds(int count, int producerCount, int maxSize) {
        try (var stream = store.write("s", Type.STREAM)) {
            stream.configureIdempotence(DURATION_SECONDS, maxSize);
            for (int i = 0; i < count; i++) {
                Bytes producer = Bytes.of("p" + random.nextInt(producerCount));
                int number = random.nextInt(3 * maxSize);
                Bytes iid = Bytes.of(number + "x".repeat(number % 40));
                var iids = model.computeIfAbsent(producer, _ -> new LinkedHashMap<>());
                assertThat(stream.findIdempotentId(producer, iid)).isEqualTo(iids.get(iid));
                StreamId id = StreamId.of(store.now(), sequence++);
                stream.recordIdempotentId(producer, iid, id);
                iids.putLast(iid, id);
                if (iids.size() > maxSize) {
                    iids.pollFirstEntry();
                }
            }
        }
    }

    private void advanceTime(long millis) {
        store.advance(millis);
        store.expireFully();
        model.values()
                .forEach(iids ->
                        iids.values()
                                .removeIf(id ->
                                        id.millis() <= store.now() - DURATION_SECONDS * 1_000));
        model.values().removeIf(Map::isEmpty);
    }

    private void assertMatchesModel(StreamValue stream) {
        assertThat(stream.idempotenceInfo().producerCount()).isEqualTo(model.size());
        assertThat(stream.idempotenceInfo().trackedCount())
                .isEqualTo(model.values().stream().mapToLong(Map::size).sum());
        model.forEach((producer, iids) ->
                iids.forEach((iid, id) ->
                        assertThat(stream.findIdempotentId(producer, iid)).isEqualTo(id)));
    }
}
