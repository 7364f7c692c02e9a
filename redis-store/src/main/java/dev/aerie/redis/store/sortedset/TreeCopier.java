package dev.aerie.redis.store.sortedset;

/**
 * Copies a {@link RankTree} node by node. Leaves keep their ids, so the index is copied as it is.
 */
final class TreeCopier {
    private final TreeStorage storage;
    private final LeafLayout leaves;
    private final Branches branches;

    TreeCopier(TreeStorage storage) {
        this.storage = storage;
        leaves = storage.leaves;
        branches = storage.branches;
    }

    long copyTree(long tree) {
        long copy = storage.duplicateHeader(tree);
        storage.setRoot(copy, copyBranch(copy, storage.getRoot(tree)));
        return copy;
    }

    private long copyBranch(long tree, long source) {
        long branch = storage.allocator.duplicate(source, Branches.BYTES);
        boolean hasLeaves = branches.getLevel(branch) == 1;
        for (int slot = 0; slot < branches.getCount(branch); slot++) {
            long child = branches.getChild(branch, slot);
            branches.setChild(
                    branch, slot, hasLeaves ? copyLeaf(tree, child) : copyBranch(tree, child));
        }
        branches.adoptChildren(branch, 0);
        return branch;
    }

    private long copyLeaf(long tree, long source) {
        long leaf = storage.allocator.duplicate(source, leaves.getBlockBytes(source));
        storage.editor.setMark(leaf, storage.getMark(tree)); // no snapshot is saving the copy
        storage.index.setLeaf(tree, leaves.getId(leaf), leaf);
        for (long slots = leaves.findExternalSlots(leaf); slots != 0; slots &= slots - 1) {
            long record = leaves.getRecordAddress(leaf, Long.numberOfTrailingZeros(slots));
            storage.memory.putLong(
                    record + LeafLayout.EXTERNAL_ADDRESS,
                    storage.allocator.duplicate(
                            leaves.getExternalAddress(record), leaves.getExternalLength(record)));
        }
        return leaf;
    }
}
