package dev.aerie.modules.hnsw.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Owns the pages of a group of {@link PagedTable}s, and retains those that a snapshot reads.
 *
 * <p>Each snapshot pins an epoch. A page that a table has replaced is retained by the newest pin.
 * When that is released, the page passes to the next older pin if it existed then, and is freed
 * otherwise. So a long snapshot retains one version of a page, however many short ones overlap it.
 *
 * <p>One thread owns the pool and writes its tables. Any thread may release a pin.
 */
public final class PagePool {
    private static final int SLICE_PAGES = 8;

    private final List<PagedTable> tables = new ArrayList<>();
    private final TreeMap<Long, Pin> pins = new TreeMap<>();
    private long tableBytes;
    private long retainedBytes;
    private volatile long newestPinnedEpoch = -1;
    private long epoch;

    /** Keeps all pages that existed at its creation unchanged and allocated. */
    public final class Pin {
        private final long pinnedEpoch;
        private final ArrayDeque<Page> retainedPages = new ArrayDeque<>(1);

        private Pin(long pinnedEpoch) {
            this.pinnedEpoch = pinnedEpoch;
        }

        /** Releases this pin and some of its pages, and returns whether none remains. */
        public boolean releaseSlice() {
            synchronized (PagePool.this) {
                pins.remove(pinnedEpoch);
                newestPinnedEpoch = pins.isEmpty() ? -1 : pins.lastKey();
                for (int i = 0; i < SLICE_PAGES && !retainedPages.isEmpty(); i++) {
                    retainOrFree(retainedPages.pop(), pinnedEpoch);
                }
                return retainedPages.isEmpty();
            }
        }
    }

    /** Adds a table without rows, whose pages have at most {@code pageBytes} or one row. */
    public PagedTable createTable(int rowBytes, int pageBytes) {
        var table = new PagedTable(this, rowBytes, pageBytes);
        tables.add(table);
        return table;
    }

    /** Starts a snapshot, which consists of the {@linkplain PagedTable#freeze frozen} tables. */
    public synchronized Pin pin() {
        var pin = new Pin(epoch);
        pins.put(epoch, pin);
        newestPinnedEpoch = epoch++;
        return pin;
    }

    /** Returns the bytes of the tables' current pages. */
    public long getMemoryUsage() {
        return tableBytes;
    }

    /** Returns the bytes of the pages that only snapshots need. */
    public synchronized long getRetainedBytes() {
        return retainedBytes;
    }

    /** Releases some pages of the tables, and returns whether all are empty. */
    public boolean closeSlice() {
        int remaining = SLICE_PAGES;
        for (PagedTable table : tables) {
            while (table.releaseLastPage()) {
                if (--remaining == 0) {
                    return false;
                }
            }
        }
        return true;
    }

    Page allocate(int byteCount) {
        var page = new Page(NativeMemory.allocate(byteCount), epoch);
        tableBytes += page.getMemoryUsage();
        return page;
    }

    boolean isPinned(Page page) {
        return page.epoch() <= newestPinnedEpoch;
    }

    synchronized void release(Page page) {
        tableBytes -= page.getMemoryUsage();
        retainedBytes += page.getMemoryUsage();
        retainOrFree(page, epoch);
    }

    private void retainOrFree(Page page, long beforeEpoch) {
        Map.Entry<Long, Pin> olderPin = pins.lowerEntry(beforeEpoch);
        if (olderPin != null && page.epoch() <= olderPin.getKey()) {
            olderPin.getValue().retainedPages.push(page);
        } else {
            retainedBytes -= page.getMemoryUsage();
            NativeMemory.free(page.segment());
        }
    }
}
