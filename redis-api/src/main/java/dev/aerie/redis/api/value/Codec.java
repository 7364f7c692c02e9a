package dev.aerie.redis.api.value;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Serializes and measures the objects of a module's {@link Type}. Its methods run inside the
 * store's own operations, so they must not call the server.
 */
public interface Codec<T> {
    /**
     * Writes {@code object} for a snapshot, DUMP or COPY. Start with a version if the format may
     * change.
     */
    void save(T object, DataOutput out) throws IOException;

    /**
     * Reads what {@link #save} wrote. The bytes may come from a client, through RESTORE: check a
     * length before allocating that much.
     */
    T load(DataInput in) throws IOException;

    /**
     * Estimates the heap bytes of {@code object}. It is called after each change, so it must be
     * fast.
     */
    long memoryUsage(T object);
}
