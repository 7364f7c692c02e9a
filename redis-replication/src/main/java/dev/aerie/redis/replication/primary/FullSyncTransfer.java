package dev.aerie.redis.replication.primary;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.SpooledOutput;
import dev.aerie.redis.persistence.snapshot.SnapshotJob;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.persistence.snapshot.SnapshotTarget;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends one snapshot to the replicas that were waiting for it when it began. */
final class FullSyncTransfer implements SnapshotTarget {
    /**
     * The scan stays this far ahead of the fastest replica. Slower replicas' data spills to disk.
     */
    private static final long MAX_BUFFERED_BYTES = 1 << 20;

    private final Wakeup wakeLoop;
    private final Log log;
    private final ReplicationHistory history;
    private final ReplconfOptions options;
    private final FullSyncScheduler scheduler;

    private final String eofMark = ReplicationHistory.generateId();
    private final List<Replica> receivers = new ArrayList<>();
    private final List<SpooledOutput> rdbBuffers = new ArrayList<>();
    private final List<SpooledOutput> disklessBuffers = new ArrayList<>();
    private final SnapshotJob snapshotJob;
    private boolean started;
    private long writtenBytes;

    FullSyncTransfer(
            FullSyncScheduler scheduler,
            ReplconfOptions options,
            ReplicationHistory history,
            SnapshotManager snapshots,
            Wakeup wakeLoop,
            Log log) {
        this.wakeLoop = wakeLoop;
        this.log = log;
        this.history = history;
        this.options = options;
        this.scheduler = scheduler;

        snapshotJob =
                snapshots.requestSnapshot(
                        FilteredEncoder.wrap(
                                snapshots.createRdbEncoderFactory(options.getFlavour()), options),
                        this);
    }

    /** Returns whether this transfer will include the waiting {@code replica}. */
    boolean willServe(Replica replica) {
        return !started && options.canShareSnapshotWith(replica.options());
    }

    void cancelIfUnused() {
        if (started
                && receivers.stream()
                        .allMatch(replica -> replica.client().is(Client.Mode.CLOSED))) {
            snapshotJob.cancel();
        }
    }

    @Override
    public void begin(Map<String, String> aux) throws IOException {
        scheduler.getWaitingReplicas().stream().filter(this::willServe).forEach(receivers::add);
        started = true;
        if (receivers.isEmpty()) {
            throw new IOException("All replicas that requested the snapshot have disconnected");
        }
        aux.put("aof-base", "0");
        for (Replica replica : receivers) {
            boolean isDiskless = scheduler.isDisklessFor(replica);
            SpooledOutput rdbBuffer = replica.beginSnapshot(history, isDiskless ? eofMark : null);
            rdbBuffers.add(rdbBuffer);
            if (isDiskless) {
                disklessBuffers.add(rdbBuffer);
            }
        }
        log.notice(
                "Starting BGSAVE for SYNC with target: "
                        + (disklessBuffers.isEmpty() ? "disk" : "replicas sockets"));
    }

    @Override
    public boolean hasCapacity() {
        for (int i = 0; i < receivers.size(); i++) {
            Replica replica = receivers.get(i);
            if (!replica.client().is(Client.Mode.CLOSED)
                    && (replica.state() == Replica.State.BUFFERING
                            || rdbBuffers.get(i).size() < MAX_BUFFERED_BYTES)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void write(byte[] chunk, int offset, int length) {
        rdbBuffers.forEach(rdbBuffer -> rdbBuffer.append(chunk, offset, length));
        writtenBytes += length;
        wakeLoop.run();
    }

    @Override
    public void end(@Nullable IOException failure) {
        scheduler.removeTransfer(this);
        if (failure == null) {
            disklessBuffers.forEach(
                    rdbBuffer -> rdbBuffer.append(eofMark.getBytes(US_ASCII), 0, eofMark.length()));
            receivers.forEach(replica -> replica.endSnapshot(writtenBytes));
        } else {
            receivers.forEach(replica ->
                    replica.disconnect(
                            "The snapshot for replica "
                                    + replica.getName()
                                    + " failed: "
                                    + Disk.describeFailure(failure)));
        }
    }
}
