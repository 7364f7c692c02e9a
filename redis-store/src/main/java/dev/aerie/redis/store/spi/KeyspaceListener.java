package dev.aerie.redis.store.spi;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives all keyspace events. A key argument is a view, valid only during the call. */
public interface KeyspaceListener {
    /**
     * A command has changed the key.
     *
     * @param type what the key holds now, or {@link Type#ANY} if it was deleted
     * @param changes how many changes that counts as for save points
     */
    void onKeyChanged(int database, Bytes key, Type<?> type, long changes);

    /**
     * A command has changed only the key's metadata, such as a consumer group. Tracking must see
     * that. As in Redis, WATCH and blocked clients do not.
     */
    void onMetadataChanged(int database, Bytes key);

    void onKeyEvent(int database, Bytes key, KeyEvent event);

    /** A command has changed the key and announced nothing, so its declared event applies. */
    void onDefaultEvent(int database, Bytes key);

    /** Returns whether handles must collect the subkeys of events, for {@link #onSubkeys}. */
    default boolean needsSubkeys() {
        return false;
    }

    /** Follows {@code event} or, if that is null, the default event, with its fields or members. */
    default void onSubkeys(
            int database, Bytes key, @Nullable KeyEvent event, List<Bytes> subkeys) {}

    /** The store has removed the key on its own. Replicas need a DEL before what follows. */
    void onKeyRemoved(int database, Bytes key, RemovalCause cause);

    /**
     * The key was in a cluster slot that has been trimmed. That is no event, and is not propagated.
     */
    default void onKeyTrimmed(Bytes key) {}

    /** The store has removed expired {@code members}, and the key too if they were the last. */
    void onMembersExpired(
            int database, Bytes key, List<Bytes> members, MemberExpiry expiry, boolean keyRemoved);

    /** Why the store removes a key. */
    enum RemovalCause {
        EXPIRED,
        EVICTED
    }
}
