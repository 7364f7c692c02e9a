package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.propagation.DeletionCommands;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.MemberExpiry;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Forwards each change of a key to WATCH, blocked clients, client tracking and keyspace
 * notifications, as Redis's {@code signalModifiedKey} does, so that no command has to.
 */
public final class KeyChanges implements KeyspaceListener {
    private static final KeyEvent EXPIRED = new KeyEvent(KeyEvent.Group.EXPIRED, "expired");
    private static final KeyEvent EVICTED = new KeyEvent(KeyEvent.Group.EVICTED, "evicted");

    private final CallContext context;
    private final Propagation propagation;
    private final WriteCounter writeCounter;
    private final DeletionCommands deletions;
    private final Counter expiredKeys;
    private final Counter expiredFields;
    private final Counter evictedKeys;
    private final List<Runnable> flushListeners = new ArrayList<>();
    private final List<Runnable> replacementListeners = new ArrayList<>();
    private final List<Runnable> unloggedWriteListeners = new ArrayList<>();

    @SuppressWarnings("NullAway.Init") // set during wiring
    private KeyObservers observers;

    public KeyChanges(
            CallContext context,
            Propagation propagation,
            WriteCounter writeCounter,
            DeletionCommands deletions,
            InfoRegistry info) {
        this.context = context;
        this.propagation = propagation;
        this.writeCounter = writeCounter;
        this.deletions = deletions;
        expiredKeys = info.counter("stats", "expired_keys");
        expiredFields = info.counter("stats", "expired_subkeys");
        evictedKeys = info.counter("stats", "evicted_keys");
    }

    /** Must be called before the first write. The observers need the store, which needs this. */
    public void setObservers(KeyObservers observers) {
        this.observers = observers;
    }

    /** Database {@code index} is about to get the keys of {@code replacement} or, if null, none. */
    public void beforeReplacing(int index, @Nullable Database replacement) {
        observers.watches().beforeReplacing(index, replacement);
    }

    /** The databases with {@code indexes} have been flushed, swapped or loaded. */
    public void afterReplacing(IntStream indexes) {
        indexes.forEach(observers.readyKeys()::signalAll);
        observers.caches().invalidateAll();
        replacementListeners.forEach(Runnable::run);
    }

    /** Runs {@code action} after any database has been flushed, swapped or loaded. */
    public void onReplacement(Runnable action) {
        replacementListeners.add(action);
    }

    /** Runs the action after each FLUSHALL. */
    public void onFlushAll(Runnable action) {
        flushListeners.add(action);
    }

    void notifyFlushAll() {
        flushListeners.forEach(Runnable::run);
    }

    /** Runs the action after a command has changed keys without propagating that. */
    public void onUnloggedWrites(Runnable action) {
        unloggedWriteListeners.add(action);
    }

    public void notifyUnloggedWrites() {
        unloggedWriteListeners.forEach(Runnable::run);
    }

    @Override
    public void onKeyChanged(int database, Bytes key, Type<?> type, long changes) {
        writeCounter.add(changes);
        signal(database, key, true);
    }

    @Override
    public void onMetadataChanged(int database, Bytes key) {
        invalidateCaches(key, true);
    }

    @Override
    public void onKeyEvent(int database, Bytes key, KeyEvent event) {
        if (observers.events().isActive()) {
            observers.events().publish(database, key, event);
        }
    }

    @Override
    public void onDefaultEvent(int database, Bytes key) {
        if (observers.events().isActive()) {
            KeyEvent declared = getDeclaredEvent();
            if (declared != null) {
                onKeyEvent(database, key, declared);
            }
        }
    }

    private @Nullable KeyEvent getDeclaredEvent() {
        Invocation call = context.current();
        return call == null ? null : call.command().event();
    }

    @Override
    public boolean needsSubkeys() {
        return observers.events().needsSubkeys();
    }

    @Override
    public void onSubkeys(int database, Bytes key, @Nullable KeyEvent event, List<Bytes> subkeys) {
        KeyEvent published = event != null ? event : getDeclaredEvent();
        if (published != null) {
            observers.events().publishSubkeys(database, key, published, subkeys);
        }
    }

    @Override
    public void onKeyRemoved(int database, Bytes key, RemovalCause cause) {
        boolean expired = cause == RemovalCause.EXPIRED;
        (expired ? expiredKeys : evictedKeys).increment();
        String command = expired ? deletions.forExpiry() : deletions.forEviction();
        propagation.write(database, command).add(key);
        onKeyEvent(database, key, expired ? EXPIRED : EVICTED);
        signal(database, key, false);
    }

    @Override
    public void onMembersExpired(
            int database, Bytes key, List<Bytes> fields, MemberExpiry expiry, boolean keyRemoved) {
        expiredFields.add(fields.size());
        for (Bytes field : fields) {
            propagation.write(database, expiry.deleteCommand()).add(key).add(field);
        }
        // As in Redis, a lookup of one member that thereby deletes the key publishes only "del".
        if (!fields.isEmpty() && !(keyRemoved && isSingleMemberCall())) {
            onKeyEvent(database, key, expiry.event());
            onSubkeys(database, key, expiry.event(), fields);
        }
        if (keyRemoved) {
            onKeyEvent(database, key, KeyEvent.DEL);
        }
        signal(database, key, false);
    }

    @Override
    public void onKeyTrimmed(Bytes key) {
        observers.watches().touch(0, key);
        invalidateCaches(key, false);
    }

    private boolean isSingleMemberCall() {
        Invocation call = context.current();
        Command.Members members = call == null ? null : call.command().members();
        return members != null && members.step() == 0;
    }

    private void signal(int database, Bytes key, boolean byCommand) {
        observers.readyKeys().signal(database, key);
        observers.watches().touch(database, key);
        invalidateCaches(key, byCommand);
    }

    private void invalidateCaches(Bytes key, boolean byCommand) {
        if (observers.caches().isActive()) {
            observers.caches().invalidate(key, byCommand);
        }
    }
}
