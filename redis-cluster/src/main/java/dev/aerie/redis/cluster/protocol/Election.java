package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The failover election of a replica: when to request votes, and promotion on a quorum. */
final class Election {
    /** Lets the FAIL message reach the voters first. */
    private static final long DELAY_MILLIS = 500;

    private static final long JITTER_MILLIS = 500;

    /**
     * Concurrent elections split the vote, so the jitter grows with the number of failed primaries.
     */
    private static final long JITTER_PER_FAILURE_MILLIS = 100;

    private static final long RANK_MILLIS = 1_000;
    private static final long MIN_VOTE_TIMEOUT_MILLIS = 2_000;

    private final ClusterProtocol protocol;
    private final Set<Node> votes = new HashSet<>();

    /**
     * The start time for rank 0, or the time of this replica's vote request; 0 if no election is
     * scheduled.
     */
    private long startAt;

    /** The epoch in which votes were asked for; 0 before that. */
    private long epoch;

    private boolean hasLoggedStaleData;

    Election(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    void abort() {
        startAt = 0;
        epoch = 0;
        votes.clear();
    }

    void advance() {
        Node primary = findReplaceablePrimary();
        if (primary == null) {
            return;
        }
        if (startAt == 0 || protocol.clock.getMillisSince(startAt) > 2 * getVoteTimeoutMillis()) {
            schedule(primary);
        }
        boolean due =
                protocol.manualFailover.canStartElection()
                        || protocol.clock.getMillisSince(startAt)
                                >= RANK_MILLIS * computeRank(primary);
        if (epoch == 0 && due) {
            startAt = protocol.clock.now();
            epoch = protocol.topology.nextEpoch();
            protocol.host.log(
                    "Start of election in epoch "
                            + epoch
                            + " (rank #"
                            + computeRank(primary)
                            + ", offset "
                            + protocol.getShardOffset()
                            + ")");
            protocol.bus.broadcast(MessageType.VOTE_REQUEST, Body.NONE);
        }
    }

    private @Nullable Node findReplaceablePrimary() {
        Node primary = protocol.myself().primary();
        if (primary == null
                || (!primary.isVoter() && protocol.targetHandoff().getInheritedSlots().isEmpty())
                || protocol.host.hasDiverged()) {
            return null;
        }
        return protocol.manualFailover.canStartElection()
                        || (primary.hasFailed()
                                && !protocol.options.neverFailsOver()
                                && hasFreshData())
                ? primary
                : null;
    }

    private boolean hasFreshData() {
        boolean fresh = protocol.host.getDataAgeMillis() <= protocol.options.maxDataAgeMillis();
        if (!fresh && !hasLoggedStaleData) {
            protocol.host.log(
                    "Currently unable to failover: Disconnected from master for longer than allowed by cluster-replica-validity-factor");
        }
        hasLoggedStaleData = !fresh;
        return fresh;
    }

    private void schedule(Node primary) {
        abort();
        long failures =
                protocol.topology.nodes().stream()
                        .filter(node -> node.isVoter() && node.hasFailed() && node != primary)
                        .count();
        startAt =
                protocol.clock.now()
                        + DELAY_MILLIS
                        + protocol.random.nextLong(
                                JITTER_MILLIS + JITTER_PER_FAILURE_MILLIS * failures);
        primary.replicas().forEach(protocol.bus::sendPong); // so that they can rank themselves
    }

    /** How many of the primary's replicas have more of its data, and so should ask first. */
    private long computeRank(Node primary) {
        long offset = protocol.getShardOffset();
        return primary.replicas().stream()
                .filter(other ->
                        other != protocol.myself()
                                && !other.neverFailsOver()
                                && !other.hasFailed()
                                && other.linkState().offset > offset)
                .count();
    }

    /** The election timeout. A retry starts after twice this, when voters may vote again. */
    private long getVoteTimeoutMillis() {
        return Math.max(2 * protocol.options.nodeTimeoutMillis(), MIN_VOTE_TIMEOUT_MILLIS);
    }

    void onVote(Node voter, Header header) {
        Node primary = findReplaceablePrimary();
        if (primary != null
                && epoch != 0
                && header.currentEpoch() == epoch
                && voter.isVoter()
                && protocol.clock.getMillisSince(startAt) <= getVoteTimeoutMillis()) {
            votes.add(voter);
            if (votes.size() >= protocol.topology.getQuorum()) {
                protocol.host.log("Elected in epoch " + epoch + " to replace " + primary);
                replacePrimary(primary, epoch);
            }
        }
    }

    /** Promotes this replica, and takes the slots of {@code primary} with {@code configEpoch}. */
    void replacePrimary(Node primary, long configEpoch) {
        Topology topology = protocol.topology;
        topology.makePrimary(protocol.myself());
        topology.raiseConfigEpoch(protocol.myself(), configEpoch);
        Slots fencedSlots = topology.getFencedSlots().minus(topology.getForeignSlots());
        topology.assign(topology.getClaimedSlots(primary).plus(fencedSlots), protocol.myself());
        abort();
        protocol.manualFailover.abortRequest();
        protocol.bus.schedulePongBroadcast();
    }
}
