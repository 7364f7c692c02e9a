package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.resharding.FailPoint.Channel;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.store.spi.TrimProgress;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The atomic slot migrations of a node, which runs one task at a time. Its methods throw error
 * replies.
 */
public final class SlotMigrations {
    private final MigrationContext context;
    private final ClusterProtocol protocol;
    private final ImportAttempt.Factory importAttempts;
    private final ExportChannels exportChannels;
    private final SlotTrims trims;

    /** The newest comes first. */
    private final ArrayDeque<MigrationTask> archivedTasks = new ArrayDeque<>();

    private @Nullable MigrationTask currentTask;
    private long peakInputBytes;
    private boolean wasWritable = true;

    SlotMigrations(
            MigrationContext context,
            ImportAttempt.Factory importAttempts,
            ExportChannels exportChannels,
            SlotTrims trims) {
        this.context = context;
        this.importAttempts = importAttempts;
        this.exportChannels = exportChannels;
        this.trims = trims;
        protocol = context.protocol();
    }

    public FailPoint getFailPoint() {
        return context.failPoint();
    }

    public SlotTrims getTrims() {
        return trims;
    }

    /** Returns the current task and then the archived ones. */
    public List<MigrationTask> getTasks() {
        return Stream.concat(Stream.ofNullable(currentTask), archivedTasks.stream()).toList();
    }

    /** Creates a task that imports {@code slots}, and returns its id. */
    public String startImport(Slots slots) {
        MigrationRules.checkNodeCanMigrate(protocol.topology());
        for (Slots.Range range : slots.ranges()) {
            if (currentTask instanceof ImportTask task
                    && task.transfer.slots().intersects(Slots.range(range.first(), range.last()))) {
                throw Errors.of(
                        "overlapping import exists for slot range: "
                                + range.first()
                                + "-"
                                + range.last());
            }
        }
        Node source = MigrationRules.findImportSource(protocol.topology(), slots);
        replaceFailedTask("new import requested", "another ASM task is already in progress");
        var transfer =
                new SlotTransfer(
                        NodeNames.newId(new SecureRandom()),
                        source.id(),
                        protocol.myself().id(),
                        slots);
        currentTask = new ImportTask(context, importAttempts, trims, transfer);
        return transfer.id();
    }

    /**
     * Makes {@code client} the main channel of an export of {@code slots} to the node {@code
     * targetId}.
     */
    public void acceptMainChannel(Client client, String taskId, String targetId, Slots slots) {
        if (MigrationRules.findOwner(protocol.topology(), slots) != protocol.myself()) {
            throw Errors.of("This node is not the owner of the slots");
        }
        Node target = protocol.topology().find(targetId);
        if (target == null || target.isReplica() || target == protocol.myself()) {
            throw Errors.of("Destination node " + targetId + " is not a master");
        }
        // A primary that has restarted, or is in a minority, may have been replaced.
        if (protocol.topology().getFence() != null
                || !trims.canWrite()
                || !protocol.isInMajority()
                || context.failPoint().isAt(Channel.MIGRATE_MAIN_CHANNEL, TaskState.NONE)) {
            throw new CommandException("NOTREADY Cluster is not ready to migrate slots");
        }
        var transfer = new SlotTransfer(taskId, protocol.myself().id(), targetId, slots);
        if (currentTask instanceof ExportTask task && task.transfer.equals(transfer)) {
            if (task.isRunning()) {
                task.fail("The destination has started a new attempt");
            }
            task.acceptMainChannel(client);
        } else {
            replaceFailedTask("new migration requested", "Another ASM task is already in progress");
            var task = new ExportTask(context, exportChannels, transfer);
            currentTask = task;
            task.acceptMainChannel(client);
        }
        protocol.commitChanges();
    }

    public void acceptRdbChannel(Client client, String taskId) {
        if (currentTask == null) {
            throw Errors.of("No slot migration task in progress");
        }
        if (!(currentTask instanceof ExportTask task)
                || task.state != TaskState.WAIT_RDBCHANNEL
                || !task.getId().equals(taskId)) {
            throw Errors.of("Another migration task is already in progress");
        }
        task.acceptRdbChannel(client);
    }

    public void onAck(Client client, TaskState targetState, long offset) {
        if (currentTask instanceof ExportTask task) {
            task.onAck(client, targetState, offset);
        }
    }

    private void replaceFailedTask(String reason, String busyError) {
        if (currentTask != null && currentTask.state != TaskState.FAILED) {
            throw Errors.of(busyError);
        }
        cancel(reason);
    }

    /**
     * Cancels the task {@code taskId} or, if that is null, any task. Returns how many it has
     * cancelled.
     */
    public int cancelOnRequest(@Nullable String taskId) {
        if (currentTask == null || (taskId != null && !taskId.equals(currentTask.getId()))) {
            return 0;
        }
        if (!currentTask.isCancellable()) {
            throw Errors.of(
                    "Slot migration is in handoff, only the cluster implementation can cancel it");
        }
        cancel("user request");
        protocol.commitChanges();
        return 1;
    }

    /** Cancels the current task, unless its handoff has begun. */
    public void cancel(String reason) {
        if (currentTask != null && currentTask.isCancellable()) {
            currentTask.cancel(reason);
            archiveFinalTask();
        }
    }

