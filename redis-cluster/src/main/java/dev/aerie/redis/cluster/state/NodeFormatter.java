package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.Slots;
import java.util.StringJoiner;
import java.util.function.LongUnaryOperator;

/** Formats nodes as the lines of CLUSTER NODES and nodes.conf. */
public final class NodeFormatter {
    private final Topology topology;
    private final LongUnaryOperator toUnixMillis;

    public NodeFormatter(Topology topology, LongUnaryOperator toUnixMillis) {
        this.topology = topology;
        this.toUnixMillis = toUnixMillis;
    }

    /** A node's line for a client, with the kind of port that the client uses. */
    public String formatForClient(Node node, boolean tls) {
        String hostname = node.hostname.isEmpty() ? "" : "," + node.hostname;
        return formatLine(node, formatEndpoint(node, tls) + hostname);
    }

    /** The whole of nodes.conf. */
    public String formatFile() {
        var text = new StringBuilder();
        for (Node node : topology.nodes()) {
            String nodeName = node.nodeName.isEmpty() ? "" : ",nodename=" + node.nodeName;
            text.append(
                            formatLine(
                                    node,
                                    formatEndpoint(node, false)
                                            + ","
                                            + node.hostname
                                            + ",tls-port="
                                            + node.address.tlsPort()
                                            + nodeName
                                            + ",shard-id="
                                            + node.shard))
                    .append('\n');
        }
        return text
                + "vars currentEpoch "
                + topology.currentEpoch()
                + " lastVoteEpoch "
                + topology.lastVoteEpoch()
                + formatTransferVariables()
                + "\n";
    }

    /** Redis skips the variables that it does not know. */
    private String formatTransferVariables() {
        Slots slots = topology.getTransferSlots();
        String text = slots.isEmpty() ? "" : " transferSlots " + slots.format(',');
        Fence fence = topology.getFence();
        if (fence == null) {
            return text;
        }
        SlotTransfer transfer = fence.transfer();
        return text
                + " fencedSlots "
                + fence.slots().format(',')
                + " fenceEpoch "
                + fence.configEpoch()
                + " fenceTask "
                + transfer.id()
                + " fenceSource "
                + transfer.sourceId()
                + " fenceTarget "
                + transfer.targetId();
    }

    private static String formatEndpoint(Node node, boolean tls) {
        return node.address.ip()
                + ":"
                + node.address.clientPort(tls)
                + "@"
                + node.address.busPort();
    }

    private String formatLine(Node node, String endpoint) {
        boolean isMe = node == topology.myself();
        NodeLinkState state = node.linkState();
        var line =
                new StringJoiner(" ")
                        .add(node.id())
                        .add(endpoint)
                        .add(formatFlags(node))
                        .add(node.primary == null ? "-" : node.primary.id())
                        .add(Long.toString(toUnixMillis.applyAsLong(state.pingSent)))
                        .add(Long.toString(toUnixMillis.applyAsLong(state.pongReceived)))
                        .add(Long.toString(node.primaryOrSelf().configEpoch))
                        .add(isMe || state.outbound != null ? "connected" : "disconnected");
        node.slots.ranges().forEach(range -> line.add(range.toString()));
        if (isMe) {
            topology.migrating()
                    .forEach((slot, target) -> line.add("[" + slot + "->-" + target.id() + "]"));
            topology.importing()
                    .forEach((slot, source) -> line.add("[" + slot + "-<-" + source.id() + "]"));
        }
        return line.toString();
    }

    private String formatFlags(Node node) {
        if (topology.find(node.id()) != node) {
            return "handshake";
        }
        boolean isMe = node == topology.myself();
        return (isMe ? "myself," : "")
                + (node.isReplica ? "slave" : "master")
                + switch (node.health) {
                    case UP -> "";
                    case SUSPECTED -> ",fail?";
                    case FAILED -> ",fail";
                }
                + (isMe || node.hasAddress() ? "" : ",noaddr")
                + (node.neverFailsOver ? ",nofailover" : "");
    }
}
