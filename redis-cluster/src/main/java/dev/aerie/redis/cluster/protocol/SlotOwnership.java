package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Fence;
import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeFlags;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies the roles and slot claims of other nodes. Of two claims to a slot, the higher config
 * epoch wins.
 */
final class SlotOwnership {
    private final ClusterProtocol protocol;

    SlotOwnership(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    void onHeartbeat(Link link, Node sender, Header header, String shard) {
        Topology topology = protocol.topology;
        if (header.primary() != null) {
            onReplica(sender, topology.find(header.primary()), header);
        } else if ((header.flags() & NodeFlags.REPLICA) == 0
                && header.configEpoch() >= sender.configEpoch()) {
            applyClaim(sender, header.configEpoch(), header.slots());
            if (!shard.isEmpty()) {
                topology.setShard(sender, shard);
            }
            resolveEpochCollision(sender);
        }
        sendUpdates(link, sender, header);
    }

    private void onReplica(Node sender, @Nullable Node primary, Header header) {
        if (primary != null && sender.isVoter()) {
            // Two links join each pair of nodes, so a message from before an election can lag.
            if (primary.shard().equals(sender.shard())
                    && header.configEpoch() < sender.configEpoch()) {
                return;
            }
            // The promoted replica's heartbeat may not have arrived yet, and the slots must stay
            // served.
            onUpdate(new Body.Update(primary.id(), header.configEpoch(), header.slots()));
        }
        protocol.topology.makeReplica(sender, primary);
    }

    void onUpdate(Body.Update update) {
        Node node = protocol.topology.find(update.node());
        if (node != null
                && node != protocol.myself()
                && update.configEpoch() > node.configEpoch()) {
            applyClaim(node, update.configEpoch(), update.slots());
        }
    }

    private void applyClaim(Node claimant, long epoch, Slots claimed) {
        Topology topology = protocol.topology;
        Node predecessor = claimant.primary();
        topology.makePrimary(claimant);
        topology.raiseConfigEpoch(claimant, epoch);
        if (!claimed.equals(claimant.slots())) {
            transferSlots(
                    claimant,
                    claimed.minus(claimant.slots())
                            .filter(slot ->
                                    topology.findPrevailingOwner(slot, epoch) == null
                                            || isHandedOff(slot, claimant)));
        }
        topology.recordClaim(claimant, claimed);
        if (predecessor == protocol.myself() && isLeftWithTransferOnly()) {
            protocol.follow(claimant);
        }
        if (predecessor != null && !predecessor.isVoter()) {
            topology.redirectMigrations(predecessor, claimant);
        }
    }

    /** The target's claim to a fenced slot wins even if this node's epoch has risen since. */
    private boolean isHandedOff(int slot, Node claimant) {
        Fence fence = protocol.topology.getFence();
        if (fence == null
                || !fence.slots().contains(slot)
                || protocol.topology.getOwner(slot) != protocol.myself()) {
            return false;
        }
        Node target = protocol.topology.find(fence.transfer().targetId());
        return target != null
                && target.shard().equals(claimant.shard())
                && claimant.configEpoch() > fence.configEpoch();
    }

    /** A promoted replica claims no fenced slot, and its primary may not have had any other. */
    private boolean isLeftWithTransferOnly() {
        Topology topology = protocol.topology;
        return !protocol.myself().isReplica()
                && !topology.getTransferSlots().isEmpty()
                && protocol.myself().slots().minus(topology.getFencedSlots()).isEmpty();
    }

    private void transferSlots(Node claimant, Slots won) {
        Node myself = protocol.myself();
        Node myPrimary = myself.primaryOrSelf();
        Slots before = myPrimary.slots();
        protocol.topology.assign(won, claimant);
        if (!before.intersects(won)) {
            return;
        }
        Node successor =
                claimant.shard().equals(myself.shard()) ? claimant : findSuccessor(myPrimary);
        boolean keepsFencedSlots =
                myPrimary == myself
                        && myself.slots().intersects(protocol.topology.getFencedSlots());
        if (!keepsFencedSlots
                && protocol.topology.getClaimedSlots(myPrimary).isEmpty()
                && (successor != null || protocol.options.allowsReplicaMigration())) {
            protocol.follow(successor != null ? successor : claimant);
        } else if (myPrimary == myself) {
            protocol.host.deleteKeys(
                    before.minus(myself.slots()).minus(protocol.topology.getTransferSlots()));
        }
    }

    /**
     * Returns the node that has replaced {@code primary} in its shard. A node that has missed that
     * failover may learn of it before it learns that the remaining slots have moved to another
     * shard.
     */
    private @Nullable Node findSuccessor(Node primary) {
        return protocol.topology.others().stream()
                .filter(node ->
                        node.isVoter()
                                && node.shard().equals(primary.shard())
                                && node.configEpoch() > primary.configEpoch())
                .max(Comparator.comparingLong(Node::configEpoch))
                .orElse(null);
    }

    /**
     * Sends {@code sender} an UPDATE for each node that holds one of its slots with a higher epoch.
     */
    void sendUpdates(Link link, Node sender, Header header) {
        for (Node owner : findNewerOwners(sender, header)) {
            protocol.bus.send(
                    link,
                    MessageType.UPDATE,
                    new Body.Update(
                            owner.id(),
                            owner.configEpoch(),
                            protocol.topology.getClaimedSlots(owner)));
        }
    }

    /** The nodes that hold some of the sender's slots by a later epoch. */
    List<Node> findNewerOwners(Node sender, Header header) {
        Node claimant = sender.primaryOrSelf();
        if (header.configEpoch() >= claimant.configEpoch()
                && header.slots().equals(claimant.slots())) {
            return List.of();
        }
        return protocol.topology.nodes().stream()
                .filter(owner ->
                        owner != sender
                                && owner.configEpoch() > header.configEpoch()
                                && protocol.topology
                                        .getClaimedSlots(owner)
                                        .intersects(header.slots()))
                .toList();
    }

    /**
     * Config epochs must be unique, so on a collision the node with the smaller id takes a new one.
     */
    private void resolveEpochCollision(Node other) {
        Node myself = protocol.myself();
        if (!myself.isReplica()
                && myself.configEpoch() == other.configEpoch()
                && myself.id().compareTo(other.id()) < 0) {
            protocol.topology.raiseConfigEpoch(myself, protocol.topology.nextEpoch());
        }
    }

    /** A replica of a replica could never be elected, so it follows the head of the chain. */
    void skipChainedPrimary() {
        Node head = protocol.myself().primaryOrSelf().primary();
        if (head != null && head != protocol.myself() && !head.isReplica()) {
            protocol.host.log(
                    "I'm a sub-replica! Following "
                            + head
                            + ", the primary of this node's primary");
            protocol.follow(head);
        }
    }

    /** Takes the highest config epoch without a vote. Returns false if this node already has it. */
    boolean bumpConfigEpoch() {
        Node myself = protocol.myself();
        boolean behind =
                myself.configEpoch() == 0
                        || myself.configEpoch() < protocol.topology.currentEpoch()
                        || protocol.topology.others().stream()
                                .anyMatch(node ->
                                        !node.isReplica()
                                                && node.configEpoch() == myself.configEpoch());
        if (behind) {
            protocol.topology.raiseConfigEpoch(myself, protocol.topology.nextEpoch());
        }
        return behind;
    }
}
