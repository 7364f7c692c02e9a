package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Owns the blocks of {@link RankTree}s: it allocates, counts and frees them, and preserves those
 * that a snapshot still needs. One instance serves all trees, each identified by the address of its
 * header.
 *
 * <pre>
 * header: the {@link LeafIndex}'s header | root branch (8) | bytes in nodes and external members (8)
 * </pre>
 */
final class TreeStorage {
    private static final int ROOT = LeafIndex.HEADER_BYTES;
    private static final int BLOCK_BYTES = ROOT + Long.BYTES;
    private static final int HEADER_BYTES = BLOCK_BYTES + Long.BYTES;

    final Memory memory;
    final Allocator allocator;
    final KeyHasher hasher;
    final LeafLayout leaves;
    final LeafBuilder builder;
    final LeafEditor editor;
    final Branches branches;
    final LeafIndex index;

    private final Long2ObjectHashMap<TreeSnapshot> snapshots = new Long2ObjectHashMap<>();

    TreeStorage(StoreContext context) {
        memory = context.memory();
        allocator = context.allocator();
        hasher = context.hasher();
        leaves = new LeafLayout(memory);
        builder = new LeafBuilder(allocator, leaves);
        editor = new LeafEditor(allocator, leaves, builder);
        branches = new Branches(memory);
        index = new LeafIndex(memory, allocator, hasher);
    }

    /** Returns an empty tree: a root with one empty leaf. */
    long createTree(long expectedSize) {
        long tree = allocator.allocateZeroed(HEADER_BYTES);
        index.initialize(tree, expectedSize);
        setRoot(tree, allocateBranch(tree, 1));
        branches.insert(getRoot(tree), 0, buildLeaf(tree), 0, 0);
        return tree;
    }

    /**
     * Returns a copy of the header and the index, which still refer to the nodes of {@code tree}.
     */
    long duplicateHeader(long tree) {
        long copy = allocator.duplicate(tree, HEADER_BYTES);
        index.duplicateBlocks(copy);
        return copy;
    }

    long getRoot(long tree) {
        return memory.getLong(tree + ROOT);
    }

    void setRoot(long tree, long root) {
        memory.putLong(tree + ROOT, root);
    }

    long getSize(long tree) {
        return index.getIndex().size(index.getRoot(tree));
    }

    /** Returns the bytes of nodes and external members, without the index. */
    long getBlockBytes(long tree) {
        return memory.getLong(tree + BLOCK_BYTES);
    }

    long getTotalBytes(long tree) {
        return HEADER_BYTES + getBlockBytes(tree) + index.getBytes(tree);
    }

    long allocateBranch(long tree, int level) {
        long branch = allocator.allocate(Branches.BYTES);
        branches.initialize(branch, level);
        memory.addLong(tree + BLOCK_BYTES, Branches.BYTES);
        return branch;
    }

    void freeBranch(long tree, long branch) {
        freeBlock(tree, branch, Branches.BYTES);
    }

    /** Returns a leaf with a new id, made of the entries in {@link #builder}. */
    long buildLeaf(long tree) {
        return adoptLeaf(tree, builder.build());
    }

    /** Gives a newly built {@code leaf} an id in {@code tree}, and returns it. */
    long adoptLeaf(long tree, long leaf) {
        editor.initialize(leaf, index.allocateId(tree), getMark(tree));
        index.setLeaf(tree, leaves.getId(leaf), leaf);
        memory.addLong(tree + BLOCK_BYTES, leaves.getBlockBytes(leaf));
        return leaf;
    }

    /** Records that a leaf of {@code oldBytes} has moved from {@code oldLeaf} to {@code leaf}. */
    void followLeaf(long tree, long oldLeaf, int oldBytes, long leaf) {
        if (leaf != oldLeaf) {
            long parent = branches.getParent(leaf);
            branches.setChild(parent, branches.findChild(parent, oldLeaf), leaf);
            index.setLeaf(tree, leaves.getId(leaf), leaf);
            memory.addLong(tree + BLOCK_BYTES, (long) leaves.getBlockBytes(leaf) - oldBytes);
        }
    }

    /** Frees {@code leaf} and its id, but not its external members. */
    void freeLeaf(long tree, long leaf) {
        index.freeId(tree, leaves.getId(leaf));
        freeBlock(tree, leaf, leaves.getBlockBytes(leaf));
    }

