package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.protocol.HandoffHost.WriteBarrier;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Slots;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of the handoff of migrated slots.
 *
 * <p>It claims the slots only when its disk and its replicas have all of their keys. If the source
 * has {@linkplain SourceHandoff fenced} them, the replicas are also told that the takeover is
 * decided, and one that is promoted completes it. So a failover cannot undo a claim.
 */
public final class TargetHandoff {
    /** The epoch for a source that has no fence, as Redis has none. */
    public static final long NO_FENCE = -1;

    /**
     * A source without a fence resumes its writes after a timeout, so the wait for the barrier is
     * short.
     */
    private static final long MAX_UNFENCED_WAIT_MILLIS = 1_000;

    private record Takeover(
            SlotTransfer transfer, long fenceEpoch, WriteBarrier barrier, long startedAt) {}

    private final ClusterProtocol protocol;
    private @Nullable Takeover takeover;

    /** On a replica: the import whose slots its primary takes, until the claim has arrived. */
    private @Nullable SlotTransfer inheritedTransfer;

    TargetHandoff(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    /**
     * Decides to take the slots of {@code transfer}, whose stream has ended. A later {@link
     * ClusterProtocol#commitChanges} takes them.
     *
     * @param fenceEpoch the epoch of the source's fence, or {@link #NO_FENCE}
     */
    public void beginTakeover(SlotTransfer transfer, long fenceEpoch) {
        if (fenceEpoch != NO_FENCE) {
            protocol.handoffHost.announce(new TaskAnnouncement(transfer, true, TaskState.TAKEOVER));
        }
        protocol.clock.refresh();
        takeover =
                new Takeover(
                        transfer,
                        fenceEpoch,
                        protocol.handoffHost.createBarrier(true),
                        protocol.clock.now());
    }

    public boolean isTakingOver() {
        return takeover != null;
    }

    /** Returns the slots that this replica takes if it is promoted. */
    Slots getInheritedSlots() {
        return inheritedTransfer == null ? Slots.NONE : inheritedTransfer.slots();
    }

    /** Applies a task of this node's primary. */
    void onAnnouncement(TaskAnnouncement announcement) {
        TaskState state = announcement.state();
        boolean isDecided =
                announcement.isImport()
                        && (state == TaskState.TAKEOVER || state == TaskState.COMPLETED);
        inheritedTransfer = isDecided ? announcement.transfer() : null;
    }

    /** Forgets an inherited takeover whose keys in {@code slots} have been deleted. */
    void onKeysDeleted(Slots slots) {
        if (getInheritedSlots().intersects(slots)) {
            inheritedTransfer = null;
        }
    }

    void advance() {
        Node myself = protocol.myself();
        if (myself.isReplica()) {
            takeover = null;
            if (getInheritedSlots().intersects(myself.primaryOrSelf().slots())) {
                inheritedTransfer = null;
            }
        } else if (inheritedTransfer != null) {
            completeInheritedTakeover(inheritedTransfer);
        } else if (takeover != null && isReady(takeover)) {
            protocol.topology.observeEpoch(takeover.fenceEpoch);
            claimSlots(takeover.transfer);
            takeover = null;
        }
    }

    private boolean isReady(Takeover pending) {
        return protocol.isReached(pending.barrier)
                || (pending.fenceEpoch == NO_FENCE
                        && protocol.clock.getMillisSince(pending.startedAt)
                                >= MAX_UNFENCED_WAIT_MILLIS);
    }

    private void completeInheritedTakeover(SlotTransfer transfer) {
        inheritedTransfer = null;
        Node source = protocol.topology.find(transfer.sourceId());
        Node target = protocol.topology.find(transfer.targetId());
        String shard = protocol.myself().shard();
        if (source == null || target == null || !target.shard().equals(shard)) {
            return;
        }
        Slots slots =
                transfer.slots()
                        .filter(slot -> {
                            Node owner = protocol.topology.getOwner(slot);
                            return owner == null
                                    || owner.shard().equals(source.shard())
                                    || owner.shard().equals(shard);
                        });
        if (!slots.isEmpty()) {
            protocol.host.log("Completing the import " + transfer.id() + " of the former primary");
            claimSlots(transfer.withSlots(slots));
        }
    }

    private void claimSlots(SlotTransfer transfer) {
        Topology topology = protocol.topology;
        topology.raiseConfigEpoch(protocol.myself(), topology.nextEpoch());
        topology.assign(transfer.slots(), protocol.myself());
        protocol.handoffHost.announce(new TaskAnnouncement(transfer, true, TaskState.COMPLETED));
        protocol.bus.schedulePongBroadcast();
    }
}
