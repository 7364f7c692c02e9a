package dev.aerie.redis.store;

import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.SlotTrimmer;
import dev.aerie.redis.store.keyspace.SlotVisibility;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.TrimProgress;
import java.util.BitSet;

/**
 * The operations on whole slots of a store in cluster mode.
 *
 * <p>The keys of a hidden slot can be opened by name, and are saved in snapshots. They are not
 * scanned, sampled, actively expired or evicted.
 */
public final class ClusterSlots {
    private final StoreContext context;
    private final Database database;
    private final SlotVisibility visibility;
    private final SlotTrimmer trimmer;

    ClusterSlots(
            StoreContext context,
            KeyHandleStack handles,
            KeyspaceListener listener,
            Database database) {
        this.context = context;
        this.database = database;
        visibility = new SlotVisibility(context, handles);
        trimmer = new SlotTrimmer(context, handles, listener);
    }

    public boolean isHidden(int slot) {
        return context.hiddenSlots().get(slot);
    }

    /** Hides exactly {@code slots}. {@link #runRevealSlice} reports those that were hidden. */
    public void setHiddenSlots(BitSet slots) {
        if (!slots.equals(context.hiddenSlots())) {
            visibility.setHiddenSlots(slots);
        }
    }

    /** Returns whether the observers have yet to receive keys that were revealed or trimmed. */
    public boolean hasUnreportedKeys() {
        return (visibility.hasWork() && database.table().size() > 0) || hasTrimWork();
    }

    /** Reports some keys of revealed slots to the observers, and returns whether more remain. */
    public boolean runRevealSlice() {
        if (visibility.hasWork()) {
            visibility.runSlice(database.table());
        }
        return visibility.hasWork();
    }

    /** Sizes the index of {@code slot} for {@code keyCount} keys, if it has never held one. */
    public void expectKeys(int slot, long keyCount) {
        database.table().presizePartition(slot, keyCount);
    }

    /** Deletes the keys of {@code slots} at once, and returns their count. */
    public long trim(BitSet slots) {
        return trimmer.trim(database.table(), slots);
    }

    /** Returns whether {@link #runTrimSlice} has keys to report. */
    public boolean hasTrimWork() {
        trimmer.cancelFlushedJobs();
        return trimmer.hasWork();
    }

    /** Reports about {@code keyCount} trimmed keys to the observers and the listener. */
    public void runTrimSlice(int keyCount) {
        trimmer.runSlice(keyCount);
    }

    public TrimProgress getTrimProgress() {
        return trimmer.getProgress();
    }

    /** Sets whether {@link #getMemoryUsage} is maintained. Only an empty store can enable that. */
    public void setTracksMemory(boolean tracksMemory) {
        context.statistics().setTracksSlotMemory(tracksMemory);
    }

    /** Returns the bytes of the keys and values in {@code slot}. */
    public long getMemoryUsage(int slot) {
        return database.table().histograms().getSlotBytes(slot);
    }
}
