package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.chunk.ChunkedEncoding;
import dev.aerie.redis.store.keyspace.LazyFreeQueue;
import java.util.function.LongToIntFunction;

/**
 * Iterates over the containers of a bitmap. While it is attached, the first write to a chunk that
 * is still needed copies its container, so the iteration sees the bitmap as it was then.
 */
final class FrozenContainers {
    private final RoaringBitmaps bitmaps;
    private final ChunkTree trees;
    private final long body;
    private final long endChunkIndex;

    /** A tree from each changed chunk to its frozen container, which may be none; 0 if detached. */
    private long preserved;

    private long firstNeededIndex;
    private long chunkIndex;
    private long container;

    FrozenContainers(RoaringBitmaps bitmaps, long body) {
        this.bitmaps = bitmaps;
        this.body = body;
        trees = bitmaps.trees;
        long lastEntry = trees.findFloor(body, -1);
        endChunkIndex = lastEntry == 0 ? 0 : trees.getKey(lastEntry) + 1;
    }

    void attach() {
        preserved = trees.create(ChunkTree.HEADER_BYTES);
        bitmaps.attachSnapshot(body, this);
    }

    void detach(LazyFreeQueue lazyFreeQueue) {
        bitmaps.detachSnapshot(body);
        long tree = preserved;
        preserved = 0;
        LongToIntFunction freeContainer =
                copy -> {
                    bitmaps.containers.free(tree, copy);
                    return 1;
                };
        lazyFreeQueue.free(() ->
                trees.freeSlice(
                        tree, ChunkTree.HEADER_BYTES, ChunkedEncoding.SLICE_COST, freeContainer));
    }

    /** Stops preserving the chunks before {@code index}. */
    void releaseBefore(long index) {
        firstNeededIndex = index;
    }

    /** Must precede each change of the chunk at {@code index}, which now has {@code current}. */
    void preserve(long index, long current) {
        if (index >= firstNeededIndex
                && index < endChunkIndex
                && trees.find(preserved, index) == 0) {
            trees.insert(preserved, index, bitmaps.containers.copy(preserved, current));
        }
    }

    /**
     * Moves to the first container from chunk {@code index} on, and returns whether there is one.
     */
    boolean seek(long index) {
        for (long from = index; from < endChunkIndex; from = chunkIndex + 1) {
            long entry = trees.findCeiling(body, from);
            long copyEntry = preserved == 0 ? 0 : trees.findCeiling(preserved, from);
            if (entry == 0 || (copyEntry != 0 && trees.getKey(copyEntry) <= trees.getKey(entry))) {
                entry = copyEntry;
            }
            chunkIndex = trees.getKey(entry); // the last frozen chunk is in one of the trees
            container = trees.getValue(entry);
            if (container != Containers.NONE) {
                return true;
            }
        }
        return false;
    }

    long getChunkIndex() {
        return chunkIndex;
    }

    /** The container is valid until the bitmap changes. */
    long getContainer() {
        return container;
    }
}
