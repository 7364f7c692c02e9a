package dev.aerie.redis.store.module;

import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.PinnedBlocks;
import org.agrona.BitUtil;

/**
 * Maps the block indexes of an off-heap module value to addresses. The slots lie in pages, so that
 * no operation copies more than one page of them; the first page starts small and doubles.
 *
 * <pre>
 * body:      type index (4) | slots (4) | allocated blocks (4) | first free slot (4) |
 *            first page (8) | directory (8) | bytes in blocks (8) | directory capacity (4) |
 *            reserved bytes (8)
 * directory: address (8) of each page after the first
 * slot:      address (8) | size (4), or: next free slot (8) | -1 (4)
 * </pre>
 *
 * Slot 0 is the root and is never free, so 0 ends the free list. One instance serves all values.
 */
final class BlockTable {
    private static final int PAGE_SHIFT = 10;
    static final int PAGE_SLOTS = 1 << PAGE_SHIFT;

    private static final int TYPE_INDEX = 0;
    private static final int SLOT_COUNT = 4;
    private static final int BLOCK_COUNT = 8;
    private static final int FIRST_FREE = 12;
    private static final int FIRST_PAGE = 16;
    private static final int DIRECTORY = 24;
    private static final int BLOCK_BYTES = 32;
    private static final int DIRECTORY_CAPACITY = 40;
    private static final int RESERVED_BYTES = 44;
    private static final int BODY_BYTES = 52;

    private static final int SIZE = Long.BYTES;
    private static final long SLOT_BYTES = Long.BYTES + Integer.BYTES;
    private static final int MIN_PAGE_SLOTS = 2;

    private final Memory memory;
    private final Allocator allocator;

    BlockTable(Memory memory, Allocator allocator) {
        this.memory = memory;
        this.allocator = allocator;
    }

    /** Returns the body of a table without slots. */
    long create(int typeIndex) {
        long body = allocator.allocateZeroed(BODY_BYTES);
        memory.putInt(body + TYPE_INDEX, typeIndex);
        memory.putLong(body + FIRST_PAGE, allocator.allocate(MIN_PAGE_SLOTS * SLOT_BYTES));
        return body;
    }

    int getTypeIndex(long body) {
        return memory.getInt(body + TYPE_INDEX);
    }

    int getSlotCount(long body) {
        return memory.getInt(body + SLOT_COUNT);
    }

    int getBlockCount(long body) {
        return memory.getInt(body + BLOCK_COUNT);
    }

    long getMemoryUsage(long body) {
        int slotCount = getSlotCount(body);
        return BODY_BYTES
                + getFirstPageBytes(slotCount)
                + (slotCount - 1) / PAGE_SLOTS * (PAGE_SLOTS * SLOT_BYTES)
                + getDirectoryBytes(body)
                + getBlockBytes(body)
                + getReservedBytes(body);
    }

    long getBlockBytes(long body) {
        return memory.getLong(body + BLOCK_BYTES);
    }

    long getReservedBytes(long body) {
        return memory.getLong(body + RESERVED_BYTES);
    }

    void addReservedBytes(long body, long delta) {
        memory.addLong(body + RESERVED_BYTES, delta);
        allocator.addReservedBytes(delta);
    }

    /** Returns the address of the slot of {@code block}, which must be below the slot count. */
    long getSlot(long body, int block) {
        return memory.getLong(getPagePointer(body, block))
                + (block & (PAGE_SLOTS - 1)) * SLOT_BYTES;
    }

    long getAddress(long slot) {
        return memory.getLong(slot);
    }

    /** Returns the size in {@code slot}, or {@link BlockReader#UNALLOCATED}. */
    int getSize(long slot) {
        return memory.getInt(slot + SIZE);
    }

    /** Returns the size of any {@code block}, or {@link BlockReader#UNALLOCATED}. */
    int findSize(long body, int block) {
        return block >= 0 && block < getSlotCount(body)
                ? getSize(getSlot(body, block))
                : BlockReader.UNALLOCATED;
    }

    /** Returns the index that {@link #addBlock} will assign. */
    int getNextIndex(long body) {
        int firstFree = memory.getInt(body + FIRST_FREE);
        return firstFree != 0 ? firstFree : getSlotCount(body);
    }

    /** Allocates a block with arbitrary content, and returns its address. */
    long addBlock(long body, int size) {
        long address = allocator.allocate(size);
        int block = getNextIndex(body);
        if (block < getSlotCount(body)) {
            memory.putInt(body + FIRST_FREE, (int) getAddress(getSlot(body, block)));
        } else {
            try {
                appendSlot(body);
            } catch (OutOfMemoryError e) {
                allocator.free(address, size);
                throw e;
            }
        }
        setSlot(getSlot(body, block), address, size);
        memory.addInt(body + BLOCK_COUNT, 1);
        memory.addLong(body + BLOCK_BYTES, Allocator.roundUp(size));
        return address;
    }

    /** Records the new address and size of the allocated block in {@code slot}. */
    void updateBlock(long body, long slot, long address, int size) {
        memory.addLong(
                body + BLOCK_BYTES, Allocator.roundUp(size) - Allocator.roundUp(getSize(slot)));
        setSlot(slot, address, size);
    }

    /** Puts the slot of {@code block} on the free list. The caller frees its memory. */
    void removeBlock(long body, int block) {
        long slot = getSlot(body, block);
        memory.addInt(body + BLOCK_COUNT, -1);
        memory.addLong(body + BLOCK_BYTES, -Allocator.roundUp(getSize(slot)));
        setSlot(slot, memory.getInt(body + FIRST_FREE), BlockReader.UNALLOCATED);
        memory.putInt(body + FIRST_FREE, block);
    }

