package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.Effect;

/** Receives what a nested call would propagate, for the enclosing call to propagate or drop. */
public interface EffectCapture {
    /** Starts a command that the nested call declares instead of itself. */
    Effect beginEffect(int database, String commandName);

    /** Copies a {@code call} that is propagated with its own arguments. */
    void addAsIs(int database, PropagatedCall call);
}
