package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.spi.StoreCounters;
import java.util.ArrayDeque;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongHashSet;

/**
 * Lazy free: frees large values and flushed tables in slices, and defers those that a snapshot
 * needs.
 */
public final class LazyFreeQueue {
    /** Something that nothing points to any more. */
    @FunctionalInterface
    public interface FreeTask {
        /** Frees a slice, and returns whether everything is freed. */
        boolean freeSlice();
    }

    private record RetainedValue(IndirectEncoding encoding, long bytes) {}

    private static final long SLICE_BYTES = 32 * 1024;
    private static final int MAX_STEPS = 128;
    private static final int ALLOCATIONS_PER_EXTRA_SLICE = 500;

    private final Allocator allocator;
    private final StoreCounters counters;
    private final ArrayDeque<FreeTask> queue = new ArrayDeque<>();
    private final LongHashSet pinned = new LongHashSet();
    private final Long2ObjectHashMap<RetainedValue> pinnedAndDeleted = new Long2ObjectHashMap<>();
    private long lastAllocationCount;
    private long snapshotRetainedBytes;
    private long pendingValues;

    LazyFreeQueue(Allocator allocator, StoreCounters counters) {
        this.allocator = allocator;
        this.counters = counters;
    }

    /** Frees a first slice at once, which is all of most things, and queues the rest. */
    public void free(FreeTask task) {
        if (!task.freeSlice()) {
            enqueue(task);
        }
    }

    void free(IndirectEncoding encoding, long body) {
        if (isPinned(body) || !encoding.freeSlice(body)) {
            freeLater(encoding, body);
        }
    }

    void freeLater(IndirectEncoding encoding, long body) {
        if (isPinned(body)) {
            var retained = new RetainedValue(encoding, encoding.getMemoryUsage(body));
            pinnedAndDeleted.put(body, retained);
            snapshotRetainedBytes += retained.bytes;
        } else {
            pendingValues++;
            enqueue(() -> freeSlice(encoding, body));
        }
    }

    private boolean freeSlice(IndirectEncoding encoding, long body) {
        boolean isFreed = encoding.freeSlice(body);
        if (isFreed) {
            countFreed();
        }
        return isFreed;
    }

    /** Counts the values of a flushed table as waiting, or takes some back. */
    void addPending(long values) {
        pendingValues += values;
    }

    void countFreed() {
        pendingValues--;
        counters.lazyFreedValues++;
    }

    private void enqueue(FreeTask task) {
        if (queue.isEmpty()) {
            lastAllocationCount = allocator.allocations();
        }
        queue.addFirst(task); // a table's values are freed before more of them are queued
    }

    void pin(long body) {
        pinned.add(body);
    }

    void unpin(long body) {
        pinned.remove(body);
        RetainedValue deleted = pinnedAndDeleted.remove(body);
        if (deleted != null) {
            snapshotRetainedBytes -= deleted.bytes;
            free(deleted.encoding, body);
        }
    }

    boolean isPinned(long body) {
        return !pinned.isEmpty() && pinned.contains(body);
    }

    /** An estimate of the deleted data that only a snapshot still needs. */
    public long snapshotRetainedBytes() {
        return snapshotRetainedBytes;
    }

    void addSnapshotRetainedBytes(long delta) {
        snapshotRetainedBytes += delta;
    }

    public boolean hasWork() {
        return !queue.isEmpty() || allocator.hasExcessFreePages();
    }

    public boolean isFreeing() {
        return !queue.isEmpty();
    }

    public long pendingValues() {
        return pendingValues;
    }

    /** Frees a slice, and more if much was allocated meanwhile, so that garbage cannot pile up. */
    public void runSlice() {
        if (allocator.hasExcessFreePages()) {
            allocator.trim();
        }
        long slices =
                1 + (allocator.allocations() - lastAllocationCount) / ALLOCATIONS_PER_EXTRA_SLICE;
        long targetBytes = allocator.usedBytes() - slices * SLICE_BYTES;
        for (long steps = slices * MAX_STEPS;
                steps > 0 && !queue.isEmpty() && allocator.usedBytes() > targetBytes;
                steps--) {
            FreeTask task = queue.getFirst();
            try {
                if (task.freeSlice()) {
                    queue.removeFirstOccurrence(task);
                }
            } catch (RuntimeException e) {
                // Leaked, since a retry could free a block twice and would block the queue.
                queue.removeFirstOccurrence(task);
                throw e;
            }
        }
        lastAllocationCount = allocator.allocations();
    }
}
