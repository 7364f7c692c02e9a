package dev.aerie.redis.store.array;

import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.chunk.SortedShorts;
import dev.aerie.redis.store.memory.Memory;

/**
 * The slices of arrays: blocks that map the offsets within a range of indexes to {@link
 * ElementWords}. A dense slice has a slot for each offset of a window, and a sparse one a slot for
 * each element, in order. A position is the number of a slot.
 *
 * <pre>
 * element count (4) | window start (2) | log2 of capacity (1) | is dense (1) | word (8)...
 * and in a sparse slice, after all words: offset (2)...
 * </pre>
 */
final class ArraySlices {
    private static final int COUNT = 0;
    private static final int WINDOW_START = 4;
    private static final int CAPACITY_BITS = 6;
    private static final int IS_DENSE = 7;
    private static final int SLOTS = 8;
    private static final int MIN_WINDOW = 8;

    private final Memory memory;
    private final ChunkTree trees;
    private final ArraySettings settings;

    ArraySlices(Memory memory, ChunkTree trees, ArraySettings settings) {
        this.memory = memory;
        this.trees = trees;
        this.settings = settings;
    }

    int getCount(long slice) {
        return memory.getInt(slice + COUNT);
    }

    int getCapacity(long slice) {
        return 1 << memory.getByte(slice + CAPACITY_BITS);
    }

    boolean isDense(long slice) {
        return memory.getByte(slice + IS_DENSE) != 0;
    }

    long getBytes(long slice) {
        return getBytes(isDense(slice), getCapacity(slice));
    }

    /** Returns the position after the last one that can have an element. */
    int getEndPosition(long slice) {
        return isDense(slice) ? getCapacity(slice) : getCount(slice);
    }

    long getWord(long slice, int position) {
        return memory.getLong(getSlot(slice, position));
    }

    void setWord(long slice, int position, long word) {
        memory.putLong(getSlot(slice, position), word);
    }

    int getOffset(long slice, int position) {
        return isDense(slice)
                ? getWindowStart(slice) + position
                : (char) memory.getShort(getOffsetAddress(slice, position));
    }

    /** Returns the first position with at least {@code offset}, or {@link #getEndPosition}. */
    int findPosition(long slice, int offset) {
        if (isDense(slice)) {
            return Math.clamp((long) offset - getWindowStart(slice), 0, getCapacity(slice));
        }
        return SortedShorts.countBelow(memory, getOffsetAddress(slice, 0), getCount(slice), offset);
    }

    /** Returns the address of the word for {@code offset}, or 0 if the slice has no such slot. */
    long findSlot(long slice, int offset) {
        if (isDense(slice)) {
            int position = offset - getWindowStart(slice);
            return position >= 0 && position < getCapacity(slice) ? getSlot(slice, position) : 0;
        }
        int position = findPosition(slice, offset);
        return position < getCount(slice) && getOffset(slice, position) == offset
                ? getSlot(slice, position)
                : 0;
    }

    /** Creates a slice of {@code body} with one element. */
    long create(long body, int offset, long word) {
        long slice =
                settings.getMaxSparseCount() == 0
                        ? allocate(body, true, offset & -MIN_WINDOW, MIN_WINDOW)
                        : allocate(body, false, 0, 1);
        insert(slice, offset, word);
        return slice;
    }

    /** Adds an element at the empty {@code offset}, and returns the slice's new address. */
    long add(long body, long slice, int sliceSize, int offset, long word) {
        long target = slice;
        int count = getCount(slice);
        if (isDense(slice) ? findSlot(slice, offset) == 0 : count >= settings.getMaxSparseCount()) {
            target = extendWindow(body, slice, sliceSize, offset);
        } else if (count == getCapacity(slice)) {
            target = rebuild(body, slice, false, 0, 2 * count);
        }
        insert(target, offset, word);
        return target;
    }

    /** Rebuilds {@code slice} as a dense one with its spare slots on the side of {@code offset}. */
    private long extendWindow(long body, long slice, int sliceSize, int offset) {
        int first = Math.min(offset, getOffset(slice, 0));
        int end = 1 + Math.max(offset, getOffset(slice, getEndPosition(slice) - 1));
        int capacity = Math.max(roundUpToPowerOfTwo(end - first), MIN_WINDOW);
        int start = Math.clamp(offset == first ? end - capacity : first, 0, sliceSize - capacity);
        return rebuild(body, slice, true, start, capacity);
    }

