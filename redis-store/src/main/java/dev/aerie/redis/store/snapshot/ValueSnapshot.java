package dev.aerie.redis.store.snapshot;

/** A frozen value or auxiliary record, written in slices. It is always written to its end. */
@FunctionalInterface
public interface ValueSnapshot {
    /**
     * Writes the next slice. The last one calls {@link ValueSink#end}, releases what was preserved
     * and returns true. A slice that throws must release it too, and is the last.
     */
    boolean writeSlice(ValueSink sink);

    /** Writes all remaining slices. */
    default void writeAll(ValueSink sink) {
        boolean isComplete = false;
        while (!isComplete) {
            isComplete = writeSlice(sink);
        }
    }
}
