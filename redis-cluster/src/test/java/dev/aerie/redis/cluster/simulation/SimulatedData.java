package dev.aerie.redis.cluster.simulation;

import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.protocol.HandoffHost;
import dev.aerie.redis.cluster.state.Fence;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A simulated node's keys, replication stream and migration tasks, around the real handoff. The
 * data is the set of writes to {@link #MOVING_SLOTS}, and survives a crash, as it does with a log.
 */
final class SimulatedData implements HandoffHost {
    static final Slots MOVING_SLOTS = Slots.range(100, 199);

    /** An element of the replication stream. */
    private sealed interface Entry {}

    private record Write(int number) implements Entry {}

    private record Trim() implements Entry {}

    private record Announcement(TaskAnnouncement task) implements Entry {}

    /** One attempt, which both of its nodes see. Its messages are ordered and delayed. */
    private static final class Attempt {
        final SlotTransfer transfer;
        final SimulatedData source;
        final SimulatedData target;
        final ArrayDeque<Runnable> messages = new ArrayDeque<>();
        TaskState sourceState = TaskState.NONE;
        TaskState targetState = TaskState.CONNECTING;

        Attempt(SlotTransfer transfer, SimulatedData source, SimulatedData target) {
            this.transfer = transfer;
            this.source = source;
            this.target = target;
        }
    }

    final Set<Integer> writes = new HashSet<>();
    private final Simulation simulation;
    private final SimulatedNode node;
    private final Map<SimulatedData, Integer> acknowledgedOffsets = new HashMap<>();
    private final List<Entry> log = new ArrayList<>();
    private Attempt attempt;

    /** Replicas inherit it. A crash replaces it, so that a full sync follows. */
    private Object streamId = new Object();

    SimulatedData(Simulation simulation, SimulatedNode node) {
        this.simulation = simulation;
        this.node = node;
    }

    TaskState getTaskState() {
        return attempt == null
                ? TaskState.NONE
                : attempt.source == this ? attempt.sourceState : attempt.targetState;
    }

    /** Returns whether a client's write to the moving slots would be executed here. */
    boolean acceptsWrites() {
        return node.isRunning()
                && node.member.isUp()
                && !node.isPaused()
                && node.node().slots().intersects(MOVING_SLOTS)
                && node.member.topology().getFence() == null;
    }

    /** Executes a write, and returns a test of whether WAIT would confirm it. */
    BooleanSupplier write(int number) {
        apply(new Write(number));
        if (getTaskState() == TaskState.SEND_STREAM) {
            Attempt current = attempt;
            send(current, () -> current.target.apply(new Write(number)));
        }
        ClusterProtocol writer = node.member;
        WriteBarrier barrier = createBarrier(false);
        int replicaCount =
                Math.max(
                        1,
                        (int)
                                node.node().replicas().stream()
                                        .filter(replica -> !replica.hasFailed())
                                        .count());
        return () -> node.member == writer && barrier.isReached(replicaCount);
    }

    void startImport(SimulatedData source) {
        var started =
                new Attempt(
                        new SlotTransfer(
                                NodeNames.newId(simulation.random),
                                source.node.node().id(),
                                node.node().id(),
                                MOVING_SLOTS),
                        source,
                        this);
        attempt = started;
        setState(TaskState.CONNECTING);
        send(started, () -> source.startExport(started));
    }

    private void startExport(Attempt started) {
        if (!acceptsWrites()) {
            started.target.cancel();
            return;
        }
        attempt = started;
        setState(TaskState.SEND_STREAM);
        send(started, () -> started.target.setState(TaskState.ACCUMULATE_BUFFER));
        List.copyOf(writes)
                .forEach(number -> send(started, () -> started.target.apply(new Write(number))));
        send(started, () -> started.target.setState(TaskState.WAIT_STREAM_EOF));
    }

    /** Ends this node's task as CLUSTER MIGRATION CANCEL does, or a broken connection. */
    void cancel() {
        TaskState state = getTaskState();
        if (node.isRunning()
                && state != TaskState.NONE
                && !state.hasEnded()
                && state != TaskState.STREAM_EOF
                && state != TaskState.TAKEOVER) {
            node.run(member -> member.sourceHandoff().abort());
            setState(TaskState.FAILED);
        }
    }

    void onCrash() {
        if (attempt != null) {
            recordState(TaskState.FAILED);
        }
        attempt = null;
        acknowledgedOffsets.clear();
        streamId = new Object();
    }

    /** Takes one step of replication and of the task. */
    void step() {
        if (node.isRunning()) {
            replicate();
        }
        if (node.isRunning() && attempt != null && !getTaskState().hasEnded()) {
            if (node.node().isReplica()) {
                setState(TaskState.CANCELED);
            } else if (attempt.source == this) {
                stepExport(attempt);
            } else {
                stepImport(attempt);
            }
        }
    }

    private void stepExport(Attempt current) {
        Fence fence = node.member.topology().getFence();
        if (current.sourceState == TaskState.STREAM_EOF) {
            if (fence == null) {
                setState(
                        node.node().slots().intersects(MOVING_SLOTS)
                                ? TaskState.FAILED
                                : TaskState.COMPLETED);
            }
        } else if (current.targetState.hasEnded() && isConnected(current.target)) {
            cancel();
        } else if (current.sourceState == TaskState.SEND_STREAM) {
            if (current.targetState == TaskState.WAIT_STREAM_EOF && isConnected(current.target)) {
                current.sourceState = TaskState.HANDOFF;
                node.run(member -> member.sourceHandoff().raiseFence(current.transfer));
            }
        } else if (fence != null && node.member.sourceHandoff().tryRelease()) {
            current.sourceState = TaskState.STREAM_EOF;
            send(
                    current,
                    () -> {
                        current.targetState = TaskState.TAKEOVER;
                        current.target.node.run(member ->
                                member.targetHandoff()
                                        .beginTakeover(current.transfer, fence.configEpoch()));
                    });
        }
    }

    private void stepImport(Attempt current) {
        if (current.targetState == TaskState.TAKEOVER) {
            node.run(_ -> {});
            if (node.isRunning() && !node.member.targetHandoff().isTakingOver()) {
                setState(TaskState.COMPLETED);
            }
        } else if (isConnected(current.source) && !current.messages.isEmpty()) {
            // What a source has sent can still arrive after its crash.
            for (int count = simulation.random.nextInt(30);
                    count > 0 && !current.messages.isEmpty() && !current.targetState.hasEnded();
                    count--) {
                current.messages.remove().run();
            }
        } else if (isConnected(current.source) && current.sourceState.hasEnded()) {
            cancel();
        }
    }

    private static void send(Attempt current, Runnable message) {
        current.messages.add(message);
    }

    private boolean isConnected(SimulatedData other) {
        return node.partitionId == other.node.partitionId;
    }

    private void setState(TaskState state) {
        recordState(state);
        var task =
                new TaskAnnouncement(
                        attempt.transfer,
                        attempt.target == this,
                        state == TaskState.CANCELED ? TaskState.FAILED : state);
        node.run(member -> member.transfers().onTaskChanged(task));
    }

    private void recordState(TaskState state) {
        if (attempt.source == this) {
            attempt.sourceState = state;
        } else {
            attempt.targetState = state;
        }
    }

    /** Receives some of the primary's stream, or all of its data if the histories differ. */
    private void replicate() {
        Node primaryNode = node.node().primary();
        SimulatedData primary =
                primaryNode == null ? null : simulation.findNode(primaryNode.address().ip()).data;
        if (primary == null
                || !primary.node.isRunning()
                || !isConnected(primary)
                || simulation.random.nextInt(3) > 0) {
            return;
        }
        if (streamId != primary.streamId
                || log.size() > primary.log.size()
                || (!log.isEmpty() && log.getLast() != primary.log.get(log.size() - 1))) {
            writes.clear();
            writes.addAll(primary.writes);
            streamId = primary.streamId;
            log.clear();
            log.addAll(primary.log);
            node.run(member -> member.transfers().onKeysReplaced());
        }
        primary.acknowledgedOffsets.put(this, log.size());
        for (int count = simulation.random.nextInt(60);
                count > 0 && log.size() < primary.log.size() && node.isRunning();
                count--) {
            Entry entry = primary.log.get(log.size());
            apply(entry);
            if (entry instanceof Announcement(TaskAnnouncement task)) {
                node.run(member -> member.transfers().onPrimaryTask(task));
            } else if (entry instanceof Trim) {
                node.run(member -> member.transfers().onKeysDeleted(MOVING_SLOTS));
            }
        }
    }

    private void apply(Entry entry) {
        log.add(entry);
        if (entry instanceof Write(int number)) {
            writes.add(number);
        } else if (entry instanceof Trim) {
            writes.clear();
        }
    }

    @Override
    public void announce(TaskAnnouncement announcement) {
        apply(new Announcement(TaskAnnouncement.parse(announcement.format())));
    }

    @Override
    public WriteBarrier createBarrier(boolean includesDisk) {
        int offset = log.size();
        Entry last = offset == 0 ? null : log.getLast();
        return replicaCount ->
                (last == null || (log.size() >= offset && log.get(offset - 1) == last))
                        && acknowledgedOffsets.values().stream()
                                        .filter(acknowledged -> acknowledged >= offset)
                                        .count()
                                >= replicaCount;
    }

    @Override
    public void queryImport(Node target, String taskId, Consumer<Boolean> callback) {
        SimulatedData asked = simulation.findNode(target.address().ip()).data;
        ClusterProtocol asker = node.member;
        simulation.scheduler.after(
                simulation.delay(),
                () -> {
                    boolean hasEnded =
                            asked.node.isRunning()
                                    && isConnected(asked)
                                    && asked.hasImportEnded(taskId);
                    simulation.scheduler.after(
                            simulation.delay(),
                            () -> {
                                if (node.member == asker) {
                                    node.run(_ -> callback.accept(hasEnded));
                                }
                            });
                });
    }

    private boolean hasImportEnded(String taskId) {
        return (attempt != null && attempt.transfer.id().equals(taskId))
                ? !attempt.targetState.mayTakeOver()
                : !node.member.transfers().hasUnconfirmedTrim();
    }

    @Override
    public boolean tryTrim(Slots slots) {
        apply(new Trim());
        return true;
    }

    void deleteKeys(Slots slots) {
        if (slots.intersects(MOVING_SLOTS)) {
            apply(new Trim());
        }
    }
}
