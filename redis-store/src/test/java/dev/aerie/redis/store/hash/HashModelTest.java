package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.HashValue.KEEP_DEADLINE;
import static dev.aerie.redis.api.value.HashValue.NO_FIELD;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.unordered.RandomText;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HashModelTest {
    private record Content(String value, long expirationTime) {}

    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(11);
    private final Map<String, Content> model = new HashMap<>();

    @AfterEach
    void assertNoLeak() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "100, 100000, false, listpack",
        "100, 100000, true, listpackex",
        "100, 60, true, hashtable",
        "3000, 100000, false, hashtable",
        "9000, 20, true, hashtable"
    })
    void actsLikeAHashMap(int range, int longOneIn, boolean expiring, String lastEncoding) {
        for (int round = 0; round < 12; round++) {
            Map<String, Content> frozen = Map.copyOf(model);
            RecordingSink sink = store.beginSnapshot();
            for (int i = 0; i < range / 4 + 50; i++) {
                change(
                        RandomText.any(random, range, longOneIn),
                        RandomText.any(random, range, longOneIn),
                        expiring && round > 1 && random.nextBoolean()
                                ? store.now() + random.nextInt(300)
                                : NO_DEADLINE);
                if (i % 300 == 299) {
                    store.store().runSnapshotSlice();
                }
            }
            store.advance(100);
            assertListingsMatch();
            if (round % 2 == 0) {
                store.expireFully();
                model.values().removeIf(this::isExpired);
            }
            store.finishSnapshot();
            assertThat(saved(sink.get("h"))).isEqualTo(frozen);
            store.compactFully();
        }
        try (var hash = store.read("h", Type.HASH)) {
            assertThat(hash.encoding()).isEqualTo(lastEncoding);
        }
    }

    private void change(String field, String value, long expirationTime) {
        Bytes name = Bytes.of(field);
        Content old = model.get(field);
        long oldExpirationTime = old == null ? NO_DEADLINE : old.expirationTime;
        try (var hash = store.write("h", Type.HASH)) {
            assertThat(hash.deadline(name)).isEqualTo(old == null ? NO_FIELD : oldExpirationTime);
            switch (random.nextInt(7)) {
                case 0 -> assertThat(hash.remove(name)).isEqualTo(model.remove(field) != null);
                case 1 -> {
                    Content live = model.computeIfPresent(field, (_, c) -> isExpired(c) ? null : c);
                    assertThat(text(hash.get(name))).isEqualTo(live == null ? null : live.value);
                }
                case 2 -> {
                    hash.setDeadline(name, expirationTime);
                    model.computeIfPresent(field, (_, c) -> new Content(c.value, expirationTime));
                }
                case 3 -> {
                    hash.put(name, Bytes.of(value), KEEP_DEADLINE);
                    model.put(field, new Content(value, oldExpirationTime));
                }
                default -> {
                    assertThat(hash.put(name, Bytes.of(value), expirationTime))
                            .isEqualTo(old == null);
                    model.put(field, new Content(value, expirationTime));
                }
            }
            assertThat(hash.size()).isEqualTo(model.size());
        }
    }

    private boolean isExpired(Content content) {
        return content.expirationTime != NO_DEADLINE && content.expirationTime < store.now();
    }

    private void assertListingsMatch() {
        var live = new HashMap<String, String>();
        model.forEach((field, c) -> live.compute(field, (_, _) -> isExpired(c) ? null : c.value));
        try (var hash = store.read("h", Type.HASH);
                var copy = store.db().scratch(Type.HASH)) {
            hash.copyTo(copy);
            var isScanComplete = new HashMap<String, String>();
            for (var fields = copy.fields(); fields.next(); ) {
                assertThat(isScanComplete.put(text(fields.field()), text(fields.value()))).isNull();
            }
            assertThat(isScanComplete).isEqualTo(live);

            var scanned = new HashMap<String, String>();
            long cursor = 0;
            do {
                cursor = hash.scan(cursor, 10, (f, value) -> scanned.put(text(f), text(value)));
            } while (cursor != 0);
            assertThat(scanned).isEqualTo(live);
            assertThat(hash.hasFieldDeadlines())
                    .isEqualTo(
                            model.values().stream().anyMatch(c -> c.expirationTime != NO_DEADLINE));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 600})
    void hidesOrIgnoresExpiredFieldsWhereItMayNotRemoveThem(int size) {
        fillExpired(size);
        try (var hash = store.read("h", Type.HASH)) {
            store.store().setExpiryMode(ExpiryMode.HIDE);
            assertThat(hash.get(Bytes.of("f0"))).isNull();
            assertThat(hash.fields().next()).isFalse();
            hash.removeExpired();

            store.store().setExpiryMode(ExpiryMode.IGNORE);
            assertThat(text(hash.get(Bytes.of("f0")))).isEqualTo("v");
            assertThat(hash.fields().next()).isTrue();
            hash.removeExpired();
            assertThat(hash.size()).isEqualTo(size);
        }
        assertThat(store.listener().drainEvents()).isEmpty();
    }

    @Test
    void expiresALargeHashInSlicesAndThenRemovesItsKey() {
        fillExpired(20_000);
        assertThat(store.expireSlice()).isTrue();
        try (var hash = store.read("h", Type.HASH)) {
            assertThat(hash.size()).isBetween(15_000L, 19_999L);
        }
        store.expireFully();
        assertThat(store.db().size()).isZero();
        assertThat(store.db().memberExpiringKeyCount()).isZero();
        assertThat(store.listener().drainEvents().getLast())
                .startsWith("fieldsExpired")
                .endsWith("true");
    }

    @Test
    void convertsToHashtableBeforeTheRecordOverflows() {
        store.configure("hash-max-listpack-value", "100mb");
        try (var hash = store.write("h", Type.HASH)) {
            for (int i = 0; i < 20; i++) {
                hash.put(Bytes.of(i), Bytes.of("x".repeat(1 << 20)));
            }
            assertThat(hash.get(Bytes.of(0)).length()).isEqualTo(1 << 20);
            assertThat(hash.encoding()).isEqualTo("hashtable");
        }
    }

    private void fillExpired(int size) {
        try (var hash = store.write("h", Type.HASH)) {
            for (int i = 0; i < size; i++) {
                hash.put(Bytes.of("f" + i), Bytes.of("v"), store.now());
            }
        }
        store.advance(1);
        store.listener().drainEvents();
    }

    private static String text(ByteSource bytes) {
        return bytes == null ? null : new BytesBuilder().append(bytes).toString();
    }

    private static Map<String, Content> saved(RecordingSink.SavedValue saved) {
        var contents = new HashMap<String, Content>();
        if (saved == null) {
            return contents;
        }
        int rdbType = saved.value().rdbType();
        boolean isPacked = rdbType == HashRdbTypes.LISTPACK || rdbType == HashRdbTypes.LISTPACK_EX;
        var parts = (isPacked ? saved.value().unpacked() : saved.value().parts()).iterator();
        if (rdbType == HashRdbTypes.METADATA) {
            assertThat(parts.next()).as("the base of the expiration times").isEqualTo(1L);
        }
        Object statedCount = isPacked ? null : parts.next();
        while (parts.hasNext()) {
            long time = rdbType == HashRdbTypes.METADATA ? (Long) parts.next() : 0;
            String field = parts.next().toString();
            String value = parts.next().toString();
            if (rdbType == HashRdbTypes.LISTPACK_EX) {
                time = Long.parseLong(parts.next().toString());
            }
            assertThat(contents.put(field, new Content(value, time == 0 ? NO_DEADLINE : time)))
                    .isNull();
        }
        assertThat(statedCount).isEqualTo(isPacked ? null : (Object) (long) contents.size());
        return contents;
    }
}
