package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeFlags;
import dev.aerie.redis.cluster.wire.NodeNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Handshakes, node addresses and the CLUSTER FORGET blacklist. A node joins by a MEET or by the
 * gossip of a known node; any other sender gets only a PONG.
 */
final class ClusterMembership {
    private static final long MIN_HANDSHAKE_MILLIS = 1_000;
    private static final long BAN_SECONDS = 60;

    /** A MEET from an unknown node is ignored while this many handshakes are in progress. */
    private static final int MAX_INBOUND_HANDSHAKES = 2_000;

    private record Handshake(MessageType firstMessageType, long startedAt) {}

    private final ClusterProtocol protocol;
    private final Map<Node, Handshake> handshakes = new LinkedHashMap<>();

    /** When each forgotten node may be learned again. */
    private final Map<String, Long> bans = new LinkedHashMap<>();

    ClusterMembership(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    List<Node> getHandshakeNodes() {
        return List.copyOf(handshakes.keySet());
    }

    /**
     * Starts a handshake to learn the id of the node at {@code address}. A MEET makes that node
     * start one too.
     */
    void startHandshake(Address address, MessageType firstMessageType) {
        if (handshakes.keySet().stream().noneMatch(node -> node.address().sharesBusWith(address))) {
            var handshakeNode = new Node(NodeNames.newId(protocol.random), address);
            handshakes.put(handshakeNode, new Handshake(firstMessageType, protocol.clock.now()));
            protocol.bus.connect(handshakeNode, firstMessageType);
        }
    }

    void tick() {
        bans.values().removeIf(end -> end <= protocol.clock.now());
        long timeoutMillis = Math.max(protocol.options.nodeTimeoutMillis(), MIN_HANDSHAKE_MILLIS);
        for (Node handshakeNode : getHandshakeNodes()) {
            Handshake handshake = Objects.requireNonNull(handshakes.get(handshakeNode));
            if (protocol.clock.getMillisSince(handshake.startedAt) > timeoutMillis) {
                protocol.host.log(
                        "Handshake timed out with "
                                + handshakeNode.address().ip()
                                + ":"
                                + handshakeNode.address().busPort());
                abortHandshake(handshakeNode);
            } else if (handshakeNode.linkState().outbound == null) {
                protocol.bus.connect(handshakeNode, handshake.firstMessageType);
            }
        }
    }

    /** Returns the known node that sent {@code message}, or null if the message must be ignored. */
    @Nullable Node identifySender(Link link, Message message) {
        Header header = message.header();
        Node sender = protocol.topology.find(header.sender());
        Node expected = link.peer;
        if (expected != null && expected.linkState().outbound == link) {
            if (handshakes.containsKey(expected)) {
                return message.type() == MessageType.PONG
                        ? completeHandshake(expected, link, header)
                        : null;
            }
            if (sender != expected) {
                protocol.host.log(
                        "A node with a different id replied at the address of " + expected);
                updateAddress(expected, Address.UNKNOWN);
                return null;
            }
            return sender;
        }
        boolean isMeet = message.type() == MessageType.MEET;
        if (isMeet || message.type() == MessageType.PING) {
            learnOwnIp(link, isMeet);
            Address address = getSenderAddress(header, link.remoteIp());
            if (sender == null && isMeet && handshakes.size() < MAX_INBOUND_HANDSHAKES) {
                startHandshake(address, MessageType.PING);
            } else if (sender != null && sender != protocol.myself()) {
                updateAddress(sender, address);
            }
        }
        if (sender == null || sender == protocol.myself()) {
            return null;
        }
        adoptInbound(sender, link);
        return sender;
    }

    private @Nullable Node completeHandshake(Node handshakeNode, Link link, Header header) {
        learnOwnIp(link, false);
        Address address = header.address().withIp(handshakeNode.address().ip());
        Node known = protocol.topology.find(header.sender());
        if (known != null) {
            abortHandshake(handshakeNode);
            if (known != protocol.myself() && known.linkState().outbound == null) {
                updateAddress(known, address);
            }
            return null;
        }
        handshakes.remove(handshakeNode);
        var node = new Node(header.sender(), address);
        protocol.topology.add(node);
        link.peer = node;
        node.linkState().outbound = link;
        protocol.host.log("Handshake completed with " + node);
        return node;
    }

    private static Address getSenderAddress(Header header, String seenIp) {
        return header.address().ip().isEmpty() ? header.address().withIp(seenIp) : header.address();
    }

    /**
     * Takes this node's IP from the local end of {@code link}, since that is where others reach it.
     */
    private void learnOwnIp(Link link, boolean evenIfKnown) {
        Node myself = protocol.myself();
        if (protocol.options.address().ip().isEmpty() && (evenIfKnown || !myself.hasAddress())) {
            protocol.topology.setAddress(myself, myself.address().withIp(link.localIp()));
        }
    }

    private void adoptInbound(Node sender, Link link) {
        if (sender.linkState().inbound != link) {
            protocol.bus.close(sender.linkState().inbound);
            protocol.bus.detach(link);
            link.peer = sender;
            link.openedAt = protocol.clock.now();
            sender.linkState().inbound = link;
        }
    }

    void updateAddress(Node node, Address address) {
        if (!address.sharesBusWith(node.address())) {
            protocol.bus.close(node.linkState().outbound);
        }
        protocol.topology.setAddress(node, address);
    }

    /** Adds a node that a known node's gossip names. */
    void addFromGossip(Body.GossipEntry entry) {
        if (!isBanned(entry.node())) {
            var node = new Node(entry.node(), entry.address());
            protocol.topology.add(node);
            if (entry.hasAny(NodeFlags.REPLICA)) {
                protocol.topology.makeReplica(node, null);
            }
            protocol.bus.connect(node, MessageType.PING);
        }
    }

    /**
     * Removes {@code node} and blacklists it. The ban is gossiped, so that other nodes do not add
     * it again.
     */
    void ban(Node node) {
        ban(node, BAN_SECONDS);
    }

    void onBan(Body.Ban ban) {
        Node node = protocol.topology.find(ban.node());
        if (node != null && node != protocol.myself() && node != protocol.myself().primary()) {
            ban(node, Math.clamp(ban.seconds(), 0, BAN_SECONDS));
        }
    }

    private void ban(Node node, long seconds) {
        protocol.host.log("Forgetting " + node);
        bans.put(node.id(), protocol.clock.now() + 1_000 * seconds);
        disconnect(node);
        protocol.topology.remove(node);
    }

    boolean isBanned(String id) {
        return bans.containsKey(id);
    }

    List<Body.Ban> bans() {
        return bans.isEmpty()
                ? List.of()
                : bans.entrySet().stream()
                        .map(ban ->
                                new Body.Ban(
                                        ban.getKey(),
                                        Math.max(0, ban.getValue() - protocol.clock.now()) / 1_000))
                        .toList();
    }

    void disconnectAll() {
        getHandshakeNodes().forEach(this::abortHandshake);
        protocol.topology.others().forEach(this::disconnect);
        bans.clear();
    }

    private void abortHandshake(Node handshakeNode) {
        handshakes.remove(handshakeNode);
        disconnect(handshakeNode);
    }

    private void disconnect(Node node) {
        protocol.bus.close(node.linkState().outbound);
        protocol.bus.close(node.linkState().inbound);
    }
}
