package dev.aerie.redis.api.value;

import org.jspecify.annotations.Nullable;

/** A key that holds a Java object, of a {@linkplain Type#of module's own type}. */
public interface ObjectValue<T> extends Value {
    /** A change to an object. */
    @FunctionalInterface
    interface Editor<T> {
        void change(T object);
    }

    /**
     * The object, or null if the key is missing. It is for reading during this call: a change that
     * does not go through {@link #edit} is missed by snapshots, replicas and WATCH.
     */
    @Nullable T get();

    /** Stores {@code object}, which no other key may reference, and keeps the TTL. */
    void set(T object);

    /**
     * Changes the object in place.
     *
     * @throws dev.aerie.redis.api.CommandException if the key is missing
     */
    void edit(Editor<T> editor);
}
