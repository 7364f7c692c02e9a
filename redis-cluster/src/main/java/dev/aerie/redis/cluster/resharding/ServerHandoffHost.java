package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.cluster.protocol.HandoffHost;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.persistence.aof.WriteLogs;
import dev.aerie.redis.replication.Replication;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Gives the handoff access to the server's replicas, logs and keys, and to other nodes' client
 * ports.
 */
final class ServerHandoffHost implements HandoffHost {
    private final Replication replication;
    private final WriteLogs logs;
    private final SlotTrims trims;
    private final NodeChannel.Factory channels;
    private final List<ImportQuery> queries = new ArrayList<>();
    private Supplier<String> secret = () -> "";

    ServerHandoffHost(
            Replication replication,
            WriteLogs logs,
            SlotTrims trims,
            NodeChannel.Factory channels) {
        this.replication = replication;
        this.logs = logs;
        this.trims = trims;
        this.channels = channels;
    }

    /** The protocol has the secret, and needs this host first. */
    void setInternalSecret(Supplier<String> internalSecret) {
        secret = internalSecret;
    }

    @Override
    public void announce(TaskAnnouncement announcement) {
        replication.sendToReplicas(
                SyncSlotsMessages.encode("CONF", "ASM-TASK", announcement.format()));
    }

    @Override
    public WriteBarrier createBarrier(boolean includesDisk) {
        long offset = replication.requestAcks();
        BooleanSupplier isSynced = includesDisk ? logs.createSyncBarrier() : () -> true;
        return replicaCount ->
                isSynced.getAsBoolean() && replication.countReplicasAt(offset) >= replicaCount;
    }

    @Override
    public void queryImport(Node target, String taskId, Consumer<Boolean> callback) {
        queries.add(
                new ImportQuery(
                        channels.connect(target, "Status query"), secret.get(), taskId, callback));
    }

    @Override
    public boolean tryTrim(Slots slots) {
        return trims.tryTrim(slots);
    }

    /** Returns whether a query has ended. */
    boolean pollQueries() {
        return !queries.isEmpty() && queries.removeIf(ImportQuery::poll);
    }

    void close() {
        queries.forEach(ImportQuery::close);
    }
}
