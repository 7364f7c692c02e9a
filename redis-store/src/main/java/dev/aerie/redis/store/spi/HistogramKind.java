package dev.aerie.redis.store.spi;

/** The groups of histograms that the store keeps for each database. */
public enum HistogramKind {
    /** The length of a string, or the element count of a collection. */
    SIZE,
    /** The memory usage of a collection, with {@code key-memory-histograms}. */
    MEMORY,
    /** The consumer groups of streams, with {@code stream-stats}. */
    STREAM_GROUPS
}
