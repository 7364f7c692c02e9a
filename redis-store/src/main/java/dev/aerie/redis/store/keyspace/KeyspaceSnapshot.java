package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.type.AuxiliaryData.Position;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.SnapshotSink;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A point-in-time snapshot without a fork.
 *
 * <p>Flipping each table's mark makes all its records unsaved. A cursor then scans hash space and
 * saves them, and a record that is about to change before the cursor reaches it is saved first. New
 * records are created marked. The scan holds tables rather than database numbers, so flushing or
 * swapping a database does not disturb it. A large value is frozen, and written in slices.
 */
public final class KeyspaceSnapshot {
    private static final int SLICE_BYTES = 256 * 1024;

    private static final int PREFETCHED_BYTES = 160;

    /** What saving any record costs, in bytes' worth of time. */
    private static final int RECORD_COST_BYTES = 64;

    /** One table's share of the snapshot. */
    final class TableScan {
        private final int database;
        private final KeyTable table;
        private long cursor;

        private TableScan(int database, KeyTable table) {
            this.database = database;
            this.table = table;
            cursor = slots == null ? 0 : KeyTable.seekPartition(0, slots);
            tableScans.add(this);
        }

        /** Returns a scan of {@code detached}, which has taken some of this table's keys. */
        TableScan extendTo(KeyTable detached) {
            return new TableScan(database, detached);
        }

        void save(long record) {
            KeyspaceSnapshot.this.save(database, record);
        }
    }

    private final class KeyMetadata implements SavedKey {
        private final BytesBuilder name = new BytesBuilder();
        private int database;
        private long expirationTime;
        private long idleSeconds;
        private int frequency;
        private int format;
        private boolean isNoEvict;

        @Override
        public int database() {
            return database;
        }

        @Override
        public Bytes name() {
            return name;
        }

        @Override
        public boolean isString() {
            return context.getEncodingOfFormat(format).type() == Type.STRING;
        }

        @Override
        public long expirationTime() {
            return expirationTime;
        }

        @Override
        public long idleSeconds() {
            return idleSeconds;
        }

        @Override
        public int frequency() {
            return frequency;
        }

        @Override
        public boolean isNoEvict() {
            return isNoEvict;
        }

        @Override
        public int getRdbVersion(RdbFlavour flavour) {
            return context.getRdbVersion(format, flavour);
        }
    }

    /** A value or, without a {@code key}, an auxiliary record that is written in slices. */
    private record FrozenValue(@Nullable KeyMetadata key, long body, ValueSnapshot snapshot) {}

    private final StoreContext context;
    private final RecordLayout records;

    private final ArrayDeque<TableScan> tableScans = new ArrayDeque<>();
    private final ArrayDeque<FrozenValue> frozen = new ArrayDeque<>();
    private final ArrayDeque<ValueSnapshot> trailingRecords = new ArrayDeque<>();
    private final LongArrayList found = new LongArrayList();
    private final KeyMetadata reusedKey = new KeyMetadata();

    /** The cluster slots to which the snapshot is limited, or null for all keys. */
    private final @Nullable BitSet slots;

    /** Null once the snapshot is cancelled. The scan continues, to leave every record marked. */
    private @Nullable SnapshotSink sink;

    /** The sink of the first frozen value, once writing it has begun. */
    private @Nullable ValueSink incrementalSink;

    private long budgetBytes;

    /** Keeps the compiler from dropping the loads. */
    @SuppressWarnings("UnusedVariable")
    private long prefetchChecksum;

    /**
     * Begins a snapshot of the keys in {@code slots}, which must not be empty, without auxiliary
     * records.
     */
    public KeyspaceSnapshot(StoreContext context, KeyTable table, BitSet slots, SnapshotSink sink) {
        this.context = context;
        this.records = context.records();
        this.slots = slots;
        this.sink = sink;
        table.beginSnapshot(new TableScan(0, table), slots);
    }

    public KeyspaceSnapshot(
            StoreContext context, DatabaseTables tables, List<ValueType> types, SnapshotSink sink) {
        this.context = context;
        this.slots = null;
        this.records = context.records();
        this.sink = sink;
        try {
            for (ValueType type : types) {
                type.freezeAuxiliaryRecords(Position.BEFORE_KEYS)
                        .forEach(record -> record.writeAll(sink.beginAuxiliaryRecord()));
                trailingRecords.addAll(type.freezeAuxiliaryRecords(Position.AFTER_KEYS));
            }
        } catch (RuntimeException e) { // from a module
            sink.fail(e);
        }
        for (int database = 0; database < tables.count(); database++) {
            KeyTable table = tables.get(database);
            if (table.size() > 0) {
                table.beginSnapshot(new TableScan(database, table), null);
            }
        }
    }

    public boolean hasCapacity() {
        return sink == null || sink.hasCapacity();
    }

    public void disableBackPressure() {
        if (sink != null) {
            sink.disableBackPressure();
        }
    }

    public void cancel() {
        sink = null;
    }

