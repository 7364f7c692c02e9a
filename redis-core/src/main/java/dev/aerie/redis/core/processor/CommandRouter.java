package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Invocation;

/** Checks that this cluster node serves the keys of a call. Its errors are redirections. */
@FunctionalInterface
public interface CommandRouter extends CallCheck {
    /** Returns the check for the commands of one run of {@code script}. */
    default CallCheck createScriptCheck(Invocation script, boolean mayCrossSlots) {
        return this;
    }
}
