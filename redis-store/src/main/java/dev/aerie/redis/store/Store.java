package dev.aerie.redis.store;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.ActiveExpiry;
import dev.aerie.redis.store.keyspace.Compactor;
import dev.aerie.redis.store.keyspace.DatabaseTables;
import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.KeyTable;
import dev.aerie.redis.store.keyspace.KeyspaceSnapshot;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.module.ModuleTypes;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.snapshot.SnapshotSink;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.spi.AllocationBudget;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.DatasetObserver;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.spi.HashTemplates;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.StoreCounters;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * All the data of one server, used by one thread.
 *
 * <p>The store has no clock and no thread of its own. Its owner sets the current time, and drives
 * its background work in slices, each short whatever the size of the data, between commands.
 */
public final class Store implements AutoCloseable {
    private final StoreContext context;
    private final ValueTypes types;
    private final KeyHandleStack handles;
    private final Database[] databases;
    private final boolean clusterMode;
    private final Prefetcher prefetcher;

    private final ActiveExpiry expiry;
    private final Compactor compactor;
    private final Evictor evictor;
    private final ClusterSlots slots;
    private @Nullable KeyspaceSnapshot snapshot;

    /**
     * Creates an empty store.
     *
     * @param random gives the secret seed of the hash, and then all other randomness
     * @param clusterMode whether keys can be listed and counted by cluster slot, in one database
     */
    public Store(
            Settings settings,
            KeyspaceListener listener,
            RandomGenerator random,
            boolean clusterMode) {
        Setting<Integer> databaseCount =
                Setting.ofInt("databases", 16, 1, 1_000_000)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("The number of databases.")
                        .declareIn(settings);
        if (clusterMode) {
            databaseCount.assign(1, databaseCount.isExplicit());
        }
        int count = databaseCount.get();
        this.clusterMode = clusterMode;
        context = new StoreContext(settings, random);
        types = new ValueTypes(context);
        handles = new KeyHandleStack(context, listener, types.all(), null);
        databases = new Database[count];
        for (int i = 0; i < count; i++) {
            databases[i] =
                    new Database(this, context, handles, i, new KeyTable(context, clusterMode));
        }
        var tables = new DatabaseTables(count, number -> databases[number].table());

        prefetcher = new Prefetcher(context, moduleTypes().createPrefetcher(handles));
        expiry = new ActiveExpiry(context, handles, tables);
        compactor = new Compactor(context, tables);
        evictor = new Evictor(context, handles, tables);
        slots = new ClusterSlots(context, handles, listener, databases[0]);
    }

    /** For tests: elements of this size get list nodes of their own. Zero ends that. */
    public void capListNodeBytes(int bytes) {
        types.capListNodeBytes(bytes);
    }

    boolean isClusterMode() {
        return clusterMode;
    }

    public int databaseCount() {
        return databases.length;
    }

    public Database database(int index) {
        return databases[index];
    }

    /** Returns the number of keys in all databases, with those of hidden cluster slots. */
    public long getStoredKeyCount() {
        return Arrays.stream(databases).mapToLong(Database::getStoredKeyCount).sum();
    }

    public ClusterSlots slots() {
        return slots;
    }

    public Prefetcher prefetcher() {
        return prefetcher;
    }

    public HashTemplates hashTemplates() {
        return types.getHashTemplates();
    }

    public ModuleTypes moduleTypes() {
        return types.get(ModuleTypes.class);
    }

    /** The dataset being served. */
    public Dataset dataset() {
        return context.dataset();
    }

    public void addObserver(DatasetObserver observer) {
        context.observers().add(observer);
    }

    public void removeObserver(DatasetObserver observer) {
        context.observers().remove(observer);
    }

    /** Returns whether a module's codec or observer is running, which must not call the server. */
    public boolean isInCallback() {
        return context.isInCallback();
    }

    /** Runs {@code action} with {@link #isInCallback} set. */
    public void runCallback(Runnable action) {
        context.runCallback(action);
    }

    public Evictor evictor() {
        return evictor;
    }

    /** Sets the time that commands see until it is set again. */
    public void setTime(long unixMillis) {
        context.setTime(unixMillis);
    }

    /** Sets the time of the LRU/LFU clock. {@code millis} must never decrease. */
    public void setMonotonicTime(long millis) {
        context.setMonotonicTime(millis);
    }

    public void setExpiryMode(ExpiryMode mode) {
        context.setExpiryMode(mode);
    }

    public ExpiryMode expiryMode() {
        return context.expiryMode();
    }

    /** Sets whether {@code proto-max-bulk-len} limits the strings that commands build. */
    public void setLimitsStringLength(boolean limits) {
        context.setLimitsStringLength(limits);
    }

    /** Whether look-ups count as uses of their keys, which they do unless a client opts out. */
    public void setTouchEnabled(boolean isTouchEnabled) {
        context.lruLfuClock().setTouchEnabled(isTouchEnabled);
    }

