package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Invocation;
import org.jspecify.annotations.Nullable;

/** The ACL, as the command path uses it. */
public interface AccessCheck {
    /** Returns the error for a call of a RESTRICTED client, or null. It logs a denial. */
    @Nullable String findAccessError(Invocation call);
}
