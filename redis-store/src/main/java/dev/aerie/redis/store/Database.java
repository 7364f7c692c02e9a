package dev.aerie.redis.store;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.KeyTable;
import dev.aerie.redis.store.keyspace.RecordLayout;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.spi.HistogramKind;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** A logical database: its index, and the {@link KeyTable} that is currently assigned to it. */
public final class Database implements Db {
    private static final int MAX_RANDOM_TRIES = 100;
    private static final int TTL_SAMPLES = 32;

    private final Store store;
    private final StoreContext context;
    private final RecordLayout records;
    private final KeyHandleStack handles;
    private final int index;
    private KeyTable table;

    Database(Store store, StoreContext context, KeyHandleStack handles, int index, KeyTable table) {
        this.store = store;
        this.context = context;
        this.records = context.records();
        this.handles = handles;
        this.index = index;
        this.table = table;
    }

    KeyTable table() {
        return table;
    }

    /** Assigns {@code other} to this database, and returns its former table. */
    KeyTable replaceTable(KeyTable other) {
        KeyTable former = table;
        table = other;
        return former;
    }

    @Override
    public <V extends Value> V open(Bytes key, Type<V> type, Access access) {
        return handles.open(index, table, key, type, access);
    }

    @Override
    public <V extends Value> V scratch(Type<V> type) {
        return handles.openScratch(type);
    }

    /** The type under the key, or {@link Type#ANY}. Nothing expires, and nothing is counted. */
    public Type<?> getStoredType(Bytes key) {
        long record = table.find(key);
        return record == 0 ? Type.ANY : context.getType(record);
    }

    /** The bytes that {@code key} occupies, or 0. Nothing expires, and nothing is counted. */
    public long getMemoryUsage(Bytes key) {
        long record = table.find(key);
        return record == 0 ? 0 : context.getMemoryUsage(record);
    }

    /** Whether the key is still stored although it has expired. */
    public boolean isExpired(Bytes key) {
        long record = table.find(key);
        return record != 0 && handles.isExpired(record);
    }

    @Override
    public long size() {
        return table.getVisibleSize();
    }

    /** As {@link #size}, with the keys of hidden cluster slots. */
    public long getStoredKeyCount() {
        return table.size();
    }

    public long expiringKeyCount() {
        return table.expiringKeyCount();
    }

    /** Returns the lowest RDB version of {@code flavour} that can hold all values, in O(1). */
    public int getRdbVersion(RdbFlavour flavour) {
        return table.getRdbVersion(flavour);
    }

    /** The dataset to which this database belongs. */
    public Dataset dataset() {
        return handles.dataset();
    }

    public long memberExpiringKeyCount() {
        return table.memberExpiringKeyCount();
    }

    /** The average TTL of volatile keys, estimated from a sample. */
    public long averageTtlMillis() {
        double sum = 0;
        int count = 0;
        for (int i = 0; i < TTL_SAMPLES && expiringKeyCount() > 0; i++) {
            long left = sampleExpirationTime() - now();
            if (left > 0) {
                sum += left;
                count++;
            }
        }
        return count == 0 ? 0 : (long) (sum / count);
    }

    /**
     * The fraction of volatile keys that have expired but are still stored, estimated from a
     * sample.
     */
    public double estimateExpiredRatio() {
        int expiring = 0;
        int stale = 0;
        for (int i = 0; i < TTL_SAMPLES && expiringKeyCount() > 0; i++) {
            long expirationTime = sampleExpirationTime();
            if (expirationTime != Value.NO_DEADLINE) { // else only its fields have TTLs
                expiring++;
                stale += expirationTime < now() ? 1 : 0;
            }
        }
        return expiring == 0 ? 0 : (double) stale / expiring;
    }

    private long sampleExpirationTime() {
        long record = table.sampler().drawRecord(true);
        return record == 0 ? Value.NO_DEADLINE : records.expirationTime(record);
    }

    /** Sizes the index of a database that has never had a key for {@code keys} keys. */
    public void presizeIndex(int keys) {
        table.presizeIndex(keys);
    }

    /** The bytes of the index that finds the keys. */
    public long indexBytes() {
        return table.indexBytes();
    }

    @Override
    public long scan(long cursor, long count, KeyVisitor visitor) {
        var found = new LongArrayList();
        reserveMemory(Math.min(count, table.size()) * HashIndex.SCAN_BYTES_PER_ITEM);
        long next = cursor;
        do {
            next = table.scanVisible(next, count - found.size(), found);
        } while (next != 0 && found.size() < count);
        visitRecords(found, visitor);
        return next;
    }