    /** How many handles are open, to be passed to {@link #closeHandles} after a command. */
    public int getOpenHandleCount() {
        return handles.depth();
    }

    /**
     * Whether a key has been written through an open handle, which the listener has yet to learn.
     */
    public boolean hasUnreportedWrites() {
        return handles.hasUnreportedWrites();
    }

    /** Closes the handles that a command left open. */
    public void closeHandles(int remaining) {
        handles.closeDownTo(remaining);
    }

    /** The longest argument or string: {@code proto-max-bulk-len}. */
    public long maxStringBytes() {
        return context.maxArgumentBytes();
    }

    /** Empties a database at once. Its memory is freed by {@link #runLazyFreeSlice}. */
    public void flush(int index) {
        discardKeys(index, null);
        context.observers().notifyEach(observer -> observer.onFlush(dataset(), index));
    }

    /** Discards the keys of database {@code index}, which gets those of {@code replacement}. */
    void discardKeys(int index, @Nullable KeyTable replacement) {
        if (replacement != null || !databases[index].table().isUnused()) {
            KeyTable newTable =
                    replacement != null ? replacement : new KeyTable(context, clusterMode);
            KeyTable oldTable = databases[index].replaceTable(newTable);
            handles.rebindHandles(oldTable, newTable);
            oldTable.discard();
        }
    }

    public void swap(int first, int second) {
        if (first != second) {
            databases[first].replaceTable(databases[second].replaceTable(databases[first].table()));
            handles.renumberHandles(databases[first].table(), first);
            handles.renumberHandles(databases[second].table(), second);
            context.observers().notifyEach(observer -> observer.onSwap(dataset(), first, second));
        }
    }

    /** Creates the empty databases of a new dataset, to be loaded beside the served one. */
    public StagingDatabases createStagingDatabases() {
        return new StagingDatabases(this, context, types, clusterMode);
    }

    /** Creates the decoders for one RDB file or DUMP payload. */
    public RdbDecoders createDecoders() {
        return new RdbDecoders(types.all());
    }

    /** While set, observers learn of written keys only through {@link #reportLoaded}. */
    public void setLoadingKeys(boolean isLoading) {
        context.observers().setLoading(isLoading);
    }

    /** Reports a completely loaded key, which had {@code replacedType} before, to the observers. */
    public void reportLoaded(Value value, Type<?> replacedType) {
        ((ValueView) value).reportLoaded(replacedType);
    }

    /**
     * Returns the lowest RDB version of {@code flavour} that can hold the existing {@code value}.
     */
    public int getRdbVersion(Value value, RdbFlavour flavour) {
        return ((ValueView) value).getRdbVersion(flavour);
    }

    /** Adds the content of the existing {@code value} to {@code digest}. */
    public void digest(Value value, Digest digest) {
        types.digest(value, digest);
    }

    /** Hands the value of an open, existing key to the sink, whole. */
    public void write(Value value, ValueSink sink) {
        ((ValueView) value).writeTo(sink);
    }

    /** A number that differs once the open value has changed, so that its cursors are stale. */
    public static int getVersion(Value value) {
        return (int) ((ValueView) value).version();
    }

    /** Restores how a key has been used. A negative figure, or the wrong kind, changes nothing. */
    public void restoreAccessStats(Value value, long idleSeconds, int frequency) {
        ((ValueView) value).restoreAccessStats(idleSeconds, frequency);
    }

    /** Returns whether the key of {@code value} exists and is protected from eviction. */
    public static boolean isNoEvict(Value value) {
        return ((ValueView) value).isNoEvict();
    }

    /**
     * Sets or clears the no-evict flag of the existing {@code value}; returns whether it changed.
     */
    public static boolean setNoEvict(Value value, boolean isNoEvict) {
        return ((ValueView) value).setNoEvict(isNoEvict);
    }

    /** Starts a snapshot of this instant. Only one runs at a time. */
    public void beginSnapshot(SnapshotSink sink) {
        prepareSnapshot();
        snapshot =
                new KeyspaceSnapshot(
                        context,
                        new DatabaseTables(databases.length, number -> databases[number].table()),
                        types.all(),
                        sink);
    }

    /** As {@link #beginSnapshot}, for the keys of some cluster slots, and at least one slot. */
    public void beginSlotSnapshot(BitSet includedSlots, SnapshotSink sink) {
        prepareSnapshot();
        snapshot = new KeyspaceSnapshot(context, databases[0].table(), includedSlots, sink);
    }

    private void prepareSnapshot() {
        if (snapshot != null) {
            throw new IllegalStateException("A snapshot is running");
        }
        handles.invalidateHandles();
    }

    /** Calls {@link SnapshotSink#disableBackPressure} for the running snapshot, if any. */
    public void expediteSnapshot() {
        if (snapshot != null) {
            snapshot.disableBackPressure();
        }
    }

