package dev.aerie.redis.store.stream;

import org.jspecify.annotations.Nullable;

/**
 * Evicts the expired idempotent IDs of idle producers, round robin over all streams. That is not a
 * write: a replica evicts by its own clock, and a load omits what has expired.
 */
final class ProducerSweeper {
    /** In producers visited plus IIDs evicted. */
    private static final int SLICE_WORK = 4_000;

    /** More slices follow while at least one in this many units of work is an eviction. */
    private static final int CONTINUE_RATIO = 10;

    /** The next log to visit in the ring, or null if there is none. */
    private @Nullable ProducerLog cursor;

    private long logCount;

    void add(ProducerLog log) {
        logCount++;
        if (cursor == null) {
            cursor = log;
        } else {
            log.next = cursor;
            log.previous = cursor.previous;
            cursor.previous.next = log;
            cursor.previous = log;
        }
    }

    void remove(ProducerLog log) {
        log.previous.next = log.next;
        log.next.previous = log.previous;
        if (--logCount == 0) {
            cursor = null;
        } else if (cursor == log) {
            cursor = log.next;
        }
    }

    /** Returns whether the slice ended while it was still evicting many IIDs. */
    boolean runSlice() {
        long ringSize = logCount;
        int visitedCount = 0;
        int evictedCount = 0;
        while (cursor != null && visitedCount < ringSize) {
            if (visitedCount + evictedCount >= SLICE_WORK) {
                return evictedCount * CONTINUE_RATIO >= SLICE_WORK;
            }
            ProducerLog log = cursor;
            cursor = log.next;
            int countBefore = log.getCount();
            log.owner.removeExpired(log);
            evictedCount += countBefore - log.getCount();
            visitedCount++;
        }
        return false;
    }
}
