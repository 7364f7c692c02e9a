package dev.aerie.redis.store.key;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.Prefetcher;
import org.jspecify.annotations.Nullable;

/**
 * A command argument that caches the results of {@link Prefetcher}, so that the lookup reuses them.
 */
public final class PrefetchedBytes extends Bytes {
    private long hash;

    /** Negative until {@link HashSlots} has computed it. */
    int slot = -1;

    private @Nullable Object lookupTable;
    private long generation;
    private long candidate;

    public PrefetchedBytes() {}

    public void wrap(byte[] array, int offset, int length) {
        point(array, offset, length);
        hash = 0;
        slot = -1;
        lookupTable = null;
    }

    /** Zero until it has been prefetched. */
    public long hash() {
        return hash;
    }

    public void setHash(long computed) {
        hash = computed;
    }

    /** Whether the {@link #candidate} was found in this table, and in this generation of it. */
    public boolean hasLookupResult(Object table, long currentGeneration) {
        return lookupTable == table && generation == currentGeneration;
    }

    /** The record that most likely has this key, or 0 if none can. */
    public long candidate() {
        return candidate;
    }

    public void setLookupResult(Object table, long currentGeneration, long record) {
        lookupTable = table;
        generation = currentGeneration;
        candidate = record;
    }
}
