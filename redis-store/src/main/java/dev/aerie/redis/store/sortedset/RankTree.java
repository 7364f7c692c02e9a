package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.sortedset.LeafLayout.CAPACITY;

import dev.aerie.redis.api.bytes.Bytes;

/**
 * Changes a large sorted set: a B+tree whose leaves hold the members, and whose branches hold the
 * size of each child, so that a rank costs no more than a search.
 *
 * <p>A member that moves to another leaf costs an update of the {@link LeafIndex}. So nodes split
 * and merge but never rebalance, and a split at either end of the set moves no member.
 */
final class RankTree {
    /**
     * A node below a quarter of its capacity merges with a sibling, if the result has spare
     * capacity.
     */
    private static final int MIN_LEAF_COUNT = CAPACITY / 4;

    private static final int MAX_MERGED_LEAF_COUNT = CAPACITY * 7 / 8;
    private static final int MIN_BRANCH_COUNT = Branches.CAPACITY / 4;
    private static final int MAX_MERGED_BRANCH_COUNT = Branches.CAPACITY * 7 / 8;

    private final TreeStorage storage;
    private final LeafLayout leaves;
    private final Branches branches;
    private final LeafIndex index;
    private final TreePosition position;
    private final LeafEntry entry = new LeafEntry();
    private final long[] hashes = new long[CAPACITY];

    /** Keeps the compiler from dropping the loads of {@link #computeHashes}. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    RankTree(TreeStorage storage) {
        this.storage = storage;
        leaves = storage.leaves;
        branches = storage.branches;
        index = storage.index;
        position = new TreePosition(storage);
    }

    /** Adds {@code member}, which must not be in the set. */
    void add(long tree, long hash, Bytes member, double score) {
        position.seekPast(tree, score, member);
        long external =
                member.length() > LeafLayout.MAX_INLINE_BYTES
                        ? storage.allocateExternal(tree, member)
                        : 0;
        index.add(tree, hash, insert(tree, member, entry.set(member, hash, external, score)));
    }

    /**
     * Makes the entries of {@code builder} the last leaf, and returns that. They are not indexed.
     */
    long appendLeaf(long tree, LeafBuilder builder) {
        long last = storage.getRoot(tree);
        for (int level = branches.getLevel(last); level > 0; level--) {
            last = branches.getChild(last, branches.getCount(last) - 1);
        }
        long leaf = storage.adoptLeaf(tree, builder.build());
        insertLeaf(tree, leaf, last, false);
        return leaf;
    }

    /** Inserts a new {@code leaf} before or after {@code neighbor}. Its members are not indexed. */
    void insertLeaf(long tree, long leaf, long neighbor, boolean isBefore) {
        double firstScore = leaves.getScore(leaf, 0);
        insertSibling(tree, neighbor, isBefore ? 0 : 1, leaf, firstScore);
        updateAncestors(leaf, leaves.getCount(leaf), firstScore);
        if (leaves.getCount(neighbor) == 0) {
            mergeLeaf(tree, neighbor);
        }
    }

    /** Gives {@code member}, which is at {@code slot} of {@code leaf}, another score. */
    void changeScore(long tree, long leaf, int slot, long hash, Bytes member, double score) {
        int oldId = leaves.getId(leaf);
        long external =
                leaves.isExternal(leaf, slot)
                        ? leaves.getExternalAddress(leaves.getRecordAddress(leaf, slot))
                        : 0;
        delete(tree, leaf, slot, slot + 1);
        position.seekPast(tree, score, member);
        index.move(
                tree, hash, oldId, insert(tree, member, entry.set(member, hash, external, score)));
    }

    /** Removes the member at {@code slot} of {@code leaf}, whose hash is {@code hash}. */
    void remove(long tree, long leaf, int slot, long hash) {
        index.remove(tree, hash, leaves.getId(leaf));
        storage.freeExternal(tree, leaf, slot);
        delete(tree, leaf, slot, slot + 1);
    }

    void removeRange(long tree, long rank, long count) {
        for (long remaining = count; remaining > 0; ) {
            position.seekRank(tree, rank);
            long leaf = position.getLeaf();
            int from = position.getSlot();
            int to = (int) Math.min(from + remaining, leaves.getCount(leaf));
            computeHashes(tree, leaf, from, to);
            for (int slot = from; slot < to; slot++) {
                index.remove(tree, hashes[slot], leaves.getId(leaf));
                storage.freeExternal(tree, leaf, slot);
            }
            delete(tree, leaf, from, to);
            remaining -= to - from;
        }
    }

