package dev.aerie.modules.search.storage;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/**
 * A sorted set of pairs of a long key and an id: a B+ tree of two levels, whose leaves are arrays.
 */
public final class OrderedIndex {
    public static final int LEAF_CAPACITY = 256;
    private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;

    /**
     * Up to {@link #LEAF_CAPACITY} pairs in order. Only the single leaf of an index is ever empty.
     */
    private static final class Leaf {
        long[] keys = {};
        int[] ids = {};
        int size;
    }

    /** A position between two pairs. It is valid until the index changes. */
    public final class Cursor {
        private int leafIndex;
        private Leaf leaf;
        private int slot;

        private Cursor(int leafIndex, int slot) {
            this.leafIndex = leafIndex;
            this.slot = slot - 1;
            leaf = leaves[leafIndex];
        }

        /** Steps to the next pair, and returns false if there is none. */
        public boolean next() {
            if (++slot < leaf.size) {
                return true;
            }
            if (leafIndex + 1 == leafCount) {
                return false;
            }
            leaf = leaves[++leafIndex];
            slot = 0;
            return true;
        }

        /**
         * Copies the ids of up to {@link #LEAF_CAPACITY} next pairs whose keys are at most {@code
         * maxKey}, and returns their number. It is 0 only at the end of those.
         */
        public int readIds(long maxKey, int[] target, int offset) {
            if (!next() || getKey() > maxKey) {
                return 0;
            }
            int end =
                    leaf.keys[leaf.size - 1] <= maxKey
                            ? leaf.size
                            : findSlot(leaf, maxKey, Integer.MAX_VALUE);
            int count = end - slot;
            System.arraycopy(leaf.ids, slot, target, offset, count);
            slot = end - 1;
            return count;
        }

        public long getKey() {
            return leaf.keys[slot];
        }

        public int getId() {
            return leaf.ids[slot];
        }
    }

    private final MemoryCounter memory;
    private final IntBinaryOperator idOrder;
    private Leaf[] leaves = {new Leaf()};

    /** The first key of each leaf but the first, so that a search reads only one leaf. */
    private long[] firstKeys = new long[1];

    private int leafCount = 1;
    private long size;

    /** Creates an index in which {@code idOrder} compares the ids of equal keys. */
    public OrderedIndex(MemoryCounter memory, IntBinaryOperator idOrder) {
        this.memory = memory;
        this.idOrder = idOrder;
    }

    public long size() {
        return size;
    }

    /** Returns the lowest key, or {@code Long.MAX_VALUE} if the index is empty. */
    public long getFirstKey() {
        return size == 0 ? Long.MAX_VALUE : leaves[0].keys[0];
    }

    /** Returns a cursor before the first pair that is not below the given one. */
    public Cursor seek(long key, int id) {
        int leafIndex = findLeaf(key, id);
        return new Cursor(leafIndex, findSlot(leaves[leafIndex], key, id));
    }

    /**
     * Estimates the number of keys from {@code min} to {@code max}, where ids are in numeric order.
     */
    public long estimateCount(long min, long max) {
        int first = findLeaf(min, -1);
        int last = findLeaf(max, Integer.MAX_VALUE);
        int slotDistance =
                findSlot(leaves[last], max, Integer.MAX_VALUE) - findSlot(leaves[first], min, -1);
        if (first >= last) {
            return first == last ? Math.max(0, slotDistance) : 0;
        }
        return (last - first - 1) * size / leafCount + leaves[first].size + slotDistance;
    }

    /** Adds the pair, unless it is present. */
    public void add(long key, int id) {
        int leafIndex = findLeaf(key, id);
        Leaf leaf = leaves[leafIndex];
        int slot = findSlot(leaf, key, id);
        if (hasPairAt(leaf, slot, key, id)) {
            return;
        }
        if (leaf.size == LEAF_CAPACITY) {
            // Ascending keys, such as timestamps, leave full leaves behind.
            int keptCount =
                    slot == LEAF_CAPACITY && leafIndex == leafCount - 1
                            ? LEAF_CAPACITY
                            : LEAF_CAPACITY / 2;
            split(leafIndex, keptCount);
            if (slot >= keptCount) {
                leaf = leaves[++leafIndex];
                slot -= keptCount;
            }
        } else if (leaf.size == leaf.keys.length) {
            setCapacity(leaf, Math.max(4, leaf.size * 2));
        }
        copyPairs(leaf, slot, leaf, slot + 1, leaf.size - slot);
        leaf.keys[slot] = key;
        leaf.ids[slot] = id;
        leaf.size++;
        firstKeys[leafIndex] = leaf.keys[0];
        size++;
    }

