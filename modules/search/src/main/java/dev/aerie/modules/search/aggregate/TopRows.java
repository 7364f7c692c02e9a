package dev.aerie.modules.search.aggregate;

import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * The first rows in an order, in a bounded heap. Equal rows keep the order in which they were
 * added. Comparisons of numbers with strings are not transitive, which a heap tolerates and a merge
 * sort does not.
 */
final class TopRows {
    private record Entry(Row row, long sequence, long bytes) {}

    private final Comparator<Row> order;
    private final long capacity;
    private final MemoryPool.Reservation memory;
    private final PriorityQueue<Entry> lastFirst;
    private long addedCount;

    TopRows(Comparator<Row> order, long capacity, MemoryPool.Reservation memory) {
        this.order = order;
        this.capacity = capacity;
        this.memory = memory;
        lastFirst =
                new PriorityQueue<>(
                        1,
                        Comparator.comparing(Entry::row, order)
                                .thenComparingLong(Entry::sequence)
                                .reversed());
    }

    void add(Row row) {
        if (lastFirst.size() >= capacity) {
            if (lastFirst.isEmpty() || order.compare(row, lastFirst.element().row()) >= 0) {
                return;
            }
            memory.add(-lastFirst.remove().bytes());
        }
        var entry = new Entry(row, addedCount++, 40 + row.estimateBytes());
        memory.add(entry.bytes());
        lastFirst.add(entry);
    }

    boolean isEmpty() {
        return lastFirst.isEmpty();
    }

    /**
     * Removes the last row in the order. Its memory stays reserved until it is {@link #release}d.
     */
    Row removeLast() {
        return lastFirst.remove().row();
    }

    /** Releases the memory of a removed {@code row} that has not changed since it was added. */
    void release(Row row) {
        memory.add(-40 - row.estimateBytes());
    }
}
