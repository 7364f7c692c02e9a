package dev.aerie.redis.store.module;

import dev.aerie.redis.store.memory.PinnedBlocks;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BlockTable} as it was at one instant. Freezing copies nothing: a block is preserved just
 * before it first changes, and all others are read from the live table.
 */
final class FrozenBlockTable implements ReadOnlyBlocks.Locator {
    private static final int PAGE_SLOTS = BlockTable.PAGE_SLOTS;

    /** The address of a preserved slot that was free. */
    private static final long FREE_SLOT = -1;

    /** The preserved slots of one page. An address of 0 marks a slot that is unchanged. */
    private static final class Page {
        private final long[] addresses = new long[PAGE_SLOTS];
        private final int[] sizes = new int[PAGE_SLOTS];
    }

    private final BlockTable table;
    private final long body;
    private final int slotCount;
    private final @Nullable Page[] pages;
    private int freedPageCount;

    FrozenBlockTable(BlockTable table, long body) {
        this.table = table;
        this.body = body;
        slotCount = table.getSlotCount(body);
        pages = new Page[Math.ceilDiv(slotCount, PAGE_SLOTS)];
    }

    /** Returns whether {@code block} must be preserved before its slot or content changes. */
    boolean needsPreserving(int block) {
        return block < slotCount && findPreservedPage(block) == null;
    }

    /** Takes ownership of the memory at {@code address}, which has the content of {@code block}. */
    void preserve(int block, long address, int size) {
        Page page = pages[block / PAGE_SLOTS];
        if (page == null) {
            page = new Page();
            pages[block / PAGE_SLOTS] = page;
        }
        page.addresses[block % PAGE_SLOTS] = address;
        page.sizes[block % PAGE_SLOTS] = size;
    }

    /** Records that {@code block} was not allocated. */
    void preserveFreeSlot(int block) {
        preserve(block, FREE_SLOT, BlockReader.UNALLOCATED);
    }

    @Override
    public int findSize(int block) {
        if (block < 0 || block >= slotCount) {
            return BlockReader.UNALLOCATED;
        }
        Page page = findPreservedPage(block);
        return page == null
                ? table.getSize(table.getSlot(body, block))
                : page.sizes[block % PAGE_SLOTS];
    }

    @Override
    public long getAddress(int block) {
        Page page = findPreservedPage(block);
        return page == null
                ? table.getAddress(table.getSlot(body, block))
                : page.addresses[block % PAGE_SLOTS];
    }

    /** Frees one page of preserved blocks, and returns whether all have been freed. */
    boolean freeSlice(PinnedBlocks pins) {
        Page page = null;
        while (page == null && freedPageCount < pages.length) {
            page = pages[freedPageCount++];
        }
        for (int i = 0; page != null && i < PAGE_SLOTS; i++) {
            if (page.addresses[i] > 0) {
                pins.free(page.addresses[i], page.sizes[i]);
            }
        }
        return freedPageCount == pages.length;
    }

    private @Nullable Page findPreservedPage(int block) {
        Page page = pages[block / PAGE_SLOTS];
        return page != null && page.addresses[block % PAGE_SLOTS] != 0 ? page : null;
    }
}
