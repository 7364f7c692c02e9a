package dev.aerie.redis.core.memory;

import java.util.OptionalLong;

/**
 * The server's memory at one moment, in bytes.
 *
 * @param pinnedReplies the stored strings that unsent replies reference
 * @param orphanedReplies those of them that no key references any more
 * @param allocated the store's live blocks
 * @param active the store's pages: its blocks and the gaps among them
 * @param resident the whole process, if the OS reports it
 */
record MemoryReport(
        long used,
        long peak,
        long peakUnixSeconds,
        long clients,
        long pinnedReplies,
        long orphanedReplies,
        long dataset,
        long keys,
        long allocated,
        long active,
        OptionalLong resident) {

    long overhead() {
        return used - dataset;
    }

    long fragmentationBytes() {
        return active - allocated;
    }

    double datasetPercent() {
        return 100 * ratio(dataset, used);
    }

    double peakPercent() {
        return 100 * ratio(used, peak);
    }

    static double ratio(long bytes, long otherBytes) {
        return otherBytes == 0 ? 1 : (double) bytes / otherBytes;
    }
}
