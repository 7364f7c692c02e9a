package dev.aerie.redis.store.array;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.chunk.ChunkedEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.jspecify.annotations.Nullable;

/** The array encoding: copies, frees, compacts and saves {@link SlicedArrays}. */
final class SlicedArrayEncoding extends ChunkedEncoding {
    /** Scanning this many slots costs about as much as freeing a block. */
    private static final int SLOTS_PER_BLOCK = 16;

    private final StoreContext context;
    private final SlicedArrays arrays;
    private final ArraySlices slices;
    private final ElementWords words;
    private final ArrayCursor cursor;
    private final ArrayWriter writer;

    SlicedArrayEncoding(StoreContext context, SlicedArrays arrays) {
        super(context, arrays.trees, Type.ARRAY, "sliced-array", SlicedArrays.BODY_BYTES);
        this.context = context;
        this.arrays = arrays;
        slices = arrays.slices;
        words = arrays.words;
        cursor = new ArrayCursor(arrays);
        writer = new ArrayWriter(words);
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return RdbVersions.ARRAY;
    }

    @Override
    protected long getSize(long body) {
        return arrays.getCount(body);
    }

    @Override
    protected boolean isEmpty(long body) {
        return arrays.getCount(body) == 0;
    }

    @Override
    public long getMemberAddress(long body, Bytes member) {
        return arrays.estimateSlot(body, Longs.parse(member));
    }

    @Override
    public long getMemberContentAddress(long slot) {
        long word = context.memory().getLong(slot);
        return ElementWords.hasBlock(word) ? ElementWords.getBlock(word) : 0;
    }

    @Override
    protected long copyChunk(long targetBody, long slice) {
        long copy = arrays.trees.duplicate(targetBody, slice, slices.getBytes(slice));
        int position = 0;
        try {
            for (int end = slices.getEndPosition(copy); position < end; position++) {
                slices.setWord(
                        copy, position, words.copy(targetBody, slices.getWord(copy, position)));
            }
        } catch (OutOfMemoryError e) {
            freeSlots(targetBody, copy, position);
            throw e;
        }
        return copy;
    }

    @Override
    protected int freeChunk(long body, long slice) {
        return freeSlots(body, slice, slices.getEndPosition(slice));
    }

    /** Frees {@code slice} and the words before {@code endPosition}, and returns the cost. */
    private int freeSlots(long body, long slice, int endPosition) {
        int cost = 1 + endPosition / SLOTS_PER_BLOCK;
        for (int position = 0; position < endPosition; position++) {
            long word = slices.getWord(slice, position);
            if (ElementWords.hasBlock(word)) {
                words.free(body, word);
                cost++;
            }
        }
        arrays.trees.free(body, slice, slices.getBytes(slice));
        return cost;
    }

    @Override
    protected int relocateChunk(long entry) {
        long slice = arrays.trees.getValue(entry);
        slice = context.allocator().relocate(slice, slices.getBytes(slice));
        arrays.trees.setValue(entry, slice);
        int endPosition = slices.getEndPosition(slice);
        int cost = 1 + endPosition / SLOTS_PER_BLOCK;
        for (int position = 0; position < endPosition; position++) {
            long word = slices.getWord(slice, position);
            if (ElementWords.hasBlock(word)) {
                slices.setWord(slice, position, words.relocate(word));
                cost++;
            }
        }
        return cost;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        ArrayWriter.writeHeader(sink, arrays.getCount(body), arrays.getInsertIndex(body));
        for (cursor.open(body, 0, ArrayValue.MAX_INDEX); cursor.next(); ) {
            sink.write(writer.wrap(cursor.index(), cursor.getWord()));
        }
        ArrayWriter.end(sink, arrays.getInsertIndex(body));
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        if (getMemoryUsage(body) <= SLICE_BYTES / 4) { // a slot takes longer to save than to copy
            return null;
        }
        var snapshot = new ArraySnapshot(arrays, context.lazyFreeQueue(), body);
        arrays.attachSnapshot(body, snapshot);
        return snapshot;
    }
}
