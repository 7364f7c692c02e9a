package dev.aerie.redis.store.snapshot;

/**
 * Receives every key as it was when the snapshot began, once each and in no particular order. It is
 * called on the store's thread, sometimes in the middle of a command, and must neither throw nor
 * access the store.
 */
public interface SnapshotSink {
    /** Returns false to pause the scan. Keys that are about to be overwritten still arrive. */
    boolean hasCapacity();

    /** Another snapshot is waiting, so a slow receiver must no longer pause the scan. */
    default void disableBackPressure() {}

    /**
     * Starts a key, and returns the sink for its value.
     *
     * @param isIncremental false if the whole value follows at once. Otherwise it arrives over many
     *     iterations, and whole values, but no other incremental one, can arrive before it ends.
     */
    ValueSink beginKey(SavedKey key, boolean isIncremental);

    /** Starts an auxiliary record, before the first key or after the last. */
    ValueSink beginAuxiliaryRecord();

    /** Reports that a value or record cannot be serialized, which invalidates the snapshot. */
    default void fail(RuntimeException cause) {
        throw cause;
    }

    /** Reports that everything has arrived. */
    void finish();
}
