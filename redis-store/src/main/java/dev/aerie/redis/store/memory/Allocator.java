package dev.aerie.redis.store.memory;

import java.util.function.LongConsumer;

/**
 * Allocates off-heap blocks for one thread.
 *
 * <p>Blocks have no header: their owner passes the size when it frees one. Small blocks share
 * {@link SizeClassSpans} with others of their size class, and {@link LargeBlockAllocator} have a
 * mapping each.
 */
public final class Allocator implements AutoCloseable {
    /** At least this many bytes from any block's start can be read, whatever its size. */
    static final int READABLE_SLACK_BYTES = 64;

    /** Under {@code -Daerie.memory.poison=true}, freed blocks are overwritten to expose misuse. */
    private static final boolean POISON = Boolean.getBoolean("aerie.memory.poison");

    private static final int POISON_BYTE = 0xdb;
    private static final int SPAN_CLASSES = SizeClasses.classOf(128 * 1024) + 1;

    private final Memory memory;
    private final MemoryMapper mapper;
    private final EmergencyReserve reserve;
    private final SpanPool smallSpans;
    private final SpanPool mediumSpans;
    private final SpanPool bigSpans;
    private final SizeClassSpans[] spans = new SizeClassSpans[SPAN_CLASSES];
    private final LargeBlockAllocator largeBlocks;
    private long usedBytes;
    private long reservedBytes;
    private long allocations;
    private long frees;
    private long relocatedBytes;

    public Allocator(Memory memory) {
        this(memory, _ -> {});
    }

    /** Passes {@code beforeGrowth} the size of each range of fresh pages before it is used. */
    public Allocator(Memory memory, LongConsumer beforeGrowth) {
        this(memory, memory.mapper(), beforeGrowth);
    }

    Allocator(Memory memory, MemoryMapper mapper, LongConsumer beforeGrowth) {
        this.memory = memory;
        this.mapper = mapper;
        reserve = new EmergencyReserve(mapper);
        smallSpans = new SpanPool(memory, mapper, reserve, 64 * 1024, beforeGrowth);
        mediumSpans = new SpanPool(memory, mapper, reserve, 256 * 1024, beforeGrowth);
        bigSpans = new SpanPool(memory, mapper, reserve, 1024 * 1024, beforeGrowth);
        largeBlocks = new LargeBlockAllocator(mapper, reserve, beforeGrowth);
        for (int sizeClass = 0; sizeClass < SPAN_CLASSES; sizeClass++) {
            int bytes = (int) SizeClasses.bytesOf(sizeClass);
            SpanPool pool = bytes <= 1024 ? smallSpans : bytes <= 8 * 1024 ? mediumSpans : bigSpans;
            spans[sizeClass] = new SizeClassSpans(memory, pool, bytes);
        }
    }

    /** The size of the block that a request gets. Any size that rounds to it may free it. */
    public static long roundUp(long bytes) {
        return SizeClasses.bytesOf(SizeClasses.classOf(bytes));
    }

    /** Whether a block allocated for one size serves the other too. */
    public static boolean isSameBlock(long bytes, long otherBytes) {
        return SizeClasses.classOf(bytes) == SizeClasses.classOf(otherBytes);
    }

    /** Counts memory that is promised to a value, but not allocated yet, as used and touched. */
    public void addReservedBytes(long delta) {
        reservedBytes += delta;
        usedBytes += delta;
    }

    public long reservedBytes() {
        return reservedBytes;
    }

    /** The bytes in live blocks, and those that are reserved. */
    public long usedBytes() {
        return usedBytes;
    }

    /** The bytes that have been touched and not returned: live blocks and the gaps among them. */
    public long touchedBytes() {
        return smallSpans.touchedBytes()
                + mediumSpans.touchedBytes()
                + bigSpans.touchedBytes()
                + largeBlocks.touchedBytes()
                + reservedBytes;
    }

    /** An estimate of the bytes that a compaction pass could release. */
    public long reclaimableBytes() {
        long bytes = 0;
        for (SizeClassSpans ofClass : spans) {
            bytes += ofClass.reclaimableBytes();
        }
        return bytes;
    }

    public long liveBlocks() {
        return allocations - frees;
    }

    /** The bytes of all blocks that {@link #relocate} has ever moved. */
    public long relocatedBytes() {
        return relocatedBytes;
    }

    /** How many blocks have ever been allocated. */
    public long allocations() {
        return allocations;
    }

