package dev.aerie.redis.store.chunk;

import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.function.LongToIntFunction;

/**
 * Off-heap B+ trees from unsigned 64-bit keys to 64-bit values: the directories of values that are
 * split into chunks by position.
 *
 * <p>A node is only as large as its entries need, so a small tree is one short block, and nodes are
 * freed when empty rather than merged. A search first tries the position that the key would have
 * among consecutive or evenly spaced keys, so a dense value needs no binary search. An inner entry
 * holds a lower bound of its child's keys. The address of an entry is valid until the tree changes.
 *
 * <pre>
 * tree: root (8) | entry count (8) | bytes (8) | the owner's fields
 * node: entry count (2) | capacity (2) | height (4) | (key (8) | value or child (8))...
 * </pre>
 */
public final class ChunkTree {
    /** The offset of the owner's fields in a tree's header block. */
    public static final int HEADER_BYTES = 24;

    static final int ENTRY_BYTES = 16;

    private static final int ROOT = 0;
    private static final int SIZE = 8;
    private static final int BYTES = 16;
    private static final int COUNT = 0;
    private static final int CAPACITY = 2;
    private static final int HEIGHT = 4;
    private static final int ENTRIES = 8;
    private static final int MAX_CAPACITY = 255;
    private static final int MAX_UNINTERPOLATED_COUNT = 8;

    private final Memory memory;
    private final Allocator allocator;

    /** The right half of the node that the running insertion has just split, or 0. */
    private long splitNode;

    /** The leaf of the entry that the last ordered search returned. */
    private long foundLeaf;

    public ChunkTree(StoreContext context) {
        memory = context.memory();
        allocator = context.allocator();
    }

    /** Creates an empty tree whose header block has {@code headerBytes}, all zero. */
    public long create(int headerBytes) {
        long tree = allocator.allocateZeroed(headerBytes);
        memory.putLong(tree + BYTES, Allocator.roundUp(headerBytes));
        return tree;
    }

    public long getSize(long tree) {
        return memory.getLong(tree + SIZE);
    }

    /** Returns the bytes of the header, the nodes and all blocks from {@link #allocate}. */
    public long getBytes(long tree) {
        return memory.getLong(tree + BYTES);
    }

    /** Returns the number of entries that the root node can hold. */
    public int getRootCapacity(long tree) {
        return getRoot(tree) == 0 ? 0 : getCapacity(getRoot(tree));
    }

    /** Allocates a block that counts towards the bytes of {@code tree}. */
    public long allocate(long tree, long bytes) {
        long block = allocator.allocate(bytes);
        memory.addLong(tree + BYTES, Allocator.roundUp(bytes));
        return block;
    }

    public long duplicate(long tree, long block, long bytes) {
        long copy = allocate(tree, bytes);
        memory.copy(block, copy, bytes);
        return copy;
    }

    public long resize(long tree, long block, long oldBytes, long newBytes) {
        long resized = allocator.resize(block, oldBytes, newBytes);
        if (resized != block) {
            memory.addLong(tree + BYTES, Allocator.roundUp(newBytes) - Allocator.roundUp(oldBytes));
        }
        return resized;
    }

    public void free(long tree, long block, long bytes) {
        allocator.free(block, bytes);
        memory.addLong(tree + BYTES, -Allocator.roundUp(bytes));
    }

    /** Counts a block of {@code bytes} towards {@code target} instead of {@code source}. */
    public void transfer(long source, long target, long bytes) {
        memory.addLong(source + BYTES, -Allocator.roundUp(bytes));
        memory.addLong(target + BYTES, Allocator.roundUp(bytes));
    }

    public long getKey(long entry) {
        return memory.getLong(entry);
    }

    public long getValue(long entry) {
        return memory.getLong(entry + Long.BYTES);
    }

    public void setValue(long entry, long value) {
        memory.putLong(entry + Long.BYTES, value);
    }

    /** Returns the entry with {@code key}, or 0. */
    public long find(long tree, long key) {
        for (long node = getRoot(tree); node != 0; ) {
            int position = countAtMost(node, key) - 1;
            if (position < 0) {
                break;
            }
            long entry = getEntry(node, position);
            if (isLeaf(node)) {
                return getKey(entry) == key ? entry : 0;
            }
            node = getValue(entry);
        }
        return 0;
    }

    /** Returns the entry with the lowest key from {@code key} up, or 0. */
    public long findCeiling(long tree, long key) {
        return getRoot(tree) == 0 ? 0 : findCeilingIn(getRoot(tree), key);
    }

    /** Returns the entry with the highest key from {@code key} down, or 0. */
    public long findFloor(long tree, long key) {
        return getRoot(tree) == 0 ? 0 : findFloorIn(getRoot(tree), key);
    }

