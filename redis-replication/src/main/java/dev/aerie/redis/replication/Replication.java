package dev.aerie.redis.replication;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.primary.ReplicationFeed;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import dev.aerie.redis.replication.replica.PrimaryLink;
import java.util.Optional;

/** The server's replication role, primary or replica. Only the event loop's thread may use it. */
public final class Replication {
    private final PrimaryLink link;
    private final ReplicaRegistry replicas;
    private final ReplicationFeed feed;
    private final ReplicationHistory history;
    private final RoleTransition transition;
    private final ReplicationSettings settings;
    private final Log log;
    private boolean clustered;

    Replication(
            PrimaryLink link,
            ReplicaRegistry replicas,
            ReplicationFeed feed,
            ReplicationHistory history,
            RoleTransition transition,
            ReplicationSettings settings,
            Log log) {
        this.link = link;
        this.replicas = replicas;
        this.feed = feed;
        this.history = history;
        this.transition = transition;
        this.settings = settings;
        this.log = log;
    }

    /** Becomes a replica of {@code host}:{@code port}, unless it is one already. */
    public void replicateFrom(String host, int port) {
        var requested = new PrimaryAddress(host, port);
        if (!isReplicaOf(requested)) {
            replicateFrom(requested, false);
        }
    }

    boolean isReplicaOf(PrimaryAddress address) {
        PrimaryAddress current = link.getAddress();
        return current != null && current.isSameAs(address);
    }

    void replicateFrom(PrimaryAddress address, boolean isFailover) {
        if (!isReplica()) {
            feed.stop();
            link.setDatabase(0); // a primary that continues this stream sends SELECT first
            transition.closeBlockedClients();
        }

        link.connect(address, isFailover);
        onRoleChanged();
    }

    /** Becomes a primary, unless it is one already. */
    public void promote() {
        if (isReplica()) {
            link.disconnect();
            if (history.isRecorded()) {
                history.shiftId(ReplicationHistory.generateId());
                feed.start();
            }
            replicas.disconnectAll();
            onRoleChanged();
            log.notice("MASTER MODE enabled");
        }
    }

    boolean isReplica() {
        return link.getAddress() != null;
    }

    /** Returns the replication offset: the bytes written or, on a replica, applied. */
    public long getOffset() {
        return feed.endUnitAndGetOffset();
    }

    /**
     * Returns the time since the last data from the primary or, if the link is down, since it went
     * down. It is {@link Long#MAX_VALUE} if the link to this primary has never been up.
     */
    public long getDataAgeMillis() {
        return link.getDataAgeMillis();
    }

    /**
     * Returns whether this replica could not apply its primary's data, and so must not replace it.
     */
    public boolean hasDiverged() {
        return link.getApplyError() != null;
    }

    /**
     * Throws the error for a command that would promote this replica while it {@link #hasDiverged}.
     */
    public void checkNotDiverged() {
        if (hasDiverged()) {
            throw Errors.of(
                    "This replica could not apply data from its primary, so it cannot fail over. See replica_apply_error in INFO.");
        }
    }

    /** Sends the replicas {@code command}, which changes no data here, after all writes so far. */
    public void sendToReplicas(CommandBuffer command) {
        feed.endUnitAndGetOffset();
        feed.appendCommands(command);
    }

    /** Asks the replicas to acknowledge all writes so far, and returns the offset after those. */
    public long requestAcks() {
        feed.requestAcks();
        return getOffset();
    }

    /** Returns the number of replicas that have acknowledged {@code offset}. */
    public int countReplicasAt(long offset) {
        return replicas.countOnline(replica -> replica.hasApplied(offset));
    }

    /** Returns the number of replicas that receive the stream. */
    public int getReplicaCount() {
        return replicas.countOnline(_ -> true);
    }

    /** Whether writes are rejected because of {@code min-replicas-to-write}. */
    public boolean hasTooFewGoodReplicas() {
        return replicas.hasTooFewGoodReplicas();
    }

    /** Returns {@code repl-timeout}. */
    public long getTimeoutMillis() {
        return 1_000L * settings.timeoutSeconds.get();
    }

    /**
     * Pauses writes, expiration and pings, which freezes the offset until {@link #resumeStream}.
     */
    public void pauseStream(Object reason) {
        feed.pauseStream(reason);
    }

    public void resumeStream(Object reason) {
        feed.resumeStream(reason);
    }

    /** From now on only the cluster changes the role; REPLICAOF and FAILOVER are rejected. */
    public void enableClusterMode() {
        settings.checkNoPrimary();
        clustered = true;
    }

    void checkNotClustered(String command) {
        if (clustered) {
            String hint =
                    command.equals("FAILOVER") ? " Use CLUSTER FAILOVER command instead." : "";
            throw Errors.of(command + " not allowed in cluster mode." + hint);
        }
    }

    private void onRoleChanged() {
        transition.applyRole(isReplica());
        if (!clustered) {
            settings.primary.assign(Optional.ofNullable(link.getAddress()), true);
        }
    }
}
