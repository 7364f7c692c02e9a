package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.ArrayDeque;
import java.util.function.LongUnaryOperator;
import org.agrona.collections.LongArrayList;

/**
 * Active defragmentation: scans all keys and lets the allocator relocate the blocks in sparse
 * spans. It holds no address between slices, only cursors and the keys of partly compacted large
 * values.
 */
public final class Compactor {
    private static final int SLICE_RECORDS = 1_000;

    private static final int SLICE_MOVED_BYTES = 256 * 1024;

    private record PendingValue(Bytes key, IndirectEncoding encoding, long cursor) {}

    private final StoreContext context;
    private final Memory memory;
    private final Allocator allocator;
    private final RecordLayout records;
    private final DatabaseTables tables;
    private final LongArrayList scanned = new LongArrayList();
    private final LongArrayList found = new LongArrayList();
    private final BytesBuilder key = new BytesBuilder();
    private final ArrayDeque<PendingValue> pendingValues = new ArrayDeque<>();
    private final ArrayDeque<LongUnaryOperator> pendingRelocators = new ArrayDeque<>();
    private long relocatorCursor;
    private int database;
    private long cursor;
    private boolean isTableScanned;
    private boolean running;

    /** The slice ends once the allocator has moved this much in all. */
    private long relocationLimitBytes;

    public Compactor(StoreContext context, DatabaseTables tables) {
        this.context = context;
        this.memory = context.memory();
        this.allocator = context.allocator();
        this.records = context.records();
        this.tables = tables;
    }

    /** An estimate, for a pass that would start now. */
    public long estimateSlicesPerPass() {
        return 2L * tables.count()
                + allocator.liveBlocks() / SLICE_RECORDS
                + allocator.reclaimableBytes() / SLICE_MOVED_BYTES;
    }

    /** Returns false when a pass over all databases ends. */
    public boolean runSlice() {
        if (!running) {
            allocator.beginCompaction();
            records.compactionHints.beginPass(allocator.touchedBytes());
            pendingRelocators.addAll(context.relocators());
            running = true;
        }
        relocationLimitBytes = allocator.relocatedBytes() + SLICE_MOVED_BYTES;
        KeyTable table = tables.get(database);
        if (!pendingRelocators.isEmpty()) {
            relocatorCursor = pendingRelocators.element().applyAsLong(relocatorCursor);
            if (relocatorCursor == 0) {
                pendingRelocators.remove();
            }
        } else if (!pendingValues.isEmpty()) {
            continueLargeValues(table);
        } else if (isTableScanned) {
            isTableScanned = false;
            database = (database + 1) % tables.count();
            running = database != 0;
        } else {
            for (int visited = 0; hasBudget(visited) && !isTableScanned; ) {
                visited += 1 + compactSegment(table);
            }
        }
        return running;
    }

    private boolean hasBudget(long visited) {
        return visited < SLICE_RECORDS && allocator.relocatedBytes() < relocationLimitBytes;
    }

    /** Returns how many records the segment has. */
    private int compactSegment(KeyTable table) {
        table.relocateIndex(cursor);
        scanned.clear();
        long next = table.scanSegment(cursor, scanned);
        found.clear();
        for (int i = 0; i < scanned.size(); i++) {
            if (!records.compactionHints.canSkip(scanned.getLong(i))) {
                found.addLong(scanned.getLong(i));
            }
        }
        int largeValues = 0;
        for (int i = 0; i < found.size(); i++) { // a tight loop lets the cache misses overlap
            largeValues +=
                    context.getEncoding(found.getLong(i)) instanceof IndirectEncoding ? 1 : 0;
        }
        for (int i = 0; i < found.size(); i++) {
            if (!hasBudget(0)) {
                return scanned.size(); // the next slice meets the segment again
            }
            found.setLong(i, relocate(table, found.getLong(i)));
        }
        for (int i = 0; largeValues > 0 && i < found.size(); i++) {
            if (context.getEncoding(found.getLong(i)) instanceof IndirectEncoding encoding) {
                pendingValues.add(
                        new PendingValue(records.key(found.getLong(i), key).copy(), encoding, 0));
            }
        }
        cursor = next;
        isTableScanned = next == 0;
        return scanned.size();
    }

    private long relocate(KeyTable table, long record) {
        long moved = allocator.relocate(record, records.bytes(record));
        if (moved == record) {
            records.compactionHints.markRetained(record);
        } else {
            if (context.getEncoding(moved) instanceof IndirectEncoding) {
                records.compactionHints.markIndirect(moved);
            }
            records.key(moved, key);
            table.replaceRecord(key, context.hasher().compute(key), record, moved);
            context.counters().relocatedRecords++;
        }
        return moved;
    }

    private void continueLargeValues(KeyTable table) {
        long visited = 0;
        while (hasBudget(visited) && !pendingValues.isEmpty()) {
            PendingValue next = pendingValues.remove();
            long record = table.find(next.key);
            visited++;
            if (record == 0 || context.getEncoding(record) != next.encoding) {
                continue;
            }
            long value = records.valueAddress(record);
            long body = memory.getLong(value);
            if (context.lazyFreeQueue().isPinned(body)) {
                continue;
            }
            if (next.cursor == 0) {
                body = next.encoding.relocateBody(body);
                memory.putLong(value, body);
            }
            long following = next.encoding.relocateSlice(body, next.cursor);
            if (following != 0) {
                pendingValues.addFirst(new PendingValue(next.key, next.encoding, following));
                return;
            }
            visited +=
                    next.encoding.type() == Type.STRING
                            ? 0
                            : next.encoding.getMemoryUsage(body) / 128;
        }
    }
}
