package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.Database;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The features that {@link KeyChanges} notifies. Each has its own interface with one
 * implementation, so that the calls on the write path stay monomorphic and are inlined.
 */
public record KeyObservers(ReadyKeys readyKeys, Watches watches, Caches caches, Events events) {
    /** The keys on which clients are blocked. */
    public interface ReadyKeys {
        /** Marks {@code key} as ready, if a client is blocked on it. */
        void signal(int database, Bytes key);

        void signalAll(int database);
    }

    /** The keys that clients WATCH. */
    public interface Watches {
        void touch(int database, Bytes key);

        /** Database {@code index} is about to get the keys of {@code replacement}, or none. */
        void beforeReplacing(int index, @Nullable Database replacement);
    }

    /** Client-side caches. */
    public interface Caches {
        /** Whether any client has tracking on. */
        boolean isActive();

        /** Called while active, for each key that is written, expires or is evicted. */
        void invalidate(Bytes key, boolean byCommand);

        void invalidateAll();
    }

    /** Keyspace notifications. */
    public interface Events {
        /** Whether any event could have a receiver. */
        boolean isActive();

        void publish(int database, Bytes key, KeyEvent event);

        /** Whether {@link #publishSubkeys} could have a receiver. */
        boolean needsSubkeys();

        /** Publishes the fields or members of the {@code event} that has just been published. */
        void publishSubkeys(int database, Bytes key, KeyEvent event, List<Bytes> subkeys);
    }
}
