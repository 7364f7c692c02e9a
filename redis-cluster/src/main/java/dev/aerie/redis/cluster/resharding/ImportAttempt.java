package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.cluster.protocol.HandoffHost.WriteBarrier;
import dev.aerie.redis.cluster.protocol.TargetHandoff;
import dev.aerie.redis.cluster.resharding.FailPoint.Channel;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.wire.MessageDecoder;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.persistence.disk.Spool;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.replication.replica.PrimaryInputBuffer;
import dev.aerie.redis.store.key.HashSlots;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of an import. It applies the snapshot while it spools the source's writes, then
 * applies those, and acknowledges them until their stream ends.
 */
final class ImportAttempt {
    /** Creates the parts of an attempt. */
    record Factory(
            NodeChannel.Factory channels, Supplier<ImportApplier> appliers, SpoolFactory spools) {}

    private static final int SLICE_BYTES = 64 * 1024;

    /** With {@code key-load-delay}, this much of the write stream takes one delay. */
    private static final int DELAYED_SLICE_BYTES = 16 * 1024;

    private static final long SPOOL_MEMORY_BYTES = 16 << 20;
    private static final long ACK_MILLIS = 100;

    private final MigrationTask task;
    private final MigrationContext context;
    private final ImportHandshake handshake;
    private final ImportApplier applier;
    private final Spool spool;
    private final PrimaryInputBuffer streamInput = new PrimaryInputBuffer();
    private final Pacer pacer;

    /**
     * Holds back the ACK that starts the handoff, until the disk and the replicas have caught up
     * too.
     */
    private @Nullable WriteBarrier catchUpBarrier;

    private boolean hasStreamCommands;
    private boolean hasStreamEnded;
    private boolean hasLoggedBufferLimit;
    private long fenceEpoch = TargetHandoff.NO_FENCE;
    private long ackedOffset = -1;
    private long lastAckMillis;

    ImportAttempt(MigrationTask task, Factory factory, Node source) {
        this.task = task;
        context = task.context;
        handshake = new ImportHandshake(task, factory.channels, source);
        applier = factory.appliers.get();
        spool = factory.spools.createSpool(SPOOL_MEMORY_BYTES);
        pacer = new Pacer(context.clock());
    }

    /** Returns whether all of the source's writes have been applied. */
    boolean hasStreamEnded() {
        return hasStreamEnded;
    }

    long getFenceEpoch() {
        return fenceEpoch;
    }

    long getBufferBytes() {
        return Math.min(spool.size(), SPOOL_MEMORY_BYTES) + streamInput.size();
    }

    /** Runs one slice, and returns whether another could follow at once. */
    boolean advance() throws IOException {
        context.failPoint().check(Channel.IMPORT_MAIN_CHANNEL, task.state);
        return switch (task.state) {
            case ACCUMULATE_BUFFER ->
                    applySnapshot(handshake.getRdbChannel(), handshake.getMainChannel());
            case STREAMING_BUFFER, WAIT_STREAM_EOF -> applyStream(handshake.getMainChannel());
            default -> handshake.advance();
        };
    }

    private boolean applySnapshot(NodeChannel rdbChannel, NodeChannel mainChannel)
            throws IOException {
        context.failPoint().check(Channel.IMPORT_RDB_CHANNEL, task.rdbChannelState);
        spoolInput(mainChannel);
        mainChannel.checkAlive(Long.MAX_VALUE);
        boolean hasMore = applySlice(rdbChannel.input(), SLICE_BYTES);
        if (task.isSnapshotComplete) {
            rdbChannel.close();
            task.rdbChannelState = TaskState.COMPLETED;
            task.state = TaskState.STREAMING_BUFFER;
            mainChannel.setReadPaused(true); // restarts its timeout
            mainChannel.setReadPaused(false);
            return true;
        }
        rdbChannel.setReadPaused(hasMore);
        if (!hasMore) {
            rdbChannel.checkAlive(context.replication().getTimeoutMillis());
        }
        return hasMore;
    }

    private boolean applyStream(NodeChannel channel) throws IOException {
        spoolInput(channel);
        long delayNanos = context.settings().getLoadDelayNanos();
        boolean isDue = (hasStreamCommands || spool.size() > 0) && pacer.tryStep(delayNanos);
        if (isDue) {
            if (!hasStreamCommands) {
                streamInput.fill(spool);
                applyBufferLimit(channel);
            }
            int sizeBefore = streamInput.size();
            hasStreamCommands =
                    applySlice(streamInput, delayNanos > 0 ? DELAYED_SLICE_BYTES : SLICE_BYTES);
            task.targetOffset += sizeBefore - streamInput.size();
        }
        if (hasStreamEnded) {
            return true;
        }
        boolean hasBacklog = hasStreamCommands || spool.size() > 0;
        if (!hasBacklog && task.state == TaskState.STREAMING_BUFFER) {
            task.state = TaskState.WAIT_STREAM_EOF;
            catchUpBarrier = context.host().createBarrier(true);
            return true;
        }
        if (!hasBacklog) {
            channel.checkAlive(context.replication().getTimeoutMillis());
        }
        sendAckIfDue(channel);
        return hasBacklog && isDue;
    }

