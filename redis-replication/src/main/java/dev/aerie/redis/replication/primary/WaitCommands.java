package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.persistence.aof.AppendOnlyFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** WAIT and WAITAOF, which block until a client's writes are replicated or synced to disk. */
public final class WaitCommands {
    private record Waiter(
            Client client, Wait blockedCall, boolean needsFile, BooleanSupplier isSatisfied) {}

    private static final String AOF_DISABLED_ERROR =
            "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    private final WriteOffsets offsets;
    private final AppendOnlyFile appendOnly;
    private final ServerRole role;
    private final BlockedClients blockedClients;
    private final ReplicaRegistry replicas;
    private final ReplicationFeed feed;

    private final List<Waiter> waiters = new ArrayList<>();
    private boolean progressed;
    private long syncedOffset;

    public WaitCommands(
            WriteOffsets offsets,
            ReplicaRegistry replicas,
            ReplicationFeed feed,
            AppendOnlyFile appendOnly,
            BlockedClients blockedClients,
            ServerRole role) {
        this.offsets = offsets;
        this.appendOnly = appendOnly;
        this.role = role;
        this.blockedClients = blockedClients;
        this.replicas = replicas;
        this.feed = feed;
    }

    public void register(CommandTable commands, Cron cron, IncrementalTaskRunner tasks) {
        tasks.add(this::unblockSatisfiedClients);
        cron.schedule(Duration.ZERO, "ended waits", this::onProgress);
        commands.add(
                Command.named("wait")
                        .arity(3)
                        .since("3.0.0")
                        .group("generic")
                        .flags(Flag.BLOCKING)
                        .acl(Category.CONNECTION)
                        .tips("request_policy:all_shards", "response_policy:agg_min")
                        .summary(
                                "Blocks until a number of replicas have acknowledged the connection's writes, and returns their count.")
                        .syntax("numreplicas:integer timeout:integer")
                        .handler(this::waitForReplicas),
                Command.named("waitaof")
                        .arity(4)
                        .since("7.2.0")
                        .group("generic")
                        .flags(Flag.BLOCKING)
                        .acl(Category.CONNECTION)
                        .tips("request_policy:all_shards", "response_policy:agg_min")
                        .summary(
                                "Blocks until the connection's writes are synced to the append-only file, locally and on replicas.")
                        .syntax("numlocal:integer numreplicas:integer timeout:integer")
                        .handler(this::waitForFsync));
    }

    public void onProgress() {
        progressed = !waiters.isEmpty();
    }

    private void waitForReplicas(Call call, Db db, Reply reply) {
        if (role.isReplica()) {
            throw Errors.of(
                    "WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.");
        }
        long requiredReplicas = call.asLong(1);
        long timeoutMillis = Timeouts.fromMillis(call, 2, db.now());
        long offset = offsets.getStreamOffset(call);
        Predicate<Replica> hasWrites = replica -> replica.hasApplied(offset);
        replyOrBlock(
                call,
                reply,
                timeoutMillis,
                false,
                () -> replicas.countOnline(hasWrites) >= requiredReplicas,
                out -> out.integer(replicas.countOnline(hasWrites)));
    }

    private void waitForFsync(Call call, Db db, Reply reply) {
        boolean needsLocalFsync = call.asLong(1, 0, 1) == 1;
        long requiredReplicas = call.asCount(2);
        long timeoutMillis = Timeouts.fromMillis(call, 3, db.now());
        if (role.isReplica()) {
            throw Errors.of(
                    "WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.");
        }
        if (needsLocalFsync && !appendOnly.isEnabled()) {
            throw new CommandException(AOF_DISABLED_ERROR);
        }
        long offset = offsets.getStreamOffset(call);
        long fileOffset = offsets.getFileOffset(call);
        Predicate<Replica> hasSynced = replica -> replica.hasSyncedToDisk(offset);
        replyOrBlock(
                call,
                reply,
                timeoutMillis,
                needsLocalFsync,
                () ->
                        (!needsLocalFsync || appendOnly.getSyncedOffset() >= fileOffset)
                                && replicas.countOnline(hasSynced) >= requiredReplicas,
                out -> {
                    out.array(2);
                    out.oneIf(appendOnly.getSyncedOffset() >= fileOffset);
                    out.integer(replicas.countOnline(hasSynced));
                });
    }

    private void replyOrBlock(
            Call call,
            Reply reply,
            long timeoutMillis,
            boolean needsLocalFsync,
            BooleanSupplier isSatisfied,
            Consumer<Reply> replyWriter) {
        if (isSatisfied.getAsBoolean() || !call.canBlock()) {
            replyWriter.accept(reply);
        } else {
            waiters.add(
                    new Waiter(
                            Client.of(call),
                            blockedClients.await(call, timeoutMillis, replyWriter),
                            needsLocalFsync,
                            isSatisfied));
            feed.requestAcks();
        }
    }

    private boolean unblockSatisfiedClients() {
        if (!waiters.isEmpty() && (progressed || syncedOffset != appendOnly.getSyncedOffset())) {
            progressed = false;
            syncedOffset = appendOnly.getSyncedOffset();
            waiters.removeIf(this::tryUnblock);
        }
        return false;
    }

    private boolean tryUnblock(Waiter waiter) {
        return !blockedClients.isWaiting(waiter.client, waiter.blockedCall)
                || (waiter.needsFile
                        && !appendOnly.isEnabled()
                        && blockedClients.unblock(waiter.client, AOF_DISABLED_ERROR))
                || (waiter.isSatisfied.getAsBoolean()
                        && blockedClients.unblock(waiter.client, null));
    }
}
