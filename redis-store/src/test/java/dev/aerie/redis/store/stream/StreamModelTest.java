package dev.aerie.redis.store.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.PendingList;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Random changes to a stream and to plain maps, which must agree throughout. */
class StreamModelTest {
    private static final Bytes GROUP = Bytes.of("group");

    private record Texts(List<Bytes> texts) implements Args {
        static Texts of(String... texts) {
            return new Texts(Arrays.stream(texts).map(Bytes::of).toList());
        }

        @Override
        public int count() {
            return texts.size();
        }

        @Override
        public Bytes arg(int index) {
            return texts.get(index);
        }
    }

    private record Delivery(StreamId id, Bytes consumer, long time, long count) {}

    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(7);
    private final TreeMap<StreamId, List<Bytes>> entries = new TreeMap<>();
    private final TreeMap<StreamId, Delivery> deliveries = new TreeMap<>();
    private StreamId last = StreamId.MIN;

    @AfterEach
    void assertNoLeak() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @Test
    void agreesWithMapsAtEveryNodeSize() {
        for (String nodeEntries : List.of("1", "3", "100", "0")) {
            store.configure("stream-node-max-entries", nodeEntries);
            store.configure("stream-node-max-bytes", nodeEntries.equals("0") ? "0" : "4096");
            for (int round = 0; round < 6; round++) {
                change(1_000);
                store.compactFully();
                verify("s");
            }
        }
    }

    @Test
    void snapshotIsPointInTimeUnderWritesAndDeletion() {
        grow(30_000);
        List<Object> before = store.dump("s").parts();
        RecordingSink sink = store.beginSnapshot();
        for (int i = 0; i < 4; i++) {
            change(500);
            store.store().runSnapshotSlice();
        }
        verify("s");
        try (var stream = store.write("s", Type.STREAM)) {
            stream.removeGroup(GROUP);
            stream.delete();
        }
        store.finishLazyFree();
        assertThat(sink.isFinished()).isFalse();
        store.finishSnapshot();
        assertThat(sink.get("s").sliced()).isTrue();
        assertThat(sink.get("s").value().parts()).isEqualTo(before);
    }

    @Test
    void groupChangeIsExcludedFromASnapshotAndIsNotAWrite() {
        grow(3);
        List<Object> before = store.dump("s").parts();
        RecordingSink sink = store.beginSnapshot();
        store.listener().drainEvents();
        try (var stream = store.write("s", Type.STREAM)) {
            assertThat(stream.group(GROUP).acknowledge(last)).isTrue();
        }
        store.finishSnapshot();
        assertThat(store.listener().drainEvents()).containsExactly("metadataChanged s");
        assertThat(sink.get("s").value().parts()).isEqualTo(before);
    }

    @Test
    void aCopyIsIndependent() {
        change(2_000);
        try (var source = store.read("s", Type.STREAM);
                var target = store.write("copy", Type.STREAM)) {
            source.copyTo(target);
        }
        assertThat(store.dump("copy").parts()).isEqualTo(store.dump("s").parts());
        store.delete("s");
        store.finishLazyFree();
        verify("copy");
    }

    @Test
    void pendingListShrinksAsEntriesAreAcknowledged() {
        grow(10_000);
        try (var stream = store.write("s", Type.STREAM)) {
            stream.trimToLength(0, false, StreamValue.NO_LIMIT);
            long full = stream.memoryUsage();
            deliveries.keySet().stream()
                    .filter(_ -> random.nextInt(50) != 0)
                    .forEach(stream.group(GROUP)::acknowledge);
            assertThat(stream.memoryUsage()).isLessThan(full / 8);
        }
    }

    /** The expected parts are those of a DUMP that Redis 8.0.6 gave for the same stream. */
    @Test
    void isSavedInRedisLayout() {
        try (var stream = store.write("s", Type.STREAM)) {
            stream.append(StreamId.of(5, 1), Texts.of("a", "1", "7", "x"), 0);
            stream.append(StreamId.of(6, 0), Texts.of("a", "-300", "7", "y"), 0);
            stream.append(StreamId.of(9000, 2), Texts.of("b", "z"), 0);
            stream.remove(StreamId.of(6, 0));
            ConsumerGroup group = stream.createGroup(Bytes.of("g"));
            group.setPosition(StreamId.of(5, 1), ConsumerGroup.UNKNOWN);
            group.createConsumer(Bytes.of("c"), 9).assign(StreamId.of(5, 1), 258, 3);
        }
        Bytes id = hex("0000000000000005 0000000000000001");
        Bytes node =
                hex(
                        "4200000019000201 0101020181610207 0100010201000100 0101018178020501 03010101dfff02de d402817902050100 01f1232303010101 01816202817a0206 01ff");
        var expected =
                new BytesBuilder()
                        .append(hex("15 01 10"))
                        .append(id)
                        .append(hex("4042"))
                        .append(node)
                        .append(hex("02 6328 02 05 01 06 00 03")) // the length, three ids and
                        // the entries added
                        .append(hex("01 0167 05 01 81ffffffffffffffff")) // the group
                        .append(hex("01"))
                        .append(id)
                        .append(hex("0201000000000000 03")) // its pending entry
                        .append(hex("01 0163 0900000000000000 ffffffffffffffff 01"))
                        .append(id); // its consumer
        assertThat(store.dump("s").encoded()).isEqualTo(expected);
    }

    private static Bytes hex(String digits) {
        return Bytes.of(HexFormat.of().parseHex(digits.replace(" ", "")));
    }

    private void grow(int count) {
        try (var stream = store.write("s", Type.STREAM)) {
            stream.createGroup(GROUP);
            for (int i = 0; i < count; i++) {
                append(stream);
                assign(stream.group(GROUP), last);
            }
        }
    }