    /** Throws if CLUSTER SETSLOT must not be used on {@code slot}. */
    public void checkSlotIsIdle(int slot) {
        if ((currentTask != null && currentTask.transfer.slots().contains(slot))
                || protocol.topology().getFencedSlots().contains(slot)) {
            throw Errors.of(
                    "Slot "
                            + slot
                            + " is currently in an active atomic slot migration. CLUSTER SETSLOT cannot be used at this time. To perform a legacy slot migration instead, first cancel the ongoing task with CLUSTER MIGRATION CANCEL");
        }
        if (protocol.transfers().getUntrimmedSlots().contains(slot)) {
            throw Errors.of(
                    "There is a pending trim job for slot "
                            + slot
                            + ". Most probably, this is due to a failed atomic slot migration. CLUSTER SETSLOT cannot be used at this time. Please retry later once the trim job is completed.");
        }
    }

    /** Executes TRIMSLOTS. */
    public void trimSlots(Slots slots) {
        Topology topology = protocol.topology();
        if (!trims.isReplaying()) {
            slots.stream()
                    .filter(slot ->
                            topology.myself().primaryOrSelf().slots().contains(slot)
                                    || topology.importing().containsKey(slot))
                    .findFirst()
                    .ifPresent(slot -> {
                        throw Errors.of("the slot " + slot + " is served by this node");
                    });
            if (currentTask != null
                    && currentTask.isRunning()
                    && currentTask.transfer.slots().intersects(slots)) {
                throw Errors.of("the slots are being imported; use CLUSTER MIGRATION CANCEL");
            }
        }
        trims.deleteKeys(slots);
        if (isRunningReplica()) {
            protocol.transfers().onKeysDeleted(slots);
        }
    }

    /** Called after a flush or a load has replaced all keys. */
    void onKeysReplaced() {
        cancel("flush");
        if (isRunningReplica()) {
            protocol.transfers().onKeysReplaced();
        }
    }

    private boolean isRunningReplica() {
        return protocol.myself().isReplica() && trims.isStarted();
    }

    /** Called between commands, after a change of the topology. */
    public void onTopologyChanged() {
        if (currentTask != null) {
            currentTask.onTopologyChanged();
            archiveFinalTask();
        }
        Topology topology = protocol.topology();
        BitSet hiddenSlots =
                topology.getForeignSlots()
                        .minus(
                                trims.keepsLeftovers()
                                        ? protocol.transfers().getUntrimmedSlots()
                                        : Slots.NONE)
                        .toBitSet();
        topology.importing().keySet().forEach(hiddenSlots::clear);
        context.store().slots().setHiddenSlots(hiddenSlots);
    }

    /** Runs one slice of the current task, and returns whether another could follow at once. */
    boolean runSlice() {
        boolean isResumed = !wasWritable && trims.canWrite();
        wasWritable = trims.canWrite();
        if (isResumed) {
            protocol.onWritesResumed();
        }
        MigrationTask task = currentTask;
        if (task == null) {
            return false;
        }
        if (task.isRunning() && task.isCancellable() && !trims.canWrite()) {
            cancel("client pause requested");
            protocol.commitChanges();
            return true;
        }
        boolean hasMore = true;
        try {
            hasMore = task.advance();
            task.repeatAnnouncementIfDue();
        } catch (IOException e) {
            task.fail(String.valueOf(e.getMessage()));
            protocol.commitChanges();
        } catch (RuntimeException | VirtualMachineError e) {
            if (task.isRunning() && task.isCancellable()) {
                task.fail(e.toString());
            }
            throw e;
        }
        peakInputBytes = Math.max(peakInputBytes, getBufferBytes(ImportTask.class));
        archiveFinalTask();
        return hasMore;
    }

    private void archiveFinalTask() {
        if (currentTask != null && currentTask.isFinal()) {
            archivedTasks.addFirst(currentTask);
            currentTask = null;
            while (archivedTasks.size() > context.settings().maxArchivedTasks.get()) {
                archivedTasks.removeLast();
            }
        }
    }

    /** Releases the current task without a change to the topology or the replication stream. */
    void close() {
        if (currentTask != null && currentTask.isRunning()) {
            currentTask.recordError("Cancelled due to server shutdown");
            currentTask.closeAttempt();
        }
    }

    long getBufferBytes(Class<? extends MigrationTask> taskType) {
        return currentTask != null && taskType.isInstance(currentTask)
                ? currentTask.getBufferBytes()
                : 0;
    }

    long getPeakInputBytes() {
        return peakInputBytes;
    }

    /** Adds the fields of CLUSTER INFO. */
    public void addInfoFields(Map<String, Object> fields) {
        boolean hasActiveTask =
                currentTask instanceof ImportTask
                        || (currentTask != null && currentTask.isRunning());
        boolean isTrimDue =
                trims.canWrite()
                        && !trims.keepsLeftovers()
                        && !protocol.transfers().getUntrimmedSlots().isEmpty();
        TrimProgress trim = context.store().slots().getTrimProgress();
        String prefix = "cluster_slot_migration_";
        fields.put(prefix + "active_tasks", hasActiveTask ? 1 : 0);
        fields.put(prefix + "active_trim_running", trim.pendingJobs() + (isTrimDue ? 1 : 0));
        fields.put(prefix + "active_trim_current_job_keys", trim.currentJobKeys());
        fields.put(prefix + "active_trim_current_job_trimmed", trim.currentJobTrimmedKeys());
        fields.put(
                prefix + "stats_active_trim_started",
                trim.completedJobs() + trim.cancelledJobs() + Math.min(trim.pendingJobs(), 1));
        fields.put(prefix + "stats_active_trim_completed", trim.completedJobs());
        fields.put(prefix + "stats_active_trim_cancelled", trim.cancelledJobs());
    }
}
