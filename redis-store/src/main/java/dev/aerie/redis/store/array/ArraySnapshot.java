package dev.aerie.redis.store.array;

import dev.aerie.redis.store.chunk.ChunkCursor;
import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.chunk.ChunkedEncoding;
import dev.aerie.redis.store.keyspace.LazyFreeQueue;
import dev.aerie.redis.store.snapshot.PartRange;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;

/**
 * The snapshot of a frozen array, written in index order. The first write to an index that is not
 * yet saved transfers ownership of the old word, so preserving an element never copies it.
 */
final class ArraySnapshot implements ValueSnapshot {
    private static final int SLICE_BYTES = ChunkedEncoding.SLICE_BYTES;

    /** What visiting any index costs, in bytes' worth of time. */
    private static final int INDEX_COST_BYTES = 64;

    private final SlicedArrays arrays;
    private final ChunkTree trees;
    private final LazyFreeQueue lazyFreeQueue;
    private final ArrayCursor liveElements;
    private final ChunkCursor preservedElements;
    private final ArrayWriter writer;
    private final long body;
    private final long lastIndex;
    private final long insertIndex;

    /** A tree from each changed index to its frozen word, which may be empty. */
    private final long preserved;

    private boolean hasBegun;
    private long remainingCount;
    private long nextIndex;

    /** How many bytes of the element at {@code nextIndex} have been written. */
    private int elementOffset;

    ArraySnapshot(SlicedArrays arrays, LazyFreeQueue lazyFreeQueue, long body) {
        this.arrays = arrays;
        this.lazyFreeQueue = lazyFreeQueue;
        this.body = body;
        trees = arrays.trees;
        liveElements = new ArrayCursor(arrays);
        preservedElements = new ChunkCursor(trees);
        writer = new ArrayWriter(arrays.words);
        lastIndex = arrays.getLength(body) - 1;
        insertIndex = arrays.getInsertIndex(body);
        remainingCount = arrays.getCount(body);
        preserved = trees.create(ChunkTree.HEADER_BYTES);
    }

    /** Takes ownership of the {@code word} that is about to be replaced, if it is needed. */
    boolean tryPreserve(long index, long word) {
        if (Long.compareUnsigned(index, nextIndex) < 0
                || Long.compareUnsigned(index, lastIndex) > 0
                || trees.find(preserved, index) != 0) {
            return false;
        }
        trees.insert(preserved, index, word);
        if (ElementWords.hasBlock(word)) {
            trees.transfer(body, preserved, arrays.words.getBlockBytes(word));
        }
        return true;
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        boolean isLastSlice = true;
        try {
            if (!hasBegun) {
                hasBegun = true;
                ArrayWriter.writeHeader(sink, remainingCount, insertIndex);
            }
            writeElements(sink);
            isLastSlice = remainingCount == 0;
            if (isLastSlice) {
                ArrayWriter.end(sink, insertIndex);
            }
            return isLastSlice;
        } finally {
            if (isLastSlice) {
                arrays.detachSnapshot(body);
                lazyFreeQueue.free(this::freePreservedSlice);
            }
        }
    }

    /** Merges the live and the preserved elements. A preserved one hides the live one. */
    private void writeElements(ValueSink sink) {
        boolean hasLive = liveElements.open(body, nextIndex, lastIndex).next();
        boolean hasPreserved = preservedElements.open(preserved, nextIndex, false).next();
        for (long cost = 0; cost < SLICE_BYTES && remainingCount > 0; ) {
            int order =
                    hasLive && hasPreserved
                            ? Long.compareUnsigned(liveElements.index(), preservedElements.getKey())
                            : hasLive ? -1 : 1;
            nextIndex = order < 0 ? liveElements.index() : preservedElements.getKey();
            long word = order < 0 ? liveElements.getWord() : preservedElements.getValue();
            if (word != ElementWords.EMPTY && !writeElement(sink, word)) {
                return;
            }
            cost += INDEX_COST_BYTES + arrays.words.getBlockBytes(word);
            nextIndex++;
            hasLive = order <= 0 ? liveElements.next() : hasLive;
            hasPreserved = order >= 0 ? preservedElements.next() : hasPreserved;
        }
    }

    /** Writes at most a slice of the element at {@code nextIndex}, and returns whether it ended. */
    private boolean writeElement(ValueSink sink, long word) {
        ValuePart part = writer.wrap(nextIndex, word);
        int bytes = arrays.words.getBlockBytes(word);
        if (bytes <= SLICE_BYTES) {
            sink.write(part);
        } else {
            sink.write(new PartRange(part, elementOffset, (long) elementOffset + SLICE_BYTES));
            elementOffset += SLICE_BYTES;
            if (elementOffset < bytes) {
                return false;
            }
            elementOffset = 0;
        }
        remainingCount--;
        return true;
    }

    private boolean freePreservedSlice() {
        return trees.freeSlice(
                preserved,
                ChunkTree.HEADER_BYTES,
                ChunkedEncoding.SLICE_COST,
                word -> {
                    arrays.words.free(preserved, word);
                    return 1;
                });
    }
}
