package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The connected replicas of this server, whether it is a primary or itself a replica. */
public final class ReplicaRegistry {
    private final ReplicaFactory factory;
    private final Setting<Integer> timeoutSeconds;
    private final Log log;
    private final ReplicationHistory history;
    private final List<Runnable> removalListeners = new ArrayList<>();
    private final Client.Slot<Replica> slot;
    private final List<Replica> replicas = new ArrayList<>();
    private final Setting<Long> spillLimit;
    private final Setting<Integer> minGoodReplicas;
    private final Setting<Integer> maxLagSeconds;
    private final Counter sentBytes;
    private int goodReplicaCount;

    public ReplicaRegistry(
            ReplicaFactory factory,
            ReplicationHistory history,
            ClientRegistry clients,
            Setting<Integer> timeoutSeconds,
            SettingRegistry settings,
            InfoRegistry info,
            Log log) {
        this.factory = factory;
        this.timeoutSeconds = timeoutSeconds;
        this.log = log;
        this.history = history;

        slot = clients.createSlot(Replica.class);
        spillLimit =
                Setting.ofMemory("repl-spill-limit", 4L << 30, 0, Long.MAX_VALUE)
                        .summary(
                                "The most disk space for the writes that wait for one replica's full sync; 0 for none.")
                        .declareIn(settings);
        minGoodReplicas =
                Setting.ofInt("min-replicas-to-write", 0, 0, Integer.MAX_VALUE)
                        .alias("min-slaves-to-write")
                        .summary(
                                "Writes are rejected unless this many replicas are within `min-replicas-max-lag`.")
                        .declareIn(settings);
        maxLagSeconds =
                Setting.ofInt("min-replicas-max-lag", 10, 0, Integer.MAX_VALUE)
                        .alias("min-slaves-max-lag")
                        .summary(
                                "The most seconds since its last acknowledgement for a replica to count as good.")
                        .declareIn(settings);
        maxLagSeconds.onChange(_ -> refreshGoodReplicaCount());
        sentBytes = info.counter("stats", "total_net_repl_output_bytes");
        info.section(
                "clients",
                fields -> fields.add("connected_clients", clients.count() - getAll().size()));
        clients.onReset(this::remove);
    }

    public void register(Cron cron, IncrementalTaskRunner tasks, Lifecycle lifecycle) {
        tasks.add(this::scheduleOutput);
        cron.schedule(Duration.ZERO, "good replica count", this::refreshGoodReplicaCount);
        cron.schedule(
                Duration.ofSeconds(1),
                "replica timeouts",
                () -> getAll().forEach(replica -> replica.runCronTask(timeoutSeconds.get())));
        lifecycle.onStop(() -> replicas.forEach(Replica::releaseBuffers));
    }

    /** Calls {@code listener} after a replica has disconnected. */
    public void onRemoval(Runnable listener) {
        removalListeners.add(listener);
    }

    public List<Replica> getAll() {
        return replicas.stream()
                .filter(replica -> !replica.client().is(Client.Mode.CLOSED))
                .toList();
    }

    boolean isEmpty() {
        return replicas.isEmpty();
    }

    /** Whether {@code min-replicas-to-write} forbids writes. */
    public boolean hasTooFewGoodReplicas() {
        return goodReplicaCount < minGoodReplicas.get() && maxLagSeconds.get() > 0;
    }

    /** Calls {@code observer} with {@code min-replicas-to-write}, now and on each change. */
    public void observeMinReplicas(Consumer<Integer> observer) {
        minGoodReplicas.follow(observer);
    }

    /** Disconnects all replicas, so that their next PSYNC learns the new replication id. */
    public void disconnectAll() {
        replicas.forEach(replica -> replica.client().close());
    }

    public void addInfoFields(InfoFields fields) {
        List<Replica> connected = getAll();
        fields.add("connected_slaves", connected.size());
        if (minGoodReplicas.get() > 0 && maxLagSeconds.get() > 0) {
            fields.add("min_slaves_good_slaves", goodReplicaCount);
        }
        for (int i = 0; i < connected.size(); i++) {
            Replica replica = connected.get(i);
            fields.add(
                    "slave" + i,
                    "ip="
                            + replica.getHost()
                            + ",port="
                            + replica.getPort()
                            + ",state="
                            + replica.getStateName()
                            + ",offset="
                            + replica.ackedOffset()
                            + ",lag="
                            + (replica.isOnline() ? replica.getIdleSeconds() : 0)
                            + ",io-thread="
                            + replica.getIoThreadId());
        }
    }

    Replica add(Client client, ReplconfOptions options, boolean sendsAcks) {
        var replica = factory.createReplica(this, client, options, sendsAcks);
        client.put(slot, replica);
        replicas.add(replica);
        return replica;
    }

    @Nullable Replica find(Client client) {
        return client.get(slot);
    }

    public int countOnline(Predicate<Replica> condition) {
        int count = 0;
        for (int i = 0; i < replicas.size(); i++) {
            Replica replica = replicas.get(i);
            if (replica.isOnline()
                    && !replica.client().is(Client.Mode.CLOSED)
                    && condition.test(replica)) {
                count++;
            }
        }
        return count;
    }

    void refreshGoodReplicaCount() {
        goodReplicaCount = countOnline(replica -> replica.getIdleSeconds() <= maxLagSeconds.get());
    }

    /** Schedules all pending output. Returns whether another iteration must follow immediately. */
    boolean scheduleOutput() {
        boolean more = false;
        for (int i = 0; i < replicas.size(); i++) {
            more |= replicas.get(i).scheduleOutput();
        }
        return more;
    }

    long getSpillLimitBytes() {
        return spillLimit.get();
    }

    long getBacklogCapacityBytes() {
        return history.backlog().getCapacityBytes();
    }

    void addSentBytes(long bytes) {
        sentBytes.add(bytes);
    }

    private void remove(Client client) {
        Replica replica = client.get(slot);
        if (replica != null) {
            log.notice("Connection with replica " + replica.getName() + " lost.");
            client.put(slot, null);
            client.close(); // if it has only sent RESET
            replicas.remove(replica);
            replica.releaseBuffers();
            removalListeners.forEach(Runnable::run);
            refreshGoodReplicaCount();
        }
    }
}
