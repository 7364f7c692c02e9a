package dev.aerie.modules.probabilistic.cuckoo;

import static dev.aerie.modules.probabilistic.cuckoo.BucketTable.EMPTY;
import static dev.aerie.modules.probabilistic.cuckoo.BucketTable.NONE;
import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.modules.probabilistic.common.Murmur2;
import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.modules.probabilistic.common.SubFilterChain;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.value.BlockValue;

/**
 * The operations of a scalable cuckoo filter (Fan et al., 2014). The choices of slot and victim are
 * Redis's, since a replica must end up with the same buckets.
 *
 * <p>An instance holds only cursors and the current item's hash, and serves any value.
 */
final class CuckooFilter implements MemberLocator {
    /** The result of {@link #add}. */
    enum AddResult {
        ADDED,
        FULL,
        TOO_LARGE
    }

    private static final int ITEM_COUNT = SubFilterChain.HEADER_START;
    private static final int DELETE_COUNT = ITEM_COUNT + 8;
    private static final int MAX_ITERATIONS = DELETE_COUNT + 8;
    private static final int EXPANSION = MAX_ITERATIONS + 2;
    static final int HEADER_END = EXPANSION + 2;

    private static final int FINGERPRINT_COUNT = 255;

    /** The deletions per remaining item that start a compaction. */
    private static final double COMPACTION_THRESHOLD = 0.1;

    private final BucketTable table = new BucketTable(HEADER_END);
    private final SubFilterChain chain = table.chain;
    private final BucketTable compactionTarget = new BucketTable(HEADER_END);
    private final PendingWrites displacements = new PendingWrites();
    private long hash;
    private int fingerprint;

    BucketTable getTable() {
        return table;
    }

    /** Writes {@code header} into an empty root, without appending its sub-filters. */
    static void initialize(MutableBlocks blocks, CuckooHeader header) {
        blocks.resize(ROOT, HEADER_END);
        blocks.putLong(ROOT, ITEM_COUNT, header.itemCount());
        blocks.putLong(ROOT, DELETE_COUNT, header.deleteCount());
        blocks.putShort(ROOT, MAX_ITERATIONS, (short) header.maxIterations());
        blocks.putShort(ROOT, EXPANSION, (short) header.expansion());
    }

    /** Makes {@code value} the filter that {@code header} describes, with empty buckets. */
    void create(Db db, BlockValue value, CuckooHeader header) {
        db.reserveMemory(header.getArrayBytes());
        value.create(HEADER_END);
        initialize(value, header);
        for (int index = 0; index < header.filterCount(); index++) {
            table.append(value, header.getBucketCount(index), header.bucketSize());
        }
    }

    CuckooHeader readHeader(Blocks blocks) {
        chain.moveToFirst(blocks);
        return new CuckooHeader(
                blocks.getLong(ROOT, ITEM_COUNT),
                table.getBucketCount(blocks),
                blocks.getLong(ROOT, DELETE_COUNT),
                SubFilterChain.getCount(blocks),
                table.getBucketSize(blocks),
                Short.toUnsignedInt(blocks.getShort(ROOT, MAX_ITERATIONS)),
                Short.toUnsignedInt(blocks.getShort(ROOT, EXPANSION)));
    }

    /** Selects the item of the following operations. */
    CuckooFilter select(Bytes item) {
        hash = Murmur2.hash64(item, 0);
        fingerprint = (int) Long.remainderUnsigned(hash, FINGERPRINT_COUNT) + 1;
        return this;
    }

    @Override
    public void locate(Blocks blocks, Bytes item, MemberLocator.Sink sink) {
        select(item);
        chain.moveToLast(blocks);
        do {
            table.slots.prefetch(blocks, table.getBucketStart(blocks, hash), sink);
            table.slots.prefetch(
                    blocks,
                    table.getBucketStart(blocks, BucketTable.getAlternateHash(hash, fingerprint)),
                    sink);
        } while (!sink.isFull() && chain.moveToPrevious(blocks));
    }

    boolean contains(Blocks blocks) {
        return findFromLast(blocks, fingerprint) != NONE;
    }

    long count(Blocks blocks) {
        long count = 0;
        chain.moveToLast(blocks);
        do {
            count += table.countInBucket(blocks, hash, fingerprint);
            count +=
                    table.countInBucket(
                            blocks, BucketTable.getAlternateHash(hash, fingerprint), fingerprint);
        } while (chain.moveToPrevious(blocks));
        return count;
    }

    /**
     * Moves to the last sub-filter where the item's buckets have {@code content}, and returns its
     * slot.
     */
    private long findFromLast(Blocks blocks, int content) {
        chain.moveToLast(blocks);
        long slot;
        do {
            slot = table.find(blocks, hash, fingerprint, content);
        } while (slot == NONE && chain.moveToPrevious(blocks));
        return slot;
    }