    /** Removes the pair, if it is present. */
    public void remove(long key, int id) {
        int leafIndex = findLeaf(key, id);
        Leaf leaf = leaves[leafIndex];
        int slot = findSlot(leaf, key, id);
        if (!hasPairAt(leaf, slot, key, id)) {
            return;
        }
        copyPairs(leaf, slot + 1, leaf, slot, --leaf.size - slot);
        firstKeys[leafIndex] = leaf.keys[0];
        if (--size == 0) {
            setCapacity(leaf, 0);
        } else if (leaf.size == 0) {
            removeLeaf(leafIndex);
        } else if (leaf.size < LEAF_CAPACITY / 2 && !mergeWithNext(leafIndex) && leafIndex > 0) {
            var _ = mergeWithNext(leafIndex - 1);
        }
    }

    private boolean hasPairAt(Leaf leaf, int slot, long key, int id) {
        return slot < leaf.size && leaf.keys[slot] == key && leaf.ids[slot] == id;
    }

    /** Returns the index of the last leaf that does not start above the pair. */
    private int findLeaf(long key, int id) {
        int low = 1;
        int high = leafCount;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long firstKey = firstKeys[middle];
            if (firstKey < key
                    || (firstKey == key && idOrder.applyAsInt(leaves[middle].ids[0], id) <= 0)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }

    private int findSlot(Leaf leaf, long key, int id) {
        int low = 0;
        int high = leaf.size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long middleKey = leaf.keys[middle];
            if (middleKey < key
                    || (middleKey == key && idOrder.applyAsInt(leaf.ids[middle], id) < 0)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private void split(int leafIndex, int keptCount) {
        if (leafCount == leaves.length) {
            leaves = Arrays.copyOf(leaves, leafCount * 2);
            firstKeys = Arrays.copyOf(firstKeys, leafCount * 2);
        }
        Leaf left = leaves[leafIndex];
        var right = new Leaf();
        setCapacity(right, LEAF_CAPACITY);
        right.size = left.size - keptCount;
        left.size = keptCount;
        copyPairs(left, keptCount, right, 0, right.size);
        moveLeaves(leafIndex + 1, leafIndex + 2);
        leaves[leafIndex + 1] = right;
        firstKeys[leafIndex + 1] = right.keys[0];
    }

    private boolean mergeWithNext(int leafIndex) {
        Leaf left = leaves[leafIndex];
        if (leafIndex + 1 == leafCount
                || left.size + leaves[leafIndex + 1].size > LEAF_CAPACITY * 3 / 4) {
            return false;
        }
        Leaf right = leaves[leafIndex + 1];
        copyPairs(right, 0, left, left.size, right.size);
        left.size += right.size;
        removeLeaf(leafIndex + 1);
        return true;
    }

    private void removeLeaf(int leafIndex) {
        setCapacity(leaves[leafIndex], 0);
        moveLeaves(leafIndex + 1, leafIndex);
    }

    /** Moves the leaves from the index {@code from} on to the index {@code to}. */
    private void moveLeaves(int from, int to) {
        System.arraycopy(leaves, from, leaves, to, leafCount - from);
        System.arraycopy(firstKeys, from, firstKeys, to, leafCount - from);
        leafCount += to - from;
    }

    private void setCapacity(Leaf leaf, int capacity) {
        memory.add((long) (capacity - leaf.keys.length) * ENTRY_BYTES);
        leaf.keys = Arrays.copyOf(leaf.keys, capacity);
        leaf.ids = Arrays.copyOf(leaf.ids, capacity);
    }

    private static void copyPairs(Leaf source, int from, Leaf target, int to, int count) {
        System.arraycopy(source.keys, from, target.keys, to, count);
        System.arraycopy(source.ids, from, target.ids, to, count);
    }
}
