package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.function.IntConsumer;

/**
 * The hash index of an external object's names, with linear probing.
 *
 * <p>The object should take no more memory than its text, which leaves about three bytes for each
 * member. So a slot holds only five bits of the hash and the number of a group of consecutive
 * members, about a leaf's worth, which is then scanned. Slots are bit-packed. Member numbers do not
 * change when a leaf splits, and a removal moves only the last member.
 *
 * <pre>
 * header:    capacity (4) | log2 of the group size (4) | used slots (4) | block of each partition (4)
 * partition: up to 16,384 slots
 * </pre>
 */
final class MemberIndex {
    private static final int CAPACITY = 0;
    private static final int GROUP_SHIFT = 4;
    private static final int USED_COUNT = 8;
    private static final int PARTITIONS = 12;

    private static final int PARTITION_SLOTS = 1 << 14;
    private static final int MIN_GROUP_SIZE = 16;
    private static final int HASH_BITS = 5;
    private static final int HASH_MASK = (1 << HASH_BITS) - 1;
    private static final int EMPTY = 0;
    private static final int TOMBSTONE = 1;

    private final Blocks blocks;
    private final int header;
    private final int capacity;
    private final int groupShift;
    private final int slotBits;

    private MemberIndex(Blocks blocks, int directory) {
        this.blocks = blocks;
        header = Directory.getIndexBlock(blocks, directory);
        long parameters = blocks.getLong(header, CAPACITY);
        capacity = (int) parameters;
        groupShift = (int) (parameters >>> Integer.SIZE);
        slotBits = getSlotBits(capacity, groupShift);
    }

    private static int getSlotBits(int capacity, int groupShift) {
        return Integer.SIZE
                - Integer.numberOfLeadingZeros((capacity >> groupShift) + 1)
                + HASH_BITS;
    }

    /**
     * Loads the leaf with the member {@code name} into {@code page}, and returns the offset of its
     * value, or -1.
     */
    static int find(Blocks blocks, int directory, Bytes name, Page page) {
        var index = new MemberIndex(blocks, directory);
        int hash = name.hashCode();
        for (int slot = index.getFirstSlot(hash); ; slot = index.getNextSlot(slot)) {
            long entry = index.getEntry(slot);
            if (entry == EMPTY) {
                return -1;
            }
            if (entry != TOMBSTONE && (entry & HASH_MASK) == (hash & HASH_MASK)) {
                int groupValues = 2 << index.groupShift;
                int start = (int) ((entry >> HASH_BITS) - 1) * groupValues;
                int offset = scanGroup(blocks, directory, start, start + groupValues, name, page);
                if (offset >= 0) {
                    return offset;
                }
            }
        }
    }

    private static int scanGroup(
            Blocks blocks, int directory, int start, int end, Bytes name, Page page) {
        for (int leafIndex = Directory.findLeaf(blocks, directory, start); ; leafIndex++) {
            page.loadLeaf(blocks, directory, leafIndex);
            int offset = Encoding.findMember(blocks, page.array(), 0, page.length(), name);
            if (offset >= 0
                    || Directory.getStart(blocks, directory, leafIndex + 1) >= end
                    || leafIndex + 1 == Directory.getLeafCount(blocks, directory)) {
                return offset;
            }
        }
    }

    /**
     * Indexes {@code name} as that of the member number {@code member}, which is stored already.
     */
    static void add(MutableBlocks blocks, int directory, Bytes name, int member) {
        var index = new MemberIndex(blocks, directory);
        int usedCount = blocks.getInt(index.header, USED_COUNT);
        if (usedCount + 2 > index.capacity - index.capacity / 12) {
            int[] hashes = hashNames(blocks, directory);
            forEachBlock(blocks, directory, blocks::free);
            build(blocks, directory, hashes, hashes.length / 2);
        } else if (index.insert(blocks, name.hashCode(), member) == EMPTY) {
            blocks.putInt(index.header, USED_COUNT, usedCount + 1);
        }
    }

    /** Any slot with an equal entry will do: the probes that reach it also reach the other one. */
    static void remove(MutableBlocks blocks, int directory, Bytes name, int member) {
        var index = new MemberIndex(blocks, directory);
        int hash = name.hashCode();
        int slot = index.getFirstSlot(hash);
        while (index.getEntry(slot) != index.createEntry(hash, member)) {
            slot = index.getNextSlot(slot);
        }
        index.setEntry(blocks, slot, TOMBSTONE);
    }

    /** Creates the index of an object whose names are distinct. */
    static void build(MutableBlocks blocks, int directory) {
        int[] hashes = hashNames(blocks, directory);
        build(blocks, directory, hashes, hashes.length / 6);
    }

