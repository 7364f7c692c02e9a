package dev.aerie.redis.admin.hotkeys;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.monitoring.CommandLogs;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The keys with the largest total weight, in bounded memory: the Space-Saving algorithm (Metwally,
 * Agrawal and El Abbadi), with the lighter half of the counters dropped at once. A key with more
 * than 1/{@value #RETAINED_KEYS} of all weight is never dropped. A reported weight is what the key
 * has received since its counter was created, so it is never too high.
 */
final class HeavyHitters {
    private static final int RETAINED_KEYS = 1_024;
    private static final int MAX_KEY_BYTES = 1_024;

    /** The weight of one key. */
    static final class KeyCounter {
        final Bytes key;
        long weight;

        /** The most weight that the key can have received before this counter existed. */
        private final long missedWeight;

        private KeyCounter(Bytes key, long missedWeight) {
            this.key = key;
            this.missedWeight = missedWeight;
        }

        private long getUpperBound() {
            return weight + missedWeight;
        }
    }

    private final Map<Bytes, KeyCounter> counters = new LinkedHashMap<>();
    private long maxDroppedWeight;
    private long totalWeight;

    void add(Bytes key, long weight) {
        totalWeight += weight;
        Bytes name = key.length() > MAX_KEY_BYTES ? CommandLogs.abridge(key, MAX_KEY_BYTES) : key;
        KeyCounter counter = counters.get(name);
        if (counter == null) {
            if (counters.size() == 2 * RETAINED_KEYS) {
                dropLighterHalf();
            }
            counter = new KeyCounter(name.copy(), maxDroppedWeight);
            counters.put(counter.key, counter);
        }
        counter.weight += weight;
    }

    private void dropLighterHalf() {
        maxDroppedWeight =
                counters.values().stream()
                        .mapToLong(KeyCounter::getUpperBound)
                        .sorted()
                        .toArray()[RETAINED_KEYS - 1];
        counters.values().removeIf(counter -> counter.getUpperBound() <= maxDroppedWeight);
    }

    long getTotalWeight() {
        return totalWeight;
    }

    /**
     * Returns up to {@code count} keys with a positive weight, the heaviest first, then the
     * earliest.
     */
    List<KeyCounter> getHeaviest(int count) {
        return counters.values().stream()
                .filter(counter -> counter.weight > 0)
                .sorted(Comparator.comparingLong(counter -> -counter.weight))
                .limit(count)
                .toList();
    }
}
