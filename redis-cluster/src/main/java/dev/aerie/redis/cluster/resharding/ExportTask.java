package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.cluster.protocol.HandoffHost.WriteBarrier;
import dev.aerie.redis.cluster.resharding.FailPoint.Channel;
import dev.aerie.redis.cluster.state.Fence;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.core.client.Client;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The source's task, which Redis calls a migrate task. The target starts each of its attempts. */
final class ExportTask extends MigrationTask {
    /** Writes are paused only if the replicas have just answered within this time. */
    private static final long MAX_REPLICA_DELAY_MILLIS = 500;

    private final ExportChannels channels;
    private @Nullable Client mainClient;
    private @Nullable Client rdbClient;
    private @Nullable SlotWriteStream stream;
    private @Nullable SlotSnapshotSender sender;
    private @Nullable WriteBarrier replicaProbe;
    private boolean hasAck;
    private long sentKeyCount;

    // Monotonic times.
    private long startedAt;
    private long lastActivityAt;
    private long probedAt;
    private long pausedAt;

    /** When the target first reported that it has no backlog, and how long that had taken. */
    private long caughtUpAt;

    private long catchUpMillis = -1;

    ExportTask(MigrationContext context, ExportChannels channels, SlotTransfer transfer) {
        super(context, transfer);
        this.channels = channels;
    }

    void acceptMainChannel(Client client) {
        beginAttempt(TaskState.WAIT_RDBCHANNEL);
        mainClient = client;
        stream = channels.openStream(client);
        hasAck = false;
        sentKeyCount = 0;
        catchUpMillis = -1;
        startedAt = lastActivityAt = context.getMonotonicMillis();
    }

    void acceptRdbChannel(Client client) {
        rdbClient = client;
        sender = channels.openSnapshot(client, Objects.requireNonNull(stream), transfer.slots());
        totalKeys = context.countKeys(transfer.slots());
        state = rdbChannelState = TaskState.WAIT_BGSAVE_START;
    }

    void onAck(Client client, TaskState targetState, long offset) {
        if (client == mainClient) {
            hasAck = true;
            targetOffset = Math.max(targetOffset, offset);
            lastActivityAt = context.getMonotonicMillis();
            if (targetState == TaskState.WAIT_STREAM_EOF && catchUpMillis < 0) {
                caughtUpAt = lastActivityAt;
                catchUpMillis = caughtUpAt - startedAt;
            }
        }
    }

    @Override
    boolean advance() throws IOException {
        if (state == TaskState.STREAM_EOF) {
            awaitOutcome();
        }
        if (!isRunning() || state == TaskState.STREAM_EOF || stream == null || mainClient == null) {
            return false;
        }
        sourceOffset = stream.offset();
        stream.checkComplete();
        context.failPoint().check(Channel.MIGRATE_MAIN_CHANNEL, state);
        if (mainClient.is(Client.Mode.CLOSED)) {
            throw new IOException("Main channel - Connection is closed");
        }
        return switch (state) {
            case WAIT_BGSAVE_START, SEND_BULK_AND_STREAM ->
                    sendSnapshot(Objects.requireNonNull(sender), Objects.requireNonNull(rdbClient));
            case HANDOFF -> releaseStream(stream);
            default -> awaitTarget();
        };
    }

    private boolean sendSnapshot(SlotSnapshotSender snapshot, Client client) throws IOException {
        context.failPoint().check(Channel.MIGRATE_RDB_CHANNEL, state);
        state = TaskState.SEND_BULK_AND_STREAM;
        rdbChannelState = TaskState.RDBCHANNEL_TRANSFER;
        sentKeyCount = snapshot.getSentKeyCount();
        channels.snapshots().setExportProgress(sentKeyCount, totalKeys);
        if (snapshot.isComplete()) {
            channels.snapshots().setExportProgress(0, 0);
            state = TaskState.SEND_STREAM;
            rdbChannelState = TaskState.COMPLETED;
            isSnapshotComplete = true;
            lastActivityAt = context.getMonotonicMillis();
            return true;
        }
        if (client.is(Client.Mode.CLOSED)) {
            throw new IOException(
                    "RDB channel - Failed to send slots snapshot: the connection is closed");
        }
        return snapshot.advance();
    }

