package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.key.PrefetchedBytes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A search that is made ahead of a batch gives way to what the batch's earlier commands do. */
class PrefetcherTest {
    @AutoClose private final TestStore test = new TestStore("hash-max-listpack-entries", "0");

    @Test
    void cachedLookupIsInvalidatedByInsertMoveAndDelete() {
        PrefetchedBytes key = prefetched("key");
        test.set("key", "short");
        assertThat(read(key)).isEqualTo("short");

        key = prefetched("key");
        test.set("key", "long".repeat(100));
        assertThat(read(key)).isEqualTo("long".repeat(100));

        key = prefetched("key");
        test.delete("key");
        assertThat(read(key)).isNull();
    }

    @Test
    void cachedLookupIsInvalidatedByFlush() {
        test.set("key", "value");
        PrefetchedBytes key = prefetched("key");
        test.store().flush(0);
        assertThat(read(key)).isNull();
    }

    /** A search stops at any key with the same tag, which one key in about 128 has. */
    @Test
    void doesNotReadTheFreedRecordOfAnotherKey() {
        Database other = test.store().database(1);
        Bytes hashKey = Bytes.of("hash");
        try (var hash = other.forWrite(hashKey, Type.HASH)) {
            hash.put(Bytes.of("stays"), Bytes.EMPTY);
        }
        int misled = 0;
        for (int i = 10_000; i < 15_000; i++) {
            test.set("neighbour", "");
            PrefetchedBytes missing = prefetched("name" + i);
            misled += missing.candidate() == 0 ? 0 : 1;
            test.delete("neighbour");
            try (var hash = other.forWrite(hashKey, Type.HASH)) {
                // It takes the freed block, and its value lies where a record has its key.
                hash.put(Bytes.of("sixsix"), missing);
                assertThat(test.db().getStoredType(missing)).isEqualTo(Type.ANY);
                hash.remove(Bytes.of("sixsix"));
            }
        }
        assertThat(misled).isGreaterThan(20);
    }

    private PrefetchedBytes prefetched(String name) {
        byte[] bytes = Bytes.of(name).toArray();
        var key = new PrefetchedBytes();
        key.wrap(bytes, 0, bytes.length);
        test.store().prefetcher().addKey(test.db(), key);
        test.store().prefetcher().prefetch();
        return key;
    }

    private String read(Bytes key) {
        try (var value = test.db().forRead(key, Type.STRING)) {
            return value.exists() ? value.bytes().toString() : null;
        }
    }
}