    /** Runs one slice, and returns whether everything has been saved. */
    public boolean runSlice() {
        budgetBytes = SLICE_BYTES;
        if (!frozen.isEmpty()) {
            continueFrozen();
        } else {
            while (budgetBytes > SLICE_BYTES / 2 && !tableScans.isEmpty()) {
                saveSegment(tableScans.element());
            }
        }
        if (tableScans.isEmpty() && frozen.isEmpty() && !trailingRecords.isEmpty()) {
            frozen.add(new FrozenValue(null, 0, trailingRecords.remove()));
        }
        return tableScans.isEmpty() && frozen.isEmpty();
    }

    public void finish() {
        if (sink != null) {
            sink.finish();
        }
    }

    private void saveSegment(TableScan scan) {
        found.clear();
        long next = scan.table.scanSegment(scan.cursor, found);
        boolean savedMark = scan.table.getMarkAt(scan.cursor);
        long sum = 0;
        for (int i = 0; i < found.size(); i++) { // a tight loop lets the cache misses overlap
            sum += records.mark(found.getLong(i)) == savedMark ? 0 : 1;
        }
        if (sum > 0 && sink != null) {
            prefetchValues();
        }
        budgetBytes -= RECORD_COST_BYTES + found.size();
        for (int i = 0; sum > 0 && i < found.size(); i++) {
            if (budgetBytes <= 0) {
                return; // the next slice meets the segment again, and skips what is marked
            }
            if (records.mark(found.getLong(i)) != savedMark) {
                scan.save(found.getLong(i));
            }
        }
        scan.cursor = slots == null || next == 0 ? next : KeyTable.seekPartition(next, slots);
        if (scan.cursor <= 0) {
            tableScans.remove().table.endSnapshot();
        }
    }

    /** Brings the rest of each short record into the cache, again so that the misses overlap. */
    private void prefetchValues() {
        long sum = 0;
        for (int i = 0; i < found.size(); i++) {
            long record = found.getLong(i);
            long last = Math.min(records.bytes(record), PREFETCHED_BYTES) - 1;
            sum +=
                    context.memory().getByte(record + last / 2)
                            + context.memory().getByte(record + last);
        }
        prefetchChecksum = sum;
    }

    private void save(int database, long record) {
        records.flipMark(record);
        budgetBytes -= RECORD_COST_BYTES;
        if (sink == null) {
            return;
        }
        try {
            switch (context.getEncoding(record)) {
                case InlineEncoding encoding -> saveInline(encoding, database, record, sink);
                case IndirectEncoding encoding -> saveIndirect(encoding, database, record, sink);
            }
        } catch (RuntimeException e) { // from a module's codec
            sink.fail(e);
        }
    }

    private void saveInline(
            InlineEncoding encoding, int database, long record, SnapshotSink target) {
        int length = records.valueLength(record);
        budgetBytes -= length;
        ValueSink valueSink = target.beginKey(readKey(reusedKey, database, record), false);
        if (slots == null) {
            encoding.writeInSnapshot(records.valueAddress(record), length, valueSink);
        } else {
            encoding.write(records.valueAddress(record), length, valueSink);
        }
    }

    private void saveIndirect(
            IndirectEncoding encoding, int database, long record, SnapshotSink target) {
        long body = records.body(record);
        budgetBytes -= encoding.getMemoryUsage(body);
        ValueSnapshot snapshot = encoding.freeze(body);
        if (snapshot == null) {
            encoding.write(body, target.beginKey(readKey(reusedKey, database, record), false));
        } else {
            context.lazyFreeQueue().pin(body);
            frozen.add(
                    new FrozenValue(readKey(new KeyMetadata(), database, record), body, snapshot));
        }
    }

    private KeyMetadata readKey(KeyMetadata key, int database, long record) {
        key.format = RecordLayout.getFormat(records.header(record));
        records.key(record, key.name);
        key.database = database;
        key.isNoEvict = records.isNoEvict(record);
        key.expirationTime = records.expirationTime(record);
        key.idleSeconds = context.lruLfuClock().idleSeconds(records.accessStats(record));
        key.frequency = context.lruLfuClock().frequency(records.accessStats(record));
        return key;
    }

    private void continueFrozen() {
        FrozenValue first = frozen.element();
        if (sink == null) {
            incrementalSink = DiscardingSink.INSTANCE;
        } else if (incrementalSink == null) {
            incrementalSink =
                    first.key == null
                            ? sink.beginAuxiliaryRecord()
                            : sink.beginKey(first.key, true);
        }
        RuntimeException failure = null;
        try {
            if (!first.snapshot.writeSlice(incrementalSink)) {
                return;
            }
        } catch (RuntimeException e) { // from a module's codec
            failure = e;
        }
        incrementalSink = null;
        context.lazyFreeQueue().unpin(frozen.remove().body);
        if (failure != null && sink != null) {
            sink.fail(failure);
        }
    }

    /** Takes the rest of the frozen values of a cancelled snapshot. */
    private enum DiscardingSink implements ValueSink {
        INSTANCE;

        @Override
        public void write(ValuePart part) {}

        @Override
        public void end() {}

        @Override
        public boolean hasRdbTarget() {
            return false;
        }

        @Override
        public boolean hasCommandTarget() {
            return false;
        }
    }
}
