package dev.aerie.redis.store.spi;

/**
 * The jobs that report the keys of trimmed slots, since the server started.
 *
 * @param cancelledJobs those that a flush or a load has ended
 * @param currentJobKeys the keys of the running job, or else of the last one
 */
public record TrimProgress(
        int pendingJobs,
        long completedJobs,
        long cancelledJobs,
        long currentJobKeys,
        long currentJobTrimmedKeys) {}
