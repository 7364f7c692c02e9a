package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Grants or denies failover votes. A primary votes once in each epoch, so an epoch has at most one
 * winner.
 */
final class Voting {
    private final ClusterProtocol protocol;

    Voting(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    void onRequest(Link link, Node candidate, Header request) {
        if (!protocol.myself().isVoter()) {
            return;
        }
        String denialReason = findDenialReason(candidate, request);
        if (denialReason != null) {
            protocol.host.log(
                    "Denied "
                            + candidate
                            + " a vote in epoch "
                            + request.currentEpoch()
                            + ": "
                            + denialReason);
            protocol.slotOwnership.sendUpdates(link, candidate, request);
            return;
        }
        protocol.host.log("Voting for " + candidate + " in epoch " + request.currentEpoch());
        protocol.topology.recordVote(request.currentEpoch());
        candidate.primaryOrSelf().linkState().votedAt = protocol.clock.now();
        protocol.bus.send(candidate, MessageType.VOTE);
    }

    private @Nullable String findDenialReason(Node candidate, Header request) {
        Node primary = candidate.primary();
        if (request.currentEpoch() < protocol.topology.currentEpoch()) {
            return "the current epoch is higher";
        }
        if (request.currentEpoch() <= protocol.topology.lastVoteEpoch()) {
            return "already voted in that epoch";
        }
        if (primary == null || !primary.id().equals(request.primary())) {
            return "it is not a known replica of the primary that it names";
        }
        if (!request.forced() && !primary.hasFailed()) {
            return "its primary has not failed";
        }
        long votedAt = primary.linkState().votedAt;
        if (!request.forced()
                && votedAt != 0
                && protocol.clock.getMillisSince(votedAt)
                        < 2 * protocol.options.nodeTimeoutMillis()) {
            return "this node has just voted to replace that primary";
        }
        return protocol.slotOwnership.findNewerOwners(candidate, request).isEmpty()
                ? null
                : "another node has one of its slots with a higher config epoch";
    }
}
