package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.Db.Access;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.host.KeyspaceObserver.Cause;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.KeyspaceListener.RemovalCause;
import dev.aerie.redis.store.spi.StoreCounters;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** Opens keys. Handles are kept on a stack and reused, so that a command allocates nothing. */
public final class KeyHandleStack {
    private static final KeyEvent MISS = new KeyEvent(KeyEvent.Group.MISS, "keymiss");
    private static final int INITIAL_HANDLES = 4;
    private static final int MAX_RETAINED_HANDLES = 256;

    private final StoreContext context;
    private final RecordLayout records;
    private final KeyHasher hasher;
    private final LruLfuClock lruLfuClock;
    private final StoreCounters counters;
    private final KeyspaceListener listener;
    private final List<ValueType> valueTypes;

    /** The dataset that a load is building, or null for the one being served. */
    private final @Nullable Dataset stagingDataset;

    private final BytesBuilder storedKey = new BytesBuilder();
    private KeyHandle[] handles = {};
    private int depth;

    /** Whether there are too many handles, or one holds a large buffer, so that all are dropped. */
    private boolean oversized;

    public KeyHandleStack(
            StoreContext context,
            KeyspaceListener listener,
            List<ValueType> valueTypes,
            @Nullable Dataset stagingDataset) {
        this.stagingDataset = stagingDataset;
        this.context = context;
        this.records = context.records();
        this.hasher = context.hasher();
        this.lruLfuClock = context.lruLfuClock();
        this.counters = context.counters();
        this.listener = listener;
        this.valueTypes = valueTypes;
    }

    public Dataset dataset() {
        return stagingDataset != null ? stagingDataset : context.dataset();
    }

    public <V extends Value> V open(
            int database, KeyTable table, Bytes key, Type<V> type, Access access) {
        boolean writable =
                access != Access.READ && access != Access.PEEK && access != Access.INSPECT;
        long hash = hasher.hash(key);
        long record = table.find(key, hash);
        if (record != 0 && records.hasExpiration(record) && isExpired(record)) {
            if (writable || context.expiryMode() == ExpiryMode.DELETE) {
                remove(database, table, key, hash, record, RemovalCause.EXPIRED);
            }
            record = 0;
        }
        if (!writable || access == Access.READ_WRITE) {
            countLookup(database, key, record, access);
        }
        if (record != 0 && (writable || access == Access.READ)) {
            touch(record);
        }
        KeyHandle handle = push();
        handle.open(database, table, key, hash, record, writable);
        Encoding encoding = handle.encoding();
        if (encoding != null
                && encoding.type() != type
                && type != Type.ANY
                && access != Access.OVERWRITE
                && handle.type() != type) {
            handle.close();
            throw Errors.wrongType();
        }
        return getView(handle, type);
    }

    /** Returns a read-only handle outside this stack, for {@link KeyHandle#inspect}. */
    public KeyHandle createInspector() {
        return new KeyHandle(this, -1, context, listener);
    }

    public <V extends Value> V openScratch(Type<V> type) {
        KeyHandle handle = push();
        handle.open(0, null, Bytes.EMPTY, 0, 0, true);
        return getView(handle, type);
    }

    private void countLookup(int database, Bytes key, long record, Access access) {
        if (record != 0) {
            counters.hits++;
        } else {
            counters.misses++;
            if (access != Access.INSPECT) {
                listener.onKeyEvent(database, key, MISS);
            }
        }
    }

    private void touch(long record) {
        int before = records.accessStats(record);
        int after = lruLfuClock.recordAccess(before);
        if (after != before) { // a cache line that is only read need not be written back
            records.setAccessStats(record, after);
        }
    }

    /** Whether the record's expiration time has passed, and expiration currently applies. */
    public boolean isExpired(long record) {
        return records.hasExpiration(record)
                && records.expirationTime(record) < context.now()
                && context.expiryMode() != ExpiryMode.IGNORE;
    }

    /**
     * Lazy expiration: deletes an expired record unless expired keys are only hidden, and returns
     * whether it did.
     */
    public boolean expireIfAllowed(int database, KeyTable table, long record) {
        boolean allowed = context.expiryMode() == ExpiryMode.DELETE;
        if (allowed) {
            remove(database, table, record, RemovalCause.EXPIRED);
        }
        return allowed;
    }

    /** Removes a key that no command has named. */
    public void remove(int database, KeyTable table, long record, RemovalCause cause) {
        Bytes key = records.key(record, storedKey);
        remove(database, table, key, hasher.compute(key), record, cause);
    }