    /**
     * A block with arbitrary content.
     *
     * @throws OutOfMemoryError if the system has no more
     */
    public long allocate(long bytes) {
        int sizeClass = SizeClasses.classOf(bytes);
        long blockBytes = SizeClasses.bytesOf(sizeClass);
        long block =
                sizeClass < SPAN_CLASSES
                        ? spans[sizeClass].allocate()
                        : largeBlocks.allocate(blockBytes);
        usedBytes += blockBytes;
        allocations++;
        return block;
    }

    public long allocateZeroed(long bytes) {
        long block = allocate(bytes);
        memory.fill(block, bytes, 0);
        return block;
    }

    /** A new block with the same content. */
    public long duplicate(long block, long bytes) {
        long copy = allocate(bytes);
        memory.copy(block, copy, bytes);
        return copy;
    }

    /** Changes a block's size, keeping as much of its content as fits, and returns its address. */
    public long resize(long block, long oldBytes, long newBytes) {
        if (isSameBlock(oldBytes, newBytes)) {
            return block;
        }
        long resized = allocate(newBytes);
        memory.copy(block, resized, Math.min(oldBytes, newBytes));
        free(block, oldBytes);
        return resized;
    }

    public void free(long block, long bytes) {
        int sizeClass = SizeClasses.classOf(bytes);
        long blockBytes = SizeClasses.bytesOf(sizeClass);
        usedBytes -= blockBytes;
        frees++;
        if (POISON) {
            memory.fill(block, blockBytes, POISON_BYTE);
        }
        if (sizeClass < SPAN_CLASSES) {
            spans[sizeClass].free(block);
        } else {
            largeBlocks.free(block, blockBytes);
        }
    }

    /** Starts a compaction pass, which is to offer every block to {@link #relocate}. */
    public void beginCompaction() {
        for (SizeClassSpans ofClass : spans) {
            ofClass.beginPass();
        }
    }

    /** Moves the block if that helps to empty a sparse span, and returns its address. */
    public long relocate(long block, long bytes) {
        int sizeClass = SizeClasses.classOf(bytes);
        if (sizeClass >= SPAN_CLASSES || !spans[sizeClass].shouldMove(block)) {
            return block;
        }
        long moved =
                duplicate(block, bytes); // cannot fail, since the block's own span has a free block
        free(block, bytes);
        relocatedBytes += bytes;
        return moved;
    }

    /** Whether more freed memory is waiting than is worth keeping for reuse. */
    public boolean hasExcessFreePages() {
        return largeBlocks.hasExcessFreePages()
                || smallSpans.hasExcessFreePages()
                || mediumSpans.hasExcessFreePages()
                || bigSpans.hasExcessFreePages();
    }

    /** Returns a little of the freed memory that was kept for reuse to the system. */
    public void trim() {
        largeBlocks.releaseSlice();
        smallSpans.trim();
        mediumSpans.trim();
        bigSpans.trim();
    }

    /** Returns about {@code bytes} of unused pages to the system, or all if there are fewer. */
    public void releaseUnusedPages(long bytes) {
        long targetBytes = touchedBytes() - bytes;
        long previousBytes;
        do {
            previousBytes = touchedBytes();
            trim();
        } while (touchedBytes() > targetBytes && touchedBytes() < previousBytes);
    }

    /**
     * Whether the OS has failed an allocation, so that only the rest of the emergency reserve
     * remains.
     */
    public boolean isExhausted() {
        return reserve.isReleased();
    }

    /**
     * Sets the listener that is called, in the middle of an allocation, when {@link #isExhausted}
     * becomes true.
     */
    public void onExhausted(Runnable listener) {
        reserve.onReleased(listener);
    }

    /** Unmaps some unused memory, and maps the emergency reserve again if the OS now allows it. */
    public void restoreEmergencyReserve() {
        largeBlocks.releaseSlice();
        smallSpans.unmapUnused(EmergencyReserve.BYTES / 4);
        mediumSpans.unmapUnused(EmergencyReserve.BYTES / 4);
        bigSpans.unmapUnused(EmergencyReserve.BYTES / 4);
        reserve.restore();
    }

    /** Whether this many more bytes can be had, if need be from the reserve. */
    public boolean canAllocate(long bytes) {
        return !isExhausted()
                && (bytes <= EmergencyReserve.BYTES / 2
                        || reserve.isAvailable(Math.min(bytes, Memory.MAX_MAPPING_BYTES)));
    }

    /** Releases everything, live blocks too. */
    @Override
    public void close() {
        mapper.close();
    }
}
