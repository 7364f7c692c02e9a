package dev.aerie.redis.store.memory;

import java.util.function.LongConsumer;
import org.agrona.collections.LongArrayList;

/**
 * Allocates spans of one size, each aligned to that size. A few empty spans are kept warm for
 * reuse; the pages of the others are returned to the OS, and their addresses stay in the pool.
 */
final class SpanPool {
    /** Where a span keeps how many of its bytes have been touched. The pool maintains it. */
    static final int TOUCHED = 0;

    /** Checked memory is cleared, and so resident, as soon as it is mapped. */
    private static final int REGION_BYTES = Memory.CHECKED ? 1 << 20 : 16 << 20;

    private static final int MAX_CACHED_BYTES = 2 << 20;
    private static final int TRIM_BYTES = 512 * 1024;

    private final Memory memory;
    private final MemoryMapper mapper;
    private final EmergencyReserve reserve;
    private final int spanBytes;
    private final LongConsumer beforeGrowth;
    private final LongArrayList residentSpans = new LongArrayList();
    private final LongArrayList discardedSpans = new LongArrayList();
    private long touchedBytes;

    SpanPool(
            Memory memory,
            MemoryMapper mapper,
            EmergencyReserve reserve,
            int spanBytes,
            LongConsumer beforeGrowth) {
        this.beforeGrowth = beforeGrowth;
        this.memory = memory;
        this.mapper = mapper;
        this.reserve = reserve;
        this.spanBytes = spanBytes;
    }

    int spanBytes() {
        return spanBytes;
    }

    long touchedBytes() {
        return touchedBytes;
    }

    long acquire() {
        if (!residentSpans.isEmpty()) {
            return residentSpans.popLong();
        }
        beforeGrowth.accept(spanBytes);
        if (discardedSpans.isEmpty()) {
            mapRegion();
        }
        long span = discardedSpans.popLong();
        memory.putInt(span + TOUCHED, 0);
        return span;
    }

    private void mapRegion() {
        int bytes = reserve.isReleased() ? spanBytes : REGION_BYTES;
        int padding = Memory.CHECKED ? 0 : spanBytes; // a checked mapping is aligned as it is
        long region = (reserve.map((long) bytes + padding) + spanBytes - 1) & -spanBytes;
        for (long span = region + bytes - spanBytes; span >= region; span -= spanBytes) {
            discardedSpans.addLong(span);
        }
    }

    /** Unmaps up to {@code bytes} of unused spans, which also releases their address ranges. */
    void unmapUnused(long bytes) {
        for (long left = bytes; left > 0; left -= spanBytes) {
            discardOneSpan();
        }
        for (long left = bytes;
                left > 0
                        && !discardedSpans.isEmpty()
                        && mapper.unmap(
                                discardedSpans.getLong(discardedSpans.size() - 1), spanBytes);
                left -= spanBytes) {
            discardedSpans.popLong();
        }
    }

    /** Notes that the span is in use up to this offset. */
    void markTouched(long span, int end) {
        int touched = memory.getInt(span + TOUCHED);
        if (end > touched) {
            memory.putInt(span + TOUCHED, end);
            touchedBytes += end - touched;
        }
    }

    /**
     * Returns no pages yet: a large value is freed in hash order, so thousands of its spans become
     * empty within the last slice.
     */
    void release(long span) {
        residentSpans.addLong(span);
    }

    boolean hasExcessFreePages() {
        return (long) residentSpans.size() * spanBytes > MAX_CACHED_BYTES;
    }

    /** Returns the pages of one warm span to the system, and of a few more if there are many. */
    void trim() {
        discardOneSpan();
        for (int bytes = spanBytes;
                bytes < TRIM_BYTES && hasExcessFreePages();
                bytes += spanBytes) {
            discardOneSpan();
        }
    }

    private void discardOneSpan() {
        if (!residentSpans.isEmpty()) {
            long span = residentSpans.popLong();
            touchedBytes -= memory.getInt(span + TOUCHED);
            mapper.discard(span, spanBytes);
            discardedSpans.addLong(span);
        }
    }
}
