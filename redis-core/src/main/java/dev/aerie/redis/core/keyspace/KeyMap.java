package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Maps a database index and a key to its waiters, in insertion order. */
public final class KeyMap<T> {
    private final Int2ObjectHashMap<Map<Bytes, SequencedSet<T>>> databases =
            new Int2ObjectHashMap<>();
    private int keyCount;

    public boolean isEmpty() {
        return keyCount == 0;
    }

    public int getKeyCount() {
        return keyCount;
    }

    /** Keeps the key, which must not be a view. Returns false if the pair was there already. */
    public boolean add(int database, Bytes key, T waiter) {
        SequencedSet<T> waiters =
                databases
                        .computeIfAbsent(database, _ -> new HashMap<>())
                        .computeIfAbsent(key, _ -> new LinkedHashSet<>());
        keyCount += waiters.isEmpty() ? 1 : 0;
        return waiters.add(waiter);
    }

    public void remove(int database, Bytes key, T waiter) {
        SequencedSet<T> waiters = get(database, key);
        if (waiters != null && waiters.remove(waiter) && waiters.isEmpty()) {
            databases.get(database).remove(key);
            keyCount--;
        }
    }

    /** Returns null if {@code key} has no waiter. */
    public @Nullable SequencedSet<T> get(int database, Bytes key) {
        Map<Bytes, SequencedSet<T>> keys = databases.get(database);
        return keys == null ? null : keys.get(key);
    }

    public List<Bytes> getKeys(int database) {
        Map<Bytes, SequencedSet<T>> keys = databases.get(database);
        return keys == null ? List.of() : List.copyOf(keys.keySet());
    }
}
