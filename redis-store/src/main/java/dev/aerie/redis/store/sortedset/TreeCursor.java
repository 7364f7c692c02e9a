package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.memory.OffHeapBytes;

/** Iterates over a range of ranks of a large sorted set, leaf by leaf. */
final class TreeCursor implements Cursor {
    private static final int NO_PREFIX = -1;

    private final TreeStorage storage;
    private final LeafLayout leaves;
    private final TreePosition position;
    private final KeyHandle handle;
    private final OffHeapBytes external;
    private final BytesBuilder member = new BytesBuilder();

    private final byte[] inline = new byte[LeafLayout.MAX_INLINE_BYTES + Long.BYTES];
    private final BytesView inlineView = new BytesView();
    private long tree;
    private int step;
    private long nextRank;
    private long remainingCount;
    private long leaf;
    private int slot;
    private long record;

    /** The length of the leaf's prefix once {@link #inline} starts with it. */
    private int prefixBytes;

    /** How many more slots of {@link #leaf} lie in the direction of the iteration. */
    private int remainingSlots;

    // The leaf of the last search by score, where a range usually starts next.
    private long foundLeaf;
    private long foundFirstRank;
    private long foundVersion = -1;

    TreeCursor(TreeStorage storage, KeyHandle handle) {
        this.storage = storage;
        this.handle = handle;
        leaves = storage.leaves;
        position = new TreePosition(storage);
        external = new OffHeapBytes(storage.memory);
    }

    /** Returns the number of scores up to {@code score}. It does not disturb an iteration. */
    long countUpTo(long searchedTree, double score) {
        position.seekPast(searchedTree, score, null);
        long rank = position.computeRank();
        foundLeaf = position.getLeaf();
        foundFirstRank = rank - position.getSlot();
        foundVersion = handle.version();
        return rank;
    }

    Cursor start(long tree, long from, long to, boolean ascending) {
        this.tree = tree;
        step = ascending ? 1 : -1;
        nextRank = ascending ? from : to - 1;
        remainingCount = to - from;
        remainingSlots = 0;
        return this;
    }

    @Override
    public boolean next() {
        if (remainingCount == 0) {
            return false;
        }
        if (remainingSlots == 0) {
            seekNextRank();
            remainingSlots = step > 0 ? leaves.getCount(leaf) - 1 - slot : slot;
            record = leaves.getRecordAddress(leaf, slot);
            prefixBytes = NO_PREFIX;
        } else {
            // The records lie in reverse order.
            record -= (long) step * leaves.getRecordBytes(leaf, step > 0 ? slot + 1 : slot);
            slot += step;
            remainingSlots--;
        }
        nextRank += step;
        remainingCount--;
        return true;
    }

    private void seekNextRank() {
        long slotInFoundLeaf = nextRank - foundFirstRank;
        if (foundVersion == handle.version()
                && slotInFoundLeaf >= 0
                && slotInFoundLeaf < leaves.getCount(foundLeaf)) {
            leaf = foundLeaf;
            slot = (int) slotInFoundLeaf;
        } else {
            position.seekRank(tree, nextRank);
            leaf = position.getLeaf();
            slot = position.getSlot();
        }
    }

    @Override
    public double score() {
        return leaves.getScore(leaf, slot);
    }

    @Override
    public ByteSource member() {
        return leaves.isExternal(leaf, slot)
                ? leaves.getMember(leaf, slot, member, external)
                : readInline();
    }

    @Override
    public Bytes memberBytes() {
        return leaves.isExternal(leaf, slot) ? copyMember(leaf, slot) : readInline();
    }

    private Bytes readInline() {
        if (prefixBytes == NO_PREFIX) {
            prefixBytes = leaves.getPrefixBytes(leaf);
            storage.memory.read(leaf + LeafLayout.PREFIX, inline, 0, prefixBytes);
        }
        int recordBytes = leaves.getRecordBytes(leaf, slot);
        // Whole words are read, which the slack after every small block allows.
        for (int offset = 0; offset < recordBytes; offset += Long.BYTES) {
            storage.memory.read(record + offset, inline, prefixBytes + offset, Long.BYTES);
        }
        return inlineView.wrap(inline, 0, prefixBytes + recordBytes);
    }

    /** Returns the member at any position on the heap, valid until this cursor is used again. */
    Bytes copyMember(long sourceLeaf, int sourceSlot) {
        ByteSource source = storage.leaves.getMember(sourceLeaf, sourceSlot, member, external);
        if (source != member) {
            handle.reserveHeapCopy(source.length());
            member.clear().append(source);
        }
        return member;
    }
}
