package dev.aerie.redis.replication;

import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.keyspace.DatabaseKey;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.store.Store;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Removes the expired keys that a writable replica's own clients have written. The primary does not
 * know of them, so its DEL would never come.
 */
final class WritableReplicaExpiry {
    private static final int CHECKS_PER_TICK = 2_000;

    private final Store store;
    private final ServerRole role;
    private final ClientPause pause;

    /** Each key with its last writer, in the order in which they are checked. */
    private final LinkedHashMap<DatabaseKey, Client> keys = new LinkedHashMap<>();

    private long addedKeyCount;

    WritableReplicaExpiry(
            Store store, ServerRole role, ClientPause pause, InfoRegistry info, Cron cron) {
        this.store = store;
        this.role = role;
        this.pause = pause;
        cron.schedule(Duration.ZERO, "a writable replica's expiry", this::runExpireCycle);
        info.section("stats", fields -> fields.add("slave_expires_tracked_keys", keys.size()));
    }

    /** Tracks the keys of a write that is about to run or to be queued. */
    void trackKeys(Invocation call) {
        Client client = call.client();
        call.command()
                .keyFinder()
                .findKeys(
                        call,
                        (index, flags) -> {
                            if (!flags.contains(KeyFlag.RO)) {
                                keys.put(
                                        new DatabaseKey(
                                                client.database().index(), call.arg(index).copy()),
                                        client);
                                addedKeyCount++;
                            }
                        });
    }

    private void runExpireCycle() {
        if (!role.isReplica()) {
            keys.clear();
        } else if (!pause.isActive()) {
            for (long remaining = Math.min(keys.size(), CHECKS_PER_TICK + addedKeyCount);
                    remaining > 0;
                    remaining--) {
                Map.Entry<DatabaseKey, Client> first = keys.pollFirstEntry();
                if (first.getValue().is(Client.Mode.MULTI) || mayExpireLater(first.getKey())) {
                    keys.put(first.getKey(), first.getValue());
                }
            }
        }
        addedKeyCount = 0;
    }

    /** Opening an expired key for writing removes it. */
    private boolean mayExpireLater(DatabaseKey key) {
        try (Value value = store.database(key.database()).forWrite(key.key(), Type.ANY)) {
            return value.exists() && value.deadline() != Value.NO_DEADLINE;
        }
    }
}
