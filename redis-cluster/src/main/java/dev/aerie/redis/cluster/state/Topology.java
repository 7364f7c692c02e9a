package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.store.key.HashSlots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The contents of nodes.conf: nodes, roles, slot owners and epochs. Every change sets a dirty flag,
 * so that it is saved before it takes effect.
 */
public final class Topology {
    private final Map<String, Node> byId = new HashMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private final Set<Node> suspects = new LinkedHashSet<>();
    private final @Nullable Node[] owners = new Node[HashSlots.COUNT];
    private final SortedMap<Integer, Node> migrating = new TreeMap<>();
    private final SortedMap<Integer, Node> importing = new TreeMap<>();
    private final Node myself;

    /** Slots whose owner has stopped claiming them. They are its own until another node does. */
    private Slots unclaimedSlots = Slots.NONE;

    /**
     * The slots of atomic migrations, whose keys must be trimmed if this shard does not own them.
     */
    private Slots transferSlots = Slots.NONE;

    private @Nullable Fence fence;
    private long currentEpoch;
    private long lastVoteEpoch;
    private boolean changed = true;

    public Topology(String myId) {
        myself = new Node(myId, Address.UNKNOWN);
        add(myself);
    }

    /** Returns whether the topology has changed since the previous call. */
    public boolean getAndClearChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }

    // Nodes

    public Node myself() {
        return myself;
    }

    /** This node comes first. */
    public List<Node> nodes() {
        return Collections.unmodifiableList(nodes);
    }

    public List<Node> others() {
        return nodes().subList(1, nodes.size());
    }

    public @Nullable Node find(@Nullable String id) {
        return byId.get(id);
    }

    public int getVoterCount() {
        return (int) nodes.stream().filter(Node::isVoter).count();
    }

    public int getQuorum() {
        return getVoterCount() / 2 + 1;
    }

    public void add(Node node) {
        byId.put(node.id(), node);
        nodes.add(node);
        changed = true;
    }

    public void remove(Node node) {
        assign(node.slots, null);
        detach(node);
        node.replicas.forEach(replica -> replica.primary = null);
        migrating.values().removeIf(target -> target == node);
        importing.values().removeIf(source -> source == node);
        byId.remove(node.id());
        nodes.remove(node);
        suspects.remove(node);
        nodes.forEach(other -> other.linkState().failureReports.remove(node));
        changed = true;
    }

    public void setAddress(Node node, Address address) {
        changed |= !address.equals(node.address);
        node.address = address;
    }

    public void setAttributes(Node node, String hostname, String nodeName, boolean neverFailsOver) {
        changed |=
                !hostname.equals(node.hostname)
                        || !nodeName.equals(node.nodeName)
                        || neverFailsOver != node.neverFailsOver;
        node.hostname = hostname;
        node.nodeName = nodeName;
        node.neverFailsOver = neverFailsOver;
    }

    /** PFAIL does not set the dirty flag, since it does not survive a restart. */
    public void setHealth(Node node, Node.Health health) {
        changed |= node.hasFailed() != (health == Node.Health.FAILED);
        node.health = health;
        if (health == Node.Health.SUSPECTED) {
            suspects.add(node);
        } else {
            suspects.remove(node);
        }
    }

    public Set<Node> suspects() {
        return Collections.unmodifiableSet(suspects);
    }

    // Roles

    /** A primary's replicas are in its shard, whatever shard id they advertise. */
    public void setShard(Node node, String shard) {
        if (node.primary == null && !shard.equals(node.shard)) {
            node.shard = shard;
            node.replicas.forEach(replica -> replica.shard = shard);
            changed = true;
        }
    }

    public void makePrimary(Node node) {
        if (node.isReplica) {
            node.expectsReplicas = node.primary != null;
            detach(node);
            node.isReplica = false;
            changed = true;
        }
    }

    /** Takes away the node's slots. Its primary is null if that is not known. */
    public void makeReplica(Node node, @Nullable Node primary) {
        if (node.isReplica && node.primary == primary) {
            return;
        }
        assign(node.slots, null);
        detach(node);
        node.isReplica = true;
        node.primary = primary;
        if (primary != null) {
            primary.replicas.add(node);
            primary.expectsReplicas = true;
            node.shard = primary.shard;
            node.replicas.forEach(replica -> replica.shard = primary.shard);
        }
        if (node == myself) {
            clearAllMigrations();
        }
        changed = true;
    }

    private static void detach(Node node) {
        if (node.primary != null) {
            node.primary.replicas.remove(node);
            node.primary.expectsReplicas = !node.primary.replicas.isEmpty();
            node.primary = null;
        }
    }

    // Slots

    public @Nullable Node getOwner(int slot) {
        return owners[slot];
    }

    /** Assigns {@code slots} to the primary {@code owner}, or unassigns them if it is null. */
    public void assign(Slots slots, @Nullable Node owner) {
        if (slots.isEmpty()) {
            return;
        }
        slots.stream()
                .forEach(slot -> {
                    Node former = owners[slot];
                    if (former != null && former.slots.contains(slot)) {
                        former.slots = former.slots.minus(slots);
                    }
                    owners[slot] = owner;
                });
        if (owner != null) {
            owner.expectsReplicas |=
                    owner.slots.isEmpty() && nodes.stream().anyMatch(Node::isReplica);
            owner.slots = owner.slots.plus(slots);
        }
        if (owner != myself) {
            migrating.keySet().removeIf(slots::contains);
        }
        unclaimedSlots = unclaimedSlots.minus(slots);
        changed = true;
    }

    /** Records which of its slots {@code owner} still claims. */
    public void recordClaim(Node owner, Slots claimed) {
        if (!unclaimedSlots.isEmpty() || !claimed.equals(owner.slots)) {
            unclaimedSlots = unclaimedSlots.minus(owner.slots).plus(owner.slots.minus(claimed));
        }
    }

    /** Returns the slots that {@code owner} still claims. Only these are advertised. */
    public Slots getClaimedSlots(Node owner) {
        Slots claimed = owner.slots.minus(unclaimedSlots);
        // With a later epoch than its fence's, this node could take back what the target has taken.
        return owner == myself && fence != null && myself.configEpoch != fence.configEpoch()
                ? claimed.minus(fence.slots())
                : claimed;
    }

    /** Returns the slots whose owner is in another shard. */
    public Slots getForeignSlots() {
        return nodes.stream()
                .filter(node -> node.isVoter() && !node.shard.equals(myself.shard))
                .map(Node::slots)
                .reduce(Slots.NONE, Slots::plus);
    }

    public Slots getTransferSlots() {
        return transferSlots;
    }

    public void setTransferSlots(Slots slots) {
        changed |= !slots.equals(transferSlots);
        transferSlots = slots;
    }

    public @Nullable Fence getFence() {
        return fence;
    }

    public Slots getFencedSlots() {
        return fence == null ? Slots.NONE : fence.slots();
    }

    public void setFence(@Nullable Fence newFence) {
        changed |= !Objects.equals(newFence, fence);
        fence = newFence;
    }

    /** The node whose claim to the slot stands against one made in this epoch, if any. */
    public @Nullable Node findPrevailingOwner(int slot, long configEpoch) {
        Node owner = owners[slot];
        return owner != null && owner.configEpoch >= configEpoch && !unclaimedSlots.contains(slot)
                ? owner
                : null;
    }

    /** The slots that this node is migrating, with their targets. */
    public SortedMap<Integer, Node> migrating() {
        return Collections.unmodifiableSortedMap(migrating);
    }

    /** The slots that this node is importing, with their sources. */
    public SortedMap<Integer, Node> importing() {
        return Collections.unmodifiableSortedMap(importing);
    }

    public void startMigrating(int slot, Node target) {
        migrating.put(slot, target);
        changed = true;
    }

    public void startImporting(int slot, Node source) {
        importing.put(slot, source);
        changed = true;
    }

    public void clearMigrations(Slots slots) {
        changed |= migrating.keySet().removeIf(slots::contains);
        changed |= importing.keySet().removeIf(slots::contains);
    }

    private void clearAllMigrations() {
        clearMigrations(Slots.range(0, HashSlots.COUNT - 1));
    }

    /** Continues the slot migrations of {@code former} with {@code successor} after a failover. */
    public void redirectMigrations(Node former, Node successor) {
        migrating.replaceAll((_, node) -> node == former ? successor : node);
        importing.replaceAll((_, node) -> node == former ? successor : node);
        changed = true;
    }

    // Epochs

    public long currentEpoch() {
        return currentEpoch;
    }

    public long lastVoteEpoch() {
        return lastVoteEpoch;
    }

    public void observeEpoch(long epoch) {
        changed |= epoch > currentEpoch;
        currentEpoch = Math.max(currentEpoch, epoch);
    }

    public long nextEpoch() {
        observeEpoch(currentEpoch + 1);
        return currentEpoch;
    }

    public void raiseConfigEpoch(Node node, long epoch) {
        changed |= epoch > node.configEpoch;
        node.configEpoch = Math.max(node.configEpoch, epoch);
        observeEpoch(epoch);
    }

    public void recordVote(long epoch) {
        lastVoteEpoch = epoch;
        changed = true;
    }
}
