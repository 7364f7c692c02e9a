package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.Args;

/** A call that is propagated with its own arguments. */
public interface PropagatedCall extends Args {
    /** Returns the total length of the arguments. */
    long argumentBytes();

    /** Whether the call runs inside another, as a transaction's commands do. */
    boolean isNested();

    /** Whether the call publishes a message, and so changes no data. */
    boolean isMessage();
}
