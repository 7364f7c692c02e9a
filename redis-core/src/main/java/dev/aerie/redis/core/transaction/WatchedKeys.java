package dev.aerie.redis.core.transaction;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.keyspace.DatabaseKey;
import dev.aerie.redis.core.keyspace.KeyMap;
import dev.aerie.redis.core.keyspace.KeyObservers;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys that clients WATCH. An expired key counts as missing, even before it is deleted. */
public final class WatchedKeys implements KeyObservers.Watches {
    /** What a watched key takes on the heap beside its name. */
    private static final int KEY_BYTES = 280;

    private static final class Watcher {
        private final Client client;

        /** Each key by itself, so that another watcher can share its name. */
        private Map<DatabaseKey, DatabaseKey> keys = new HashMap<>();

        private final Set<DatabaseKey> expiredAtWatch = new HashSet<>();
        private boolean dirty;

        Watcher(Client client) {
            this.client = client;
        }
    }

    private final ClientRegistry clients;
    private final Store store;
    private final Client.Slot<Watcher> slot;
    private final KeyMap<Watcher> byKey = new KeyMap<>();
    private int watcherCount;

    public WatchedKeys(Store store, ClientRegistry clients, InfoRegistry info) {
        this.store = store;
        this.clients = clients;
        slot = clients.createSlot(Watcher.class);
        clients.onReset(this::unwatch);
        info.section(
                "clients",
                fields ->
                        fields.add("watching_clients", watcherCount)
                                .add("total_watched_keys", byKey.getKeyCount()));
    }

    void watch(Client client, Bytes keyView) {
        Watcher watcher = client.get(slot);
        if (watcher == null) {
            watcher = new Watcher(client);
            client.put(slot, watcher);
        }
        var requested = new DatabaseKey(client.database().index(), keyView);
        if (watcher.dirty || watcher.keys.containsKey(requested)) {
            return;
        }
        DatabaseKey watched = acquireKey(requested);
        byKey.add(watched.database(), watched.key(), watcher);
        watcherCount += watcher.keys.isEmpty() ? 1 : 0;
        watcher.keys.put(watched, watched);
        client.chargeBytes(KEY_BYTES);
        client.chargeSharedBytes(keyView.length());
        if (client.database().isExpired(keyView)) {
            watcher.expiredAtWatch.add(watched);
        }
    }

    /** Returns another watcher's copy of {@code requested}, or else a new copy. */
    private DatabaseKey acquireKey(DatabaseKey requested) {
        SequencedSet<Watcher> others = byKey.get(requested.database(), requested.key());
        if (others != null) {
            return Objects.requireNonNull(others.getFirst().keys.get(requested));
        }
        clients.chargeSharedBytes(requested.key().length());
        return new DatabaseKey(requested.database(), requested.key().copy());
    }

    void unwatch(Client client) {
        Watcher watcher = client.get(slot);
        if (watcher != null) {
            releaseKeys(watcher);
            client.put(slot, null);
        }
    }

    private void releaseKeys(Watcher watcher) {
        for (DatabaseKey watched : watcher.keys.keySet()) {
            byKey.remove(watched.database(), watched.key(), watcher);
            watcher.client.chargeBytes(-KEY_BYTES);
            watcher.client.chargeSharedBytes(-watched.key().length());
            clients.chargeSharedBytes(getWatchers(watched).isEmpty() ? -watched.key().length() : 0);
        }
        watcherCount -= watcher.keys.isEmpty() ? 0 : 1;
        watcher.keys = Map.of();
        watcher.expiredAtWatch.clear();
    }

    public int getKeyCount(Client client) {
        Watcher watcher = client.get(slot);
        return watcher == null ? 0 : watcher.keys.size();
    }

    /** Whether a key that the client watches has changed or expired. */
    public boolean isDirty(Client client) {
        Watcher watcher = client.get(slot);
        return watcher != null
                && (watcher.dirty
                        || watcher.keys.keySet().stream()
                                .anyMatch(watched ->
                                        !watcher.expiredAtWatch.contains(watched)
                                                && store.database(watched.database())
                                                        .isExpired(watched.key())));
    }

    @Override
    public void touch(int database, Bytes key) {
        if (!byKey.isEmpty() && byKey.get(database, key) != null) {
            markWatchersDirty(
                    new DatabaseKey(database, key),
                    store.database(database).getStoredType(key) == Type.ANY);
        }
    }

    @Override
    public void beforeReplacing(int index, @Nullable Database replacement) {
        Database database = store.database(index);
        for (Bytes key : byKey.getKeys(index)) {
            boolean endsMissing =
                    replacement == null
                            || replacement.getStoredType(key) == Type.ANY
                            || replacement.isExpired(key);
            var watched = new DatabaseKey(index, key);
            if (database.getStoredType(key) != Type.ANY || !endsMissing) {
                markWatchersDirty(watched, endsMissing);
            }
            if (replacement != null && replacement.isExpired(key)) {
                getWatchers(watched).forEach(watcher -> watcher.expiredAtWatch.add(watched));
            }
        }
    }

    private void markWatchersDirty(DatabaseKey watched, boolean endsMissing) {
        for (Watcher watcher : List.copyOf(getWatchers(watched))) {
            boolean stillMissing = endsMissing && watcher.expiredAtWatch.remove(watched);
            if (!stillMissing) { // EXEC will fail whatever happens to the other keys
                watcher.dirty = true;
                releaseKeys(watcher);
            }
        }
    }

    private Set<Watcher> getWatchers(DatabaseKey watched) {
        Set<Watcher> watchers = byKey.get(watched.database(), watched.key());
        return watchers == null ? Set.of() : watchers;
    }
}
