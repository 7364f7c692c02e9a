package dev.aerie.ae.net.buffer;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Free chunks above the pooled size. They are reused in LIFO order, for CPU cache locality. */
final class LargeChunkCache {
    static final int MAX_CHUNK_BYTES = 4 << 20;
    private static final int MAX_BYTES = 32 << 20;

    /** A chunk counts against its connection's limits, so it must not be far too large. */
    private static final int MAX_EXCESS_FACTOR = 2;

    private final List<Chunk> chunks = new ArrayList<>();
    private long cachedBytes;

    /** The number of oldest chunks that have not been reused since the last trim. */
    private int unusedCount;

    @Nullable Chunk take(int capacity) {
        for (int i = chunks.size() - 1; i >= 0; i--) {
            int chunkCapacity = chunks.get(i).capacity();
            if (chunkCapacity >= capacity && chunkCapacity / MAX_EXCESS_FACTOR <= capacity) {
                return remove(i);
            }
        }
        return null;
    }

    void add(Chunk chunk) {
        if (chunk.capacity() <= MAX_CHUNK_BYTES) {
            chunks.add(chunk);
            for (cachedBytes += chunk.capacity(); cachedBytes > MAX_BYTES; ) {
                remove(0);
            }
        }
    }

    long getCachedBytes() {
        return cachedBytes;
    }

    void clear() {
        chunks.clear();
        cachedBytes = 0;
        unusedCount = 0;
    }

    void trim() {
        while (unusedCount > 0) {
            remove(0);
        }
        unusedCount = chunks.size();
    }

    private Chunk remove(int index) {
        unusedCount -= index < unusedCount ? 1 : 0;
        Chunk chunk = chunks.remove(index);
        cachedBytes -= chunk.capacity();
        return chunk;
    }
}
