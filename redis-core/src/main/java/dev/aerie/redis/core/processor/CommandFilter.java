package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Invocation;

/** A subsystem's check on each command, such as for loading or for a read-only replica. */
@FunctionalInterface
public interface CommandFilter {
    /** Decides on {@code call}. Only the call of a client with a socket may be deferred. */
    FilterResult check(Invocation call);

    /**
     * Whether every call would be accepted now, and no self-contained command could change that.
     */
    default boolean isIdle() {
        return false;
    }
}
