package dev.aerie.redis.store;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.api.Db.Access;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink.Name;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A snapshot taken under random writes equals the model at its start. */
class SnapshotTest {
    private static final int DATABASES = 3;
    private static final int KEYS = 6_000;

    /** So few that they are written to again and again while they are frozen. */
    private static final int LONG_KEYS = 3;

    private record Stored(Bytes content, long expirationTime) {}

    private Map<Name, Stored> model = new HashMap<>();
    private SplittableRandom random;
    @AutoClose private TestStore test;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void equalsTheModelAtItsStart(long seed) {
        random = new SplittableRandom(seed);
        test = new TestStore(seed, seed == 4);
        Store store = test.store();
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 10_000; i++) {
                set(anyName());
            }
            long startMillis = test.now();
            Map<Name, Stored> expected = new HashMap<>(model);
            RecordingSink sink = test.beginSnapshot();
            boolean cancels = round == 1;
            for (int slice = 0; store.isSnapshotting(); slice++) {
                for (int steps = random.nextInt(600); steps > 0; steps--) {
                    step();
                }
                if (cancels && slice == 2) {
                    store.cancelSnapshot();
                }
                store.runSnapshotSlice();
            }
            assertEquals(!cancels, sink.isFinished());
            if (!cancels) {
                assertSaved(expected, startMillis, sink);
            }
        }
        assertThat(store.snapshotRetainedBytes()).isZero();
        test.assertNoLeak();
    }

    @Test
    void sinkBackpressurePausesTheScanButNotWriters() {
        test = new TestStore();
        test.set("written", "old");
        test.set("untouched", "old");
        RecordingSink sink = test.beginSnapshot();
        sink.setHasCapacity(false);
        assertThat(test.store().runSnapshotSlice()).isFalse();
        test.set("written", "new");
        assertThat(sink.keys()).hasSize(1);
        assertThat(sink.get("written").value().joined()).hasToString("old");

        sink.setHasCapacity(true);
        test.finishSnapshot();
        assertThat(sink.keys()).hasSize(2);
    }

    @Test
    void reportsTheDeletedBytesThatItRetains() {
        test = new TestStore();
        test.set("long", "x".repeat(1 << 20));
        test.set("short", "x".repeat(1_000));
        test.beginSnapshot();
        test.delete("long");
        test.store().flush(0);

        assertThat(test.store().usedBytes() - test.store().snapshotRetainedBytes())
                .isBetween(0L, 200L);
        test.assertNoLeak();
    }

    /** A key that had expired at the start may or may not have been removed by then. */
    private static void assertSaved(Map<Name, Stored> expected, long millis, RecordingSink sink) {
        sink.keys()
                .forEach((name, saved) -> {
                    var stored = new Stored(saved.value().joined(), saved.expirationTime());
                    assertTrue(stored.equals(expected.remove(name)), name::toString);
                });
        expected.forEach((name, stored) -> assertTrue(isExpired(stored, millis), name::toString));
    }

    private void step() {
        Name name = anyName();
        int choice = random.nextInt(2_000);
        if (choice == 0) {
            test.store().flush(name.database());
            model.keySet().removeIf(other -> other.database() == name.database());
        } else if (choice < 3) {
            swap(name.database(), anyDatabase());
        } else if (choice < 15) {
            test.advance(random.nextInt(20));
            test.expireSlice();
        } else if (choice < 60) {
            test.store().runCompactionSlice();
            test.store().runLazyFreeSlice();
        } else {
            try (var value = open(name)) {
                Stored stored = model.get(name);
                stored = stored == null || isExpired(stored, test.now()) ? null : stored;
                assertEquals(stored == null ? Bytes.EMPTY : stored.content, value.bytes());
                if (stored == null || choice % 6 == 0) {
                    set(name);
                } else {
                    change(name, value, stored, choice % 6);
                }
            }
        }
    }

    private void change(Name name, StringValue value, Stored stored, int choice) {
        switch (choice) {
            case 1 -> {
                value.delete();
                model.remove(name);
            }
            case 2 -> {
                value.setDeadline(randomExpirationTime());
                model.put(name, new Stored(stored.content, value.deadline()));
            }
            case 3 -> transfer(name, value, stored);
            default -> {
                byte[] piece = anyBytes(40);
                int length = stored.content.length();
                int offset = random.nextInt(length + length / 8 + 10);
                value.write(offset, Bytes.of(piece));
                byte[] content =
                        Arrays.copyOf(
                                stored.content.array(), Math.max(length, offset + piece.length));
                System.arraycopy(piece, 0, content, offset, piece.length);
                model.put(name, new Stored(Bytes.of(content), stored.expirationTime));
            }
        }
    }

    private void transfer(Name name, StringValue value, Stored stored) {
        Name targetName = isLong(name) ? anyName(LONG_KEYS) : anyName();
        try (var target = open(targetName)) {
            if (random.nextBoolean()) {
                value.moveTo(target);
                model.remove(name);
            } else {
                value.copyTo(target);
            }
        }
        model.put(targetName, stored);
    }

    private void set(Name name) {
        var stored =
                new Stored(
                        Bytes.of(anyBytes(isLong(name) ? 600_000 : 200)), randomExpirationTime());
        try (var value = open(name)) {
            value.set(stored.content, stored.expirationTime);
        }
        model.put(name, stored);
    }

    private int anyDatabase() {
        return random.nextInt(Math.min(DATABASES, test.store().databaseCount()));
    }

    private void swap(int first, int second) {
        test.store().swap(first, second);
        var swapped = new HashMap<Name, Stored>();
        model.forEach((name, stored) -> {
            int from = name.database();
            int to = from == first ? second : from == second ? first : from;
            swapped.put(new Name(to, name.key()), stored);
        });
        model = swapped;
    }

    private StringValue open(Name name) {
        return test.store().database(name.database()).open(name.key(), Type.STRING, Access.WRITE);
    }

    private Name anyName() {
        return anyName(test.store().isSnapshotting() && random.nextInt(50) == 0 ? LONG_KEYS : KEYS);
    }

    private Name anyName(int bound) {
        return new Name(anyDatabase(), Bytes.of(random.nextInt(bound)));
    }

    private static boolean isLong(Name name) {
        return Integer.parseInt(name.key().toString()) < LONG_KEYS;
    }

    private byte[] anyBytes(int bound) {
        var bytes = new byte[random.nextInt(bound)];
        random.nextBytes(bytes);
        return bytes;
    }

    private long randomExpirationTime() {
        return random.nextInt(3) > 0 ? NO_DEADLINE : test.now() + random.nextInt(1_000);
    }

    private static boolean isExpired(Stored stored, long millis) {
        return stored.expirationTime != NO_DEADLINE && stored.expirationTime < millis;
    }
}
