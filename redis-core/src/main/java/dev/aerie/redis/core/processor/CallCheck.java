package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Invocation;
import org.jspecify.annotations.Nullable;

/** A check that either accepts or rejects a call. */
@FunctionalInterface
public interface CallCheck {
    /** Returns the error with which to reject {@code call}, or null to accept it. */
    @Nullable String findError(Invocation call);
}
