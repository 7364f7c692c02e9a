package dev.aerie.redis.store.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.rdb.RdbFlavour;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Compares {@link ConsumerGroup#pendingByAge} with a stable sort of the deliveries by time. */
class DeliveryOrderTest {
    private static final Bytes NAME = Bytes.of("name");
    private static final long NACKED_TIME = 0;

    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(3);
    private final LinkedHashMap<StreamId, Long> deliveryTimes = new LinkedHashMap<>();
    private long lastMillis = 1;
    private long now = 1_000;

    @BeforeEach
    void createConsumer() {
        try (var stream = store.write("s", Type.STREAM)) {
            stream.createGroup(NAME).createConsumer(NAME, now);
        }
    }

    @AfterEach
    void assertNoLeak() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @Test
    void agreesWithTheModel() {
        for (int round = 0; round < 300; round++) {
            changeRandomly(round < 200 ? 3 : 60);
            if (round % 50 == 49) {
                store.compactFully();
            }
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
        changeRandomly(20_000);
        List<Object> before = store.dump("s").parts();
        RecordingSink sink = store.beginSnapshot();
        for (int i = 0; i < 4; i++) {
            changeRandomly(1_000);
            store.store().runSnapshotSlice();
        }
        store.finishSnapshot();
        assertThat(sink.get("s").sliced()).isTrue();
        assertThat(sink.get("s").value().parts()).isEqualTo(before);
    }

    private void changeRandomly(int changeCount) {
        try (var stream = store.write("s", Type.STREAM)) {
            ConsumerGroup group = stream.group(NAME);
            for (int i = 0; i < changeCount; i++) {
                now += random.nextInt(2);
                StreamId id = StreamId.of(1 + random.nextLong(lastMillis), 0);
                switch (random.nextInt(6)) {
                    case 0, 1 -> assign(group, StreamId.of(++lastMillis, 0), now);
                    case 2 -> assign(group, id, now - random.nextLong(3) * random.nextLong(50));
                    case 3 -> {
                        stream.nack(group, id, 1);
                        deliveryTimes.putLast(id, NACKED_TIME);
                    }
                    default ->
                            assertThat(group.acknowledge(id))
                                    .isEqualTo(deliveryTimes.remove(id) != null);
                }
            }
        }
    }

    private void assign(ConsumerGroup group, StreamId id, long time) {
        group.consumer(NAME).assign(id, time, 1);
        deliveryTimes.putLast(id, time);
    }

    private void assertMatchesModel(StreamValue stream) {
        ConsumerGroup group = stream.group(NAME);
        var actual = new ArrayList<StreamId>();
        ConsumerGroup.PendingCursor cursor = group.pendingByAge();
        for (var pending = cursor.next(); pending != null; pending = cursor.next()) {
            actual.add(pending.id().copy());
        }
        assertThat(actual)
                .isEqualTo(
                        deliveryTimes.keySet().stream()
                                .sorted(Comparator.comparing(deliveryTimes::get))
                                .toList());
        int nackedCount = Collections.frequency(deliveryTimes.values(), NACKED_TIME);
        assertThat(group.nackedCount()).isEqualTo(nackedCount);
        assertThat(store.store().getRdbVersion(stream, RdbFlavour.REDIS))
                .isEqualTo(nackedCount > 0 ? 14 : 11);
    }
}