    private void remove(
            int database, KeyTable table, Bytes key, long hash, long record, RemovalCause cause) {
        KeyHandle handle = push();
        handle.open(database, table, key, hash, record, false);
        Type<?> observedType = handle.isObserved() ? handle.type() : null;
        handle.discard();
        try {
            listener.onKeyRemoved(database, key, cause);
            if (observedType != null) {
                context.observers()
                        .notifyKeyChanged(
                                handle,
                                observedType,
                                cause == RemovalCause.EXPIRED ? Cause.EXPIRATION : Cause.EVICTION);
            }
        } finally {
            handle.close();
        }
    }

    /** Removes a slice of the record's expired members, and returns how many it looked at. */
    int expireMembers(int database, KeyTable table, long record) {
        Bytes key = records.key(record, storedKey);
        KeyHandle handle = push();
        handle.open(database, table, key, hasher.compute(key), record, false);
        try (ValueView view = handle.getView(handle.type())) {
            return view.expireMembers();
        }
    }

    /** Returns the histograms of {@code table} computed from all its keys, in O(n). */
    public Histograms recomputeHistograms(KeyTable table) {
        var histograms = new Histograms();
        var found = new LongArrayList();
        KeyHandle handle = push();
        handle.open(0, table, Bytes.EMPTY, 0, 0, false);
        long cursor = 0;
        do {
            found.clear();
            cursor = table.scanSegment(cursor, found);
            found.forEachOrderedLong(record -> {
                handle.loadRecord(record);
                context.statistics().count(histograms, handle, context.getEncoding(record), 1);
            });
        } while (cursor != 0);
        handle.close();
        return histograms;
    }

    /** Rebinds the handles that are open in {@code oldTable}, which is about to be discarded. */
    public void rebindHandles(KeyTable oldTable, KeyTable newTable) {
        getOpenHandles()
                .filter(handle -> handle.table == oldTable)
                .forEach(handle -> handle.rebind(newTable));
    }

    /** Renumbers the handles that are open in {@code table}, which is now {@code database}. */
    public void renumberHandles(KeyTable table, int database) {
        getOpenHandles()
                .filter(handle -> handle.table == table)
                .forEach(handle -> handle.setDatabase(database));
    }

    /** Makes the next write through each open handle pass {@link KeyHandle#beforeWrite} again. */
    public void invalidateHandles() {
        getOpenHandles().forEach(KeyHandle::invalidate);
    }

    private Stream<KeyHandle> getOpenHandles() {
        return Arrays.stream(handles, 0, depth).filter(KeyHandle::isOpen);
    }

    /** Whether a key has been written through a handle that is still open. */
    public boolean hasUnreportedWrites() {
        for (int i = 0; i < depth; i++) {
            if (handles[i].hasUnreportedWrites()) {
                return true;
            }
        }
        return false;
    }

    public int depth() {
        return depth;
    }

    /** Closes handles, in the order in which they were opened, until this many are left. */
    public void closeDownTo(int remaining) {
        for (int i = remaining; i < depth; i++) {
            handles[i].close();
        }
        if (oversized && depth == 0) {
            oversized = false;
            handles = new KeyHandle[0];
        }
    }

    /** Drops the handles and the buffers of their views once all are closed. */
    void markOversized() {
        oversized = true;
    }

    KeyHandle getHandle(int index) {
        return handles[index];
    }

    /** Pops a closed handle if it is on top of the stack, and those that closed beneath it. */
    void pop(int position) {
        if (depth != position + 1) {
            return;
        }
        depth = position;
        while (depth > 0 && !handles[depth - 1].isOpen()) {
            depth--;
        }
    }

    ValueView createView(Type<?> type, KeyHandle handle) {
        for (ValueType valueType : valueTypes) {
            if (valueType.provides(type)) {
                return valueType.createView(type, handle);
            }
        }
        if (type != Type.ANY) {
            throw new IllegalArgumentException("The type '" + type + "' has not been added");
        }
        return new ValueView(handle, type);
    }

    KeyHandle push() {
        if (depth == handles.length) {
            grow();
        }
        return handles[depth++];
    }

    private void grow() {
        KeyHandle[] grown = Arrays.copyOf(handles, Math.max(2 * depth, INITIAL_HANDLES));
        for (int i = depth; i < grown.length; i++) {
            grown[i] = new KeyHandle(this, i, context, listener);
        }
        handles = grown;
        oversized |= grown.length > MAX_RETAINED_HANDLES;
    }

    @SuppressWarnings("unchecked") // the caller's own cast checks it, and more cheaply
    private static <V extends Value> V getView(KeyHandle handle, Type<V> type) {
        return (V) handle.getView(type);
    }
}
