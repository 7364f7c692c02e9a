package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.store.key.HashSlots;

/**
 * Computes {@code cluster_state}. It is "fail" in a minority partition, where the majority may be
 * replacing this node, and while a slot has no working owner.
 */
final class ClusterHealth {
    /** The delay before a restarted primary serves keys, in which it can learn of a failover. */
    private static final long RESTART_MILLIS = 2_000;

    private static final long MIN_REJOIN_MILLIS = 500;
    private static final long MAX_REJOIN_MILLIS = 5_000;

    private final ClusterProtocol protocol;
    private long rejoinAt;
    private boolean up;
    private boolean inMajority;
    private boolean stale = true;

    ClusterHealth(ClusterProtocol protocol) {
        this.protocol = protocol;
        rejoinAt = protocol.topology.others().isEmpty() ? 0 : protocol.clock.now() + RESTART_MILLIS;
    }

    boolean isUp() {
        return up;
    }

    /** As {@link #isUp}, but whether or not all slots are served. */
    boolean isInMajority() {
        return up || (inMajority && protocol.clock.now() >= rejoinAt);
    }

    void invalidate() {
        stale = true;
    }

    /** Recomputes the state if it is stale, and returns whether it has changed. */
    boolean update() {
        if (!stale) {
            return false;
        }
        stale = false;
        if (up == computeIsUp()) {
            return false;
        }
        up = !up;
        protocol.host.log("Cluster state changed: " + (up ? "ok" : "fail"));
        return true;
    }

    private boolean computeIsUp() {
        int voters = 0;
        int reachable = 0;
        int servedSlots = 0;
        for (Node node : protocol.topology.nodes()) {
            if (node.isVoter()) {
                voters++;
                reachable += node.health() == Node.Health.UP ? 1 : 0;
                servedSlots += node.hasFailed() ? 0 : node.slots().size();
            }
        }
        inMajority = reachable > voters / 2;
        if (!inMajority && voters > 0) {
            rejoinAt =
                    protocol.clock.now()
                            + Math.clamp(
                                    protocol.options.nodeTimeoutMillis(),
                                    MIN_REJOIN_MILLIS,
                                    MAX_REJOIN_MILLIS);
        }
        return inMajority
                && (servedSlots == HashSlots.COUNT || !protocol.options.requiresFullCoverage())
                && (protocol.myself().isReplica() || up || protocol.clock.now() >= rejoinAt);
    }
}
