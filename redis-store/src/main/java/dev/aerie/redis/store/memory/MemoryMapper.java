package dev.aerie.redis.store.memory;

/** Maps and unmaps address ranges. Every address fits in 48 bits. */
interface MemoryMapper extends AutoCloseable {
    /**
     * Maps a range that starts at a page.
     *
     * @throws OutOfMemoryError if the system has none
     */
    long map(long bytes);

    /** Unmaps a mapping or a part of one, and returns false if it has to stay mapped. */
    boolean unmap(long address, long bytes);

    /** Lets the system take back the pages of a range, which stays mapped. */
    void discard(long address, long bytes);

    /** Unmaps everything. */
    @Override
    void close();
}
