package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Starts full syncs for waiting replicas, batched by {@code repl-diskless-sync-delay}. */
public final class FullSyncScheduler {
    private final SnapshotManager snapshots;
    private final Wakeup wakeup;
    private final Log log;
    private final ReplicationHistory history;
    private final ReplicaRegistry replicas;
    private final Setting<Boolean> diskless;
    private final Setting<Integer> delaySeconds;
    private final Setting<Integer> maxReplicas;
    private final List<FullSyncTransfer> transfers = new ArrayList<>();

    public FullSyncScheduler(
            ReplicaRegistry replicas,
            ReplicationHistory history,
            SnapshotManager snapshots,
            Wakeup wakeup,
            SettingRegistry settings,
            Cron cron,
            Log log) {
        this.snapshots = snapshots;
        this.wakeup = wakeup;
        this.log = log;
        this.history = history;
        this.replicas = replicas;
        diskless =
                Setting.ofBoolean("repl-diskless-sync", true)
                        .summary(
                                "Whether a snapshot is sent while it is taken, or first collected in a temporary file.")
                        .declareIn(settings);
        delaySeconds =
                Setting.ofInt("repl-diskless-sync-delay", 5, 0, Integer.MAX_VALUE)
                        .summary(
                                "How many seconds a full sync waits for more replicas to share it.")
                        .declareIn(settings);
        maxReplicas =
                Setting.ofInt("repl-diskless-sync-max-replicas", 0, 0, Integer.MAX_VALUE)
                        .summary("The number of replicas that ends that wait early; 0 for none.")
                        .declareIn(settings);
        cron.schedule(Duration.ZERO, "full syncs", this::startDueTransfers);
    }

    List<Replica> getWaitingReplicas() {
        return replicas.getAll().stream()
                .filter(replica -> replica.state() == Replica.State.WAITING)
                .toList();
    }

    boolean isDisklessFor(Replica replica) {
        return diskless.get() && replica.options().supportsEofMark;
    }

    void startDueTransfers() {
        if (replicas.isEmpty()) {
            return;
        }
        List<Replica> waiting = getWaitingReplicas();
        boolean hasMaxReplicas = maxReplicas.get() > 0 && waiting.size() >= maxReplicas.get();
        for (Replica replica : waiting) {
            if ((hasMaxReplicas
                            || !isDisklessFor(replica)
                            || replica.getIdleSeconds() >= delaySeconds.get())
                    && transfers.stream().noneMatch(transfer -> transfer.willServe(replica))) {
                transfers.add(
                        new FullSyncTransfer(
                                this, replica.options(), history, snapshots, wakeup, log));
            }
        }
    }

    public void cancelUnusedTransfers() {
        List.copyOf(transfers).forEach(FullSyncTransfer::cancelIfUnused);
    }

    void removeTransfer(FullSyncTransfer transfer) {
        transfers.remove(transfer);
    }
}
