package dev.aerie.modules.hnsw.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * Off-heap rows of one size, in copy-on-write pages. The first page grows by doubling, so a small
 * table is small. A row is zero-filled until it is first written.
 *
 * <p>Offsets within a row are not checked, except in the checked mode of {@link NativeMemory}.
 */
public final class PagedTable {
    private final PagePool pool;
    private final int rowBytes;
    private final int pageBytes;
    private final int rowShift;
    private final int rowMask;
    private Page[] pages = {};
    private long[] addresses = {};
    private boolean isDirectoryShared;
    private int pageCount;
    private long rowCapacity;

    PagedTable(PagePool pool, int rowBytes, int pageBytes) {
        this.pool = pool;
        this.rowBytes = rowBytes;
        this.pageBytes = pageBytes;
        int rowsPerPage = Integer.highestOneBit(Math.max(1, pageBytes / rowBytes));
        rowShift = Integer.numberOfTrailingZeros(rowsPerPage);
        rowMask = rowsPerPage - 1;
    }

    /** Returns a read-only version, valid while the {@link PagePool.Pin} made with it is held. */
    public PagedTable freeze() {
        var frozen = new PagedTable(pool, rowBytes, pageBytes);
        frozen.pages = pages;
        frozen.addresses = addresses;
        frozen.pageCount = pageCount;
        frozen.rowCapacity = rowCapacity;
        isDirectoryShared = true;
        return frozen;
    }

    /** Returns a copy whose pages belong to {@code targetPool}. */
    public PagedTable copy(PagePool targetPool) {
        PagedTable copy = targetPool.createTable(rowBytes, pageBytes);
        copy.ensureCapacity(rowCapacity);
        for (int i = 0; i < pageCount; i++) {
            copy.pages[i].segment().copyFrom(pages[i].segment());
        }
        return copy;
    }

    public long getRowCapacity() {
        return rowCapacity;
    }

    public void ensureCapacity(long rowCount) {
        while (rowCapacity < rowCount) {
            if (rowCapacity <= rowMask) {
                int firstPageRows =
                        (int)
                                Math.min(
                                        Math.max(1, Long.highestOneBit(2 * rowCount - 1)),
                                        rowMask + 1L);
                replacePage(0, firstPageRows * rowBytes);
                rowCapacity = firstPageRows;
            } else {
                replacePage(pageCount, rowBytes << rowShift);
                rowCapacity += rowMask + 1;
            }
        }
    }

    /** Releases the pages beyond {@code rowCount} rows, except for a spare half page. */
    public void trimCapacity(int rowCount) {
        while (pageCount > 1 && rowCapacity - (rowMask + 1) >= rowCount + (rowMask >> 1)) {
            var _ = releaseLastPage();
        }
    }

    /** Returns false if there is no page. */
    boolean releaseLastPage() {
        if (pageCount == 0) {
            return false;
        }
        pool.release(pages[--pageCount]);
        rowCapacity = (long) pageCount << rowShift;
        return true;
    }

    /** Allocates page {@code index}, with the content of the page that it replaces, if any. */
    private void replacePage(int index, int byteCount) {
        if (isDirectoryShared || index == pages.length) {
            int length = index == pages.length ? index + index / 2 + 1 : pages.length;
            pages = Arrays.copyOf(pages, length);
            addresses = Arrays.copyOf(addresses, length);
            isDirectoryShared = false;
        }
        Page page = pool.allocate(byteCount);
        if (index < pageCount) {
            page.segment().copyFrom(pages[index].segment());
            pool.release(pages[index]);
        } else {
            pageCount++;
        }
        pages[index] = page;
        addresses[index] = NativeMemory.IS_CHECKED ? 0 : page.segment().address();
    }

    /** Returns the segment in which {@link #getAddress} is the offset of {@code row}. */
    public MemorySegment getSegment(int row) {
        return NativeMemory.IS_CHECKED
                ? pages[row >>> rowShift].segment()
                : NativeMemory.ADDRESS_SPACE;
    }

    /** Returns the address of {@code row} for reading. A write to the table invalidates it. */
    public long getAddress(int row) {
        return NativeMemory.maskAddress(
                addresses[row >>> rowShift] + (long) (row & rowMask) * rowBytes);
    }

    private long getWritableAddress(int row) {
        int index = Objects.checkIndex(row >>> rowShift, pageCount);
        if (pool.isPinned(pages[index])) {
            replacePage(index, (int) pages[index].segment().byteSize());
        }
        return getAddress(row);
    }

    public int getInt(int row, int offset) {
        return getSegment(row).get(JAVA_INT_UNALIGNED, getAddress(row) + offset);
    }

    public void putInt(int row, int offset, int value) {
        long address = getWritableAddress(row);
        getSegment(row).set(JAVA_INT_UNALIGNED, address + offset, value);
    }

    public void getBytes(int row, int offset, byte[] target, int targetOffset, int count) {
        MemorySegment.copy(
                getSegment(row), JAVA_BYTE, getAddress(row) + offset, target, targetOffset, count);
    }

    public void putBytes(int row, int offset, byte[] source, int sourceOffset, int count) {
        long address = getWritableAddress(row);
        MemorySegment.copy(
                source, sourceOffset, getSegment(row), JAVA_BYTE, address + offset, count);
    }

    public void copyRow(int sourceRow, int targetRow) {
        long target = getWritableAddress(targetRow);
        MemorySegment.copy(
                getSegment(sourceRow),
                getAddress(sourceRow),
                getSegment(targetRow),
                target,
                rowBytes);
    }
}
