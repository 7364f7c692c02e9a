package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.Locale;

/**
 * The state changes of the administrative CLUSTER subcommands. The caller validates each request,
 * and calls {@link ClusterProtocol#commitChanges} after it.
 */
public final class AdminOperations {
    /** How much a manual failover waits for. */
    public enum FailoverMode {
        /** For the primary's last write, and for a majority. */
        COORDINATED,
        /** For a majority. */
        FORCE,
        /** For nothing. */
        TAKEOVER
    }

    private final ClusterProtocol protocol;

    AdminOperations(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    public void meet(Address address) {
        protocol.membership.startHandshake(address, MessageType.MEET);
    }

    public void forget(Node node) {
        protocol.membership.ban(node);
        protocol.bus.schedulePongBroadcast();
    }

    public boolean isForgotten(String id) {
        return protocol.membership.isBanned(id) && protocol.topology.find(id) == null;
    }

    public void replicate(Node primary) {
        protocol.follow(primary);
    }

    public void addSlots(Slots slots) {
        protocol.topology.clearMigrations(slots);
        protocol.topology.assign(slots, protocol.myself());
        protocol.bus.schedulePongBroadcast();
    }

    public void removeSlots(Slots slots) {
        protocol.topology.clearMigrations(slots);
        protocol.topology.assign(slots, null);
    }

    /**
     * Ends a slot migration. The importing node bumps its config epoch, so that its claim prevails.
     */
    public void setSlotOwner(int slot, Node owner) {
        Topology topology = protocol.topology;
        Node myself = protocol.myself();
        boolean wasMine = topology.getOwner(slot) == myself;
        boolean imported = owner == myself && topology.importing().containsKey(slot);
        if (wasMine || owner == myself) {
            topology.clearMigrations(Slots.of(slot));
        }
        topology.assign(Slots.of(slot), owner);
        if (imported) {
            bumpEpoch();
        } else if (wasMine && !myself.isVoter() && protocol.options.allowsReplicaMigration()) {
            protocol.follow(owner);
        }
    }

    /** Returns false if this node's epoch was the highest already. */
    public boolean bumpEpoch() {
        protocol.bus.schedulePongBroadcast();
        return protocol.slotOwnership.bumpConfigEpoch();
    }

    public void failOver(Node primary, FailoverMode mode) {
        protocol.host.log("Manual failover: " + mode.name().toLowerCase(Locale.ROOT));
        if (mode == FailoverMode.TAKEOVER) {
            protocol.election.replacePrimary(primary, protocol.topology.nextEpoch());
        } else {
            protocol.manualFailover.request(primary, mode == FailoverMode.FORCE);
        }
    }

    /** Leaves the cluster. A hard reset also gives up the id and the epochs. */
    public void reset(boolean hard) {
        Topology oldTopology = protocol.topology;
        protocol.membership.disconnectAll();
        protocol.transfers().onKeysReplaced();
        protocol.election.abort();
        protocol.manualFailover.abortRequest();
        Topology newTopology =
                ClusterProtocol.newTopology(
                        hard ? NodeNames.newId(protocol.random) : oldTopology.myself().id(),
                        protocol.random);
        newTopology.setAddress(newTopology.myself(), oldTopology.myself().address());
        if (!hard) {
            newTopology.observeEpoch(oldTopology.currentEpoch());
            newTopology.recordVote(oldTopology.lastVoteEpoch());
            newTopology.raiseConfigEpoch(newTopology.myself(), oldTopology.myself().configEpoch());
        }
        protocol.topology = newTopology;
        protocol.applyOptionsToMyself();
    }
}
