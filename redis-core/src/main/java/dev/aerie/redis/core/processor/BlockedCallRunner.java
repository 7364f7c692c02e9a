package dev.aerie.redis.core.processor;

/** Blocking commands, as the command path uses them. */
@FunctionalInterface
public interface BlockedCallRunner {
    /** Runs the blocked calls whose keys have changed, and those whose keys change as a result. */
    void serveReadyKeys();
}
