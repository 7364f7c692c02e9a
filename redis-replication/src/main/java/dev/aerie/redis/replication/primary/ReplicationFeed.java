package dev.aerie.redis.replication.primary;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.history.ReplicationBacklog;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Appends a primary's writes, PINGs and GETACK requests to the replication stream. It starts with
 * the first replica, so a server without replicas does not encode its writes for them.
 */
public final class ReplicationFeed implements PropagationSink {
    private static final byte[] PING = "*1\r\n$4\r\nPING\r\n".getBytes(US_ASCII);
    private static final byte[] GETACK =
            "*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n".getBytes(US_ASCII);

    /** The stream is charged to the memory budget in steps of this size. */
    private static final long CHARGE_STEP_BYTES = 1 << 20;

    private final AllocationBudget budget;
    private final Log log;
    private final CallContext context;
    private final Propagation propagation;
    private final ClientPause pause;
    private final ReplicationHistory history;
    private final ReplicationBacklog backlog;
    private final ReplicaRegistry replicas;
    private final Setting<Integer> pingSeconds;
    private final Setting<Long> backlogTtlSeconds;
    private final Set<Object> pauseReasons = new HashSet<>();
    private boolean recording;
    private boolean acksRequested;
    private long unchargedBytes;
    private long secondsSincePing;
    private long secondsWithoutReplicas;

    public ReplicationFeed(
            ReplicationHistory history,
            ReplicaRegistry replicas,
            Propagation propagation,
            ClientPause pause,
            AllocationBudget budget,
            CallContext context,
            SettingRegistry settings,
            Log log) {
        this.budget = budget;
        this.log = log;
        this.context = context;
        this.propagation = propagation;
        this.pause = pause;
        this.history = history;
        this.replicas = replicas;
        backlog = history.backlog();
        pingSeconds =
                Setting.ofInt("repl-ping-replica-period", 10, 1, Integer.MAX_VALUE)
                        .alias("repl-ping-slave-period")
                        .summary("The seconds between a primary's pings.")
                        .declareIn(settings);
        backlogTtlSeconds =
                Setting.ofLong("repl-backlog-ttl", 3_600, 0, Long.MAX_VALUE)
                        .summary(
                                "How many seconds a primary keeps its backlog without a replica; 0 for ever.")
                        .declareIn(settings);
    }

    public void register(Cron cron) {
        cron.schedule(Duration.ofSeconds(1), "pinging replicas", this::runCronTask);
    }

    /** Adds the writes from now on to the history, or to a new one if none is being recorded. */
    public void start() {
        if (!history.isRecorded()) {
            history.startNewHistory(ReplicationHistory.generateId(), history.getOffset());
        }
        if (!recording) {
            recording = true;
            secondsWithoutReplicas = 0;
            propagation.attach(PropagationSink.Target.REPLICAS, this);
        }
    }

    public void stop() {
        if (recording) {
            propagation.detach(PropagationSink.Target.REPLICAS);
            recording = false;
        }
    }

    /** Returns the offset after all writes so far, unless a command is still running. */
    public long endUnitAndGetOffset() {
        propagation.endUnit();
        return offset();
    }

    /** Freezes the offset by pausing writes, expiration and pings. */
    public void pauseStream(Object reason) {
        pauseReasons.add(reason);
        pause.pauseWrites(reason);
    }

    public void resumeStream(Object reason) {
        pauseReasons.remove(reason);
        pause.resumeWrites(reason);
    }

    /** Sends REPLCONF GETACK at the end of this iteration. */
    public void requestAcks() {
        acksRequested = pauseReasons.isEmpty();
    }

    /** Adds a command that changes no data here. No unit of writes may be open. */
    public void appendCommands(CommandBuffer commands) {
        if (recording) {
            append(commands.array(), 0, commands.size());
        }
    }

    @Override
    public void append(byte[] resp, int from, int to) {
        try {
            backlog.append(resp, from, to);
        } catch (OutOfMemoryError _) {
            recoverFromGap();
        }
        unchargedBytes += to - from;
        if (unchargedBytes > CHARGE_STEP_BYTES) {
            unchargedBytes = 0;
            // An executed write cannot be rejected, so lagging replicas are disconnected.
            if (!budget.tryReserveHeap(CHARGE_STEP_BYTES)
                    && backlog.getReplicaBufferBytes() > 4 * CHARGE_STEP_BYTES) {
                recoverFromGap();
            }
        }
    }

    @Override
    public boolean recoverFromGap() {
        replicas.disconnectAll();
        history.startNewHistory(ReplicationHistory.generateId(), history.getOffset());
        log.warning(
                "Out of memory for the replication backlog. All replicas are disconnected and need a full sync.");
        return true;
    }

    @Override
    public long offset() {
        return backlog.getEndOffset();
    }

    @Override
    public boolean commit() {
        if (acksRequested && context.current() == null) {
            acksRequested = false;
            if (!replicas.isEmpty()) {
                append(GETACK, 0, GETACK.length);
            }
        }
        replicas.scheduleOutput();
        return true;
    }

    private void runCronTask() {
        if (!recording) {
            return;
        }
        if (replicas.isEmpty()) {
            secondsSincePing = 0;
            if (++secondsWithoutReplicas > backlogTtlSeconds.get() && backlogTtlSeconds.get() > 0) {
                stop();
                history.invalidate();
                log.notice(
                        "Replication backlog freed after "
                                + backlogTtlSeconds.get()
                                + " seconds without connected replicas.");
            }
            return;
        }
        secondsWithoutReplicas = 0;
        if (++secondsSincePing >= pingSeconds.get() && pauseReasons.isEmpty()) {
            secondsSincePing = 0;
            propagation.endUnit();
            append(PING, 0, PING.length);
        }
    }
}
