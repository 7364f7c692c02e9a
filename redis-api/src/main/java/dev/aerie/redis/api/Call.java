package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;

/** One execution of a command: its arguments, its propagation and its blocking state. */
public interface Call extends Args {
    /** The {@code timeoutMillis} of a call that never times out. */
    long FOREVER = 0;

    Command command();

    /**
     * Starts a command that is propagated to replicas and the append-only file instead of this
     * call. It may be called several times. By default a call that has changed data is propagated
     * verbatim, or as {@link dev.aerie.redis.api.host.Host#invoke} describes.
     */
    Effect propagate(String commandName);

    /**
     * Propagates the key's deletion as DEL, or as UNLINK under {@code lazyfree-lazy-server-del}.
     */
    default void propagateDeletion(Bytes key) {
        propagate("DEL").add(key);
    }

    /** Propagates the key's expiry as DEL, or as UNLINK under {@code lazyfree-lazy-expire}. */
    default void propagateExpiry(Bytes key) {
        propagateDeletion(key);
    }

    /**
     * Counts in {@code expired_keys} a key that is not stored since its expiration time has passed.
     */
    default void countExpiredKey() {}

    /** Propagates this call verbatim, even if it changes no data. */
    void propagateAsIs();

    /** Whether {@link #block} is allowed. Inside a transaction or a script it is not. */
    boolean canBlock();

    /**
     * Ends this call without a reply, and retries it whenever one of the keys is written and holds
     * {@code type}. Clients are served in FIFO order. A call that blocks again keeps its position
     * and its first timeout; one that times out replies with a null array.
     *
     * @param firstKey the argument index of the first key
     * @param timeoutMillis the timeout, or {@link #FOREVER}
     */
    Wait block(Type<?> type, int firstKey, int keyCount, long timeoutMillis);

    /** Returns whether this call has blocked and is being retried. */
    boolean isRetry();

    /** Whether the client may read every key, and so also those that its arguments do not name. */
    boolean mayReadAnyKey();

    /** Returns whether the client may read {@code key}, which its arguments need not name. */
    default boolean mayReadKey(Bytes key) {
        return mayReadAnyKey();
    }

    /**
     * Returns whether one ACL pattern lets the client read all keys that start with {@code prefix}.
     */
    default boolean mayReadKeysWithPrefix(Bytes prefix) {
        return mayReadAnyKey();
    }

    /** As {@link #mayReadKeysWithPrefix}, for writing and deleting. */
    default boolean mayWriteKeysWithPrefix(Bytes prefix) {
        throw new UnsupportedOperationException("mayWriteKeysWithPrefix");
    }

    /**
     * Whether this call runs on a primary, is not replayed, and propagates to both the replicas and
     * the append-only file. Only then may a setting choose what it stores.
     */
    boolean isAuthoritative();

    /**
     * Whether the client may cache the reply until a later write invalidates it. The continuation
     * of {@code Host.await} must then reply from the key's current value, not from an older one.
     */
    default boolean isTracked() {
        return false;
    }

    /** Counts this call in INFO's {@code cluster_incompatible_ops}: a cluster would reject it. */
    default void countClusterIncompatibility() {}
}
