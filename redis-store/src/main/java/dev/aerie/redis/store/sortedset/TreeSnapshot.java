package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.store.snapshot.PartRange;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.agrona.collections.LongArrayList;

/**
 * Saves a frozen {@link RankTree} in slices. A leaf that is about to change before it is saved is
 * copied here. The others are taken by rank, since ascending members are the quickest to load.
 * Deletions shift the ranks, so a second pass by id takes the leaves that the first has skipped.
 */
final class TreeSnapshot implements ValueSnapshot {
    private static final int SLICE_BYTES = 128 * 1024;

    /** What a member costs a slice beside its length. */
    private static final int MEMBER_COST_BYTES = 48;

    private final TreeStorage storage;
    private final long tree;
    private final long size;
    private final Runnable onComplete;
    private final TreeEntryWriter writer;
    private final TreePosition position;

    /** Copies of unsaved leaves, which this snapshot owns. */
    private final LongArrayList leafCopies = new LongArrayList();

    /** The address and length of each removed external member, which a copy may refer to. */
    private final LongArrayList removedMembers = new LongArrayList();

    private boolean isStarted;
    private long nextRank;
    private int nextId = 1;

    /** The copy that is being written, or 0. */
    private long leaf;

    private int slot;

    /** How much has been written of a member that is longer than a slice. */
    private long memberOffset;

    TreeSnapshot(TreeStorage storage, long tree, Runnable onComplete) {
        this.storage = storage;
        this.tree = tree;
        this.onComplete = onComplete;
        size = storage.getSize(tree);
        writer = new TreeEntryWriter(storage.leaves);
        position = new TreePosition(storage);
    }

    void addLeafCopy(long copy) {
        leafCopies.addLong(copy);
    }

    void freeWhenComplete(long block, int length) {
        removedMembers.addLong(block);
        removedMembers.addLong(length);
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        if (!isStarted) {
            TreeEntryWriter.writeHeader(size, sink);
            isStarted = true;
        }
        for (long budgetBytes = SLICE_BYTES; budgetBytes > 0; budgetBytes -= MEMBER_COST_BYTES) {
            if (leaf != 0) {
                budgetBytes -= writeNextMember(sink);
            } else if (!leafCopies.isEmpty()) {
                leaf = leafCopies.popLong();
                slot = 0;
            } else if (nextId == 1 && nextRank < storage.getSize(tree)) {
                position.seekRank(tree, nextRank);
                nextRank += storage.leaves.getCount(position.getLeaf()) - position.getSlot();
                storage.preserve(tree, position.getLeaf());
            } else if (nextId < storage.index.getIdLimit(tree)) {
                long live = storage.index.getLeaf(tree, nextId++);
                if (live != 0) {
                    storage.preserve(tree, live);
                }
            } else if (!removedMembers.isEmpty()) {
                long length = removedMembers.popLong();
                storage.allocator.free(removedMembers.popLong(), length);
            } else {
                sink.end();
                onComplete.run();
                return true;
            }
        }
        return false;
    }

    /** Writes the next member of {@link #leaf} or a range of it, and returns the bytes written. */
    private int writeNextMember(ValueSink sink) {
        if (slot == storage.leaves.getCount(leaf)) {
            storage.allocator.free(leaf, storage.leaves.getBlockBytes(leaf));
            leaf = 0;
            return 0;
        }
        int length = writer.select(leaf, slot);
        if (length < SLICE_BYTES) {
            sink.write(writer);
            slot++;
            return length;
        }
        sink.write(new PartRange(writer, memberOffset, memberOffset + SLICE_BYTES));
        memberOffset += SLICE_BYTES;
        if (memberOffset > length) {
            memberOffset = 0;
            slot++;
        }
        return SLICE_BYTES;
    }
}
