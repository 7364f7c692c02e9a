package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.protocol.HandoffHost.WriteBarrier;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.store.key.HashSlots;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the slots of atomic migrations in nodes.conf, on primaries and replicas, and trims those
 * that this shard does not own once their task has ended. That covers a completed export and a
 * failed import, whether this process, a restarted one or a promoted replica finds them.
 */
public final class SlotTransfers {
    private final ClusterProtocol protocol;

    /** The slots of the running task of this node or, on a replica, of its primary. */
    private Slots activeSlots = Slots.NONE;

    private boolean isTaskInherited;

    /** Slots that stay in nodes.conf until their trim has passed {@link #trimBarrier}. */
    private Slots trimmedSlots = Slots.NONE;

    private @Nullable WriteBarrier trimBarrier;

    SlotTransfers(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    /**
     * Records the state of this primary's own task, and sends it to the replicas unless the handoff
     * does so. The caller must commit the change before any key of an import is written.
     */
    public void onTaskChanged(TaskAnnouncement task) {
        setActiveTask(task, false);
        if (!protocol.myself().isReplica()
                && protocol.topology.getFence() == null
                && !protocol.targetHandoff().isTakingOver()
                && task.state() != TaskState.COMPLETED) {
            protocol.handoffHost.announce(task);
        }
    }

    /** Applies the state of a task that this replica's primary has announced. */
    public void onPrimaryTask(TaskAnnouncement task) {
        setActiveTask(task, true);
        protocol.sourceHandoff().onAnnouncement(task);
        protocol.targetHandoff().onAnnouncement(task);
    }

    /** Called on a replica after a full sync or a flush. Its primary repeats what still applies. */
    public void onKeysReplaced() {
        onKeysDeleted(Slots.range(0, HashSlots.COUNT - 1));
        protocol.topology.setFence(null);
    }

    /** Called on a replica whose keys in {@code slots} its primary has trimmed. */
    public void onKeysDeleted(Slots slots) {
        protocol.targetHandoff().onKeysDeleted(slots);
        if (activeSlots.intersects(slots)) {
            activeSlots = Slots.NONE;
        }
        protocol.topology.setTransferSlots(protocol.topology.getTransferSlots().minus(slots));
    }

    private void setActiveTask(TaskAnnouncement task, boolean isInherited) {
        isTaskInherited = isInherited;
        activeSlots = task.state().hasEnded() ? Slots.NONE : task.transfer().slots();
        trimmedSlots = trimmedSlots.minus(activeSlots);
        protocol.topology.setTransferSlots(protocol.topology.getTransferSlots().plus(activeSlots));
    }

    /**
     * Returns the slots whose keys are left over from an ended task, and have yet to be trimmed.
     */
    public Slots getUntrimmedSlots() {
        Slots slots = protocol.topology.getTransferSlots();
        return slots.isEmpty() || protocol.myself().isReplica()
                ? Slots.NONE
                : slots.minus(protocol.myself().slots())
                        .minus(isTaskInherited ? Slots.NONE : activeSlots)
                        .minus(trimmedSlots);
    }

    /**
     * Returns whether a replica may still hold the keys of an import that this node no longer
     * knows, and so could complete its takeover.
     */
    public boolean hasUnconfirmedTrim() {
        return trimBarrier != null || !getUntrimmedSlots().isEmpty();
    }

    void tick() {
        Topology topology = protocol.topology;
        if (isTaskInherited != protocol.myself().isReplica()) {
            activeSlots = Slots.NONE;
        }
        if (topology.getTransferSlots().isEmpty() && trimBarrier == null) {
            return;
        }
        Slots untrimmed = getUntrimmedSlots();
        if (!untrimmed.isEmpty() && protocol.handoffHost.tryTrim(untrimmed)) {
            protocol.host.log(
                    "Detected keys in slots that do not belong to this node. Scheduling trim for slots: "
                            + untrimmed.format(' '));
            trimmedSlots = trimmedSlots.plus(untrimmed);
            trimBarrier = protocol.handoffHost.createBarrier(true);
        }
        Slots settled =
                protocol.myself()
                        .primaryOrSelf()
                        .slots()
                        .minus(activeSlots)
                        .minus(topology.getFencedSlots());
        if (trimBarrier != null
                && (protocol.myself().isReplica() || protocol.isReached(trimBarrier))) {
            settled = settled.plus(trimmedSlots);
            trimmedSlots = Slots.NONE;
            trimBarrier = null;
        }
        topology.setTransferSlots(topology.getTransferSlots().minus(settled));
    }
}
