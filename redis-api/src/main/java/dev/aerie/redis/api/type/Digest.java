package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.ByteSource;

/**
 * Accumulates a value's DEBUG DIGEST. The order of additions within an item matters, and the order
 * of the items does not.
 */
public interface Digest {
    Digest add(long number);

    /** Adds the length and the content of {@code bytes}. */
    default Digest add(ByteSource bytes) {
        return add(bytes.length()).addRaw(bytes);
    }

    /** Adds only the content, so the result is independent of how a string is split. */
    Digest addRaw(ByteSource bytes);

    /** Completes an item of all that has been added since the previous one. */
    void endItem();
}