    /** Whether a snapshot is running, or a cancelled one is still marking records. */
    public boolean isSnapshotting() {
        return snapshot != null;
    }

    /** Stops feeding the snapshot's sink. The walk itself must still be driven to its end. */
    public void cancelSnapshot() {
        if (snapshot != null) {
            snapshot.cancel();
        }
    }

    /** Takes the snapshot a slice further, and returns whether another slice could follow now. */
    public boolean runSnapshotSlice() {
        KeyspaceSnapshot running = snapshot;
        if (running == null || !running.hasCapacity()) {
            return false;
        }
        if (running.runSlice()) {
            snapshot = null;
            running.finish();
        }
        return snapshot != null;
    }

    /**
     * Removes some expired keys and fields, and returns whether there seem to be many more.
     *
     * @param failureHandler receives the exception of each key that cannot be expired
     */
    public boolean runActiveExpirySlice(Consumer<Throwable> failureHandler) {
        boolean hasMore =
                context.expiryMode() == ExpiryMode.DELETE && expiry.runSlice(failureHandler);
        for (ValueType type : types.all()) {
            hasMore |= type.runLocalExpirySlice();
        }
        return hasMore;
    }

    /** Whether lazy free has pending work: deleted data to free, or pages to return to the OS. */
    public boolean hasLazyFreeWork() {
        return context.lazyFreeQueue().hasWork();
    }

    /** Whether deleted data still counts as used. */
    public boolean isLazyFreeing() {
        return context.lazyFreeQueue().isFreeing();
    }

    /** How many deleted or flushed values are waiting to be freed. */
    public long getLazyFreePendingCount() {
        return context.lazyFreeQueue().pendingValues();
    }

    public void runLazyFreeSlice() {
        context.lazyFreeQueue().runSlice();
    }

    /** Moves some data out of sparse pages, and returns false when a pass over all of it ends. */
    public boolean runCompactionSlice() {
        return handles.depth() == 0 && compactor.runSlice(); // an open handle holds addresses
    }

    /** Returns to the system a little of the free memory that was kept for reuse. */
    public void trimFreePages() {
        context.allocator().trim();
    }

    /**
     * Frees about {@code bytes} of deleted data, and returns as many unused pages to the system.
     */
    public void releaseMemory(long bytes) {
        long targetBytes = usedBytes() - bytes;
        while (isLazyFreeing() && usedBytes() > targetBytes) {
            runLazyFreeSlice();
        }
        context.allocator().releaseUnusedPages(bytes);
    }

    public AllocationBudget budget() {
        return context.budget();
    }

    /** Charges all further allocations to {@code budget}. */
    public void setBudget(AllocationBudget budget) {
        context.setBudget(budget);
    }

    /** The part of {@link #usedBytes} that is on the Java heap. */
    public long heapBytes() {
        return context.heapBytes();
    }

    /** The bytes that the data occupies. */
    public long usedBytes() {
        return context.usedBytes();
    }

    /** The bytes of the pages that hold the data, with the gaps that compaction could close. */
    public long touchedBytes() {
        return context.touchedBytes();
    }

    /**
     * The part of {@link #touchedBytes} that values have reserved, and that is not resident yet.
     */
    public long reservedBytes() {
        return context.allocator().reservedBytes();
    }

    /** An estimate of the bytes that a compaction (defragmentation) pass could release. */
    public long reclaimableBytes() {
        return context.allocator().reclaimableBytes();
    }

    /** About how many slices a pass of compaction would take now. */
    public long estimateCompactionSlices() {
        return compactor.estimateSlicesPerPass();
    }

    public long liveBlocks() {
        return context.allocator().liveBlocks();
    }

    /** An estimate of the used bytes that are deleted, and kept only for a running snapshot. */
    public long snapshotRetainedBytes() {
        return context.lazyFreeQueue().snapshotRetainedBytes();
    }

    /**
     * Whether the OS has failed an allocation. The running command continues on the emergency
     * reserve, and later commands that need memory must be rejected until {@link
     * #restoreEmergencyReserve} has restored it.
     */
    public boolean isExhausted() {
        return context.allocator().isExhausted();
    }

    /**
     * Sets the listener that is called, in the middle of a write, when {@link #isExhausted} becomes
     * true.
     */
    public void onExhausted(Runnable listener) {
        context.allocator().onExhausted(listener);
    }

    public void restoreEmergencyReserve() {
        context.allocator().restoreEmergencyReserve();
    }

    /** Whether the system would grant this much more. */
    public boolean canAllocate(long bytes) {
        return context.allocator().canAllocate(bytes);
    }

    /** Whether pages are mapped directly from the kernel, and so can be returned to it. */
    public static boolean usesKernelPages() {
        return !Memory.CHECKED;
    }

    public StoreCounters counters() {
        return context.counters();
    }

    /** Releases all memory. */
    @Override
    public void close() {
        moduleTypes().freeObjects();
        context.allocator().close();
    }
}
