package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.protocol.HandoffHost.WriteBarrier;
import dev.aerie.redis.cluster.state.Fence;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The source's side of the handoff of migrated slots.
 *
 * <p>The target may take the slots at any time after the end of their stream. So the source first
 * saves a {@link Fence}, and waits until its replicas have it. From then on no node of its shard
 * accepts a write to the slots, even after a restart or a failover, until it knows the outcome:
 * either the target's claim arrives, or the target reports that its import has ended and then sends
 * a heartbeat without that claim. No timeout lifts the fence.
 */
public final class SourceHandoff {
    private static final long QUERY_INTERVAL_MILLIS = 300;

    private final ClusterProtocol protocol;

    /**
     * Set while the fence is this process's own, and the end of the stream has not been released.
     */
    private @Nullable WriteBarrier fenceBarrier;

    /** The identity of the running query, whose answer is ignored once this has changed. */
    private @Nullable Object runningQuery;

    /** The node whose import has ended, and whose next PONG shows whether it has the slots. */
    private @Nullable Node probedNode;

    private long nextQueryAt;

    SourceHandoff(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    /** Fences the slots of {@code transfer}. The caller must commit the change. */
    public void raiseFence(SlotTransfer transfer) {
        setFence(new Fence(transfer, protocol.myself().configEpoch()));
        protocol.handoffHost.announce(new TaskAnnouncement(transfer, false, TaskState.HANDOFF));
        fenceBarrier = protocol.handoffHost.createBarrier(false);
    }

    /**
     * Returns whether the end of the stream may be sent. From then on {@link #abort} does nothing.
     */
    public boolean tryRelease() {
        if (fenceBarrier == null || !protocol.isReached(fenceBarrier)) {
            return false;
        }
        fenceBarrier = null;
        protocol.clock.refresh();
        nextQueryAt = protocol.clock.now() + QUERY_INTERVAL_MILLIS;
        return true;
    }

    /** Lifts a fence that has not been {@linkplain #tryRelease released}. */
    public void abort() {
        if (fenceBarrier != null) {
            liftFence(TaskState.FAILED);
        }
    }

    /** Applies a task of this node's primary. */
    void onAnnouncement(TaskAnnouncement announcement) {
        boolean isExport = !announcement.isImport();
        if (isExport && announcement.state() == TaskState.HANDOFF) {
            setFence(
                    new Fence(
                            announcement.transfer(),
                            protocol.myself().primaryOrSelf().configEpoch()));
        } else if (!isExport || announcement.state() != TaskState.COMPLETED) {
            setFence(null); // after a completion, it stays until the target's claim has arrived
        }
    }

    /** Removes from the fence the slots that have left this shard. */
    void advance() {
        Fence fence = protocol.topology.getFence();
        if (fence == null) {
            return;
        }
        Node myself = protocol.myself();
        if (myself.isReplica()) {
            fenceBarrier = null;
        }
        Slots remaining =
                myself.isReplica()
                        ? fence.slots().minus(protocol.topology.getForeignSlots())
                        : fence.slots().filter(myself.slots()::contains);
        if (remaining.isEmpty()) {
            liftFence(TaskState.COMPLETED);
        } else if (remaining.size() < fence.slots().size()) {
            protocol.topology.setFence(
                    new Fence(fence.transfer().withSlots(remaining), fence.configEpoch()));
        }
    }

    void tick() {
        Fence fence = protocol.topology.getFence();
        if (fence == null || protocol.myself().isReplica() || fenceBarrier != null) {
            return;
        }
        Node target = findTargetPrimary(fence);
        if (target == null || target == protocol.myself()) {
            liftFence(TaskState.FAILED);
        } else if (runningQuery == null
                && protocol.clock.now() >= nextQueryAt
                && target.hasAddress()) {
            // A replica that has had a full sync meanwhile lacks the fence.
            protocol.handoffHost.announce(
                    new TaskAnnouncement(fence.transfer(), false, TaskState.HANDOFF));
            var query = new Object();
            runningQuery = query;
            protocol.handoffHost.queryImport(
                    target,
                    fence.transfer().id(),
                    hasEnded -> {
                        if (runningQuery == query) {
                            onAnswer(target, hasEnded);
                        }
                    });
        }
    }

    /** Returns the primary of the target's shard, or null if the target has been forgotten. */
    private @Nullable Node findTargetPrimary(Fence fence) {
        Node target = protocol.topology.find(fence.transfer().targetId());
        return target == null
                ? null
                : protocol.topology.nodes().stream()
                        .filter(node -> !node.isReplica() && node.shard().equals(target.shard()))
                        .max(Comparator.comparingLong(Node::configEpoch))
                        .orElse(target);
    }

    private void onAnswer(Node target, boolean hasEnded) {
        runningQuery = null;
        protocol.clock.refresh();
        nextQueryAt = protocol.clock.now() + QUERY_INTERVAL_MILLIS;
        if (hasEnded && probedNode != target && protocol.topology.find(target.id()) == target) {
            probedNode = target;
            // A PONG on the old link could have been sent before the import ended.
            protocol.bus.close(target.linkState().outbound);
            protocol.bus.connect(target, MessageType.PING);
        }
    }

    /** Called after the claim in a PONG of {@code sender} has been applied. */
    void onPong(Node sender) {
        if (sender == probedNode) {
            probedNode = null;
            advance();
            Fence fence = protocol.topology.getFence();
            if (fence != null
                    && !protocol.myself().isReplica()
                    && !sender.isReplica()
                    && findTargetPrimary(fence) == sender) {
                liftFence(TaskState.FAILED);
            }
        }
    }

    private void liftFence(TaskState outcome) {
        Fence fence = protocol.topology.getFence();
        setFence(null);
        if (fence != null && !protocol.myself().isReplica()) {
            protocol.handoffHost.announce(new TaskAnnouncement(fence.transfer(), false, outcome));
            protocol.bus.schedulePongBroadcast();
        }
    }

    private void setFence(@Nullable Fence fence) {
        protocol.topology.setFence(fence);
        fenceBarrier = null;
        runningQuery = null;
        probedNode = null;
    }
}
