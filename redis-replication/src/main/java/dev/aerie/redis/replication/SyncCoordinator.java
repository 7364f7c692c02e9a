package dev.aerie.redis.replication;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.primary.SyncCommands;
import dev.aerie.redis.replication.primary.WaitCommands;
import dev.aerie.redis.replication.replica.PrimaryLink;

/** Passes events between the link to the primary, the replicas and a running FAILOVER. */
final class SyncCoordinator implements PrimaryLink.Observer, SyncCommands.Role {
    private final Replication replication;
    private final PrimaryLink link;
    private final ReplicaRegistry replicas;
    private final ReplicationHistory history;
    private final Failover failover;
    private final WaitCommands waits;

    SyncCoordinator(
            Replication replication,
            PrimaryLink link,
            ReplicaRegistry replicas,
            ReplicationHistory history,
            Failover failover,
            WaitCommands waits) {
        this.replication = replication;
        this.link = link;
        this.replicas = replicas;
        this.history = history;
        this.failover = failover;
        this.waits = waits;
    }

    @Override
    public void onPsyncReply(boolean accepted) {
        failover.onPsyncReply(accepted);
    }

    @Override
    public void onHistoryChanged() {
        replicas.disconnectAll();
    }

    @Override
    public void checkCanServe() {
        if (failover.isActive()) {
            throw new CommandException("NOMASTERLINK Can't SYNC while failing over");
        }
        if (replication.isReplica() && !link.isUp()) {
            throw new CommandException(
                    "NOMASTERLINK Can't SYNC while not connected with my master");
        }
    }

    @Override
    public void promoteForFailover(String id) {
        replication.checkNotClustered("PSYNC FAILOVER");
        if (!replication.isReplica()) {
            throw Errors.of("PSYNC FAILOVER can't be sent to a master.");
        }
        replication.checkNotDiverged();
        if (!id.equalsIgnoreCase(history.id())) {
            throw Errors.of("PSYNC FAILOVER replid must match my replid.");
        }
        replication.promote();
    }

    @Override
    public void onAcknowledged() {
        waits.onProgress();
    }
}
