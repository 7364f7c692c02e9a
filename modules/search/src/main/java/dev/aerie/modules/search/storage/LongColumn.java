package dev.aerie.modules.search.storage;

import java.util.Arrays;

/** A long for each id, 0 by default. It grows by pages, and releases a page that is all zero. */
public final class LongColumn {
    private static final int PAGE_BITS = 11;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;
    private static final int MIN_PAGE_SIZE = 16;
    private static final long[] EMPTY_PAGE = {};

    private final MemoryCounter memory;
    private long[][] pages = {};
    private int[] nonZeroCounts = {};

    public LongColumn(MemoryCounter memory) {
        this.memory = memory;
    }

    public long get(int id) {
        int pageIndex = id >>> PAGE_BITS;
        if (pageIndex >= pages.length) {
            return 0;
        }
        long[] page = pages[pageIndex];
        int slot = id & (PAGE_SIZE - 1);
        return slot < page.length ? page[slot] : 0;
    }

    public void set(int id, long value) {
        long previous = get(id);
        if (previous == value) {
            return;
        }
        int pageIndex = id >>> PAGE_BITS;
        int slot = id & (PAGE_SIZE - 1);
        if (previous == 0) {
            ensureCapacity(pageIndex, slot);
            nonZeroCounts[pageIndex]++;
        }
        pages[pageIndex][slot] = value;
        if (value == 0 && --nonZeroCounts[pageIndex] == 0) {
            replacePage(pageIndex, EMPTY_PAGE);
        }
    }

    private void ensureCapacity(int pageIndex, int slot) {
        if (pageIndex >= pages.length) {
            int pageCount = pages.length;
            pages = Arrays.copyOf(pages, Math.max(pageIndex + 1, pageCount * 2));
            Arrays.fill(pages, pageCount, pages.length, EMPTY_PAGE);
            nonZeroCounts = Arrays.copyOf(nonZeroCounts, pages.length);
        }
        if (slot >= pages[pageIndex].length) {
            int size = Math.clamp(Integer.highestOneBit(slot) * 8L, MIN_PAGE_SIZE, PAGE_SIZE);
            replacePage(pageIndex, Arrays.copyOf(pages[pageIndex], size));
        }
    }

    private void replacePage(int pageIndex, long[] page) {
        memory.add((long) (page.length - pages[pageIndex].length) * Long.BYTES);
        pages[pageIndex] = page;
    }
}
