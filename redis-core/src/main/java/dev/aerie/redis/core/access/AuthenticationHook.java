package dev.aerie.redis.core.access;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Authenticator;
import dev.aerie.redis.core.client.Invocation;
import org.jspecify.annotations.Nullable;

/** Decides on credentials before the ACL's passwords are checked. */
@FunctionalInterface
public interface AuthenticationHook {
    /** Returns the decision, or null if it has blocked {@code call} to be retried later. */
    Authenticator.@Nullable Decision authenticate(Invocation call, Bytes userName, Bytes password);
}
