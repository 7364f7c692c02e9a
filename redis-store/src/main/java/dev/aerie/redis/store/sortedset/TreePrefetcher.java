package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.store.keyspace.MemberPrefetcher;
import dev.aerie.redis.store.memory.Memory;

/**
 * Prefetches members of large sorted sets. Each step is taken for the whole batch, so that its
 * cache misses overlap: the index bucket, the leaf's header and tags, and then the entry and its
 * parent.
 */
final class TreePrefetcher implements MemberPrefetcher {
    private static final int LINE_BYTES = 64;
    private static final int LEAF_HEAD_LINES = 4;
    private static final int MAX_LINES_PER_STEP = 9;

    /** How much of each column of the parent a typical search reads. */
    private static final int PARENT_COLUMN_BYTES = 3 * LINE_BYTES;

    private final TreeStorage storage;
    private final Memory memory;
    private final SeekPrefetcher seeks;
    private final long[] trees = new long[CAPACITY];
    private final long[] hashes = new long[CAPACITY];
    private final long[] foundLeaves = new long[CAPACITY];
    private final long[] addresses = new long[CAPACITY * MAX_LINES_PER_STEP];
    private int count;

    /** Keeps the compiler from dropping the loads. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    TreePrefetcher(TreeStorage storage) {
        this.storage = storage;
        memory = storage.memory;
        seeks = new SeekPrefetcher(storage);
    }

    @Override
    public void add(long body, long memberHash) {
        trees[count] = body;
        hashes[count++] = memberHash;
    }

    @Override
    public void addScore(long body, double score) {
        if (!Double.isNaN(score)) {
            seeks.add(body, score, SeekPrefetcher.NO_RANK);
        }
    }

    @Override
    public void addRank(long body, long rank) {
        if (rank >= 0 && rank < storage.getSize(body)) {
            seeks.add(body, 0, rank);
        }
    }

    @Override
    public void prefetch() {
        seeks.prefetch();
        for (int i = 0; i < count; i++) {
            addresses[i] = storage.index.getHomeBucket(trees[i], hashes[i]);
        }
        loadAddresses(count);
        int addressCount = 0;
        for (int i = 0; i < count; i++) {
            long leaf = storage.index.findCandidateLeaf(trees[i], hashes[i], 0);
            foundLeaves[i] = leaf;
            for (int line = 0; leaf != 0 && line < LEAF_HEAD_LINES; line++) {
                addresses[addressCount++] = leaf + (long) line * LINE_BYTES;
            }
        }
        loadAddresses(addressCount);
        loadAddresses(collectEntryAddresses());
        count = 0;
    }

    private int collectEntryAddresses() {
        LeafLayout leaves = storage.leaves;
        int addressCount = 0;
        for (int i = 0; i < count; i++) {
            long leaf = foundLeaves[i];
            long slots =
                    leaf == 0 ? 0 : leaves.findSlotsWithTag(leaf, LeafIndex.getLeafTag(hashes[i]));
            if (slots != 0) {
                int slot = Long.numberOfTrailingZeros(slots);
                long parent = storage.branches.getParent(leaf);
                addresses[addressCount++] = leaves.getRecordAddress(leaf, slot) - 1;
                addresses[addressCount++] =
                        leaves.getScoresAddress(leaf) + (long) slot * leaves.getScoreBytes(leaf);
                addresses[addressCount++] = parent;
                for (int offset = LINE_BYTES / 2;
                        offset < PARENT_COLUMN_BYTES;
                        offset += LINE_BYTES) {
                    addresses[addressCount++] = parent + Branches.CHILDREN + offset;
                    addresses[addressCount++] = parent + Branches.SIZES + offset;
                }
            }
        }
        return addressCount;
    }

    private void loadAddresses(int addressCount) {
        int sum = 0;
        for (int i = 0; i < addressCount; i++) {
            sum += memory.getByte(addresses[i]);
        }
        prefetchChecksum = sum;
    }
}
