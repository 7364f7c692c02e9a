package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.index.KeyHasher;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongHashSet;

/**
 * Converts the plain hashes of an RDB file to templates. A hash stays plain until enough keys with
 * its field names have been loaded, so nothing has to be converted back at the end.
 */
final class LoadTimeConverter {
    /** Above this, if most sets of names are still too rare, no further one is tracked. */
    private static final int MIN_RARE_SETS_TO_STOP = 1_000;

    private final TemplateStore templates;
    private final KeyHasher hasher;

    // Both by a hash of the field names. A collision only converts a key early.
    private final Long2ObjectHashMap<List<Supplier<Value>>> waitingKeys =
            new Long2ObjectHashMap<>();
    private final LongHashSet frequentSets = new LongHashSet();

    private boolean tracksNewSets = true;

    LoadTimeConverter(HashType valueType) {
        templates = valueType.templates;
        hasher = valueType.context.hasher();
    }

    /** Receives a completely loaded plain {@code hash}. */
    void offer(HashView hash) {
        if (!hash.tryCollectForTemplate()) {
            return;
        }
        long minKeys = templates.settings.minKeysOnLoad.get();
        long namesHash = hashCollectedNames();
        if (minKeys <= 1 || frequentSets.contains(namesHash)) {
            hash.convertCollected();
        } else if (waitingKeys.containsKey(namesHash) || mayTrackNewSet()) {
            List<Supplier<Value>> keys =
                    waitingKeys.computeIfAbsent(namesHash, _ -> new ArrayList<>());
            keys.add(hash.handle().createReopener());
            if (keys.size() >= minKeys) {
                frequentSets.add(namesHash);
                waitingKeys.remove(namesHash);
                keys.forEach(LoadTimeConverter::convertKey);
            }
        }
    }

    /** The sum does not depend on the order of the names. */
    private long hashCollectedNames() {
        long sum = 0;
        for (int index = 0; index < templates.names.size(); index++) {
            sum += hasher.compute(templates.names.get(index));
        }
        return sum;
    }

    private boolean mayTrackNewSet() {
        tracksNewSets &= waitingKeys.size() <= Math.max(MIN_RARE_SETS_TO_STOP, frequentSets.size());
        return tracksNewSets;
    }

    private static void convertKey(Supplier<Value> reopener) {
        try (Value value = reopener.get()) {
            if (value instanceof HashView hash && hash.tryCollectForTemplate()) {
                hash.convertCollected();
            }
        }
    }
}
