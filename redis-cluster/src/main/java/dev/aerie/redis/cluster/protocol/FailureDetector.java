package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.NodeLinkState;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.MessageType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Failure detection: pings the other nodes, marks one PFAIL (suspected) after the node timeout, and
 * FAIL once a majority of primaries report it.
 */
final class FailureDetector {
    private static final long RANDOM_PING_MILLIS = 1_000;
    private static final int RANDOM_PING_CANDIDATES = 5;

    private final ClusterProtocol protocol;
    private long lastRandomPing;

    FailureDetector(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    void tick() {
        List<Node> others = protocol.topology.others();
        for (Node node : others) {
            maintainLink(node);
            if (node.health() == Node.Health.UP
                    && getUnresponsiveMillis(node) > getNodeTimeoutMillis()) {
                markSuspected(node);
            }
        }
        if (!others.isEmpty()
                && protocol.clock.getMillisSince(lastRandomPing) >= RANDOM_PING_MILLIS) {
            lastRandomPing = protocol.clock.now();
            protocol.random
                    .ints(RANDOM_PING_CANDIDATES, 0, others.size())
                    .mapToObj(others::get)
                    .filter(node -> node.linkState().pingSent == 0)
                    .min(Comparator.comparingLong(node -> node.linkState().pongReceived))
                    .ifPresent(node -> protocol.bus.ping(node, MessageType.PING));
        }
    }

    private void maintainLink(Node node) {
        NodeLinkState state = node.linkState();
        if (!node.hasAddress()) {
            state.pingSent = state.pingSent == 0 ? protocol.clock.now() : state.pingSent;
        } else if (state.outbound == null) {
            protocol.bus.connect(node, MessageType.PING);
        } else if (state.pingSent == 0) {
            if (protocol.clock.getMillisSince(state.pongReceived)
                    > protocol.options.pingIntervalMillis()) {
                protocol.bus.ping(node, MessageType.PING);
            }
        } else if (protocol.clock.getMillisSince(state.pingSent) > getNodeTimeoutMillis() / 2
                && protocol.clock.getMillisSince(state.outbound.openedAt)
                        > Math.max(getNodeTimeoutMillis(), RANDOM_PING_MILLIS)) {
            protocol.bus.close(state.outbound); // the fault may be this connection's alone
        }
    }

    /**
     * Any message counts as a response, since a PONG can be queued behind many PUBLISH messages.
     */
    private long getUnresponsiveMillis(Node node) {
        NodeLinkState state = node.linkState();
        return state.pingSent == 0
                ? 0
                : protocol.clock.getMillisSince(Math.max(state.pingSent, state.dataReceived));
    }

    private void markSuspected(Node node) {
        protocol.host.log(node + " is possibly failing: no reply within cluster-node-timeout");
        protocol.topology.setHealth(node, Node.Health.SUSPECTED);
        markFailedIfQuorum(node);
        if (protocol.myself().isVoter() && !node.hasFailed()) {
            // Its replicas can then count a majority at once, rather than wait for gossip.
            node.replicas().forEach(protocol.bus::sendPong);
        }
    }

    void onPong(Node node) {
        NodeLinkState state = node.linkState();
        state.pingSent = 0;
        state.pongReceived = protocol.clock.now();
        if (!node.hasFailed()) {
            protocol.topology.setHealth(node, Node.Health.UP);
        } else if (!node.isVoter()
                || protocol.clock.getMillisSince(state.failedAt) > 2 * getNodeTimeoutMillis()) {
            // A primary with slots stays failed for long enough that an election can end.
            protocol.host.log(node + " is reachable again");
            protocol.topology.setHealth(node, Node.Health.UP);
        }
    }

    void onReport(Node reporter, Node node, boolean unreachable) {
        if (unreachable && reporter.isVoter()) {
            if (node.linkState().failureReports.put(reporter, protocol.clock.now()) == null) {
                protocol.host.logVerbose(
                        "Node " + reporter + " reported node " + node + " as not reachable");
            }
            markFailedIfQuorum(node);
        } else {
            node.linkState().failureReports.remove(reporter);
        }
    }

    /** Returns the primaries whose failure reports about {@code node} have not expired. */
    Set<Node> getReporters(Node node) {
        Map<Node, Long> reports = node.linkState().failureReports;
        reports.entrySet()
                .removeIf(report ->
                        !report.getKey().isVoter()
                                || protocol.clock.getMillisSince(report.getValue())
                                        > 2 * getNodeTimeoutMillis());
        return reports.keySet();
    }

    private void markFailedIfQuorum(Node node) {
        if (node.health() == Node.Health.SUSPECTED
                && getReporters(node).size() + (protocol.myself().isVoter() ? 1 : 0)
                        >= protocol.topology.getQuorum()) {
            markFailed(node, "a majority of primaries reported it unreachable");
            protocol.bus.broadcast(MessageType.FAIL, new Body.Failure(node.id()));
        }
    }

    void onFailure(Node sender, String id) {
        Node node = protocol.topology.find(id);
        if (node != null && node != protocol.myself() && !node.hasFailed()) {
            markFailed(node, "FAIL message from " + sender);
        }
    }

    private void markFailed(Node node, String reason) {
        protocol.host.log(node + " has failed: " + reason);
        protocol.topology.setHealth(node, Node.Health.FAILED);
        node.linkState().failedAt = protocol.clock.now();
    }

    private long getNodeTimeoutMillis() {
        return protocol.options.nodeTimeoutMillis();
    }
}
