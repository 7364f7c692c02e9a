package dev.aerie.redis.cluster.node;

import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.store.ClusterSlots;
import dev.aerie.redis.store.key.HashSlots;

/** Reads the owners of slots from the current topology. */
record TopologySlotOwnership(ClusterProtocol protocol, ClusterSlots slots)
        implements SlotOwnership {
    @Override
    public boolean isOwnedByNode(int slot) {
        return protocol.topology().getOwner(slot) == protocol.topology().myself();
    }

    @Override
    public boolean isOwnedByShard(int slot) {
        return protocol.topology().getOwner(slot) == protocol.topology().myself().primaryOrSelf();
    }

    @Override
    public boolean holdsAllSlots() {
        Topology topology = protocol.topology();
        return topology.myself().primaryOrSelf().slots().size() == HashSlots.COUNT
                && topology.migrating().isEmpty()
                && !slots.hasUnreportedKeys();
    }
}
