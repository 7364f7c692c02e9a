package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.NodeLinkState;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.NodeFlags;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The gossip section of heartbeats: a random tenth of the other nodes, and all suspected ones. */
final class Gossip {
    private static final int MIN_ENTRIES = 3;
    private static final int SAMPLE_DIVISOR = 10;

    /** A time further ahead than this comes from a clock that is not to be trusted. */
    private static final long MAX_CLOCK_LEAD_MILLIS = 500;

    private final ClusterProtocol protocol;

    /**
     * The password of Redis's connections between nodes. All nodes adopt the lowest that they
     * receive.
     */
    private String internalSecret = "";

    Gossip(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    String getInternalSecret() {
        return internalSecret;
    }

    void setInternalSecret(String secret) {
        internalSecret = secret;
    }

    /** {@code receiver} is null for a node that is not known, which must not learn the secret. */
    Body createHeartbeat(@Nullable Node receiver) {
        List<Node> others = protocol.topology.others();
        List<Body.GossipEntry> entries = new ArrayList<>();
        int sampleSize = Math.max(MIN_ENTRIES, others.size() / SAMPLE_DIVISOR);
        int start = protocol.random.nextInt(Math.max(1, others.size()));
        for (int i = 0; i < others.size() && entries.size() < sampleSize; i++) {
            Node node = others.get((start + i) % others.size());
            if (node != receiver && node.hasAddress() && node.health() != Node.Health.SUSPECTED) {
                entries.add(createEntry(node));
            }
        }
        protocol.topology.suspects().forEach(node -> entries.add(createEntry(node)));
        Node myself = protocol.myself();
        return new Body.Heartbeat(
                entries,
                myself.hostname(),
                myself.nodeName(),
                myself.shard(),
                protocol.membership.bans(),
                receiver != null && protocol.topology.find(receiver.id()) == receiver
                        ? internalSecret
                        : "");
    }

    private Body.GossipEntry createEntry(Node node) {
        return new Body.GossipEntry(
                node.id(),
                node.address(),
                node.flags() | (node.hasAddress() ? 0 : NodeFlags.NO_ADDRESS),
                protocol.clock.toUnixMillis(node.linkState().pingSent) / 1_000,
                protocol.clock.toUnixMillis(node.linkState().pongReceived) / 1_000);
    }

    void processHeartbeat(Node sender, Header header, Body.Heartbeat heartbeat) {
        protocol.topology.setAttributes(
                sender,
                heartbeat.hostname(),
                heartbeat.nodeName(),
                (header.flags() & NodeFlags.NO_FAILOVER) != 0);
        for (Body.GossipEntry entry : heartbeat.gossip()) {
            Node node = protocol.topology.find(entry.node());
            boolean hasAddress =
                    !entry.hasAny(NodeFlags.NO_ADDRESS | NodeFlags.HANDSHAKE)
                            && !entry.address().ip().isEmpty();
            if (node == null && hasAddress) {
                protocol.membership.addFromGossip(entry);
            } else if (node == null && !entry.hasAny(NodeFlags.NO_ADDRESS | NodeFlags.HANDSHAKE)) {
                protocol.host.logVerbose(
                        "Ignoring gossip about node " + entry.node() + " with an invalid address");
            } else if (node != null && node != protocol.myself()) {
                boolean unreachable = entry.hasAny(NodeFlags.SUSPECTED | NodeFlags.FAILED);
                protocol.failureDetector.onReport(sender, node, unreachable);
                if (!unreachable && hasAddress) {
                    onReportedReachable(node, entry);
                }
            }
        }
        String secret = heartbeat.internalSecret();
        if (!secret.isEmpty()
                && (internalSecret.isEmpty() || secret.compareTo(internalSecret) < 0)) {
            internalSecret = secret;
        }
        for (Body.Ban ban : heartbeat.bans()) {
            if (ban.node().equals(sender.id())) {
                protocol.host.logVerbose("Ignoring FORGOTTEN_NODE for active sender " + sender);
            } else {
                protocol.membership.onBan(ban);
            }
        }
    }

    /**
     * Applies a report that {@code node} is reachable, which updates its address or saves a ping.
     */
    private void onReportedReachable(Node node, Body.GossipEntry entry) {
        NodeLinkState state = node.linkState();
        if (node.health() != Node.Health.UP || !node.hasAddress()) {
            protocol.membership.updateAddress(node, entry.address());
        } else if (state.pingSent == 0 && state.failureReports.isEmpty()) {
            long pongTime = protocol.clock.fromUnixMillis(1_000 * entry.pongReceived());
            if (pongTime <= protocol.clock.now() + MAX_CLOCK_LEAD_MILLIS) {
                state.pongReceived = Math.max(state.pongReceived, pongTime);
            }
        }
    }
}
