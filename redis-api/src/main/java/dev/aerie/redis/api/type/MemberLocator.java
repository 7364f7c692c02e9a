package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.Bytes;

/**
 * Names the bytes of an off-heap value that a command will read for a member. The server loads them
 * into the CPU cache for a whole pipeline at once, so that their cache misses overlap. It is only a
 * hint: the server may skip a call, and stops calling a locator that throws.
 */
@FunctionalInterface
public interface MemberLocator {
    /** Is implemented by the {@link BlockCodec} of a type that has a locator. */
    interface Provider {
        /** Creates the locator of one server. */
        MemberLocator createMemberLocator();
    }

    /** Takes the positions for one member. */
    interface Sink {
        /** Adds the cache line of a byte, unless the sink is full. */
        void add(int block, int offset);

        boolean isFull();
    }

    /**
     * Is called before a command that declares {@code member} runs. It must not call the server,
     * and its arguments are valid only during the call.
     */
    void locate(Blocks value, Bytes member, Sink sink);
}
