package dev.aerie.redis.api.type;

import org.jspecify.annotations.Nullable;

/** The serialization and memory accounting of a type whose values are objects on the Java heap. */
public non-sealed interface ObjectCodec<T> extends TypeCodec<T> {
    /** The state of one resumable load. */
    @FunctionalInterface
    interface Loader<T> {
        /** Reads fields, and returns the object once it is complete. Any exception rejects them. */
        @Nullable T loadSlice(RdbFieldInput in);

        /**
         * Returns the object that is being loaded, from the slice that creates it on. The store
         * then counts it as it grows, and {@linkplain ObjectCodec#freeSlice frees} it if the load
         * fails.
         */
        default @Nullable T getPartialObject() {
            return null;
        }
    }

    /** Starts to load one value, from input that may come from a client. */
    Loader<T> createLoader(int encodingVersion);

    /** Returns an independent copy of {@code object}, for COPY. */
    T copy(T object);

    /** Estimates the bytes that {@code object} retains. It is called after each change. */
    long memoryUsage(T object);

    /**
     * Returns a version of a large {@code object} that later edits do not affect, so that a
     * snapshot can save it between commands. With null, all its slices are saved at once.
     */
    default @Nullable T freeze(T object) {
        return null;
    }

    /**
     * Frees some of what {@code object} holds outside the heap, and returns whether all is freed.
     * It is called until then for a deleted or replaced object, for a frozen version that has been
     * saved, and for all when the server stops. An exception counts as true.
     */
    default boolean freeSlice(T object) {
        return true;
    }
}
