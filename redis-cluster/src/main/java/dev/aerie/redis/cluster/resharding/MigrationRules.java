package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.Objects;

/**
 * The conditions under which slots can move. Each method throws the error reply if one is violated.
 */
final class MigrationRules {
    private MigrationRules() {}

    static void checkNodeCanMigrate(Topology topology) {
        if (topology.myself().isReplica()) {
            throw Errors.of("slot migration not allowed on replica.");
        }
        if (!topology.migrating().isEmpty() || !topology.importing().isEmpty()) {
            throw Errors.of("all slot states must be STABLE to start a slot migration task.");
        }
    }

    /** Returns the one node that owns all of {@code slots}. */
    static Node findOwner(Topology topology, Slots slots) {
        checkNodeCanMigrate(topology);
        Node source = null;
        for (int slot : slots.stream().toArray()) {
            Node owner = topology.getOwner(slot);
            if (owner == null) {
                throw Errors.of("slot has no owner: " + slot);
            }
            if (source != null && source != owner) {
                throw Errors.of("slots belong to different source nodes");
            }
            source = owner;
        }
        return Objects.requireNonNull(source);
    }

    static Node findImportSource(Topology topology, Slots slots) {
        Node source = findOwner(topology, slots);
        if (source == topology.myself()) {
            throw Errors.of("this node is already the owner of the slot range");
        }
        return source;
    }
}
