package org.example.commands;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Maps each value of one hash field to the keys that have it, in one database. */
final class FieldIndex {
    private final Bytes field;
    private final Map<Bytes, SortedSet<Bytes>> keysByValue = new HashMap<>();

    /** An observer sees only the new content of a key, so the index remembers the old. */
    private final Map<Bytes, Bytes> valuesByKey = new HashMap<>();

    FieldIndex(Bytes field) {
        this.field = field;
    }

    /** Indexes the current content of a key of any type, which may have been deleted. */
    void update(Value value) {
        ByteSource stored = value.type() == Type.HASH ? value.as(Type.HASH).get(field) : null;
        Bytes key = value.key().copy();
        Bytes oldValue = valuesByKey.remove(key);
        if (oldValue != null) {
            keysByValue.computeIfPresent(
                    oldValue, (_, keys) -> keys.remove(key) && keys.isEmpty() ? null : keys);
        }
        if (stored != null) {
            Bytes newValue = Bytes.copyOf(stored);
            valuesByKey.put(key, newValue);
            keysByValue.computeIfAbsent(newValue, _ -> new TreeSet<>()).add(key);
        }
    }

    /** Returns a sorted copy of the keys whose field has {@code value}. */
    List<Bytes> findKeys(Bytes value) {
        return List.copyOf(keysByValue.getOrDefault(value, Collections.emptySortedSet()));
    }
}