    /** Inserts {@code added} at {@link #position}, and returns the id of its leaf. */
    private int insert(long tree, Bytes member, LeafEntry added) {
        if (leaves.getCount(position.getLeaf()) == CAPACITY) {
            long rank = position.computeRank();
            if (rank == 0
                    || rank
                            == branches.sumSizes(
                                    storage.getRoot(tree),
                                    branches.getCount(storage.getRoot(tree)))) {
                return insertEndLeaf(tree, position.getLeaf(), added, rank == 0);
            }
            splitLeaf(tree, position.getLeaf(), CAPACITY / 2);
            position.seekPast(tree, added.getScore(), member);
        }
        long oldLeaf = position.getLeaf();
        int oldBytes = leaves.getBlockBytes(oldLeaf);
        storage.preserve(tree, oldLeaf);
        long leaf = storage.editor.insert(oldLeaf, position.getSlot(), added);
        storage.followLeaf(tree, oldLeaf, oldBytes, leaf);
        updateAncestors(leaf, 1, position.getSlot() == 0 ? added.getScore() : Double.NaN);
        return leaves.getId(leaf);
    }

    /**
     * Starts a leaf beside the full first or last one, so that insertion in order leaves all leaves
     * full.
     */
    private int insertEndLeaf(long tree, long endLeaf, LeafEntry added, boolean isFirst) {
        storage.builder.append(added);
        long leaf = storage.buildLeaf(tree);
        insertLeaf(tree, leaf, endLeaf, isFirst);
        return leaves.getId(leaf);
    }

    /**
     * Moves the members from {@code slot} on to a new leaf, and returns the address of the leaf
     * that keeps the others.
     */
    long splitLeaf(long tree, long leaf, int slot) {
        int count = leaves.getCount(leaf);
        storage.preserve(tree, leaf);
        storage.builder.append(leaf, slot, count);
        long right = storage.buildLeaf(tree);
        moveIndexItems(tree, leaf, slot, leaves.getId(right));
        insertSibling(tree, leaf, 1, right, leaves.getScore(right, 0));
        storage.builder.append(leaf, 0, slot);
        long left = rebuildLeaf(tree, leaf);
        updateAncestors(left, slot - count, Double.NaN);
        updateAncestors(right, count - slot, Double.NaN);
        return left;
    }

    /**
     * Replaces the content of {@code leaf} with the entries in the builder, and returns its
     * address.
     */
    private long rebuildLeaf(long tree, long leaf) {
        int oldBytes = leaves.getBlockBytes(leaf);
        long rebuilt = storage.editor.replace(leaf, storage.builder.build());
        storage.followLeaf(tree, leaf, oldBytes, rebuilt);
        return rebuilt;
    }

    /**
     * Inserts {@code added} with a size of 0, before {@code node} if {@code offset} is 0 and after
     * it if 1.
     */
    private void insertSibling(long tree, long node, int offset, long added, double firstScore) {
        if (branches.getCount(branches.getParent(node)) == Branches.CAPACITY) {
            splitBranch(tree, branches.getParent(node));
        }
        long parent = branches.getParent(node);
        branches.insert(parent, branches.findChild(parent, node) + offset, added, firstScore, 0);
    }

    private void splitBranch(long tree, long branch) {
        int level = branches.getLevel(branch);
        int half = Branches.CAPACITY / 2;
        if (branches.getParent(branch) == 0) {
            storage.setRoot(tree, storage.allocateBranch(tree, level + 1));
            branches.insert(
                    storage.getRoot(tree),
                    0,
                    branch,
                    branches.getFirstScore(branch, 0),
                    branches.sumSizes(branch, Branches.CAPACITY));
        }
        long right = storage.allocateBranch(tree, level);
        insertSibling(tree, branch, 1, right, branches.getFirstScore(branch, half));
        branches.moveTail(branch, half, right);
        long movedSize = branches.sumSizes(right, half);
        updateAncestors(branch, -movedSize, Double.NaN);
        updateAncestors(right, movedSize, Double.NaN);
    }

    /**
     * Adds {@code sizeDelta} to the sizes above {@code node}, and records its {@code firstScore}
     * unless that is NaN.
     */
    private void updateAncestors(long node, long sizeDelta, double firstScore) {
        boolean isFirst = !Double.isNaN(firstScore);
        for (long child = node, branch; (branch = branches.getParent(child)) != 0; child = branch) {
            int slot = branches.findChild(branch, child);
            branches.setSize(branch, slot, branches.getSize(branch, slot) + sizeDelta);
            if (isFirst) {
                branches.setFirstScore(branch, slot, firstScore);
                isFirst = slot == 0;
            }
        }
    }