    /** Returns the first or last entry of the leaf in which the last ordered search ended. */
    long getFoundLeafBound(boolean isFirst) {
        return getEntry(foundLeaf, isFirst ? 0 : getCount(foundLeaf) - 1);
    }

    private long findCeilingIn(long node, long key) {
        int position = countAtMost(node, key);
        if (isLeaf(node)) {
            foundLeaf = node;
            if (position > 0 && getKey(getEntry(node, position - 1)) == key) {
                position--;
            }
            return position < getCount(node) ? getEntry(node, position) : 0;
        }
        long entry = 0;
        for (int i = Math.max(position - 1, 0); entry == 0 && i < getCount(node); i++) {
            entry = findCeilingIn(getValue(getEntry(node, i)), key);
        }
        return entry;
    }

    private long findFloorIn(long node, long key) {
        int position = countAtMost(node, key) - 1;
        if (isLeaf(node)) {
            foundLeaf = node;
            return position < 0 ? 0 : getEntry(node, position);
        }
        long entry = 0;
        for (; entry == 0 && position >= 0; position--) {
            entry = findFloorIn(getValue(getEntry(node, position)), key);
        }
        return entry;
    }

    /** Returns how many entries of the non-empty {@code node} have at most {@code key}. */
    private int countAtMost(long node, long key) {
        int count = getCount(node);
        long guess = key - getKey(node + ENTRIES);
        if (guess >= 0 && guess < count && getKey(getEntry(node, (int) guess)) == key) {
            return (int) guess + 1;
        }
        if (count > MAX_UNINTERPOLATED_COUNT && guess >= 0) {
            int position = interpolate(node, count, guess);
            long entry = getEntry(node, position);
            if (Long.compareUnsigned(getKey(entry), key) <= 0
                    && Long.compareUnsigned(key, getKey(entry + ENTRY_BYTES)) < 0) {
                return position + 1;
            }
        }
        long signedKey = key + Long.MIN_VALUE;
        int position = 0;
        for (int half; (half = count >>> 1) > 0; count -= half) {
            long probe = getKey(getEntry(node, position + half)) + Long.MIN_VALUE;
            position += probe <= signedKey ? half : 0;
        }
        return position + (getKey(getEntry(node, position)) + Long.MIN_VALUE <= signedKey ? 1 : 0);
    }

    /**
     * Returns the position, not the last, for a key at {@code distance} if keys are evenly spaced.
     */
    private int interpolate(long node, int count, long distance) {
        long span = getKey(getEntry(node, count - 1)) - getKey(node + ENTRIES);
        return Math.clamp((long) ((double) distance * (count - 1) / span), 0, count - 2);
    }

    /** Adds an entry. The tree must not have {@code key}. */
    public void insert(long tree, long key, long value) {
        long root = getRoot(tree);
        root =
                root == 0
                        ? insertAt(tree, createNode(tree, 0, 1), 0, key, value)
                        : insertBelow(tree, root, key, value, true);
        if (splitNode != 0) {
            long parent = createNode(tree, getHeight(root) + 1, 2);
            insertAt(tree, parent, 0, getKey(root + ENTRIES), root);
            root = insertAt(tree, parent, 1, getKey(splitNode + ENTRIES), splitNode);
            splitNode = 0;
        }
        memory.putLong(tree + ROOT, root);
        memory.addLong(tree + SIZE, 1);
    }

    /** Returns the new address of {@code node}, which {@code isLast} if it ends its level. */
    private long insertBelow(long tree, long node, long key, long value, boolean isLast) {
        int position = countAtMost(node, key);
        if (isLeaf(node)) {
            return insertOrSplit(tree, node, position, key, value, isLast);
        }
        int child = Math.max(position - 1, 0);
        long entry = getEntry(node, child);
        if (position == 0) {
            memory.putLong(entry, key);
        }
        boolean isLastChild = isLast && child == getCount(node) - 1;
        setValue(entry, insertBelow(tree, getValue(entry), key, value, isLastChild));
        long sibling = splitNode;
        splitNode = 0;
        return sibling == 0
                ? node
                : insertOrSplit(tree, node, child + 1, getKey(sibling + ENTRIES), sibling, isLast);
    }

    private long insertOrSplit(
            long tree, long node, int position, long key, long value, boolean isLast) {
        int count = getCount(node);
        if (count < MAX_CAPACITY) {
            return insertAt(tree, node, position, key, value);
        }
        // Appending leaves full nodes behind.
        int keptCount = isLast && position == count ? count : count / 2;
        int movedCount = count - keptCount;
        long sibling = createNode(tree, getHeight(node), movedCount + 1);
        memory.copy(getEntry(node, keptCount), sibling + ENTRIES, (long) movedCount * ENTRY_BYTES);
        memory.putShort(sibling + COUNT, movedCount);
        memory.putShort(node + COUNT, keptCount);
        long left = fitCapacity(tree, node);
        if (position < keptCount) {
            left = insertAt(tree, left, position, key, value);
        } else {
            sibling = insertAt(tree, sibling, position - keptCount, key, value);
        }
        splitNode = sibling;
        return left;
    }

