package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.keyspace.MemberPrefetcher.CAPACITY;

import dev.aerie.redis.store.memory.Memory;

/**
 * Prefetches the leaves in which searches by score or rank will end. The upper branches are cached
 * anyway. The lowest branch and the leaf are each loaded for the whole batch, so that the misses
 * overlap.
 */
final class SeekPrefetcher {
    static final long NO_RANK = -1;

    private static final int LINE_BYTES = 64;

    /** How much of a column of a branch is typically in use. */
    private static final int COLUMN_BYTES = 4 * LINE_BYTES;

    private final TreeStorage storage;
    private final Memory memory;
    private final Branches branches;
    private final long[] nodes = new long[CAPACITY];
    private final double[] scores = new double[CAPACITY];
    private final long[] ranks = new long[CAPACITY];
    private int count;

    /** Keeps the compiler from dropping the loads. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    SeekPrefetcher(TreeStorage storage) {
        this.storage = storage;
        memory = storage.memory;
        branches = storage.branches;
    }

    /** Adds a search for {@code rank} or, if that is {@link #NO_RANK}, for {@code score}. */
    void add(long tree, double score, long rank) {
        nodes[count] = storage.getRoot(tree);
        scores[count] = score;
        ranks[count] = rank;
        for (int level = branches.getLevel(nodes[count]); level > 1; level--) {
            descend(count);
        }
        count++;
    }

    void prefetch() {
        if (count > 1) { // a single search has no other cache miss to overlap with
            int sum = loadBranches();
            for (int i = 0; i < count; i++) {
                descend(i);
            }
            prefetchChecksum = sum + loadLeaves();
        }
        count = 0;
    }

    private void descend(int index) {
        long branch = nodes[index];
        int slot;
        if (ranks[index] == NO_RANK) {
            slot = Math.max(branches.countUpTo(branch, scores[index]) - 1, 0);
        } else {
            long found = branches.findRank(branch, ranks[index]);
            slot = Branches.getSlot(found);
            ranks[index] = Branches.getRankInChild(found);
        }
        nodes[index] = branches.getChild(branch, slot);
    }

    private int loadBranches() {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long searched = nodes[i] + (ranks[i] == NO_RANK ? Branches.SCORES : Branches.SIZES);
            for (int offset = 0; offset < COLUMN_BYTES; offset += LINE_BYTES) {
                sum +=
                        memory.getByte(searched + offset)
                                + memory.getByte(nodes[i] + Branches.CHILDREN + offset);
            }
        }
        return sum;
    }

    private int loadLeaves() {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += memory.getByte(nodes[i]) + memory.getByte(nodes[i] + LeafLayout.PREFIX);
        }
        for (int i = 0; i < count; i++) {
            long leaf = nodes[i];
            int last = storage.leaves.getBlockBytes(leaf) - 1;
            for (int offset = LINE_BYTES;
                    offset <= TreePosition.PREFETCHED_LEAF_BYTES;
                    offset += LINE_BYTES) {
                sum += memory.getByte(leaf + Math.min(offset, last));
            }
        }
        return sum;
    }
}