    long allocateExternal(long tree, Bytes member) {
        long block = allocator.allocate(member.length());
        memory.write(block, member);
        memory.addLong(tree + BLOCK_BYTES, member.length());
        return block;
    }

    /**
     * Frees the block of the member at {@code slot}, if it is external. A running snapshot frees it
     * when it ends.
     */
    void freeExternal(long tree, long leaf, int slot) {
        if (!leaves.isExternal(leaf, slot)) {
            return;
        }
        long record = leaves.getRecordAddress(leaf, slot);
        long block = leaves.getExternalAddress(record);
        int length = leaves.getExternalLength(record);
        TreeSnapshot snapshot = snapshots.get(tree);
        if (snapshot == null) {
            freeBlock(tree, block, length);
        } else {
            snapshot.freeWhenComplete(block, length);
            memory.addLong(tree + BLOCK_BYTES, -length);
        }
    }

    private void freeBlock(long tree, long block, int bytes) {
        allocator.free(block, bytes);
        memory.addLong(tree + BLOCK_BYTES, -bytes);
    }

    boolean getMark(long tree) {
        return index.getIndex().mark(index.getRoot(tree));
    }

    /**
     * Must precede each change to {@code leaf}: gives a running snapshot a copy, if it has none
     * yet.
     */
    void preserve(long tree, long leaf) {
        if (!snapshots.isEmpty() && leaves.getMark(leaf) != getMark(tree)) {
            snapshots.get(tree).addLeafCopy(allocator.duplicate(leaf, leaves.getBlockBytes(leaf)));
            editor.setMark(leaf, getMark(tree));
        }
    }

    ValueSnapshot freeze(long tree) {
        var snapshot = new TreeSnapshot(this, tree, () -> snapshots.remove(tree));
        snapshots.put(tree, snapshot);
        index.getIndex().flipMark(index.getRoot(tree));
        return snapshot;
    }

    /** Frees a part of a deleted tree, and returns whether all of it is freed. */
    boolean freeSlice(long tree) {
        if (getBlockBytes(tree) > 0) {
            freeLastBranch(tree, getRoot(tree));
            return false;
        }
        boolean isFreed = index.freeSlice(tree);
        if (isFreed) {
            allocator.free(tree, HEADER_BYTES);
        }
        return isFreed;
    }

    /**
     * Frees the last branch of level 1 under {@code branch}, and returns whether {@code branch} is
     * freed.
     */
    private boolean freeLastBranch(long tree, long branch) {
        int count = branches.getCount(branch);
        if (branches.getLevel(branch) == 1) {
            for (int child = 0; child < count; child++) {
                long leaf = branches.getChild(branch, child);
                for (long slots = leaves.findExternalSlots(leaf); slots != 0; slots &= slots - 1) {
                    freeExternal(tree, leaf, Long.numberOfTrailingZeros(slots));
                }
                freeLeaf(tree, leaf);
            }
        } else if (!freeLastBranch(tree, branches.getChild(branch, count - 1))) {
            return false;
        } else if (count > 1) {
            branches.delete(branch, count - 1, 1);
            return false;
        }
        freeBranch(tree, branch);
        return true;
    }

    long relocateHeader(long tree) {
        index.relocate(tree);
        return allocator.relocate(tree, HEADER_BYTES);
    }

    /** Compacts {@code oldLeaf}, its external members, and the branches in which it comes first. */
    void relocateLeaf(long tree, long oldLeaf) {
        int bytes = leaves.getBlockBytes(oldLeaf);
        long node = allocator.relocate(oldLeaf, bytes);
        followLeaf(tree, oldLeaf, bytes, node);
        for (int slot = 0; slot < leaves.getCount(node); slot++) {
            if (leaves.isExternal(node, slot)) {
                long record = leaves.getRecordAddress(node, slot);
                memory.putLong(
                        record + LeafLayout.EXTERNAL_ADDRESS,
                        allocator.relocate(
                                leaves.getExternalAddress(record),
                                leaves.getExternalLength(record)));
            }
        }
        for (long branch;
                (branch = branches.getParent(node)) != 0
                        && branches.getChild(branch, 0) == node; ) {
            node = allocator.relocate(branch, Branches.BYTES);
            long parent = branches.getParent(node);
            if (parent == 0) {
                setRoot(tree, node);
            } else {
                branches.setChild(parent, branches.findChild(parent, branch), node);
            }
            if (node != branch) {
                branches.adoptChildren(node, 0);
            }
        }
    }
}
