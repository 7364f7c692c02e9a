package dev.aerie.redis.api.host;

import dev.aerie.redis.api.value.Value;

/**
 * Is notified synchronously of every change to one dataset, so that it can maintain an index.
 *
 * <p>Its methods run inside the store's own operations: they may read the value that they are
 * given, and must not call the server. An exception is logged, and does not undo the change.
 */
public interface KeyspaceObserver {
    /** Why a key has changed. */
    enum Cause {
        /** A command from a client, a script, a module, the primary or the append-only file. */
        COMMAND,
        /** The key has been loaded from an RDB file or stream. */
        LOAD,
        /** The key or some of its members have expired on this server. */
        EXPIRATION,
        EVICTION
    }

    /**
     * Reports a key that has or had an observed type, when the handle that changed it closes.
     * RENAME and MOVE change two keys.
     *
     * @param value a read-only handle, valid for this call. It does not {@linkplain Value#exists
     *     exist} if the key has been deleted, and includes what has expired but is still stored.
     */
    void onKeyChanged(int database, Value value, Cause cause);

    /**
     * Returns whether no key needs to be reported now. For a bundled module, that saves each write
     * a handle.
     */
    default boolean isIdle() {
        return false;
    }

    /** Reports that all keys of {@code database} have been deleted. */
    void onFlush(int database);

    /** Reports that two different databases have exchanged their keys. */
    void onSwap(int firstDatabase, int secondDatabase);
}
