package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.cluster.resharding.FailPoint.Channel;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.SlotTransfer;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.state.Topology;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The target's task. It repeats a failed attempt, from the slots' owner at that time. */
final class ImportTask extends MigrationTask {
    private static final long RETRY_MILLIS = 1_000;

    private final ImportAttempt.Factory attempts;
    private final SlotTrims trims;
    private @Nullable ImportAttempt attempt;
    private @Nullable String loggedDelayReason;
    private long processedKeys;
    private long nextAttemptMillis;

    ImportTask(
            MigrationContext context,
            ImportAttempt.Factory attempts,
            SlotTrims trims,
            SlotTransfer transfer) {
        super(context, transfer);
        this.attempts = attempts;
        this.trims = trims;
        nextAttemptMillis = context.getMonotonicMillis();
    }

    @Override
    boolean advance() throws IOException {
        if (state == TaskState.TAKEOVER) {
            context.protocol().commitChanges();
            return false;
        }
        if (attempt == null) {
            return context.getMonotonicMillis() >= nextAttemptMillis && tryStart();
        }
        if (!attempt.hasStreamEnded()) {
            return attempt.advance();
        }
        if (context.failPoint().isAt(Channel.IMPORT_MAIN_CHANNEL, TaskState.TAKEOVER)) {
            return false;
        }
        long fenceEpoch = attempt.getFenceEpoch();
        closeAttempt();
        state = TaskState.TAKEOVER;
        context.protocol().targetHandoff().beginTakeover(transfer, fenceEpoch);
        return true;
    }

    private boolean tryStart() {
        String delayReason = findDelayReason();
        if (delayReason != null) {
            if (!delayReason.equals(loggedDelayReason)) {
                context.log()
                        .notice(
                                state == TaskState.FAILED
                                        ? describe() + " is not retried, " + delayReason
                                        : "Can not start import task "
                                                + getId()
                                                + " due to "
                                                + delayReason);
            }
            loggedDelayReason = delayReason;
            return false;
        }
        Node source;
        try {
            source =
                    MigrationRules.findImportSource(
                            context.protocol().topology(), transfer.slots());
        } catch (CommandException e) {
            cancel(String.valueOf(e.getMessage()).replaceFirst("^ERR ", ""));
            return false;
        }
        if (context.countKeys(transfer.slots()) > 0) {
            trims.trim(transfer.slots());
        }
        transfer = new SlotTransfer(getId(), source.id(), transfer.targetId(), transfer.slots());
        processedKeys = 0;
        beginAttempt(TaskState.CONNECTING);
        context.protocol().commitChanges();
        attempt = new ImportAttempt(this, attempts, source);
        return true;
    }

    private @Nullable String findDelayReason() {
        if (!trims.canWrite()) {
            return "server paused";
        }
        if (context.protocol().topology().getFence() != null) {
            return "a slot handoff whose outcome is unknown";
        }
        if (state == TaskState.FAILED && context.replication().hasTooFewGoodReplicas()) {
            return "not enough good replicas";
        }
        boolean isTrimDue =
                !trims.keepsLeftovers()
                        && context.protocol()
                                .transfers()
                                .getUntrimmedSlots()
                                .intersects(transfer.slots());
        return isTrimDue || context.store().slots().hasTrimWork()
                ? "trim in progress for some of the slots"
                : null;
    }

    @Override
    void onTopologyChanged() {
        Topology topology = context.protocol().topology();
        if (topology.myself().isReplica()) {
            cancel("switching to replica");
        } else if (state == TaskState.TAKEOVER) {
            if (!context.protocol().targetHandoff().isTakingOver()) {
                complete();
            }
        } else {
            Node source = topology.find(transfer.sourceId());
            if (source == null) {
                cancel("node deleted");
            } else if (isRunning() && !transfer.slots().minus(source.slots()).isEmpty()) {
                fail("The source no longer owns the slots");
            }
        }
    }

    @Override
    boolean isCancellable() {
        return state != TaskState.TAKEOVER;
    }

    @Override
    long getProcessedKeys() {
        return state == TaskState.ACCUMULATE_BUFFER
                ? context.countKeys(transfer.slots())
                : processedKeys;
    }

    @Override
    long getBufferBytes() {
        return attempt == null ? 0 : attempt.getBufferBytes();
    }

    @Override
    void closeAttempt() {
        processedKeys = getProcessedKeys();
        nextAttemptMillis = context.getMonotonicMillis() + RETRY_MILLIS;
        if (attempt != null) {
            attempt.close();
            attempt = null;
        }
    }
}
