package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Sends the keys of the moving slots, as one short snapshot for each group of slots. A slot's
 * writes are streamed only from its own snapshot on, and a save or a full sync can run between two
 * groups.
 */
final class SlotSnapshotSender {
    private static final int MAX_GROUP_KEYS = 2_000;

    /**
     * Groups grow from this size, since the first ones run before the JIT has compiled their code.
     */
    private static final int FIRST_GROUP_KEYS = 64;

    /** What a slot's own message and index cost a group, in keys. */
    private static final int SLOT_COST_KEYS = 4;

    private static final long KEEPALIVE_MILLIS = 1_000;

    private final MigrationContext context;
    private final SnapshotManager snapshots;
    private final SlotWriteStream stream;
    private final Connection connection;
    private final SlotSnapshotOutput output;
    private final BitSet remainingSlots;
    private final Pacer pacer;
    private int groupKeyLimit = FIRST_GROUP_KEYS;
    private boolean isEndQueued;
    private long lastActivityMillis;
    private long lastSentBytes;

    SlotSnapshotSender(
            MigrationContext context,
            SnapshotManager snapshots,
            SpoolFactory spools,
            SlotWriteStream stream,
            Connection connection,
            Slots slots) {
        this.context = context;
        this.snapshots = snapshots;
        this.stream = stream;
        this.connection = connection;
        output = new SlotSnapshotOutput(spools);
        remainingSlots = slots.toBitSet();
        pacer = new Pacer(context.clock());
        lastActivityMillis = context.getMonotonicMillis();
        connection.setOutputSource(output);
    }

    /**
     * Sends what precedes the keys. {@code libraries} is a payload of FUNCTION DUMP, if there are
     * any.
     */
    void sendPreamble(long keyCount, @Nullable ByteSource libraries) {
        output.addCommand(
                SyncSlotsMessages.encode("CONF", "SNAPSHOT-INFO", Long.toString(keyCount)));
        if (libraries != null) {
            var command = new CommandBuffer();
            command.begin("FUNCTION").add("RESTORE").add(libraries).add("REPLACE");
            output.addCommand(command);
        }
    }

    long getSentKeyCount() {
        return output.getReleasedKeyCount();
    }

    /** Returns whether all of the snapshot has been written to the socket. */
    boolean isComplete() {
        return isEndQueued && output.getUnsentBytes() == 0;
    }

    /** Starts the next group if it is due, and returns whether more work could follow at once. */
    boolean advance() throws IOException {
        output.checkComplete();
        boolean canContinue = !isEndQueued && !output.isScanning() && output.hasCapacity();
        if (canContinue && remainingSlots.isEmpty()) {
            output.addPause();
            output.addCommand(SyncSlotsMessages.encode("SNAPSHOT-EOF"));
            isEndQueued = true;
        } else if (canContinue && snapshots.isIdle()) {
            beginGroup();
        } else {
            canContinue = false;
        }
        while (output.hasPause() && pacer.tryStep(context.settings().getSaveDelayNanos())) {
            output.releaseKey();
        }
        checkProgress();
        if (output.getReadyBytes() > 0) {
            connection.markPending();
            return !connection.isAwaitingWritable();
        }
        return canContinue;
    }

    private void beginGroup() {
        var group = new BitSet();
        for (long keyCount = 0; keyCount < groupKeyLimit && !remainingSlots.isEmpty(); ) {
            int slot = remainingSlots.nextSetBit(0);
            remainingSlots.clear(slot);
            group.set(slot);
            long slotKeyCount = context.store().database(0).countKeysInSlot(slot);
            if (slotKeyCount > 0) {
                output.addCommand(
                        SyncSlotsMessages.encode(
                                "CONF", "SLOT-INFO", slot + ":" + slotKeyCount + ":0"));
            }
            keyCount += slotKeyCount + SLOT_COST_KEYS;
        }
        groupKeyLimit = Math.min(groupKeyLimit + groupKeyLimit / 16, MAX_GROUP_KEYS);
        stream.includeSlots(group);
        output.beginScan(context.settings().getSaveDelayNanos() > 0);
        context.store().beginSlotSnapshot(group, output);
    }

    private void checkProgress() throws IOException {
        long now = context.getMonotonicMillis();
        if (connection.getSentBytes() != lastSentBytes
                || (output.hasPause() && output.getReadyBytes() == 0)) {
            lastSentBytes = connection.getSentBytes();
            lastActivityMillis = now;
        } else if (output.getReadyBytes() > 0) {
            if (now - lastActivityMillis > context.replication().getTimeoutMillis()) {
                throw new IOException(
                        "RDB channel - Failed to send slots snapshot: no progress within repl-timeout");
            }
        } else if (!output.isScanning()
                && !isEndQueued
                && now - lastActivityMillis >= KEEPALIVE_MILLIS) {
            lastActivityMillis = now;
            output.addCommand(SyncSlotsMessages.encode("CONF", "CAPA", "keepalive"));
        }
    }

    void close() {
        if (output.isScanning()) {
            context.store().cancelSnapshot();
        }
        output.close();
    }
}
