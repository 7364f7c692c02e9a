package dev.aerie.ae.net.buffer;

import java.lang.foreign.MemorySegment;

/**
 * The received bytes of a connection that have not been consumed.
 *
 * <p>Most reads contain whole messages, so they use a pooled chunk that is borrowed until {@link
 * #settle}. Only a remainder is copied to a chunk that the connection owns, which grows as bytes
 * arrive and is returned to the pool after a large message. Bytes move only in {@link #fill},
 * {@link #settle} and {@link #shrink}.
 */
public class ReceiveBuffer {
    /** Reads bytes. Returns the count, 0 if the read would block, or a negative status code. */
    @FunctionalInterface
    public interface Source {
        int read(MemorySegment buffer, long offset, int length);
    }

    /** The maximum size, which leaves capacity for one more read in an array. */
    public static final int MAX_HELD_BYTES = Integer.MAX_VALUE - (1 << 20);

    private static final int MIN_READ_BYTES = 16 * 1024;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

    private final ChunkPool pool;
    private Chunk ownedChunk = Chunk.EMPTY;
    private Chunk chunk = ownedChunk;
    private int start;
    private int end;
    private int peakBytes;

    /** The size of the last consumed message, which predicts the next. */
    private int consumedBytes;

    public ReceiveBuffer(ChunkPool pool) {
        this.pool = pool;
    }

    /** Returns the chunk that holds the bytes, from {@link #start} to {@link #end}. */
    public final Chunk chunk() {
        return chunk;
    }

    public final int start() {
        return start;
    }

    public final int end() {
        return end;
    }

    public final int size() {
        return end - start;
    }

    /** Returns the capacity of the owned chunk. */
    public final int capacity() {
        return ownedChunk.capacity();
    }

    /**
     * Reads once, and returns the result of {@code source}.
     *
     * @param expectedBytes the declared length of the incomplete message, or 0. It allocates
     *     nothing, but limits the growth of the buffer.
     */
    public final int fill(Source source, long expectedBytes) {
        return fill(source, expectedBytes, Chunk.POOLED_BYTES);
    }

    /** Reads once. If the buffer is empty, it borrows a chunk of at least {@code readBytes}. */
    public final int fill(Source source, long expectedBytes, int readBytes) {
        int predictedBytes =
                Math.clamp(
                        size() == 0 ? Math.max(consumedBytes, readBytes) : expectedBytes,
                        0,
                        LargeChunkCache.MAX_CHUNK_BYTES);
        if (size() == 0 && ownedChunk.capacity() <= Chunk.POOLED_BYTES) {
            chunk = pool.takeLarge(predictedBytes, readBytes);
        } else if (ownedChunk.capacity() - end < MIN_READ_BYTES) {
            // Compact in place only if that frees at least as many bytes as it copies.
            boolean compacts = start >= size() && ownedChunk.capacity() - size() >= MIN_READ_BYTES;
            int capacity = computeNextCapacity(expectedBytes);
            if (!compacts) {
                beforeGrowth(Math.max(capacity, predictedBytes));
            }
            moveTo(
                    compacts
                            ? ownedChunk
                            : pool.takeLarge(Math.max(capacity, predictedBytes), capacity));
        }
        // A bounded read keeps one connection from starving the others with a long pipeline.
        int maxReadBytes = Math.max(Math.max(Chunk.POOLED_BYTES, size()), predictedBytes);
        int count =
                source.read(chunk.segment(), end, Math.min(chunk.capacity() - end, maxReadBytes));
        end += Math.max(count, 0);
        if (chunk == ownedChunk || isReusable(chunk)) {
            peakBytes = Math.max(peakBytes, size());
        }
        return count;
    }

    private int computeNextCapacity(long expectedBytes) {
        long doubled = 2L * size();
        long requestedBytes =
                expectedBytes > size()
                        ? Math.clamp(expectedBytes, size() + size() / 4L, doubled)
                        : doubled;
        return Math.clamp(requestedBytes + MIN_READ_BYTES, 2 * MIN_READ_BYTES, MAX_BYTES);
    }

    /** Drops the bytes before this position in the chunk. */
    public final void consume(int position) {
        consumedBytes = position - start;
        start = position;
    }

    /** Returns the borrowed chunk. It must be called between one {@link #fill} and the next. */
    public final void settle() {
        if (size() == 0) {
            moveTo(isReusable(ownedChunk) ? Chunk.EMPTY : ownedChunk);
        } else if (chunk != ownedChunk && isReusable(chunk)) {
            pool.give(ownedChunk);
            ownedChunk = chunk;
        } else if (chunk != ownedChunk) {
            moveTo(
                    size() <= ownedChunk.capacity()
                            ? ownedChunk
                            : pool.takeLarge(2 * size(), 2 * size()));
        }
    }

    private static boolean isReusable(Chunk chunk) {
        return chunk.capacity() > Chunk.POOLED_BYTES
                && chunk.capacity() <= LargeChunkCache.MAX_CHUNK_BYTES;
    }

    /** Releases capacity that has not been used since the last call. */
    public final void shrink() {
        if (chunk == ownedChunk && ownedChunk.capacity() > 4L * Math.max(peakBytes, size())) {
            moveTo(size() == 0 ? Chunk.EMPTY : pool.take(2 * size()));
        }
        peakBytes = 0;
    }

    /** Discards the bytes, and returns all memory to the pool. */
    public final void release() {
        start = end;
        moveTo(Chunk.EMPTY);
    }

    /**
     * Called by {@link #fill} before the buffer grows to about {@code capacity} bytes. If it
     * throws, the buffer stays as it is.
     */
    protected void beforeGrowth(int capacity) {}

    /** Notifies a subclass that every position has decreased by {@code distance}. */
    protected void onMoved(int distance) {}

    /** Makes {@code target} the owned chunk, with the unconsumed bytes at its start. */
    private void moveTo(Chunk target) {
        int size = size();
        if (size > 0) {
            System.arraycopy(chunk.array(), start, target.array(), 0, size);
        }
        if (chunk != ownedChunk) {
            pool.give(chunk);
        }
        if (ownedChunk != target) {
            pool.give(ownedChunk);
            ownedChunk = target;
        }
        chunk = target;
        onMoved(start);
        start = 0;
        end = size;
    }
}
