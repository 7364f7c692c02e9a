package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.sortedset.LeafLayout.CAPACITY;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue.Entries;
import dev.aerie.redis.store.keyspace.KeyHandle;
import java.util.Arrays;

/**
 * Adds a run to a {@link RankTree} as one leaf. A run is a sequence of new, ascending members with
 * no member of the tree between them, as in the commands of a snapshot.
 */
final class RunInserter {
    /** A shorter run would make a sparse leaf. */
    private static final int MIN_COUNT = CAPACITY / 2;

    private final TreeStorage storage;
    private final RankTree rankTree;
    private final TreePosition position;
    private final LeafEntry entry = new LeafEntry();
    private final long[] hashes = new long[CAPACITY];

    /** One bit for each of {@link #hashes}, so that few members are compared with the others. */
    private final long[] hashFilter = new long[Long.SIZE];

    RunInserter(TreeStorage storage, RankTree rankTree) {
        this.storage = storage;
        this.rankTree = rankTree;
        position = new TreePosition(storage);
    }

    /**
     * Adds the {@code count} entries from index {@code from} on if they are a run, and returns
     * whether it did.
     */
    boolean tryInsert(KeyHandle handle, Entries entries, int from, int count) {
        long tree = handle.body();
        if (count < MIN_COUNT
                || !storage.index.hasTwoFreeIds(tree)
                || !isAscendingAndInline(entries, from, count)
                || !isNew(tree, entries, from, count)) {
            return false;
        }
        position.seekPast(tree, entries.score(from), entries.member(from));
        long neighbor = position.getLeaf();
        int slot = position.getSlot();
        position.seekPast(tree, entries.score(from + count - 1), entries.member(from + count - 1));
        if (position.getLeaf() != neighbor || position.getSlot() != slot) {
            return false;
        }
        handle.reserve((long) count * LeafLayout.MAX_INLINE_BYTES);
        handle.beforeWrite();
        if (slot > 0 && slot < storage.leaves.getCount(neighbor)) {
            neighbor = rankTree.splitLeaf(tree, neighbor, slot);
        }
        for (int i = 0; i < count; i++) {
            storage.builder.append(
                    entry.set(entries.member(from + i), hashes[i], 0, entries.score(from + i)));
        }
        long leaf = storage.buildLeaf(tree);
        int id = storage.leaves.getId(leaf);
        rankTree.insertLeaf(tree, leaf, neighbor, slot == 0);
        for (int i = 0; i < count; i++) {
            storage.index.add(tree, hashes[i], id);
        }
        return true;
    }

    private static boolean isAscendingAndInline(Entries entries, int from, int count) {
        boolean isValid = entries.member(from).length() <= LeafLayout.MAX_INLINE_BYTES;
        for (int i = from + 1; isValid && i < from + count; i++) {
            double previous = entries.score(i - 1);
            double score = entries.score(i);
            Bytes member = entries.member(i);
            isValid =
                    member.length() <= LeafLayout.MAX_INLINE_BYTES
                            && (previous < score
                                    || (previous == score
                                            && entries.member(i - 1).compareTo(member) < 0));
        }
        return isValid;
    }

    /** Fills {@link #hashes}, and returns whether the members are distinct and not in the tree. */
    private boolean isNew(long tree, Entries entries, int from, int count) {
        Arrays.fill(hashFilter, 0);
        for (int i = 0; i < count; i++) {
            Bytes member = entries.member(from + i);
            hashes[i] = storage.hasher.hash(member);
            if (position.seekMember(tree, hashes[i], member) || isHashRepeated(i)) {
                return false;
            }
        }
        return true;
    }

    private boolean isHashRepeated(int index) {
        long hash = hashes[index];
        int word = (int) (hash >>> 58);
        long bit = 1L << (hash & (Long.SIZE - 1));
        for (int i = 0; (hashFilter[word] & bit) != 0 && i < index; i++) {
            if (hashes[i] == hash) {
                return true;
            }
        }
        hashFilter[word] |= bit;
        return false;
    }
}
