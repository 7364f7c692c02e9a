package dev.aerie.redis.replication.primary;

import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.util.List;

/** Delays a shutdown until the replicas have acknowledged every write. */
public final class ShutdownReplicaWaiter implements Shutdown.Delay {
    private final Log log;
    private final ReplicationHistory history;
    private final ReplicaRegistry replicas;
    private final ReplicationFeed feed;

    public ShutdownReplicaWaiter(
            ReplicationHistory history, ReplicaRegistry replicas, ReplicationFeed feed, Log log) {
        this.log = log;
        this.history = history;
        this.replicas = replicas;
        this.feed = feed;
    }

    @Override
    public boolean isOver() {
        return findLaggingReplicas().isEmpty();
    }

    @Override
    public void begin() {
        log.notice("Waiting for replicas before shutting down.");
        feed.requestAcks();
    }

    private List<Replica> findLaggingReplicas() {
        return replicas.getAll().stream()
                .filter(replica -> replica.sendsAcks() && !replica.hasApplied(history.getOffset()))
                .toList();
    }

    @Override
    public void end() {
        List<Replica> lagging = findLaggingReplicas();
        for (Replica replica : lagging) {
            log.warning(
                    "Lagging replica "
                            + replica.getName()
                            + " reported offset "
                            + (history.getOffset() - replica.ackedOffset())
                            + " behind master, lag="
                            + replica.getIdleSeconds()
                            + ", state="
                            + replica.getStateName()
                            + ".");
        }
        int count = replicas.getAll().size();
        if (count > 0) {
            log.notice(
                    (count - lagging.size())
                            + " of "
                            + count
                            + " replicas are in sync when shutting down.");
        }
    }
}
