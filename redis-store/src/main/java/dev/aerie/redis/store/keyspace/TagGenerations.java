package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.index.HashIndex;

/**
 * Counts the records that are inserted, deleted or relocated, to detect whether a prefetched lookup
 * is still valid. Keys are counted in groups, since one write should not invalidate the rest of its
 * batch.
 *
 * <p>A group is a tag of the index: such a lookup may have stopped at any record with its key's
 * tag, which must not be read once it has been freed.
 */
final class TagGenerations {
    private final long[] counts = new long[HashIndex.TAGS];

    long get(long hash) {
        return counts[HashIndex.tagOf(hash)];
    }

    void increment(long hash) {
        counts[HashIndex.tagOf(hash)]++;
    }
}
