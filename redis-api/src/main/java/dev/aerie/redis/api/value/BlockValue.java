package dev.aerie.redis.api.value;

import dev.aerie.redis.api.type.MutableBlocks;

/**
 * A key of a module's {@linkplain Type#ofBlocks off-heap type}. A missing key has no blocks. A
 * write through a handle that was opened for reading throws {@link IllegalStateException}.
 */
public interface BlockValue extends Value, MutableBlocks {
    /**
     * Replaces the value with one that has only a zero-filled root block of {@code rootSize} bytes,
     * and keeps the key's TTL.
     */
    void create(int rootSize);

    /**
     * Runs {@code change}, which may write blocks through this handle even if it was opened for
     * reading. That is not propagated, and no client or observer is notified, so it must change
     * only the representation of the existing value, as when a query merges a buffer.
     *
     * @throws IllegalStateException if an observer or a codec calls it
     */
    void reorganize(Runnable change);
}
