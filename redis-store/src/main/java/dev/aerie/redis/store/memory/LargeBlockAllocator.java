package dev.aerie.redis.store.memory;

import java.util.ArrayDeque;
import java.util.function.LongConsumer;

/**
 * Blocks with a mapping each. Unmapping takes time in proportion to the size, and touching fresh
 * pages takes more, so freed blocks are queued here, to be reused or unmapped in slices.
 */
final class LargeBlockAllocator {
    private static final long MAX_CACHED_BYTES = 8 << 20;
    private static final long SLICE_BYTES = 4 << 20;

    /** A freed block, of which the first {@code resident} bytes have not been returned yet. */
    private record FreedBlock(long address, long bytes, long resident) {}

    private final MemoryMapper mapper;
    private final EmergencyReserve reserve;
    private final LongConsumer beforeGrowth;
    private final ArrayDeque<FreedBlock> freed = new ArrayDeque<>();
    private long freedBytes;
    private long usedBytes;

    LargeBlockAllocator(MemoryMapper mapper, EmergencyReserve reserve, LongConsumer beforeGrowth) {
        this.beforeGrowth = beforeGrowth;
        this.reserve = reserve;
        this.mapper = mapper;
    }

    long touchedBytes() {
        return usedBytes + freedBytes;
    }

    long allocate(long bytes) {
        FreedBlock latest = freed.peekLast();
        long address;
        if (latest != null && latest.bytes == bytes) {
            beforeGrowth.accept(bytes - latest.resident);
            freedBytes -= freed.removeLast().resident;
            address = latest.address;
        } else {
            // Each new mapping first unmaps as many freed bytes, so that freed blocks cannot
            // accumulate.
            for (long returned = 0; returned < bytes && hasExcessFreePages(); ) {
                returned += releaseSlice();
            }
            beforeGrowth.accept(bytes);
            address = reserve.map(bytes);
        }
        usedBytes += bytes;
        return address;
    }

    void free(long address, long bytes) {
        freed.addLast(new FreedBlock(address, bytes, bytes));
        freedBytes += bytes;
        usedBytes -= bytes;
    }

    boolean hasExcessFreePages() {
        return freedBytes > MAX_CACHED_BYTES;
    }

    /** Returns part of the oldest freed block, if there is one, and says how many bytes. */
    long releaseSlice() {
        FreedBlock oldest = freed.pollFirst();
        if (oldest == null) {
            return 0;
        }
        long kept = (oldest.resident - 1) & -SLICE_BYTES;
        if (kept == 0) {
            mapper.unmap(oldest.address, oldest.bytes);
        } else {
            mapper.discard(oldest.address + kept, oldest.resident - kept);
            freed.addFirst(new FreedBlock(oldest.address, oldest.bytes, kept));
        }
        freedBytes -= oldest.resident - kept;
        return oldest.resident - kept;
    }
}