    static void buildWithoutDuplicates(MutableBlocks blocks, int directory) {
        int[] hashes = hashNames(blocks, directory);
        if (DuplicateMembers.remove(blocks, directory, hashes)) {
            hashes = hashNames(blocks, directory);
        }
        build(blocks, directory, hashes, hashes.length / 6);
    }

    private static void build(MutableBlocks blocks, int directory, int[] hashes, int spareSlots) {
        int capacity = hashes.length + spareSlots + 4;
        int membersPerLeaf = Math.ceilDiv(hashes.length, Directory.getLeafCount(blocks, directory));
        // Large members can afford a slot that names them exactly, which saves loading a second
        // leaf.
        int groupSize =
                membersPerLeaf < MIN_GROUP_SIZE
                        ? 1
                        : Math.min(membersPerLeaf, Leaves.TARGET_VALUES / 2);
        int groupShift = 31 - Integer.numberOfLeadingZeros(groupSize);
        int partitionCount = Math.ceilDiv(capacity, PARTITION_SLOTS);
        int header = blocks.allocate(PARTITIONS + partitionCount * Integer.BYTES);
        blocks.putInt(header, CAPACITY, capacity);
        blocks.putInt(header, GROUP_SHIFT, groupShift);
        blocks.putInt(header, USED_COUNT, hashes.length);
        for (int i = 0; i < partitionCount; i++) {
            int slotCount = Math.min(PARTITION_SLOTS, capacity - i * PARTITION_SLOTS);
            int partition =
                    blocks.allocate(
                            slotCount * getSlotBits(capacity, groupShift) / Byte.SIZE + Long.BYTES);
            blocks.putInt(header, PARTITIONS + i * Integer.BYTES, partition);
        }
        Directory.setIndexBlock(blocks, directory, header);
        var index = new MemberIndex(blocks, directory);
        for (int member = 0; member < hashes.length; member++) {
            index.insert(blocks, hashes[member], member);
        }
    }

    private static int[] hashNames(Blocks blocks, int directory) {
        var hashes = new int[Directory.getTotal(blocks, directory) / 2];
        var page = new Page();
        for (int leafIndex = 0, member = 0; member < hashes.length; leafIndex++) {
            page.loadLeaf(blocks, directory, leafIndex);
            for (int offset = 0;
                    offset < page.length();
                    offset = Encoding.skipValues(page.array(), offset, page.length(), 2)) {
                hashes[member++] = new Node(blocks, page.array(), offset).getString().hashCode();
            }
        }
        return hashes;
    }

    /**
     * Visits the blocks of the index, if {@code directory} has one. {@code visitor} may free them.
     */
    static void forEachBlock(Blocks blocks, int directory, IntConsumer visitor) {
        int header = Directory.getIndexBlock(blocks, directory);
        if (header != Blocks.ROOT) {
            for (int offset = PARTITIONS;
                    offset < blocks.getSize(header);
                    offset += Integer.BYTES) {
                visitor.accept(blocks.getInt(header, offset));
            }
            visitor.accept(header);
        }
    }

    /** Returns the entry that was overwritten. */
    private long insert(MutableBlocks target, int hash, int member) {
        for (int slot = getFirstSlot(hash); ; slot = getNextSlot(slot)) {
            long entry = getEntry(slot);
            if (entry == EMPTY || entry == TOMBSTONE) {
                setEntry(target, slot, createEntry(hash, member));
                return entry;
            }
        }
    }

    private long createEntry(int hash, int member) {
        return (((member >> groupShift) + 1L) << HASH_BITS) | (hash & HASH_MASK);
    }

    private int getFirstSlot(int hash) {
        return (int) ((Integer.toUnsignedLong(hash) * capacity) >>> Integer.SIZE);
    }

    private int getNextSlot(int slot) {
        return slot + 1 == capacity ? 0 : slot + 1;
    }

    private int getPartition(int slot) {
        return blocks.getInt(header, PARTITIONS + slot / PARTITION_SLOTS * Integer.BYTES);
    }

    private long getEntry(int slot) {
        int bit = slot % PARTITION_SLOTS * slotBits;
        return (blocks.getLong(getPartition(slot), bit >> 3) >>> (bit & 7))
                & ((1L << slotBits) - 1);
    }

    private void setEntry(MutableBlocks target, int slot, long entry) {
        int bit = slot % PARTITION_SLOTS * slotBits;
        int partition = getPartition(slot);
        long others = blocks.getLong(partition, bit >> 3) & ~(((1L << slotBits) - 1) << (bit & 7));
        target.putLong(partition, bit >> 3, others | (entry << (bit & 7)));
    }
}
