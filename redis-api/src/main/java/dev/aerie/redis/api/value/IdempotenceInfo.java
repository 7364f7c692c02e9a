package dev.aerie.redis.api.value;

/**
 * A stream's settings and counters for idempotent XADD.
 *
 * @param durationSeconds how long after its entry's ID an idempotent ID is tracked
 * @param maxSize how many idempotent IDs are tracked for each producer
 * @param producerCount the producers that have a tracked idempotent ID
 * @param trackedCount the idempotent IDs that are tracked now
 * @param addedCount the idempotent IDs that were ever recorded
 * @param duplicateCount the duplicates that were ever detected
 */
public record IdempotenceInfo(
        int durationSeconds,
        int maxSize,
        long producerCount,
        long trackedCount,
        long addedCount,
        long duplicateCount) {
    public static final int MAX_DURATION_SECONDS = 86_400;
    public static final int MAX_SIZE = 10_000;
}