    private long insertAt(long tree, long node, int position, long key, long value) {
        int count = getCount(node);
        long target = count == getCapacity(node) ? fitCapacity(tree, node) : node;
        long entry = getEntry(target, position);
        if (position < count) {
            memory.copy(entry, entry + ENTRY_BYTES, (long) (count - position) * ENTRY_BYTES);
        }
        memory.putLong(entry, key);
        setValue(entry, value);
        memory.putShort(target + COUNT, count + 1);
        return target;
    }

    /** Removes an entry. The tree must have {@code key}. */
    public void remove(long tree, long key) {
        long root = removeBelow(tree, getRoot(tree), key);
        while (root != 0 && !isLeaf(root) && getCount(root) == 1) {
            long child = getValue(root + ENTRIES);
            freeNode(tree, root);
            root = child;
        }
        memory.putLong(tree + ROOT, root);
        memory.addLong(tree + SIZE, -1);
    }

    /** Returns the new address of {@code node}, or 0 if it has been freed. */
    private long removeBelow(long tree, long node, long key) {
        int position = countAtMost(node, key) - 1;
        long entry = getEntry(node, position);
        long child = isLeaf(node) ? 0 : removeBelow(tree, getValue(entry), key);
        if (child != 0) {
            setValue(entry, child);
            return node;
        }
        int count = getCount(node) - 1;
        if (count == 0) {
            freeNode(tree, node);
            return 0;
        }
        memory.copy(entry + ENTRY_BYTES, entry, (long) (count - position) * ENTRY_BYTES);
        memory.putShort(node + COUNT, count);
        return count <= getCapacity(node) / 2 ? fitCapacity(tree, node) : node;
    }

    /**
     * Frees entries from the end until their cost reaches {@code budget}, and after the last one
     * the header block. Returns whether the tree is freed.
     *
     * @param freeValue frees what a value references, and returns the cost of that
     */
    public boolean freeSlice(long tree, int headerBytes, int budget, LongToIntFunction freeValue) {
        for (int cost = 0; getRoot(tree) != 0; ) {
            if (cost >= budget) {
                return false;
            }
            long entry = findFloor(tree, -1);
            int count = getCount(foundLeaf);
            cost += freeValue.applyAsInt(getValue(entry));
            for (; count > 1 && cost < budget; count--) { // the last removal restructures the tree
                entry -= ENTRY_BYTES;
                cost += freeValue.applyAsInt(getValue(entry));
            }
            memory.addLong(tree + SIZE, count - getCount(foundLeaf));
            memory.putShort(foundLeaf + COUNT, count);
            remove(tree, getKey(entry));
        }
        allocator.free(tree, headerBytes);
        return true;
    }

    /**
     * Offers the nodes above {@code key} to compaction, and returns its entry, which must exist.
     */
    long relocatePath(long tree, long key) {
        for (long reference = tree + ROOT; ; ) {
            long node = memory.getLong(reference);
            node = allocator.relocate(node, getNodeBytes(getCapacity(node)));
            memory.putLong(reference, node);
            long entry = getEntry(node, countAtMost(node, key) - 1);
            if (isLeaf(node)) {
                return entry;
            }
            reference = entry + Long.BYTES;
        }
    }

    private long createNode(long tree, int height, int capacity) {
        long node = allocate(tree, getNodeBytes(capacity));
        memory.putShort(node + COUNT, 0);
        memory.putShort(node + CAPACITY, capacity);
        memory.putInt(node + HEIGHT, height);
        return node;
    }

    /** Resizes {@code node} to a quarter more than its entries, and returns its address. */
    private long fitCapacity(long tree, long node) {
        int capacity = Math.min(getCount(node) + getCount(node) / 4 + 1, MAX_CAPACITY);
        long resized = resize(tree, node, getNodeBytes(getCapacity(node)), getNodeBytes(capacity));
        memory.putShort(resized + CAPACITY, capacity);
        return resized;
    }

    private void freeNode(long tree, long node) {
        free(tree, node, getNodeBytes(getCapacity(node)));
    }

    private long getRoot(long tree) {
        return memory.getLong(tree + ROOT);
    }

    private int getCount(long node) {
        return memory.getShort(node + COUNT);
    }

    private int getCapacity(long node) {
        return memory.getShort(node + CAPACITY);
    }

    private int getHeight(long node) {
        return memory.getInt(node + HEIGHT);
    }

    private boolean isLeaf(long node) {
        return getHeight(node) == 0;
    }

    private static long getEntry(long node, int position) {
        return node + getNodeBytes(position);
    }

    private static long getNodeBytes(int capacity) {
        return ENTRIES + (long) capacity * ENTRY_BYTES;
    }
}
