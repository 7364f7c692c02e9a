package dev.aerie.redis.store.stream;

import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.Objects;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one stream: it counts what the stream occupies, and keeps alive what a snapshot has
 * yet to write.
 *
 * <p>Each page records the generation in which it was allocated, and freezing starts a new one. So
 * all pages become shared with the snapshot at once, without any of them being visited.
 */
final class StreamAllocator {
    private static final int SLICE_BLOCKS = 64;

    private final StoreContext context;
    private long bytes;
    private int generation;

    /** While frozen, the address and size of each page that only the snapshot still needs. */
    private @Nullable LongArrayList retainedPages;

    StreamAllocator(StoreContext context) {
        this.context = context;
    }

    Memory memory() {
        return context.memory();
    }

    long bytes() {
        return bytes;
    }

    int generation() {
        return generation;
    }

    boolean isShared(int pageGeneration) {
        return retainedPages != null && pageGeneration != generation;
    }

    /** Counts objects on the Java heap. */
    void addHeapBytes(long delta) {
        bytes += delta;
        context.addHeapBytes(delta);
    }

    long allocate(long size) {
        bytes += Allocator.roundUp(size);
        return context.allocator().allocate(size);
    }

    long relocate(long block, long size) {
        return context.allocator().relocate(block, size);
    }

    void free(long block, long size, int blockGeneration) {
        bytes -= Allocator.roundUp(size);
        if (retainedPages != null && blockGeneration != generation) {
            retainedPages.addLong(block);
            retainedPages.addLong(size);
        } else {
            context.allocator().free(block, size);
        }
    }

    void freeze() {
        generation++;
        retainedPages = new LongArrayList();
    }

    void unfreeze() {
        LongArrayList unused = Objects.requireNonNull(retainedPages);
        retainedPages = null;
        context.lazyFreeQueue().free(() -> freeSlice(unused));
    }

    private boolean freeSlice(LongArrayList unused) {
        for (int i = 0; i < SLICE_BLOCKS && !unused.isEmpty(); i++) {
            long size = unused.popLong();
            context.allocator().free(unused.popLong(), size);
        }
        return unused.isEmpty();
    }
}