    /** Fills the new table {@code target} with copies of all blocks, at the same indexes. */
    void copyBlocks(long source, long target) {
        for (int block = 0; block < getSlotCount(source); block++) {
            long slot = getSlot(source, block);
            int size = getSize(slot);
            if (size == BlockReader.UNALLOCATED) {
                appendSlot(target);
                setSlot(getSlot(target, block), getAddress(slot), size);
            } else {
                memory.copy(getAddress(slot), addBlock(target, size), size);
            }
        }
        memory.putInt(target + FIRST_FREE, memory.getInt(source + FIRST_FREE));
        addReservedBytes(target, getReservedBytes(source));
    }

    /** Frees the last page and its blocks, and returns whether that has freed the whole table. */
    boolean freeLastPage(long body, PinnedBlocks pins) {
        addReservedBytes(body, -getReservedBytes(body));
        int slotCount = getSlotCount(body);
        int firstBlock = Math.max(slotCount - 1, 0) & -PAGE_SLOTS;
        for (int block = firstBlock; block < slotCount; block++) {
            long slot = getSlot(body, block);
            if (getSize(slot) != BlockReader.UNALLOCATED) {
                pins.free(getAddress(slot), getSize(slot));
            }
        }
        allocator.free(getSlot(body, firstBlock), getPageBytes(body, firstBlock));
        if (firstBlock > 0) {
            memory.putInt(body + SLOT_COUNT, firstBlock);
            return false;
        }
        if (getDirectoryBytes(body) > 0) {
            allocator.free(memory.getLong(body + DIRECTORY), getDirectoryBytes(body));
        }
        allocator.free(body, BODY_BYTES);
        return true;
    }

    /** Relocates the body and the directory, and returns the body. */
    long relocateBody(long body) {
        if (getDirectoryBytes(body) > 0) {
            relocate(body + DIRECTORY, getDirectoryBytes(body));
        }
        return allocator.relocate(body, BODY_BYTES);
    }

    /** Relocates {@code block} unless it is pinned, and its page if it is the first in it. */
    void relocateBlock(long body, int block, PinnedBlocks pins) {
        if (block % PAGE_SLOTS == 0) {
            relocate(getPagePointer(body, block), getPageBytes(body, block));
        }
        long slot = getSlot(body, block);
        if (getSize(slot) != BlockReader.UNALLOCATED && !pins.isPinned(getAddress(slot))) {
            relocate(slot, getSize(slot));
        }
    }

    private void relocate(long pointer, long bytes) {
        memory.putLong(pointer, allocator.relocate(memory.getLong(pointer), bytes));
    }

    private void setSlot(long slot, long address, int size) {
        memory.putLong(slot, address);
        memory.putInt(slot + SIZE, size);
    }

    /** Adds an uninitialized slot. */
    private void appendSlot(long body) {
        int slotCount = getSlotCount(body);
        int newSlotCount = Math.incrementExact(slotCount);
        if (slotCount < PAGE_SLOTS) {
            long page = memory.getLong(body + FIRST_PAGE);
            memory.putLong(
                    body + FIRST_PAGE,
                    allocator.resize(
                            page, getFirstPageBytes(slotCount), getFirstPageBytes(newSlotCount)));
        } else if (slotCount % PAGE_SLOTS == 0) {
            ensureDirectoryCapacity(body, slotCount / PAGE_SLOTS);
            memory.putLong(
                    getPagePointer(body, slotCount), allocator.allocate(PAGE_SLOTS * SLOT_BYTES));
        }
        memory.putInt(body + SLOT_COUNT, newSlotCount);
    }

    private void ensureDirectoryCapacity(long body, int pageCount) {
        if (pageCount > memory.getInt(body + DIRECTORY_CAPACITY)) {
            long oldBytes = getDirectoryBytes(body);
            long newBytes = 2L * pageCount * Long.BYTES;
            memory.putLong(
                    body + DIRECTORY,
                    oldBytes == 0
                            ? allocator.allocate(newBytes)
                            : allocator.resize(
                                    memory.getLong(body + DIRECTORY), oldBytes, newBytes));
            memory.putInt(body + DIRECTORY_CAPACITY, 2 * pageCount);
        }
    }

    /** Returns where the address of the page of {@code block} is stored. */
    private long getPagePointer(long body, int block) {
        // Both are computed, so that random accesses to a large table need no branch.
        long pointerInDirectory =
                memory.getLong(body + DIRECTORY) + ((block >>> PAGE_SHIFT) - 1L) * Long.BYTES;
        long firstPageMask = ((long) block - PAGE_SLOTS) >> (Long.SIZE - 1);
        return ((body + FIRST_PAGE) & firstPageMask) | (pointerInDirectory & ~firstPageMask);
    }

    private long getPageBytes(long body, int block) {
        return block < PAGE_SLOTS ? getFirstPageBytes(getSlotCount(body)) : PAGE_SLOTS * SLOT_BYTES;
    }

    private long getDirectoryBytes(long body) {
        return (long) memory.getInt(body + DIRECTORY_CAPACITY) * Long.BYTES;
    }

    private static long getFirstPageBytes(int slotCount) {
        return BitUtil.findNextPositivePowerOfTwo(Math.clamp(slotCount, MIN_PAGE_SLOTS, PAGE_SLOTS))
                * SLOT_BYTES;
    }
}
