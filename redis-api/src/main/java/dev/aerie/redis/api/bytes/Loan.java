package dev.aerie.redis.api.bytes;

import java.lang.foreign.MemorySegment;

/** Pinned bytes of a stored value, which stay unchanged until closed, even if their key changes. */
public interface Loan extends AutoCloseable {
    MemorySegment bytes();

    /** Whether the key has released the bytes, so that only loans keep them in memory. */
    default boolean isOrphaned() {
        return false;
    }

    @Override
    void close();
}
