package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.NodeLinkState;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeFlags;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Manages the links, and queues each message until the state that it reports has been saved. */
final class MessageBus {
    private record PendingMessage(Link link, Message message) {}

    final BusStats stats = new BusStats();
    private final ClusterProtocol protocol;
    private final Network network;
    private final List<PendingMessage> pendingMessages = new ArrayList<>();
    private boolean isPongBroadcastPending;

    MessageBus(ClusterProtocol protocol, Network network) {
        this.protocol = protocol;
        this.network = network;
    }

    /** Opens a link to the node, and greets it with a PING or MEET. */
    void connect(Node node, MessageType firstMessageType) {
        Link link = network.connect(node.address().ip(), node.address().busPort());
        link.peer = node;
        link.openedAt = protocol.clock.now();
        node.linkState().outbound = link;
        ping(node, firstMessageType);
    }

    void close(@Nullable Link link) {
        if (link != null) {
            detach(link);
            link.close();
        }
    }

    void detach(Link link) {
        Node peer = link.peer;
        link.peer = null;
        if (peer != null && peer.linkState().outbound == link) {
            peer.linkState().outbound = null;
        }
        if (peer != null && peer.linkState().inbound == link) {
            peer.linkState().inbound = null;
        }
    }

    /** The ping timeout runs from the first unanswered ping, across reconnections. */
    void ping(Node node, MessageType type) {
        NodeLinkState state = node.linkState();
        if (state.outbound != null) {
            state.pingSent = state.pingSent == 0 ? protocol.clock.now() : state.pingSent;
            sendHeartbeat(state.outbound, type);
        }
    }

    void sendHeartbeat(Link link, MessageType type) {
        send(link, type, protocol.gossip.createHeartbeat(link.peer));
    }

    /** Sends {@code node} an unsolicited PONG. */
    void sendPong(Node node) {
        Link link = node.linkState().outbound;
        if (link != null) {
            sendHeartbeat(link, MessageType.PONG);
        }
    }

    /** Schedules a PONG with the new configuration to every node, for the next flush. */
    void schedulePongBroadcast() {
        isPongBroadcastPending = true;
    }

    void send(Link link, MessageType type, Body body) {
        pendingMessages.add(new PendingMessage(link, new Message(type, createHeader(), body)));
    }

    void send(Node node, MessageType type) {
        Link link = node.linkState().outbound;
        if (link != null) {
            send(link, type, Body.NONE);
        }
    }

    void broadcast(MessageType type, Body body) {
        var message = new Message(type, createHeader(), body);
        for (Node node : protocol.topology.others()) {
            Link link = node.linkState().outbound;
            if (link != null) {
                pendingMessages.add(new PendingMessage(link, message));
            }
        }
    }

    /** Sends at once, since clients publish between events, when all state is saved. */
    void publish(Body.Publication publication, boolean toShard) {
        Node primary = protocol.myself().primaryOrSelf();
        Message message = null;
        for (Node node : protocol.topology.others()) {
            Link link = node.linkState().outbound;
            if (link != null && (!toShard || node.primaryOrSelf() == primary)) {
                if (message == null) {
                    message =
                            new Message(
                                    toShard ? MessageType.SHARD_PUBLISH : MessageType.PUBLISH,
                                    createHeader(),
                                    publication);
                }
                transmit(link, message);
            }
        }
    }

    void flush() {
        if (isPongBroadcastPending) {
            isPongBroadcastPending = false;
            protocol.topology.others().forEach(this::sendPong);
        }
        pendingMessages.forEach(pending -> transmit(pending.link, pending.message));
        pendingMessages.clear();
    }

    private void transmit(Link link, Message message) {
        stats.countSent(message.type());
        link.send(message);
    }

    private Header createHeader() {
        Node myself = protocol.myself();
        Node primary = myself.primaryOrSelf();
        return new Header(
                myself.id(),
                protocol.options.address(),
                primary == myself ? null : primary.id(),
                myself.flags() | NodeFlags.MYSELF,
                protocol.topology.currentEpoch(),
                primary.configEpoch(),
                protocol.topology.getClaimedSlots(primary),
                protocol.getShardOffset(),
                protocol.isUp(),
                protocol.manualFailover.isPaused(),
                protocol.manualFailover.isRequested());
    }
}
