package dev.aerie.redis.persistence.load;

/** What happens when a command from a log file or from the primary fails. */
public enum ReplayErrorBehavior {
    /** A load fails. A replica disconnects, and is excluded from failovers until a full sync. */
    REJECT,
    IGNORE,
    PANIC,
    PANIC_ON_REPLICAS
}