    /** Returns the number of keys that are protected from eviction. */
    public long noEvictKeyCount() {
        return table.noEvictIndex().size();
    }

    public long noEvictIndexBytes() {
        return table.noEvictIndex().bytes();
    }

    /** As {@link #scan}, for the keys that are protected from eviction. It deletes no key. */
    public long scanNoEvictKeys(long cursor, long count, Consumer<Bytes> visitor) {
        var found = new LongArrayList();
        reserveMemory(Math.min(count, noEvictKeyCount()) * HashIndex.SCAN_BYTES_PER_ITEM);
        long next = table.noEvictIndex().scan(cursor, count, found);
        var key = new BytesBuilder();
        found.forEachOrderedLong(record -> {
            reserveMemory(records.keyLength(record));
            records.key(record, key);
            // The keys of a trimmed slot leave this index in slices.
            if (!handles.isExpired(record)
                    && !table.isHidden(table.partitionOf(key))
                    && table.find(key) == record) {
                visitor.accept(key);
            }
        });
        return next;
    }

    /** Returns the non-empty histograms of {@code kind} by name, as INFO shows them. */
    public Map<String, String> formatHistograms(HistogramKind kind) {
        return context.statistics().formatRows(table.histograms(), kind);
    }

    /** As {@link #formatHistograms}, but computed from all keys, in O(n), to verify them. */
    public Map<String, String> recomputeHistograms(HistogramKind kind) {
        return context.statistics().formatRows(handles.recomputeHistograms(table), kind);
    }

    /** How many keys are in a cluster slot, in a store that was made with slots. */
    public long countKeysInSlot(int slot) {
        return table.sizeOfPartition(slot);
    }

    /** Visits at least {@code count} of the keys in a cluster slot, if it has as many. */
    public void scanSlot(int slot, long count, KeyVisitor visitor) {
        var found = new LongArrayList();
        long position = 0;
        do {
            position = table.scanInPartition(slot, position, count - found.size(), found);
        } while (position != 0 && found.size() < count);
        visitRecords(found, visitor);
    }

    private void visitRecords(LongArrayList found, KeyVisitor visitor) {
        var key = new BytesBuilder();
        var expiredRecords = new LongArrayList();
        for (int i = 0; i < found.size(); i++) {
            long record = found.getLong(i);
            if (handles.isExpired(record)) {
                expiredRecords.addLong(record);
            } else {
                reserveMemory(records.keyLength(record));
                visitor.visit(records.key(record, key), context.getType(record));
            }
        }
        expiredRecords.forEachOrderedLong(record -> handles.expireIfAllowed(index, table, record));
    }

    @Override
    public @Nullable Bytes randomKey() {
        // Where expired keys cannot be removed, all keys may be expired. Then any of them will do.
        long record;
        for (int tries = 1; (record = table.sampler().drawRecord(false)) != 0; tries++) {
            if (!handles.isExpired(record)
                    || (!handles.expireIfAllowed(index, table, record)
                            && tries >= MAX_RANDOM_TRIES)) {
                reserveMemory(records.keyLength(record));
                return records.key(record, new BytesBuilder());
            }
        }
        return null;
    }

    @Override
    public boolean isClustered() {
        return store.isClusterMode();
    }

    @Override
    public int slotOf(Bytes key) {
        return HashSlots.of(key);
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public Database database(long number) {
        if (number < 0 || number >= store.databaseCount()) {
            throw Errors.of("DB index is out of range");
        }
        return store.database((int) number);
    }

    @Override
    public long now() {
        return context.now();
    }

    @Override
    public boolean hasPassed(long unixMillis) {
        return unixMillis <= now() && context.expiryMode() == ExpiryMode.DELETE;
    }

    @Override
    public boolean isReplaying() {
        return context.expiryMode() == ExpiryMode.IGNORE;
    }

    @Override
    public RandomGenerator random() {
        return context.random();
    }

    @Override
    public long maxStringBytes() {
        return context.maxStringBytes();
    }

    @Override
    public long maxBitmapBytes() {
        return context.maxBitmapBytes();
    }

    @Override
    public void reserveMemory(long bytes) {
        context.budget().reserve(bytes);
    }
}
