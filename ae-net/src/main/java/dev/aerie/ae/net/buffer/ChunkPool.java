package dev.aerie.ae.net.buffer;

import java.util.ArrayDeque;

/** The buffer pool of one loop. It reuses all but small chunks, and accounts for those in use. */
public final class ChunkPool {
    private static final int MAX_FREE_CHUNKS = 1024;

    private final ArrayDeque<Chunk> freeChunks = new ArrayDeque<>();
    private final LargeChunkCache largeChunks = new LargeChunkCache();
    private int minFreeCount;
    private long usedBytes;
    private long externalBytes;

    public ChunkPool() {}

    public Chunk take(int capacity) {
        Chunk chunk = capacity == Chunk.POOLED_BYTES ? freeChunks.pollLast() : null;
        if (chunk == null) {
            chunk = new Chunk(capacity);
        }
        minFreeCount = Math.min(minFreeCount, freeChunks.size());
        usedBytes += capacity;
        return chunk;
    }

    /**
     * Returns a cached large chunk of at least {@code capacity} bytes or, if there is none, a chunk
     * of {@code fallbackCapacity} bytes.
     */
    Chunk takeLarge(int capacity, int fallbackCapacity) {
        Chunk chunk = capacity > Chunk.POOLED_BYTES ? largeChunks.take(capacity) : null;
        if (chunk == null) {
            return take(fallbackCapacity);
        }
        usedBytes += chunk.capacity();
        return chunk;
    }

    public void give(Chunk chunk) {
        usedBytes -= chunk.capacity();
        if (chunk.capacity() == Chunk.POOLED_BYTES && freeChunks.size() < MAX_FREE_CHUNKS) {
            freeChunks.addLast(chunk);
        } else if (chunk.capacity() > Chunk.POOLED_BYTES) {
            largeChunks.add(chunk);
        }
    }

    /** Adjusts the count of bytes that buffers reference outside their chunks. */
    void addExternalBytes(long bytes) {
        externalBytes += bytes;
    }

    public long usedBytes() {
        return usedBytes + externalBytes;
    }

    /** The part of {@link #usedBytes} that is in chunks, and so on the heap. */
    public long chunkBytes() {
        return usedBytes;
    }

    /** Whether {@link #take} has a chunk of {@link Chunk#POOLED_BYTES} without allocating one. */
    public boolean hasFreeChunk() {
        return !freeChunks.isEmpty();
    }

    /** The bytes of the chunks that are kept for reuse. */
    public long getFreeBytes() {
        return (long) freeChunks.size() * Chunk.POOLED_BYTES + largeChunks.getCachedBytes();
    }

    /** Drops all chunks that are kept for reuse. */
    public void clearFreeChunks() {
        freeChunks.clear();
        minFreeCount = 0;
        largeChunks.clear();
    }

    /** Drops the chunks that have not been needed since the last call. */
    public void trim() {
        for (; minFreeCount > 0; minFreeCount--) {
            freeChunks.removeFirst();
        }
        minFreeCount = freeChunks.size();
        largeChunks.trim();
    }
}