    /**
     * Completes the removal of {@code removedCount} elements, which were all those at the positions
     * from {@code from} up to {@code to}. Returns the slice's new address, or 0 if it is freed.
     */
    long remove(long body, long slice, int from, int to, int removedCount) {
        int count = memory.addInt(slice + COUNT, -removedCount);
        if (count == 0) {
            trees.free(body, slice, getBytes(slice));
            return 0;
        }
        if (isDense(slice)) {
            for (int position = from; position < to; position++) {
                setWord(slice, position, ElementWords.EMPTY);
            }
        } else {
            moveSparseSlots(slice, to, from, count - from);
        }
        int capacity = roundUpToPowerOfTwo(count);
        boolean shrinks =
                isDense(slice)
                        ? count < settings.getMinDenseCount()
                                && settings.getMaxSparseCount() > 0
                                && getBytes(false, capacity) < getBytes(slice)
                        : 4 * capacity <= getCapacity(slice);
        return shrinks ? rebuild(body, slice, false, 0, capacity) : slice;
    }

    /** Stores an element in a slice that has a free slot for it. */
    private void insert(long slice, int offset, long word) {
        int position = findPosition(slice, offset);
        if (!isDense(slice)) {
            moveSparseSlots(slice, position, position + 1, getCount(slice) - position);
            memory.putShort(getOffsetAddress(slice, position), offset);
        }
        setWord(slice, position, word);
        memory.addInt(slice + COUNT, 1);
    }

    private void moveSparseSlots(long slice, int from, int to, int count) {
        // A sparse slice is short, so a loop is faster than two bulk copies.
        long offsets = getOffsetAddress(slice, 0);
        for (int moved = 0; moved != count; moved++) {
            int i = to > from ? count - 1 - moved : moved;
            setWord(slice, to + i, getWord(slice, from + i));
            memory.putShort(
                    offsets + (long) (to + i) * Short.BYTES,
                    SortedShorts.get(memory, offsets, from + i));
        }
    }

    private long rebuild(long body, long slice, boolean isDense, int windowStart, int capacity) {
        long rebuilt = allocate(body, isDense, windowStart, capacity);
        if (isDense && isDense(slice)) {
            long slots = getSlot(rebuilt, getWindowStart(slice) - windowStart);
            memory.copy(getSlot(slice, 0), slots, (long) getCapacity(slice) * Long.BYTES);
            memory.putInt(rebuilt + COUNT, getCount(slice));
        } else {
            for (int position = 0, end = getEndPosition(slice); position < end; position++) {
                if (getWord(slice, position) != ElementWords.EMPTY) {
                    insert(rebuilt, getOffset(slice, position), getWord(slice, position));
                }
            }
        }
        trees.free(body, slice, getBytes(slice));
        return rebuilt;
    }

    private long allocate(long body, boolean isDense, int windowStart, int capacity) {
        long slice = trees.allocate(body, getBytes(isDense, capacity));
        memory.putInt(slice + COUNT, 0);
        memory.putShort(slice + WINDOW_START, windowStart);
        memory.putByte(slice + CAPACITY_BITS, Integer.numberOfTrailingZeros(capacity));
        memory.putByte(slice + IS_DENSE, isDense ? 1 : 0);
        if (isDense) {
            memory.fill(getSlot(slice, 0), (long) capacity * Long.BYTES, 0);
        }
        return slice;
    }

    private int getWindowStart(long slice) {
        return (char) memory.getShort(slice + WINDOW_START);
    }

    private long getOffsetAddress(long slice, int position) {
        return getSlot(slice, getCapacity(slice)) + (long) position * Short.BYTES;
    }

    static long getSlot(long slice, int position) {
        return slice + SLOTS + (long) position * Long.BYTES;
    }

    private static long getBytes(boolean isDense, long capacity) {
        return SLOTS + capacity * (isDense ? Long.BYTES : Long.BYTES + Short.BYTES);
    }

    private static int roundUpToPowerOfTwo(int count) {
        return Integer.highestOneBit(2 * count - 1);
    }
}
