package dev.aerie.redis.api.host;

/**
 * The memory that a module holds outside of keys, such as an index. It counts in {@code
 * used_memory} and against {@code maxmemory} at once, and is released when the module is unloaded.
 *
 * <p>Call it on the server's thread; observers and codecs may. It never fails. Eviction continues
 * until the total is below {@code maxmemory}, so release a key's share when that key is deleted.
 */
public interface MemoryAccount {
    /** Adds {@code bytes} on the Java heap, or releases them if negative. */
    void addHeap(long bytes);

    /** Adds {@code bytes} outside the Java heap, or releases them if negative. */
    void addOffHeap(long bytes);

    /**
     * Returns whether the server is above {@code maxmemory} or its container's limit, and may not
     * evict. Background work that adds memory should wait until it is not.
     */
    boolean isExhausted();

    /** Returns {@code maxmemory}, or 0 if there is no such limit. */
    long getLimitBytes();
}
