package dev.aerie.modules.probabilistic.topk;

import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.Arrays;

/**
 * A reusable view of the k items with the highest counts, as a binary min-heap. An entry is a
 * {@code long}: an unsigned count above the index of its item's block, which is 0 for no item. A
 * parallel array holds a one-byte tag of each item's hash, so a lookup tests eight entries at a
 * time.
 */
final class ItemHeap {
    static final int NO_ITEM = 0;

    private static final int TAG_COUNT = 255;

    private final PagedArray entries = new PagedArray();
    private final PagedArray tags = new PagedArray();
    private int size;

    static int getFootprint(int size) {
        return PagedArray.getFootprint((long) size * Long.BYTES) + PagedArray.getFootprint(size);
    }

    static long getCount(long entry) {
        return entry >>> Integer.SIZE;
    }

    static int getItemBlock(long entry) {
        return (int) entry;
    }

    /** An entry without an item has the tag 0. */
    private static int getTag(long fingerprint) {
        return 1 + (int) ((fingerprint * TAG_COUNT) >>> Integer.SIZE);
    }

    /** Points this view at the heap whose footprint starts at {@code offset} of the root. */
    void wrap(int offset, int newSize) {
        size = newSize;
        entries.wrap(Blocks.ROOT, offset, (long) size * Long.BYTES);
        tags.wrap(Blocks.ROOT, offset + PagedArray.getFootprint(entries.length()), size);
    }

    void reserve(MutableBlocks blocks) {
        entries.reserve(blocks);
        tags.reserve(blocks);
    }

    int size() {
        return size;
    }

    long getEntry(Blocks blocks, long index) {
        return entries.getLong(blocks, index * Long.BYTES);
    }

    static ByteSource getItem(Blocks blocks, int itemBlock) {
        return itemBlock == NO_ITEM
                ? Bytes.EMPTY
                : blocks.slice(itemBlock, 0, blocks.getSize(itemBlock));
    }

    /** Returns the index of {@code item}, or -1. */
    int indexOf(Blocks blocks, Bytes item, long fingerprint) {
        int tag = getTag(fingerprint);
        for (long index = -1; (index = tags.indexOf(blocks, tag, index + 1, size)) >= 0; ) {
            int block = getItemBlock(getEntry(blocks, index));
            if (blocks.compare(block, 0, blocks.getSize(block), item) == 0) {
                return (int) index;
            }
        }
        return -1;
    }

    /** Sets the count at {@code index}, without restoring the heap's order. */
    void setCount(MutableBlocks blocks, int index, long count) {
        entries.putLong(
                blocks,
                (long) index * Long.BYTES,
                (count << Integer.SIZE) | getItemBlock(getEntry(blocks, index)));
    }

    /** Replaces the item at {@code index}, and keeps the count. */
    void setItem(MutableBlocks blocks, int index, Bytes item, long fingerprint) {
        long entry = getEntry(blocks, index);
        int block = getItemBlock(entry);
        if (block == NO_ITEM) {
            block = blocks.allocate(item.length());
        } else {
            blocks.resize(block, item.length());
        }
        blocks.putBytes(block, 0, item);
        put(blocks, index, (getCount(entry) << Integer.SIZE) | block, getTag(fingerprint));
    }

    /**
     * Moves the entry at {@code start} down to its position. As in Redis, it passes a child with an
     * equal count at the first level only, which decides the item that is expelled next.
     */
    void siftDown(MutableBlocks blocks, int start) {
        long entry = getEntry(blocks, start);
        int tag = tags.getByte(blocks, start);
        int index = start;
        for (int child; (child = 2 * index + 1) < size; index = child) {
            long childEntry = getEntry(blocks, child);
            if (child + 1 < size && getCount(getEntry(blocks, child + 1L)) < getCount(childEntry)) {
                childEntry = getEntry(blocks, ++child);
            }
            if (getCount(childEntry) >= getCount(entry) + (index == start ? 1 : 0)) {
                break;
            }
            put(blocks, index, childEntry, tags.getByte(blocks, child));
        }
        if (index != start) {
            put(blocks, index, entry, tag);
        }
    }

    private void put(MutableBlocks blocks, int index, long entry, int tag) {
        entries.putLong(blocks, (long) index * Long.BYTES, entry);
        tags.putByte(blocks, index, tag);
    }

    /** Returns the entries with a positive count, by descending count and then by index. */
    long[] getSortedEntries(Blocks blocks) {
        long[] sorted = new long[size];
        int length = 0;
        for (int index = 0; index < size; index++) {
            long count = getCount(getEntry(blocks, index));
            if (count != 0) {
                sorted[length++] = (-count << (Integer.SIZE - 1)) | index;
            }
        }
        Arrays.sort(sorted, 0, length);
        for (int i = 0; i < length; i++) {
            sorted[i] = getEntry(blocks, sorted[i] & Integer.MAX_VALUE);
        }
        return Arrays.copyOf(sorted, length);
    }
}