    private boolean awaitTarget() throws IOException {
        long now = context.getMonotonicMillis();
        if (now - lastActivityAt > context.replication().getTimeoutMillis()) {
            throw new IOException("Main channel - Connection timeout");
        }
        if (catchUpMillis >= 0
                && now - caughtUpAt
                        > Math.max(
                                context.settings().drainTimeoutMillis.get(), 2 * catchUpMillis)) {
            throw new IOException("Sync buffer drain timeout");
        }
        if (replicaProbe == null) {
            if (state != TaskState.SEND_STREAM
                    || !hasAck
                    || sourceOffset - targetOffset > context.settings().maxLagBytes.get()
                    || context.failPoint()
                            .isAt(Channel.MIGRATE_MAIN_CHANNEL, TaskState.HANDOFF_PREP)) {
                return false;
            }
            replicaProbe = context.host().createBarrier(false);
            probedAt = now;
        }
        if (!context.protocol().isReached(replicaProbe)) {
            return false;
        }
        replicaProbe = null;
        if (now - probedAt <= MAX_REPLICA_DELAY_MILLIS) {
            state = TaskState.HANDOFF;
            pausedAt = now;
            context.protocol().sourceHandoff().raiseFence(transfer);
            context.protocol().commitChanges();
        }
        return true;
    }

    private boolean releaseStream(SlotWriteStream output) throws IOException {
        if (hasPauseTimedOut()) {
            throw new IOException(describePauseTimeout());
        }
        Fence fence = context.protocol().topology().getFence();
        if (fence != null && context.protocol().sourceHandoff().tryRelease()) {
            state = TaskState.STREAM_EOF;
            output.finish(fence.configEpoch());
        }
        return false;
    }

    /** Closing the channel ends an import that still waits for the end of the stream. */
    private void awaitOutcome() {
        if (mainClient != null && hasPauseTimedOut()) {
            recordError(describePauseTimeout());
            closeAttempt();
        }
    }

    private boolean hasPauseTimedOut() {
        return context.getMonotonicMillis() - pausedAt
                >= context.settings().getPauseTimeoutMillis();
    }

    private String describePauseTimeout() {
        return "Write pause timeout during slot handoff: destination did not take ownership within "
                + context.settings().getPauseTimeoutMillis()
                + " ms.";
    }

    @Override
    void onTopologyChanged() {
        Topology topology = context.protocol().topology();
        Node target = topology.find(transfer.targetId());
        Node owner = topology.getOwner(transfer.slots().stream().findFirst().orElseThrow());
        boolean isReleased = state == TaskState.STREAM_EOF;
        if (isReleased
                && target != null
                && owner != null
                && owner != topology.myself()
                && owner.shard().equals(target.shard())) {
            writePauseMillis = context.getMonotonicMillis() - pausedAt;
            complete();
        } else if (topology.myself().isReplica()) {
            cancel("switching to replica");
        } else if (isReleased) {
            if (topology.getFence() == null) {
                fail("The destination did not take the slots");
            }
        } else if (target == null) {
            cancel("node deleted");
        } else if (!transfer.slots().minus(topology.myself().slots()).isEmpty()) {
            cancel("slots configuration updated");
        }
    }

    @Override
    boolean isCancellable() {
        return state != TaskState.STREAM_EOF;
    }

    @Override
    long getProcessedKeys() {
        return sentKeyCount;
    }

    @Override
    long getBufferBytes() {
        return stream == null ? 0 : stream.getHeldBytes();
    }

    @Override
    void closeAttempt() {
        context.protocol().sourceHandoff().abort();
        Stream.of(mainClient, rdbClient).filter(Objects::nonNull).forEach(Client::close);
        if (sender != null) {
            sender.close();
            channels.snapshots().setExportProgress(0, 0);
        }
        if (stream != null) {
            stream.close();
        }
        mainClient = rdbClient = null;
        sender = null;
        stream = null;
        replicaProbe = null;
    }
}
