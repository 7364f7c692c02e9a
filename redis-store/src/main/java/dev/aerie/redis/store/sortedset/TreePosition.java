package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A leaf and a slot in a {@link RankTree}, with the searches that set them. Any write invalidates
 * it.
 */
final class TreePosition {
    private static final int LINE_BYTES = 64;

    /** About the size of a full leaf of short members. */
    static final int PREFETCHED_LEAF_BYTES = 768;

    private final TreeStorage storage;
    private final LeafLayout leaves;
    private final Branches branches;
    private long leaf;
    private int slot;

    /** Keeps the compiler from dropping the loads of {@link #enterLeaf}. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    TreePosition(TreeStorage storage) {
        this.storage = storage;
        leaves = storage.leaves;
        branches = storage.branches;
    }

    long getLeaf() {
        return leaf;
    }

    int getSlot() {
        return slot;
    }

    /** Returns the number of members before this position. */
    long computeRank() {
        long rank = slot;
        for (long node = leaf, branch; (branch = branches.getParent(node)) != 0; node = branch) {
            for (int i = 0; branches.getChild(branch, i) != node; i++) {
                rank += branches.getSize(branch, i);
            }
        }
        return rank;
    }

    /** Moves to {@code member}, whose hash is {@code hash}, and returns whether it exists. */
    boolean seekMember(long tree, long hash, Bytes member) {
        for (int ordinal = 0;
                (leaf = storage.index.findCandidateLeaf(tree, hash, ordinal)) != 0;
                ordinal++) {
            slot = leaves.findSlot(leaf, LeafIndex.getLeafTag(hash), member);
            if (slot != LeafLayout.NOT_FOUND) {
                return true;
            }
        }
        return false;
    }

    /** Moves to the member with {@code rank}, which must exist. */
    void seekRank(long tree, long rank) {
        long node = storage.getRoot(tree);
        long rest = rank;
        for (int level = branches.getLevel(node); level > 0; level--) {
            long found = branches.findRank(node, rest);
            rest = Branches.getRankInChild(found);
            node = branches.getChild(node, Branches.getSlot(found));
        }
        enterLeaf(node);
        slot = (int) rest;
    }

    /**
     * Moves past every entry up to {@code score} and {@code member}, or past all that have {@code
     * score} if {@code member} is null.
     */
    void seekPast(long tree, double score, @Nullable Bytes member) {
        long node = storage.getRoot(tree);

        boolean hasLowerScore = score != Double.NEGATIVE_INFINITY;
        for (int level = branches.getLevel(node); level > 0; level--) {
            int end = branches.countUpTo(node, score);
            if (member != null && end > 1 && branches.getFirstScore(node, end - 1) == score) {
                end =
                        searchChildren(
                                node,
                                hasLowerScore ? branches.countUpTo(node, Math.nextDown(score)) : 0,
                                end,
                                member,
                                true);
            }
            node = branches.getChild(node, Math.max(end - 1, 0));
        }
        enterLeaf(node);
        slot = leaves.countUpTo(leaf, score);
        if (member != null && slot > 0 && leaves.getScore(leaf, slot - 1) == score) {
            slot =
                    searchLeaf(
                            hasLowerScore ? leaves.countUpTo(leaf, Math.nextDown(score)) : 0,
                            slot,
                            member,
                            true);
        }
    }

    /** Moves past the members that are less than {@code member}, taking all scores to be equal. */
    void seekPastMembers(long tree, Bytes member, boolean orEqual) {
        long node = storage.getRoot(tree);
        for (int level = branches.getLevel(node); level > 0; level--) {
            node =
                    branches.getChild(
                            node,
                            searchChildren(node, 1, branches.getCount(node), member, orEqual) - 1);
        }
        enterLeaf(node);
        slot = searchLeaf(0, leaves.getCount(leaf), member, orEqual);
    }

    /** Loads the leaf's cache lines side by side, before a search needs them one after another. */
    private void enterLeaf(long node) {
        leaf = node;
        int sum =
                storage.memory.getByte(node + LINE_BYTES)
                        + storage.memory.getByte(node + 2 * LINE_BYTES)
                        + storage.memory.getByte(node + LeafLayout.PREFIX + LINE_BYTES / 2);
        int end = Math.min(leaves.getBlockBytes(node), PREFETCHED_LEAF_BYTES) & -LINE_BYTES;
        for (int offset = end; offset > LeafLayout.PREFIX + LINE_BYTES; offset -= LINE_BYTES) {
            sum += storage.memory.getByte(node + offset - 1);
        }
        prefetchChecksum = sum;
    }

    /** Returns the first child in the range whose first member comes after {@code member}. */
    private int searchChildren(long branch, int from, int to, Bytes member, boolean orEqual) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            long first = branches.getChild(branch, middle);
            for (int level = branches.getLevel(branch); level > 1; level--) {
                first = branches.getChild(first, 0);
            }
            if (isBefore(leaves.compareMember(first, 0, member), orEqual)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private int searchLeaf(int from, int to, Bytes member, boolean orEqual) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (isBefore(leaves.compareMember(leaf, middle, member), orEqual)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static boolean isBefore(int order, boolean orEqual) {
        return order < 0 || (orEqual && order == 0);
    }
}
