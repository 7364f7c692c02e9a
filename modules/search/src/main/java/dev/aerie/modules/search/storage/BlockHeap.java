package dev.aerie.modules.search.storage;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Allocates small blocks inside large byte arrays, so that the garbage collector sees one object
 * for thousands of keys, terms or posting lists. Each page holds blocks of one size class, and is
 * released when its last block is. As in {@code used_memory}, only blocks in use are counted.
 *
 * <p>An address is a page's index and a 16-bit offset. It is positive and below 2^47.
 */
public final class BlockHeap {
    private static final VarHandle INT =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int OFFSET_BITS = 16;
    private static final int MAX_PAGE_BYTES = 1 << OFFSET_BITS;
    private static final int MIN_PAGE_BYTES = 256;

    /** A larger block is a page of its own. */
    private static final int MAX_SHARED_BLOCK_BYTES = 8_192;

    private static final int NO_OFFSET = -1;
    private static final byte[] NO_BYTES = {};

    /** The allocation state of one array. A free block holds the offset of the next one. */
    private static final class Page {
        final int index;
        final int blockBytes;
        final int blockCount;
        int usedCount;
        int untouchedOffset;
        int freeOffset = NO_OFFSET;

        Page(int index, int blockBytes, int blockCount) {
            this.index = index;
            this.blockBytes = blockBytes;
            this.blockCount = blockCount;
        }
    }

    /** The pages of one block size. */
    private static final class SizeClass {
        final LinkedHashSet<Page> pagesWithFreeBlocks = new LinkedHashSet<>();
        long pageBytes;
    }

    private final MemoryCounter memory;
    private final IdAllocator pageIndexes = new IdAllocator();
    private final @Nullable SizeClass[] sizeClasses =
            new SizeClass[MAX_SHARED_BLOCK_BYTES / Long.BYTES + 1];
    private @Nullable Page[] pages = new Page[8];
    private byte[][] arrays = new byte[8][];

    public BlockHeap(MemoryCounter memory) {
        this.memory = memory;
        var _ = pageIndexes.allocate(); // so that no address is 0
    }

    public MemoryCounter getMemory() {
        return memory;
    }

    /** Returns the address of a block of at least {@code size} bytes, with undefined content. */
    public long allocate(int size) {
        if (size > MAX_SHARED_BLOCK_BYTES) {
            return takeBlock(createPage(size, 1));
        }
        int blockBytes = roundUp(size);
        SizeClass sizeClass = getSizeClass(blockBytes);
        if (sizeClass.pagesWithFreeBlocks.isEmpty()) {
            // Pages start small, as most indexes are.
            int pageBytes = Math.clamp(sizeClass.pageBytes, MIN_PAGE_BYTES, MAX_PAGE_BYTES);
            Page page = createPage(blockBytes, Math.max(1, pageBytes / blockBytes));
            sizeClass.pageBytes += arrays[page.index].length;
            sizeClass.pagesWithFreeBlocks.add(page);
        }
        Page page = sizeClass.pagesWithFreeBlocks.getFirst();
        long address = takeBlock(page);
        if (page.usedCount == page.blockCount) {
            sizeClass.pagesWithFreeBlocks.remove(page);
        }
        return address;
    }

    public void free(long address) {
        Page page = getPage(address);
        memory.add(-page.blockBytes);
        if (page.blockBytes > MAX_SHARED_BLOCK_BYTES) {
            releasePage(page);
            return;
        }
        SizeClass sizeClass = getSizeClass(page.blockBytes);
        if (page.usedCount-- == page.blockCount) {
            sizeClass.pagesWithFreeBlocks.add(page);
        }
        setInt(getArray(address), getOffset(address), page.freeOffset);
        page.freeOffset = getOffset(address);
        if (page.usedCount == 0 && sizeClass.pagesWithFreeBlocks.size() > 1) {
            sizeClass.pagesWithFreeBlocks.remove(page);
            sizeClass.pageBytes -= arrays[page.index].length;
            releasePage(page);
        }
    }

    /** Moves the first {@code usedBytes} of a block to a new one of at least {@code size} bytes. */
    public long reallocate(long address, int usedBytes, int size) {
        long moved = allocate(size);
        System.arraycopy(
                getArray(address),
                getOffset(address),
                getArray(moved),
                getOffset(moved),
                usedBytes);
        free(address);
        return moved;
    }

    /** Allocates a block that holds {@code bytes} and their length. */
    public long allocateBytes(Bytes bytes) {
        long address = allocate(Integer.BYTES + bytes.length());
        setInt(getArray(address), getOffset(address), bytes.length());
        bytes.copyTo(0, getArray(address), getOffset(address) + Integer.BYTES, bytes.length());
        return address;
    }

    /** Points {@code view} at the content of a block from {@link #allocateBytes}. */
    public Bytes getBytes(long address, BytesView view) {
        byte[] array = getArray(address);
        int offset = getOffset(address);
        return view.wrap(array, offset + Integer.BYTES, getInt(array, offset));
    }

    public int getCapacity(long address) {
        return getPage(address).blockBytes;
    }

    public byte[] getArray(long address) {
        return arrays[(int) (address >>> OFFSET_BITS)];
    }

    public static int getOffset(long address) {
        return (int) address & (MAX_PAGE_BYTES - 1);
    }

    public static int getInt(byte[] array, int offset) {
        return (int) INT.get(array, offset);
    }

    public static void setInt(byte[] array, int offset, int value) {
        INT.set(array, offset, value);
    }

    public static long getLong(byte[] array, int offset) {
        return (long) LONG.get(array, offset);
    }

    public static void setLong(byte[] array, int offset, long value) {
        LONG.set(array, offset, value);
    }

    /** Rounds to a multiple of 8 with at most four significant bits, which wastes at most 12%. */
    private static int roundUp(int size) {
        int step = Math.max(Long.BYTES, Integer.highestOneBit(size) / 8);
        return (size + step - 1) & -step;
    }

    private SizeClass getSizeClass(int blockBytes) {
        SizeClass sizeClass = sizeClasses[blockBytes / Long.BYTES];
        if (sizeClass == null) {
            sizeClass = new SizeClass();
            sizeClasses[blockBytes / Long.BYTES] = sizeClass;
        }
        return sizeClass;
    }

    private Page getPage(long address) {
        return Objects.requireNonNull(pages[(int) (address >>> OFFSET_BITS)]);
    }

    private long takeBlock(Page page) {
        int offset = page.freeOffset;
        if (offset == NO_OFFSET) {
            offset = page.untouchedOffset;
            page.untouchedOffset += page.blockBytes;
        } else {
            page.freeOffset = getInt(arrays[page.index], offset);
        }
        page.usedCount++;
        memory.add(page.blockBytes);
        return ((long) page.index << OFFSET_BITS) | offset;
    }

    private Page createPage(int blockBytes, int blockCount) {
        var array = new byte[blockBytes * blockCount];
        var page = new Page(pageIndexes.allocate(), blockBytes, blockCount);
        if (page.index == pages.length) {
            pages = Arrays.copyOf(pages, page.index * 2);
            arrays = Arrays.copyOf(arrays, page.index * 2);
        }
        pages[page.index] = page;
        arrays[page.index] = array;
        return page;
    }

    private void releasePage(Page page) {
        pages[page.index] = null;
        arrays[page.index] = NO_BYTES;
        pageIndexes.release(page.index);
    }
}
