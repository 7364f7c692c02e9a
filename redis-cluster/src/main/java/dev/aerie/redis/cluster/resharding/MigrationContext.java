package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.protocol.HandoffHost;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.Replication;
import dev.aerie.redis.store.Store;

/** The collaborators that all migration tasks of a node share. */
record MigrationContext(
        ClusterProtocol protocol,
        HandoffHost host,
        Store store,
        Replication replication,
        MigrationSettings settings,
        FailPoint failPoint,
        Clock clock,
        Log log) {
    long getMonotonicMillis() {
        return clock.nanoTime() / 1_000_000;
    }

    long countKeys(Slots slots) {
        return slots.stream().mapToLong(store.database(0)::countKeysInSlot).sum();
    }
}
