package dev.aerie.redis.store.chunk;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;

/** An encoding whose body is a {@link ChunkTree}, and is copied, freed and compacted by chunk. */
public abstract class ChunkedEncoding extends IndirectEncoding {
    /** A value up to this size is saved in one slice. */
    public static final int SLICE_BYTES = 256 * 1024;

    /** The cost of one slice of freeing or compaction, in blocks. */
    public static final int SLICE_COST = 2_000;

    private final StoreContext context;
    private final ChunkTree trees;
    private final ChunkCursor cursor;
    private final int bodyBytes;

    protected ChunkedEncoding(
            StoreContext context, ChunkTree trees, Type<?> type, String name, int bodyBytes) {
        super(type, name);
        this.context = context;
        this.trees = trees;
        this.bodyBytes = bodyBytes;
        cursor = new ChunkCursor(trees);
    }

    /** Returns a copy of {@code chunk} that belongs to {@code targetBody}, or leaks nothing. */
    protected abstract long copyChunk(long targetBody, long chunk);

    /** Frees {@code chunk} of {@code body}, and returns the cost in blocks. */
    protected abstract int freeChunk(long body, long chunk);

    /** Offers the blocks of the chunk in {@code entry} to compaction, and returns their number. */
    protected abstract int relocateChunk(long entry);

    @Override
    protected final long getMemoryUsage(long body) {
        return trees.getBytes(body);
    }

    @Override
    protected final long copy(long body) {
        context.budget().reserve(getMemoryUsage(body));
        long copy = trees.create(bodyBytes);
        int fields = ChunkTree.HEADER_BYTES;
        context.memory().copy(body + fields, copy + fields, bodyBytes - fields);
        try {
            for (cursor.open(body, 0, false); cursor.next(); ) {
                trees.insert(copy, cursor.getKey(), copyChunk(copy, cursor.getValue()));
            }
        } catch (OutOfMemoryError e) {
            context.lazyFreeQueue().free(() -> freeSlice(copy));
            throw e;
        }
        return copy;
    }

    @Override
    protected final boolean freeSlice(long body) {
        return trees.freeSlice(body, bodyBytes, SLICE_COST, chunk -> freeChunk(body, chunk));
    }

    @Override
    protected final long relocateBody(long body) {
        return context.allocator().relocate(body, bodyBytes);
    }

    /** The cursor is the next key. */
    @Override
    protected final long relocateSlice(long body, long firstKey) {
        Allocator allocator = context.allocator();
        long limitBytes = allocator.relocatedBytes() + SLICE_BYTES;
        long nextKey = firstKey;
        for (int cost = 0; cost < SLICE_COST && allocator.relocatedBytes() < limitBytes; ) {
            long entry = trees.findCeiling(body, nextKey);
            if (entry == 0) {
                return 0;
            }
            nextKey = trees.getKey(entry) + 1;
            cost += relocateChunk(trees.relocatePath(body, nextKey - 1));
        }
        return nextKey;
    }
}
