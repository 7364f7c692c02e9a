package dev.aerie.redis.store.chunk;

/** Iterates over a {@link ChunkTree} in key order. Any change to the tree invalidates it. */
public final class ChunkCursor {
    private final ChunkTree trees;
    private long tree;
    private boolean isDescending;
    private long entry;

    /** The last entry to visit in the current leaf. */
    private long leafBound;

    private boolean isBeforeEntry;

    public ChunkCursor(ChunkTree trees) {
        this.trees = trees;
    }

    /** Moves before the first entry from {@code startKey} on. No key may be 2^64 - 1. */
    public ChunkCursor open(long tree, long startKey, boolean isDescending) {
        this.tree = tree;
        this.isDescending = isDescending;
        seek(startKey);
        isBeforeEntry = true;
        return this;
    }

    public boolean next() {
        if (isBeforeEntry || entry == 0) {
            isBeforeEntry = false;
        } else if (entry != leafBound) {
            entry += isDescending ? -ChunkTree.ENTRY_BYTES : ChunkTree.ENTRY_BYTES;
        } else if (isDescending && getKey() == 0) {
            entry = 0;
        } else {
            seek(getKey() + (isDescending ? -1 : 1));
        }
        return entry != 0;
    }

    public long getKey() {
        return trees.getKey(entry);
    }

    public long getValue() {
        return trees.getValue(entry);
    }

    private void seek(long key) {
        entry = isDescending ? trees.findFloor(tree, key) : trees.findCeiling(tree, key);
        leafBound = entry == 0 ? 0 : trees.getFoundLeafBound(isDescending);
    }
}
