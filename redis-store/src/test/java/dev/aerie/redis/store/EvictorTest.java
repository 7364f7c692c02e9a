package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvictorTest {
    private static final int KEYS = 4_000;
    private static final long DAY_MILLIS = 86_400_000;

    @AutoClose private TestStore test;

    @ParameterizedTest
    @CsvSource({
        "allkeys-lru, false", "allkeys-lru, true", "allkeys-lfu, false",
        "volatile-lru, false", "volatile-lru, true", "volatile-lfu, false",
        "volatile-ttl, false"
    })
    void sparesTheKeysThatItsPolicyValues(String policy, boolean clusterMode) {
        test = new TestStore(1, clusterMode, "maxmemory-policy", policy);
        for (int i = 0; i < KEYS; i++) {
            test.set("cheap" + i, "v", test.now() + DAY_MILLIS);
            test.set("dear" + i, "v", test.now() + 2 * DAY_MILLIS);
        }
        test.advance(5_000);
        for (int i = 0; i < KEYS; i++) {
            test.get("dear" + i);
        }
        evictDownTo(KEYS * 3 / 2);

        assertThat(count("dear")).isGreaterThan(KEYS * 99 / 100);
    }

    @ParameterizedTest
    @ValueSource(strings = {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"})
    void volatilePolicyEvictsOnlyKeysWithATtl(String policy) {
        test = new TestStore("maxmemory-policy", policy);
        for (int i = 0; i < KEYS; i++) {
            test.set("plain" + i, "v");
            test.set("timed" + i / 20, "v", i % 3 == 0 ? Long.MAX_VALUE : test.now() + DAY_MILLIS);
        }
        while (test.store().evictor().evictExcept(Set.of())) {}

        assertThat(count("plain")).isEqualTo(KEYS);
        assertThat(test.db().size()).isEqualTo(KEYS);
    }

    @Test
    void randomEvictionIgnoresAccessStats() {
        test = new TestStore("maxmemory-policy", "allkeys-random");
        for (String prefix : new String[] {"old", "new"}) {
            test.advance(5_000);
            IntStream.range(0, KEYS).forEach(i -> test.set(prefix + i, "v"));
        }
        evictDownTo(KEYS);

        assertThat(count("old")).isBetween(KEYS * 45L / 100, KEYS * 55L / 100);
    }

    @Test
    void comparesKeysAcrossDatabasesAndEmptiesThemAll() {
        test = new TestStore("maxmemory-policy", "allkeys-lru");
        IntStream.range(0, KEYS).forEach(i -> test.set("old" + i, "v"));
        test.store().swap(0, 15);
        test.advance(5_000);
        IntStream.range(0, KEYS).forEach(i -> test.set("new" + i, "v"));
        while (test.store().database(15).size() > KEYS / 2) {
            test.store().evictor().evictExcept(Set.of());
        }
        assertThat(test.db().size()).isGreaterThan(KEYS * 99 / 100);
        assertThat(test.listener().drainEvents().getLast()).startsWith("EVICTED 15:old");

        while (test.store().evictor().evictExcept(Set.of())) {}
        assertThat(test.db().size() + test.store().database(15).size()).isZero();
        test.assertNoLeak();
    }

    @Test
    void staleCandidateIsNotEvicted() {
        test = new TestStore("maxmemory-policy", "volatile-lru");
        IntStream.range(0, KEYS).forEach(i -> test.set("k" + i, "v", test.now() + DAY_MILLIS));
        test.store().evictor().evictExcept(Set.of());
        for (int i = 0; i < KEYS; i++) {
            try (var value = test.write("k" + i, Type.ANY)) {
                value.setDeadline(Value.NO_DEADLINE);
            }
        }
        test.compactFully();
        while (test.store().evictor().evictExcept(Set.of())) {}

        assertThat(test.db().size()).isEqualTo(KEYS - 1);
    }

    @Test
    void anEvictedKeyIsStillInARunningSnapshot() {
        test = new TestStore();
        test.set("k", "v");
        assertThat(test.store().evictor().evictExcept(Set.of())).isFalse();
        RecordingSink sink = test.beginSnapshot();
        test.configure("maxmemory-policy", "allkeys-lru");
        evictDownTo(0);
        test.finishSnapshot();

        assertThat(sink.get("k").value().joined()).hasToString("v");
    }

    @Test
    void lfuCounterGrowsLogarithmicallyAndDecaysPerMinute() {
        test = new TestStore("maxmemory-policy", "allkeys-lfu");
        test.set("k", "v");
        assertThat(frequency()).isEqualTo(5);
        IntStream.range(0, 1_000).forEach(_ -> test.get("k"));
        int used = frequency();
        assertThat(used).isBetween(14, 24);
        test.advance(3 * 60_000);
        assertThat(frequency()).isEqualTo(used - 3);
    }

    private int frequency() {
        try (var value = test.db().peek(Bytes.of("k"))) {
            return value.frequency();
        }
    }

    private void evictDownTo(long keys) {
        while (test.db().size() > keys) {
            assertThat(test.store().evictor().evictExcept(Set.of())).isTrue();
        }
    }

    private long count(String prefix) {
        return IntStream.range(0, KEYS).filter(i -> test.get(prefix + i) != null).count();
    }
}