    /** Deletes slots of {@code oldLeaf} from the tree, but not from the index. */
    private void delete(long tree, long oldLeaf, int from, int to) {
        int oldBytes = leaves.getBlockBytes(oldLeaf);
        storage.preserve(tree, oldLeaf);
        long leaf = storage.editor.delete(oldLeaf, from, to);
        storage.followLeaf(tree, oldLeaf, oldBytes, leaf);
        int count = leaves.getCount(leaf);
        updateAncestors(
                leaf, from - to, from == 0 && count > 0 ? leaves.getScore(leaf, 0) : Double.NaN);
        if (count < MIN_LEAF_COUNT) {
            mergeLeaf(tree, leaf);
        }
    }

    private void mergeLeaf(long tree, long leaf) {
        long parent = branches.getParent(leaf);
        int slot = branches.findChild(parent, leaf);
        int count = leaves.getCount(leaf);
        if (count > 0) {
            int siblingSlot =
                    slot + 1 < branches.getCount(parent)
                                    && (slot == 0
                                            || branches.getSize(parent, slot + 1)
                                                    < branches.getSize(parent, slot - 1))
                            ? slot + 1
                            : slot - 1;
            if (siblingSlot < 0
                    || count + branches.getSize(parent, siblingSlot) > MAX_MERGED_LEAF_COUNT) {
                return;
            }
            long sibling = branches.getChild(parent, siblingSlot);
            long left = siblingSlot < slot ? sibling : leaf;
            long right = siblingSlot < slot ? leaf : sibling;
            storage.preserve(tree, sibling);
            moveIndexItems(tree, leaf, 0, leaves.getId(sibling));
            storage.builder
                    .append(left, 0, leaves.getCount(left))
                    .append(right, 0, leaves.getCount(right));
            long merged = rebuildLeaf(tree, sibling);
            branches.setSize(parent, siblingSlot, leaves.getCount(merged));
            branches.setFirstScore(parent, siblingSlot, leaves.getScore(merged, 0));
        } else if (branches.getParent(parent) == 0 && branches.getCount(parent) == 1) {
            return; // an empty tree keeps one leaf
        }
        storage.freeLeaf(tree, leaf);
        deleteChild(tree, parent, slot);
    }

    /**
     * Deletes a child whose members were deleted or moved to a sibling, and merges or frees {@code
     * branch} if it becomes small.
     */
    private void deleteChild(long tree, long branch, int childSlot) {
        branches.delete(branch, childSlot, 1);
        int count = branches.getCount(branch);
        long parent = branches.getParent(branch);
        if (count > 0 && childSlot == 0) {
            updateAncestors(branch, 0, branches.getFirstScore(branch, 0));
        }
        if (parent == 0) {
            shrinkRoot(tree);
        } else if (count == 0) {
            int slot = branches.findChild(parent, branch);
            storage.freeBranch(tree, branch);
            deleteChild(tree, parent, slot);
        } else if (count < MIN_BRANCH_COUNT && branches.getCount(parent) > 1) {
            mergeBranches(tree, parent, Math.max(branches.findChild(parent, branch) - 1, 0));
        }
    }

    private void mergeBranches(long tree, long parent, int leftSlot) {
        long left = branches.getChild(parent, leftSlot);
        long right = branches.getChild(parent, leftSlot + 1);
        if (branches.getCount(left) + branches.getCount(right) <= MAX_MERGED_BRANCH_COUNT) {
            branches.moveTail(right, 0, left);
            branches.setSize(
                    parent,
                    leftSlot,
                    branches.getSize(parent, leftSlot) + branches.getSize(parent, leftSlot + 1));
            storage.freeBranch(tree, right);
            deleteChild(tree, parent, leftSlot + 1);
        }
    }

    private void shrinkRoot(long tree) {
        long root = storage.getRoot(tree);
        while (branches.getCount(root) == 1 && branches.getLevel(root) > 1) {
            long child = branches.getChild(root, 0);
            branches.setParent(child, 0);
            storage.freeBranch(tree, root);
            root = child;
        }
        storage.setRoot(tree, root);
    }

    /**
     * Points the index items of the members of {@code leaf} from slot {@code from} on to {@code
     * newId}.
     */
    private void moveIndexItems(long tree, long leaf, int from, int newId) {
        int count = leaves.getCount(leaf);
        computeHashes(tree, leaf, from, count);
        for (int slot = from; slot < count; slot++) {
            index.move(tree, hashes[slot], leaves.getId(leaf), newId);
        }
    }

    /** Fills {@link #hashes} for a range of slots, and prefetches their index buckets. */
    private void computeHashes(long tree, long leaf, int from, int to) {
        for (int slot = from; slot < to; slot++) {
            hashes[slot] = leaves.computeHash(leaf, slot, storage.hasher);
        }
        int sum = 0;
        for (int slot = from; slot < to; slot++) {
            sum += storage.memory.getByte(index.getHomeBucket(tree, hashes[slot]));
        }
        prefetchChecksum = sum;
    }
}
