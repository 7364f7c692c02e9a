package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.NodeLinkState;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replica migration: moves a spare replica to an orphaned primary. All replicas compute the same
 * choice, so only one moves: the smallest id among the shards with the most working replicas.
 */
final class ReplicaMigration {
    /** A primary that has just been elected needs time for its replicas to find it. */
    private static final long ORPHAN_MILLIS = 5_000;

    private final ClusterProtocol protocol;

    ReplicaMigration(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    void tick() {
        Node primary = protocol.myself().primary();
        if (primary == null) {
            return;
        }
        Node orphan = findOldestOrphan();
        if (orphan != null
                && protocol.options.allowsReplicaMigration()
                && protocol.isUp()
                && getWorkingReplicas(primary).count() > protocol.options.migrationBarrier()
                && findSpareReplica() == protocol.myself()) {
            protocol.follow(orphan);
        }
    }

    private @Nullable Node findOldestOrphan() {
        Node found = null;
        for (Node node : protocol.topology.others()) {
            NodeLinkState state = node.linkState();
            if (!isOrphan(node)) {
                state.orphanedAt = 0;
            } else if (state.orphanedAt == 0) {
                state.orphanedAt = protocol.clock.now();
            } else if (protocol.clock.getMillisSince(state.orphanedAt) > ORPHAN_MILLIS
                    && (found == null || state.orphanedAt < found.linkState().orphanedAt)) {
                found = node;
            }
        }
        return found;
    }

    private static boolean isOrphan(Node node) {
        if (!node.isVoter() || !node.expectsReplicas() || node.hasFailed()) {
            return false;
        }
        for (Node replica : node.replicas()) {
            if (!replica.hasFailed()) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Node findSpareReplica() {
        return protocol.topology.nodes().stream()
                .flatMap(ReplicaMigration::getWorkingReplicas)
                .min(
                        Comparator.comparingLong((Node replica) ->
                                        -getWorkingReplicas(replica.primaryOrSelf()).count())
                                .thenComparing(Node::id))
                .orElse(null);
    }

    private static Stream<Node> getWorkingReplicas(Node primary) {
        return primary.replicas().stream().filter(replica -> replica.health() == Node.Health.UP);
    }
}
