package dev.aerie.redis.persistence.snapshot;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The destination of one snapshot's bytes: a file, or the sockets of replicas. */
public interface SnapshotTarget {
    /**
     * Called on the loop at the snapshot's instant, between commands. Every write that is
     * propagated from here on is missing from the snapshot.
     *
     * @param aux the fields of the file's header, to which it may add
     */
    default void begin(Map<String, String> aux) throws IOException {}

    /**
     * Returns whether the scan may continue; called on the event loop. Copy-on-write values arrive
     * regardless, so a slow target needs a {@code Spool}.
     */
    default boolean hasCapacity() {
        return true;
    }

    /** Writes the next bytes. Called on the writer thread. */
    void write(byte[] bytes, int offset, int length) throws IOException;

    /** Called on the writer thread after the last byte. */
    default void finish() throws IOException {}

    /** The last call on the writer thread, after success or failure. */
    default void release() {}

    /** The last call, on the event loop. {@code failure} is null after success. */
    void end(@Nullable IOException failure);
}
