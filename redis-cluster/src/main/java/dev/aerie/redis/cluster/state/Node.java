package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.NodeFlags;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This node's view of one cluster node. Only {@link Topology} changes the persistent fields. */
public final class Node {
    /** Whether a node answers. */
    public enum Health {
        UP,
        /** This node has had no answer for the node timeout. */
        SUSPECTED,
        /** A majority of the primaries have had none. */
        FAILED
    }

    private final String id;
    final List<Node> replicas = new ArrayList<>();
    String shard;
    Address address;
    String hostname = "";
    String nodeName = "";
    boolean isReplica;
    @Nullable Node primary;
    boolean neverFailsOver;
    boolean expectsReplicas;
    Health health = Health.UP;
    long configEpoch;
    Slots slots = Slots.NONE;
    private final NodeLinkState linkState = new NodeLinkState();

    /** Creates a node whose shard id is its own id, until a heartbeat gives another. */
    public Node(String id, Address address) {
        this.id = id;
        this.address = address;
        shard = id;
    }

    public String id() {
        return id;
    }

    public String shard() {
        return shard;
    }

    public Address address() {
        return address;
    }

    public boolean hasAddress() {
        return !address.ip().isEmpty();
    }

    public String hostname() {
        return hostname;
    }

    /** Its {@code cluster-announce-human-nodename}, or an empty string. */
    public String nodeName() {
        return nodeName;
    }

    public boolean isReplica() {
        return isReplica;
    }

    /** Null for a primary, and for a replica whose primary is not known yet. */
    public @Nullable Node primary() {
        return primary;
    }

    /** The node whose slots and config epoch this one advertises. */
    public Node primaryOrSelf() {
        return primary == null ? this : primary;
    }

    public List<Node> replicas() {
        return Collections.unmodifiableList(replicas);
    }

    public boolean neverFailsOver() {
        return neverFailsOver;
    }

    /** Whether a spare replica should come to this primary when it has none. */
    public boolean expectsReplicas() {
        return expectsReplicas;
    }

    public Health health() {
        return health;
    }

    public boolean hasFailed() {
        return health == Health.FAILED;
    }

    public long configEpoch() {
        return configEpoch;
    }

    public Slots slots() {
        return slots;
    }

    /** Only primaries with slots count towards a majority. */
    public boolean isVoter() {
        return !slots.isEmpty();
    }

    public NodeLinkState linkState() {
        return linkState;
    }

    /** See {@link NodeFlags}. */
    public int flags() {
        return (isReplica ? NodeFlags.REPLICA : NodeFlags.PRIMARY)
                | (health == Health.SUSPECTED ? NodeFlags.SUSPECTED : 0)
                | (hasFailed() ? NodeFlags.FAILED : 0)
                | (neverFailsOver ? NodeFlags.NO_FAILOVER : 0);
    }

    /** As the log names it. */
    @Override
    public String toString() {
        return nodeName.isEmpty() ? id : id + " (" + nodeName + ")";
    }
}
