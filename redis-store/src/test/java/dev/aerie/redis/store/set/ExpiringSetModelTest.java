package dev.aerie.redis.store.set;

import static dev.aerie.redis.api.value.UnorderedValue.KEEP_DEADLINE;
import static dev.aerie.redis.api.value.UnorderedValue.NO_MEMBER;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordedValue;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.unordered.RandomText;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiringSetModelTest {
    private final TestStore store = new TestStore();
    private final SplittableRandom random = new SplittableRandom(23);

    /** The expiration time of each member. */
    private final Map<String, Long> model = new HashMap<>();

    @AfterEach
    void leaksNothing() {
        try (store) {
            store.assertNoLeak();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "60, 100000, listpackex",
        "60, 40, hashtable",
        "400, 100000, hashtable",
        "9000, 50, hashtable"
    })
    void actsLikeAMapOfExpirationTimes(int range, int longOneIn, String lastEncoding) {
        for (int round = 0; round < 12; round++) {
            Map<String, Long> frozen = Map.copyOf(model);
            RecordingSink sink = store.beginSnapshot();
            for (int i = 0; i < range / 4 + 80; i++) {
                change(
                        round == 0
                                ? RandomText.integer(random, range)
                                : RandomText.any(random, range, longOneIn),
                        round > 0 && random.nextBoolean()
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
            assertThat(round == 0 ? Map.of() : load(sink.get("s").value())).isEqualTo(frozen);
            store.compactFully();
        }
        try (var set = store.read("s", Type.SET)) {
            assertThat(set.encoding()).isEqualTo(lastEncoding);
        }
    }

    private void change(String member, long expirationTime) {
        Bytes bytes = Bytes.of(member);
        long before = model.getOrDefault(member, NO_MEMBER);
        boolean isLive = before != NO_MEMBER && !isExpired(before);
        try (var set = store.write("s", Type.SET)) {
            assertThat(set.deadline(bytes)).isEqualTo(before);
            assertThat(set.contains(bytes)).isEqualTo(isLive);
            switch (random.nextInt(8)) {
                case 0 -> assertThat(set.remove(bytes)).isEqualTo(model.remove(member) != null);
                case 1 ->
                        assertThat(set.removeIfExpired(bytes))
                                .isEqualTo(isExpired(before) && model.remove(member) != null);
                case 2, 3 -> {
                    set.setDeadline(bytes, expirationTime);
                    model.replace(member, expirationTime);
                }
                case 4 -> {
                    assertThat(set.add(bytes)).isEqualTo(!isLive);
                    model.put(member, isLive ? before : NO_DEADLINE);
                }
                case 5 -> {
                    assertThat(set.putFirstOf(1, bytes, KEEP_DEADLINE)).isEqualTo(before);
                    model.putIfAbsent(member, NO_DEADLINE);
                }
                default -> {
                    assertThat(set.putFirstOf(1, bytes, expirationTime)).isEqualTo(before);
                    model.put(member, expirationTime);
                }
            }
            assertThat(set.size()).isEqualTo(model.size());
        }
    }

    private boolean isExpired(long expirationTime) {
        return expirationTime >= 0 && expirationTime < store.now();
    }

    private void assertListingsMatch() {
        var live = new HashMap<>(model);
        live.values().removeIf(this::isExpired);
        try (var set = store.read("s", Type.SET);
                var copy = store.db().scratch(Type.SET)) {
            set.copyTo(copy);
            assertThat(toMap(copy.members())).isEqualTo(live);
            assertThat(set.hasMemberDeadlines())
                    .isEqualTo(model.values().stream().anyMatch(time -> time != NO_DEADLINE));
        }
    }

    private Map<String, Long> load(RecordedValue saved) {
        store.restore("loaded", saved.encoded(), 1_000);
        try (var set = store.write("loaded", Type.SET)) {
            Map<String, Long> members = toMap(set.sample(set.size()));
            set.delete();
            return members;
        }
    }

    private static Map<String, Long> toMap(SetValue.Cursor cursor) {
        var members = new HashMap<String, Long>();
        while (cursor.next()) {
            assertThat(members.put(cursor.member().toString(), cursor.memberDeadline())).isNull();
        }
        return members;
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "128"})
    void needsRdbVersion17OnlyWhileAMemberHasATtl(String maxListpackEntries) {
        store.configure("set-max-listpack-entries", maxListpackEntries);
        Bytes member = Bytes.of("a");
        try (var set = store.write("s", Type.SET)) {
            set.putFirstOf(1, member, store.now() + 1);
            assertThat(store.db().getRdbVersion(RdbFlavour.VALKEY)).isEqualTo(17);
            assertThat(store.dump("s").rdbType())
                    .isIn(SetRdbTypes.LISTPACK_EX, SetRdbTypes.METADATA);
            set.setDeadline(member, NO_DEADLINE);
            assertThat(store.db().getRdbVersion(RdbFlavour.REDIS)).isEqualTo(11);
            assertThat(store.dump("s").rdbType()).isEqualTo(SetRdbTypes.SET);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 600})
    void replicaKeepsAnExpiredMemberUntilItIsAddedAgain(int size) {
        try (var set = store.write("s", Type.SET)) {
            for (int i = 0; i < size; i++) {
                set.putFirstOf(1, Bytes.of(i), store.now());
            }
            store.advance(1);
            store.store().setExpiryMode(ExpiryMode.IGNORE);
            assertThat(set.add(Bytes.of(0))).isFalse();
            store.store().setExpiryMode(ExpiryMode.HIDE);
            set.removeExpired();
            assertThat(set.add(Bytes.of(0))).isTrue();
            assertThat(toMap(set.members())).isEqualTo(Map.of("0", NO_DEADLINE));
            assertThat(set.size()).isEqualTo(size);
        }
    }
}