    private boolean applySlice(PrimaryInputBuffer input, int maxBytes) throws IOException {
        if (input.size() == 0) {
            return false;
        }
        if (context.replication().hasTooFewGoodReplicas()) {
            throw new IOException(
                    "Slot migration import failed: NOREPLICAS Not enough good replicas to write.");
        }
        return applier.applySlice(input, maxBytes, this::processControl);
    }

    private void spoolInput(NodeChannel channel) throws IOException {
        PrimaryInputBuffer input = channel.input();
        if (input.size() > 0) {
            spool.write(input.array(), input.start(), input.size());
            task.sourceOffset += input.size();
            input.consumeTo(input.end());
        }
        applyBufferLimit(channel);
    }

    /** Stops reading while the spool is at its limit, so that further writes wait on the source. */
    private void applyBufferLimit(NodeChannel channel) {
        long limitBytes = context.settings().importBufferLimitBytes.get();
        boolean isFull = limitBytes > 0 && spool.size() >= limitBytes;
        channel.setReadPaused(isFull);
        if (isFull && !hasLoggedBufferLimit) {
            hasLoggedBufferLimit = true;
            context.log()
                    .notice(
                            "Slots sync buffer limit has been reached: replica-full-sync-buffer-limit is "
                                    + limitBytes
                                    + " bytes, so the source buffers further writes");
        }
    }

    private void sendAckIfDue(NodeChannel channel) {
        if (catchUpBarrier != null && context.protocol().isReached(catchUpBarrier)) {
            catchUpBarrier = null;
        }
        long now = context.getMonotonicMillis();
        boolean isPeriodic = ackedOffset < 0 || now - lastAckMillis >= ACK_MILLIS;
        boolean isDue =
                task.state == TaskState.STREAMING_BUFFER
                        ? isPeriodic
                                && task.sourceOffset - task.targetOffset
                                        > context.settings().maxLagBytes.get()
                        : catchUpBarrier == null
                                && (isPeriodic || task.targetOffset != ackedOffset);
        if (isDue) {
            ackedOffset = task.targetOffset;
            lastAckMillis = now;
            channel.sendCluster(
                    List.of("SYNCSLOTS", "ACK", task.state.toString(), Long.toString(ackedOffset)));
        }
    }

    /** Applies a CLUSTER SYNCSLOTS of the source, and returns false if it ends its channel. */
    private boolean processControl(Invocation call) {
        if (call.is(2, task.isSnapshotComplete ? "STREAM-EOF" : "SNAPSHOT-EOF")) {
            hasStreamEnded = task.isSnapshotComplete;
            task.isSnapshotComplete = true;
            return false;
        }
        for (int i = 3; call.is(2, "CONF") && i + 1 < call.count(); i += 2) {
            String value = call.arg(i + 1).toLatin1();
            if (call.is(i, "SNAPSHOT-INFO")) {
                task.totalKeys = Math.max(Longs.parse(Bytes.ofLatin1(value.split(":", 2)[0])), 0);
            } else if (call.is(i, "SLOT-INFO")) {
                expectKeys(value);
            } else if (call.is(i, "CAPA") && value.startsWith(SyncSlotsMessages.FENCE_CAPABILITY)) {
                long epoch =
                        Longs.parse(
                                Bytes.ofLatin1(
                                        value.substring(
                                                SyncSlotsMessages.FENCE_CAPABILITY.length())));
                fenceEpoch =
                        epoch < 0 || epoch > MessageDecoder.MAX_EPOCH
                                ? TargetHandoff.NO_FENCE
                                : epoch;
            }
        }
        return true;
    }

    /** Applies {@code slot:keys:expiring keys}, which is only a hint. */
    private void expectKeys(String slotInfo) {
        String[] fields = slotInfo.split(":", 3);
        long slot = Longs.parse(Bytes.ofLatin1(fields[0]));
        if (fields.length > 1
                && slot >= 0
                && slot < HashSlots.COUNT
                && task.transfer.slots().contains((int) slot)) {
            context.store().slots().expectKeys((int) slot, Longs.parse(Bytes.ofLatin1(fields[1])));
        }
    }

    void close() {
        handshake.close();
        applier.close();
        try {
            spool.close();
        } catch (IOException _) {
            // Nothing in it is needed any more.
        }
    }
}
