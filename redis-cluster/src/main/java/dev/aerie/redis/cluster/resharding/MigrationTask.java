package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.state.TaskState;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** One node's part in an atomic slot migration. It may take several attempts. */
public abstract sealed class MigrationTask permits ImportTask, ExportTask {
    /** Replicas get the state again at this interval, since a full sync does not carry it. */
    private static final long ANNOUNCEMENT_MILLIS = 1_000;

    private static final double MAX_UNFINISHED_PERCENT = 99.99;

    final MigrationContext context;
    SlotTransfer transfer;
    TaskState state = TaskState.NONE;
    TaskState rdbChannelState = TaskState.NONE;
    String lastError = "";
    long retryCount;
    long writePauseMillis;
    boolean isSnapshotComplete;
    long totalKeys;

    /** The bytes of the write stream that the source has produced, as far as this node knows. */
    long sourceOffset;

    /** The bytes of the write stream that the target has applied, as far as this node knows. */
    long targetOffset;

    private final long createTime;
    private long startTime = -1;
    private long endTime = -1;
    private long lastAnnouncementMillis;

    MigrationTask(MigrationContext context, SlotTransfer transfer) {
        this.context = context;
        this.transfer = transfer;
        createTime = context.clock().unixMillis();
    }

    public String getId() {
        return transfer.id();
    }

    /**
     * Runs one slice, and returns whether another could follow at once. An exception fails the
     * attempt.
     */
    abstract boolean advance() throws IOException;

    /** Ends the task if the topology has completed it or made it pointless. */
    abstract void onTopologyChanged();

    /** Returns false once the other node may take or give up the slots at any time. */
    abstract boolean isCancellable();

    abstract long getProcessedKeys();

    /** Returns the bytes of the write stream that wait on this node. */
    abstract long getBufferBytes();

    /** Closes the connections and buffers of the current attempt. */
    abstract void closeAttempt();

    boolean isRunning() {
        return state != TaskState.NONE && !state.hasEnded();
    }

    /** Returns whether the task will never run again. */
    boolean isFinal() {
        return state == TaskState.COMPLETED || state == TaskState.CANCELED;
    }

    final void beginAttempt(TaskState firstState) {
        retryCount += startTime < 0 ? 0 : 1;
        startTime = context.clock().unixMillis();
        state = firstState;
        rdbChannelState = TaskState.NONE;
        isSnapshotComplete = false;
        totalKeys = sourceOffset = targetOffset = 0;
        context.log()
                .notice(
                        describe()
                                + " started: slots="
                                + transfer.slots().format(' ')
                                + ", src="
                                + transfer.sourceId()
                                + ", dest="
                                + transfer.targetId());
        announce(state);
    }

    final void repeatAnnouncementIfDue() {
        if (isRunning()
                && isCancellable()
                && context.getMonotonicMillis() - lastAnnouncementMillis >= ANNOUNCEMENT_MILLIS) {
            announce(state);
        }
    }

    private void announce(TaskState announcedState) {
        lastAnnouncementMillis = context.getMonotonicMillis();
        context.protocol().transfers().onTaskChanged(createAnnouncement(announcedState));
    }

    private TaskAnnouncement createAnnouncement(TaskState announcedState) {
        return new TaskAnnouncement(transfer, this instanceof ImportTask, announcedState);
    }

    final void recordError(String cause) {
        lastError = cause + " (state: " + state + ", rdb_channel_state: " + rdbChannelState + ")";
        context.log()
                .warning(
                        describe()
                                + " failed: slots="
                                + transfer.slots().format(' ')
                                + ", err="
                                + lastError);
    }

    /** Ends the current attempt. */
    final void fail(String cause) {
        recordError(cause);
        end(TaskState.FAILED);
    }

    final void cancel(String reason) {
        recordError("Cancelled due to " + reason);
        end(TaskState.CANCELED);
    }

    final void complete() {
        lastError = "";
        context.log().notice(describe() + " completed for slots: " + transfer.slots().format(' '));
        end(TaskState.COMPLETED);
    }

    private void end(TaskState outcome) {
        boolean wasRunning = isRunning();
        closeAttempt();
        state = outcome;
        endTime = isFinal() ? context.clock().unixMillis() : -1;
        if (wasRunning) {
            announce(outcome == TaskState.COMPLETED ? outcome : TaskState.FAILED);
        }
    }

    final String describe() {
        return (this instanceof ImportTask ? "Import" : "Migrate") + " task " + transfer.id();
    }

    /** Returns the fields of CLUSTER MIGRATION STATUS. */
    public Map<String, Object> getStatus() {
        boolean isCompleted = state == TaskState.COMPLETED;
        long processedKeys = isSnapshotComplete ? totalKeys : getProcessedKeys();
        double appliedPercent =
                Math.min(computePercent(targetOffset, sourceOffset), MAX_UNFINISHED_PERCENT);
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", transfer.id());
        fields.put("slots", transfer.slots().format(' '));
        fields.put("source", transfer.sourceId());
        fields.put("dest", transfer.targetId());
        fields.put("operation", createAnnouncement(state).getOperation());
        fields.put("state", state);
        fields.put("last_error", lastError);
        fields.put("retries", retryCount);
        fields.put("create_time", createTime);
        fields.put("start_time", startTime);
        fields.put("end_time", endTime);
        fields.put("write_pause_ms", writePauseMillis);
        fields.put("phase", isSnapshotComplete ? "incremental" : "snapshot");
        fields.put(
                "snapshot_progress_perc",
                isSnapshotComplete ? 100.0 : computePercent(processedKeys, totalKeys));
        fields.put(
                "incremental_progress_perc",
                isCompleted ? 100.0 : isSnapshotComplete ? appliedPercent : 0.0);
        fields.put("snapshot_total_keys", totalKeys);
        fields.put("snapshot_processed_keys", processedKeys);
        fields.put(
                "incremental_lag_bytes",
                isCompleted ? 0 : Math.max(sourceOffset - targetOffset, 0));
        return fields;
    }

    private static double computePercent(long part, long whole) {
        return whole == 0 ? 0 : Math.min(100.0 * part / whole, 100);
    }
}