    /** Adds the item. The filter grows to at most {@code maxFilterCount} sub-filters. */
    AddResult add(MutableBlocks blocks, int maxFilterCount) {
        long slot = findFromLast(blocks, EMPTY);
        if (slot != NONE) {
            table.slots.putByte(blocks, slot, fingerprint);
        } else if (!addByDisplacing(blocks)) {
            CuckooHeader header = readHeader(blocks);
            int filterCount = (int) header.filterCount();
            if (header.expansion() == 0) {
                return AddResult.FULL;
            }
            if (filterCount >= maxFilterCount || !header.canHaveFilter(filterCount)) {
                return AddResult.TOO_LARGE;
            }
            table.append(blocks, header.getBucketCount(filterCount), header.bucketSize());
            table.slots.putByte(blocks, table.getBucketStart(blocks, hash), fingerprint);
        }
        addToCounter(blocks, ITEM_COUNT, 1);
        return AddResult.ADDED;
    }

    /** Moves items of the last sub-filter to their other buckets until one finds an empty slot. */
    private boolean addByDisplacing(MutableBlocks blocks) {
        int maxIterations = Short.toUnsignedInt(blocks.getShort(ROOT, MAX_ITERATIONS));
        chain.moveToLast(blocks);
        displacements.reset(maxIterations);
        int bucketSize = table.getBucketSize(blocks);
        long bucketHash = hash;
        int displaced = fingerprint;
        for (int iteration = 0; iteration != maxIterations; iteration++) {
            long victimSlot = table.getBucketStart(blocks, bucketHash) + iteration % bucketSize;
            displaced = displacements.swap(blocks, table.slots, victimSlot, displaced);
            bucketHash = BucketTable.getAlternateHash(bucketHash, displaced);
            long emptySlot = table.findInBucket(blocks, bucketHash, EMPTY);
            if (emptySlot != NONE) {
                table.slots.putByte(blocks, emptySlot, displaced);
                displacements.apply(blocks, table.slots);
                return true;
            }
        }
        return false;
    }

    /** Removes one occurrence of the item, and returns whether there was one. */
    boolean remove(MutableBlocks blocks) {
        long slot = findFromLast(blocks, fingerprint);
        if (slot == NONE) {
            return false;
        }
        table.slots.putByte(blocks, slot, EMPTY);
        long itemCount = addToCounter(blocks, ITEM_COUNT, -1);
        long deleteCount = addToCounter(blocks, DELETE_COUNT, 1);
        if (SubFilterChain.getCount(blocks) > 1 && deleteCount > itemCount * COMPACTION_THRESHOLD) {
            compact(blocks, false);
        }
        return true;
    }

    /**
     * Moves items to earlier sub-filters, from the last one on, and frees trailing ones that become
     * empty. Unless {@code isExhaustive}, it stops after the first that keeps an item.
     */
    void compact(MutableBlocks blocks, boolean isExhaustive) {
        boolean isLast = true;
        chain.moveToLast(blocks);
        while (!chain.isFirst() && (isLast || isExhaustive)) {
            isLast &= moveAllToEarlierFilters(blocks);
            if (isLast) {
                chain.removeLast(blocks);
            } else {
                chain.moveToPrevious(blocks);
            }
        }
        blocks.putLong(ROOT, DELETE_COUNT, 0);
    }

    /** Returns whether the current sub-filter has become empty. */
    private boolean moveAllToEarlierFilters(MutableBlocks blocks) {
        PagedArray slots = table.slots;
        int bucketSize = table.getBucketSize(blocks);
        boolean isEmpty = true;
        for (long pageStart = 0; pageStart < slots.length(); pageStart += PagedArray.PAGE_BYTES) {
            long pageEnd =
                    slots.isUnwritten(blocks, pageStart)
                            ? pageStart
                            : pageStart + slots.getBytesToPageEnd(pageStart);
            for (long slot = pageStart; slot < pageEnd; slot++) {
                int content = slots.getByte(blocks, slot);
                if (content == EMPTY) {
                    continue;
                }
                if (addToEarlierFilter(blocks, slot / bucketSize, content)) {
                    slots.putByte(blocks, slot, EMPTY);
                } else {
                    isEmpty = false;
                }
            }
        }
        return isEmpty;
    }

    /**
     * An earlier sub-filter is no larger, so {@code bucketIndex} has all the hash bits it needs.
     */
    private boolean addToEarlierFilter(MutableBlocks blocks, long bucketIndex, int content) {
        SubFilterChain target = compactionTarget.chain;
        for (target.moveToFirst(blocks);
                target.getBlock() != chain.getBlock();
                target.moveToNext(blocks)) {
            long slot = compactionTarget.find(blocks, bucketIndex, content, EMPTY);
            if (slot != NONE) {
                compactionTarget.slots.putByte(blocks, slot, content);
                return true;
            }
        }
        return false;
    }

    private static long addToCounter(MutableBlocks blocks, int offset, long delta) {
        long sum = blocks.getLong(ROOT, offset) + delta;
        blocks.putLong(ROOT, offset, sum);
        return sum;
    }
}