    private void change(int count) {
        try (var stream = store.write("s", Type.STREAM)) {
            stream.createGroup(GROUP);
            ConsumerGroup group = stream.group(GROUP);
            for (int i = 0; i < count; i++) {
                StreamId id = pickId();
                switch (random.nextInt(12)) {
                    case 0 -> assertThat(stream.remove(id)).isEqualTo(entries.remove(id) != null);
                    case 1, 2, 3 -> assign(group, id);
                    case 4 ->
                            assertThat(group.acknowledge(id))
                                    .isEqualTo(deliveries.remove(id) != null);
                    case 5 ->
                            verifyRange(
                                    stream, id, StreamId.of(id.millis() + random.nextInt(9), 1));
                    case 6 -> applyRareOperation(stream, group);
                    default -> append(stream);
                }
            }
        }
    }

    private void applyRareOperation(StreamValue stream, ConsumerGroup group) {
        int kept = Math.max(0, entries.size() - random.nextInt(60));
        switch (random.nextInt(50)) {
            case 0, 1 -> {
                assertThat(stream.trimToLength(kept, false, 0)).isEqualTo(entries.size() - kept);
                dropOldest(entries.size() - kept);
            }
            case 2, 3 -> {
                long removed = stream.trimToLength(kept, true, 40);
                assertThat(removed).isLessThanOrEqualTo(Math.min(40, entries.size() - kept));
                dropOldest(removed);
            }
            case 4, 5 -> {
                StreamId min = StreamId.of(stream.firstId().millis() + random.nextInt(30), 1);
                assertThat(stream.trimBefore(min, false, 0)).isEqualTo(entries.headMap(min).size());
                entries.headMap(min).clear();
            }
            case 6 -> {
                Bytes name = pickConsumer();
                group.removeConsumer(name);
                deliveries.values().removeIf(delivery -> delivery.consumer.equals(name));
            }
            default -> {}
        }
    }

    private void dropOldest(long count) {
        for (long i = 0; i < count; i++) {
            entries.pollFirstEntry();
        }
    }

    private void append(StreamValue stream) {
        last =
                random.nextBoolean()
                        ? StreamId.of(last.millis(), last.sequence() + 1)
                        : StreamId.of(last.millis() + 1 + random.nextInt(3), random.nextInt(3));
        Texts texts =
                random.nextInt(5) > 0
                        ? Texts.of("field", pickText())
                        : Texts.of(
                                "1",
                                pickText(),
                                random.nextBoolean() ? "two" : pickText(),
                                pickText());
        stream.append(last, texts, 0);
        entries.put(last, texts.texts);
    }

    private void assign(ConsumerGroup group, StreamId id) {
        var delivery = new Delivery(id, pickConsumer(), random.nextLong(), random.nextLong());
        StreamConsumer consumer = group.consumer(delivery.consumer);
        if (consumer == null) {
            consumer = group.createConsumer(delivery.consumer, 0);
        }
        consumer.assign(id, delivery.time, delivery.count);
        deliveries.put(id, delivery);
    }

    private Bytes pickConsumer() {
        return Bytes.of("c" + random.nextInt(4));
    }

    private String pickText() {
        return random.nextBoolean()
                ? Long.toString(random.nextLong() >> random.nextInt(64))
                : "x".repeat(random.nextInt(random.nextInt(200) == 0 ? 6_000 : 80));
    }

    private StreamId pickId() {
        return StreamId.of(random.nextLong(last.millis() + 2), random.nextInt(3));
    }

    private void verify(String key) {
        try (var stream = store.read(key, Type.STREAM)) {
            assertThat(stream.length()).isEqualTo(entries.size());
            assertThat(stream.firstId())
                    .isEqualTo(entries.isEmpty() ? StreamId.MIN : entries.firstKey());
            verifyRange(stream, StreamId.MIN, StreamId.MAX);
            ConsumerGroup group = stream.group(GROUP);
            assertThat(listed(group)).isEqualTo(List.copyOf(deliveries.values()));
            assertThat(group.lastPending().id()).isEqualTo(deliveries.lastKey());
            for (StreamConsumer consumer : group.consumers()) {
                var own =
                        deliveries.values().stream()
                                .filter(d -> d.consumer.equals(consumer.name()));
                assertThat(listed(consumer)).isEqualTo(own.toList());
            }
        }
    }

    private void verifyRange(StreamValue stream, StreamId min, StreamId max) {
        List<Map.Entry<StreamId, List<Bytes>>> expected =
                min.isAfter(max)
                        ? List.of()
                        : List.copyOf(entries.subMap(min, true, max, true).entrySet());
        assertThat(listed(stream.range(min, max))).isEqualTo(expected);
        assertThat(listed(stream.reverseRange(min, max))).isEqualTo(expected.reversed());
    }

    private static List<Map.Entry<StreamId, List<Bytes>>> listed(StreamCursor cursor) {
        var listed = new ArrayList<Map.Entry<StreamId, List<Bytes>>>();
        while (cursor.next()) {
            var texts = new ArrayList<Bytes>();
            for (int i = 0; i < 2 * cursor.fieldCount(); i++) {
                texts.add(new BytesBuilder().append(cursor.nextText()));
            }
            listed.add(Map.entry(cursor.id().copy(), texts));
        }
        return listed;
    }

    private static List<Delivery> listed(PendingList list) {
        var listed = new ArrayList<Delivery>();
        for (var p = list.pendingFrom(StreamId.MIN); p != null; p = list.pendingAfter(p.id())) {
            listed.add(
                    new Delivery(
                            p.id().copy(),
                            p.consumer().name(),
                            p.deliveryTime(),
                            p.deliveryCount()));
        }
        assertThat(list.pendingCount()).isEqualTo(listed.size());
        return listed;
    }
}
