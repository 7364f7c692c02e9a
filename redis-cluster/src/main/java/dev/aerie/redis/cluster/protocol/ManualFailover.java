package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * CLUSTER FAILOVER without data loss: the primary pauses writes and reports its final offset, and
 * the replica starts an election once it has reached that offset.
 */
final class ManualFailover {
    private static final long REQUEST_MILLIS = 5_000;

    /** Outlasts the request, so that no election can be won after writes have resumed. */
    private static final long PAUSE_MILLIS = 2 * REQUEST_MILLIS;

    private static final long UNKNOWN = -1;

    private final ClusterProtocol protocol;

    // On the replica.
    private long requestEnd;
    private long finalOffset = UNKNOWN;
    private boolean canStartElection;

    // On the primary.
    private @Nullable Node targetReplica;
    private long pauseEnd;

    ManualFailover(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    boolean isRequested() {
        return protocol.clock.now() < requestEnd;
    }

    boolean canStartElection() {
        return canStartElection && isRequested();
    }

    boolean isPaused() {
        return targetReplica != null;
    }

    /** Starts a manual failover. If {@code forced}, it does not wait for {@code primary}. */
    void request(Node primary, boolean forced) {
        abortRequest();
        protocol.election.abort();
        requestEnd = protocol.clock.now() + REQUEST_MILLIS;
        canStartElection = forced;
        if (forced) {
            protocol.election.advance();
        } else {
            protocol.bus.send(primary, MessageType.PAUSE_REQUEST);
        }
    }

    void abortRequest() {
        requestEnd = 0;
        finalOffset = UNKNOWN;
        canStartElection = false;
    }

    void onPauseRequest(Node replica) {
        if (replica.primary() == protocol.myself()
                && !protocol.targetHandoff().isTakingOver()
                && protocol.host.pauseWrites()) {
            protocol.host.log("Pausing writes for a manual failover to " + replica);
            targetReplica = replica;
            pauseEnd = protocol.clock.now() + PAUSE_MILLIS;
            protocol.bus.ping(replica, MessageType.PING);
        }
    }

    void onHeader(Node sender, Header header) {
        if (header.paused() && isRequested() && sender == protocol.myself().primary()) {
            finalOffset = header.offset();
            startElectionIfCaughtUp();
        }
    }

    private void startElectionIfCaughtUp() {
        if (finalOffset != UNKNOWN && protocol.host.getReplicationOffset() == finalOffset) {
            canStartElection = true;
            protocol.election.advance();
        }
    }

    void tick() {
        if (isRequested()) {
            startElectionIfCaughtUp();
        } else if (requestEnd != 0) {
            protocol.host.log("The manual failover has timed out");
            abortRequest();
            protocol.election.abort();
        }
        if (targetReplica != null && protocol.clock.now() < pauseEnd) {
            protocol.bus.ping(targetReplica, MessageType.PING);
        } else {
            resumeWrites();
        }
    }

    void endIfRoleChanged() {
        if (!protocol.myself().isVoter()) {
            resumeWrites();
        }
    }

    private void resumeWrites() {
        if (targetReplica != null) {
            targetReplica = null;
            protocol.host.resumeWrites();
        }
    }
}
