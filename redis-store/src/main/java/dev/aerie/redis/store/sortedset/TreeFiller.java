package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.sortedset.LeafLayout.CAPACITY;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.memory.OffHeapBytes;

/** Fills an empty {@link RankTree} with ascending members, a whole leaf at a time. */
final class TreeFiller {
    private final TreeStorage storage;
    private final RankTree rankTree;
    private final long tree;
    private final LeafBuilder builder;
    private final TreePosition position;
    private final LeafEntry entry = new LeafEntry();
    private final long[] hashes = new long[CAPACITY];
    private final BytesBuilder lastMember = new BytesBuilder();
    private double lastScore = Double.NaN;
    private int pendingCount;

    /** The members' source may use {@code storage} meanwhile, so this has a builder of its own. */
    TreeFiller(TreeStorage storage, RankTree rankTree, long tree) {
        this.storage = storage;
        this.rankTree = rankTree;
        this.tree = tree;
        builder = new LeafBuilder(storage.allocator, storage.leaves);
        position = new TreePosition(storage);
    }

    /**
     * Throws {@link IllegalArgumentException}, now or later, if {@code member} is out of order or
     * repeated.
     */
    void add(Bytes member, double score) {
        if (Double.isNaN(score)
                || score < lastScore
                || (score == lastScore && member.compareTo(lastMember) <= 0)) {
            throw createOrderError();
        }
        lastScore = score;
        lastMember.clear().append(member);
        long hash = storage.hasher.hash(member);
        long external =
                member.length() > LeafLayout.MAX_INLINE_BYTES
                        ? storage.allocateExternal(tree, member)
                        : 0;
        builder.append(entry.set(member, hash, external, score));
        hashes[pendingCount++] = hash;
        if (pendingCount == CAPACITY) {
            flush();
        }
    }

    /**
     * Moves the pending members to the tree. It must be called at the end, even after a failure.
     */
    void flush() {
        int count = pendingCount;
        if (count == 0) {
            return;
        }
        pendingCount = 0;
        long leaf = rankTree.appendLeaf(tree, builder);
        for (int slot = 0; slot < count; slot++) {
            if (storage.index.findCandidateLeaf(tree, hashes[slot], 0) != 0
                    && isRepeated(leaf, slot)) {
                throw createOrderError();
            }
            storage.index.add(tree, hashes[slot], storage.leaves.getId(leaf));
        }
    }

    /** Returns whether the member at {@code slot}, which is not indexed yet, occurs before it. */
    private boolean isRepeated(long leaf, int slot) {
        Bytes member =
                Bytes.copyOf(
                        storage.leaves.getMember(
                                leaf, slot, new BytesBuilder(), new OffHeapBytes(storage.memory)));
        return position.seekMember(tree, hashes[slot], member)
                && (position.getLeaf() != leaf || position.getSlot() != slot);
    }

    private static IllegalArgumentException createOrderError() {
        return new IllegalArgumentException("The members are not distinct and ascending");
    }
}
