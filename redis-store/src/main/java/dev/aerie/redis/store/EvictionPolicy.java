package dev.aerie.redis.store;

/** The values of {@code maxmemory-policy}. A volatile one evicts only keys with a TTL. */
public enum EvictionPolicy {
    VOLATILE_LRU,
    VOLATILE_LFU,
    VOLATILE_RANDOM,
    VOLATILE_TTL,
    VOLATILE_LRM,
    ALLKEYS_LRU,
    ALLKEYS_LFU,
    ALLKEYS_RANDOM,
    ALLKEYS_LRM,
    NOEVICTION;

    boolean isVolatile() {
        return compareTo(VOLATILE_LRM) <= 0;
    }

    boolean isRandom() {
        return this == VOLATILE_RANDOM || this == ALLKEYS_RANDOM;
    }

    public boolean isByRecency() {
        return this == VOLATILE_LRU || this == ALLKEYS_LRU || isByModification();
    }

    boolean isByModification() {
        return this == VOLATILE_LRM || this == ALLKEYS_LRM;
    }

    boolean isByFrequency() {
        return this == VOLATILE_LFU || this == ALLKEYS_LFU;
    }
}
