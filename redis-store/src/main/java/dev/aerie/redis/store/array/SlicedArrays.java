package dev.aerie.redis.store.array;

import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Memory;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Reads and edits arrays. An array is a {@link ChunkTree} from the high bits of an index to the
 * {@linkplain ArraySlices slice} that holds it.
 *
 * <pre>
 * body: tree header | element count (8) | length (8) | insert index (8) | log2 of slice size (4)
 * </pre>
 */
final class SlicedArrays {
    private static final int COUNT = ChunkTree.HEADER_BYTES;
    private static final int LENGTH = COUNT + 8;
    private static final int INSERT_INDEX = LENGTH + 8;
    private static final int SLICE_BITS = INSERT_INDEX + 8;
    static final int BODY_BYTES = SLICE_BITS + 4;

    /** From this mean element count on, the headers of the slices tend to stay in the cache. */
    private static final int MIN_LARGE_SLICE_COUNT = 16;

    final ChunkTree trees;
    final ElementWords words;
    final ArraySlices slices;

    private final Memory memory;
    private final ArraySettings settings;
    private final ArrayCursor cursor;

    /** The running snapshots, by body. */
    private final Long2ObjectHashMap<ArraySnapshot> snapshots = new Long2ObjectHashMap<>();

    SlicedArrays(StoreContext context) {
        memory = context.memory();
        settings = new ArraySettings(context.settings());
        trees = new ChunkTree(context);
        words = new ElementWords(context, trees);
        slices = new ArraySlices(memory, trees, settings);
        cursor = new ArrayCursor(this);
    }

    long create() {
        long body = trees.create(BODY_BYTES);
        memory.putInt(body + SLICE_BITS, settings.getSliceBits());
        return body;
    }

    long getCount(long body) {
        return memory.getLong(body + COUNT);
    }

    long getLength(long body) {
        return memory.getLong(body + LENGTH);
    }

    long getInsertIndex(long body) {
        return memory.getLong(body + INSERT_INDEX);
    }

    void setInsertIndex(long body, long index) {
        memory.putLong(body + INSERT_INDEX, index);
    }

    int getSliceBits(long body) {
        return memory.getInt(body + SLICE_BITS);
    }

    /** Makes writes to {@code body} pass the words that they replace to {@code snapshot}. */
    void attachSnapshot(long body, ArraySnapshot snapshot) {
        snapshots.put(body, snapshot);
    }

    void detachSnapshot(long body) {
        snapshots.remove(body);
    }

    /** Returns the address of the word for {@code index}, or 0 if there is no such slot. */
    private long findSlot(long body, long index) {
        int bits = getSliceBits(body);
        long entry = trees.find(body, index >>> bits);
        return entry == 0 ? 0 : slices.findSlot(trees.getValue(entry), getOffset(index, bits));
    }

    /**
     * Returns a slot to prefetch for {@code index}, or 0. Where slices are many and small, reading
     * one would stall on the very cache miss that is to overlap with others, so its first slot is
     * returned.
     */
    long estimateSlot(long body, long index) {
        if (getCount(body) >= MIN_LARGE_SLICE_COUNT * trees.getSize(body)) {
            return findSlot(body, index);
        }
        long entry = trees.find(body, index >>> getSliceBits(body));
        return entry == 0 ? 0 : ArraySlices.getSlot(trees.getValue(entry), 0);
    }

    long getWord(long body, long index) {
        long slot = findSlot(body, index);
        return slot == 0 ? ElementWords.EMPTY : memory.getLong(slot);
    }

    /** Stores {@code word}, which {@code body} owns, and returns whether the index was empty. */
    boolean setWord(long body, long index, long word) {
        int bits = getSliceBits(body);
        int offset = getOffset(index, bits);
        long entry = trees.find(body, index >>> bits);
        long slot = entry == 0 ? 0 : slices.findSlot(trees.getValue(entry), offset);
        long oldWord = slot == 0 ? ElementWords.EMPTY : memory.getLong(slot);
        release(body, index, oldWord);
        if (oldWord != ElementWords.EMPTY) {
            memory.putLong(slot, word);
            return false;
        }
        if (entry == 0) {
            trees.insert(body, index >>> bits, slices.create(body, offset, word));
        } else {
            trees.setValue(entry, slices.add(body, trees.getValue(entry), 1 << bits, offset, word));
        }
        memory.addLong(body + COUNT, 1);
        if (Long.compareUnsigned(index, getLength(body)) >= 0) {
            memory.putLong(body + LENGTH, index + 1);
        }
        return true;
    }

    /** Removes the elements from {@code first} to {@code last}, and returns their number. */
    long removeRange(long body, long first, long last) {
        int bits = getSliceBits(body);
        long removedCount = 0;
        for (long key = first >>> bits; key <= last >>> bits; key++) {
            long entry = trees.findCeiling(body, key);
            if (entry == 0 || trees.getKey(entry) > last >>> bits) {
                break;
            }
            key = trees.getKey(entry);
            removedCount += removeFromSlice(body, entry, first, last);
        }
        memory.addLong(body + COUNT, -removedCount);
        if (removedCount > 0 && Long.compareUnsigned(last, getLength(body) - 1) >= 0) {
            memory.putLong(
                    body + LENGTH, cursor.open(body, first, 0).next() ? cursor.index() + 1 : 0);
        }
        return removedCount;
    }

    private int removeFromSlice(long body, long entry, long first, long last) {
        int bits = getSliceBits(body);
        long key = trees.getKey(entry);
        long slice = trees.getValue(entry);
        int from = findStartPosition(slice, key, bits, first);
        int to = findEndPosition(slice, key, bits, last);
        int removedCount = 0;
        for (int position = from; position < to; position++) {
            long word = slices.getWord(slice, position);
            if (word != ElementWords.EMPTY) {
                release(body, key << bits | slices.getOffset(slice, position), word);
                removedCount++;
            }
        }
        long remaining = slices.remove(body, slice, from, to, removedCount);
        if (remaining == 0) {
            trees.remove(body, key);
        } else {
            trees.setValue(entry, remaining);
        }
        return removedCount;
    }

    /** Returns the first position from index {@code first} on, in the slice with {@code key}. */
    int findStartPosition(long slice, long key, int bits, long first) {
        return key == first >>> bits ? slices.findPosition(slice, getOffset(first, bits)) : 0;
    }

    /** Returns the first position after index {@code last}, in the slice with {@code key}. */
    int findEndPosition(long slice, long key, int bits, long last) {
        return key == last >>> bits
                ? slices.findPosition(slice, getOffset(last, bits) + 1)
                : slices.getEndPosition(slice);
    }

    /** Frees the word that is about to be replaced at {@code index}, unless a snapshot takes it. */
    private void release(long body, long index, long word) {
        ArraySnapshot snapshot = snapshots.isEmpty() ? null : snapshots.get(body);
        if (snapshot == null || !snapshot.tryPreserve(index, word)) {
            words.free(body, word);
        }
    }

    private static int getOffset(long index, int sliceBits) {
        return (int) index & ((1 << sliceBits) - 1);
    }
}
