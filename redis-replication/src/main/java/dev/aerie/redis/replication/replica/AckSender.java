package dev.aerie.redis.replication.replica;

import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.persistence.aof.AppendOnlyFile;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Sends REPLCONF ACK with the applied offset, and FACK with the offset synced to the AOF. */
final class AckSender {
    /** A replication offset, and the local log's offset at the same time. */
    private record OffsetPair(long streamOffset, long logOffset) {}

    private static final int MAX_OFFSET_PAIRS = 1024;

    private final AppendOnlyFile appendOnly;
    private final Propagation propagation;
    private final ReplicationHistory history;

    private final ArrayDeque<OffsetPair> unsyncedOffsets = new ArrayDeque<>();
    private @Nullable OffsetPair pendingAck;
    private boolean requested;
    private long syncedOffset = -1;

    AckSender(ReplicationHistory history, AppendOnlyFile appendOnly, Propagation propagation) {
        this.appendOnly = appendOnly;
        this.propagation = propagation;
        this.history = history;
    }

    void requestAck() {
        requested = true;
    }

    /** Clears the state for a new link, whose offsets may belong to another replication id. */
    void reset() {
        unsyncedOffsets.clear();
        pendingAck = null;
        syncedOffset = -1;
        updateSyncedOffset();
        requestAck();
    }

    /** Like any reply, an acknowledgement waits until this server's own log holds the writes. */
    void sendIfDue(PrimarySocket socket) {
        updateSyncedOffset();
        if (!requested) {
            return;
        }
        PropagationSink laggingSink = propagation.commit();
        if (laggingSink == null) {
            sendAck(socket, history.getOffset());
            requested = false;
            pendingAck = null;
            return;
        }
        if (pendingAck != null && pendingAck.logOffset <= laggingSink.safeOffset()) {
            sendAck(socket, pendingAck.streamOffset);
            pendingAck = null;
        }
        if (pendingAck == null) {
            pendingAck = new OffsetPair(history.getOffset(), laggingSink.offset());
        }
    }

    private void updateSyncedOffset() {
        if (!appendOnly.isEnabled()) {
            unsyncedOffsets.clear();
            syncedOffset = -1;
            return;
        }
        long offset = history.getOffset();
        if (offset
                > (unsyncedOffsets.isEmpty()
                        ? syncedOffset
                        : unsyncedOffsets.getLast().streamOffset)) {
            if (unsyncedOffsets.size() == MAX_OFFSET_PAIRS) {
                unsyncedOffsets.removeLast();
            }
            unsyncedOffsets.add(new OffsetPair(offset, appendOnly.getOffset()));
        }
        while (!unsyncedOffsets.isEmpty()
                && unsyncedOffsets.element().logOffset <= appendOnly.getSyncedOffset()) {
            syncedOffset = unsyncedOffsets.remove().streamOffset;
            requested = true;
        }
    }

    private void sendAck(PrimarySocket socket, long offset) {
        if (syncedOffset < 0) {
            socket.sendCommand("REPLCONF", "ACK", Long.toString(offset));
        } else {
            socket.sendCommand(
                    "REPLCONF", "ACK", Long.toString(offset), "FACK", Long.toString(syncedOffset));
        }
    }
}
