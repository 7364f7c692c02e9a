package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** SYNC, PSYNC and REPLCONF, the commands that a replica sends to its primary. */
public final class SyncCommands {
    /** The operations that depend on the server's role. */
    public interface Role {
        /** Throws the error reply if the server cannot serve a replica now. */
        void checkCanServe();

        /** Promotes this replica for PSYNC FAILOVER with replication {@code id}, or throws. */
        void promoteForFailover(String id);

        /** A replica has reported progress. */
        void onAcknowledged();
    }

    private static final int MAX_HOST_LENGTH = 255;

    private final FullSyncScheduler scheduler;
    private final Log log;
    private final ReplicationHistory history;
    private final ReplicaRegistry replicas;
    private final ReplicationFeed feed;
    private final Role role;
    private final Client.Slot<ReplconfOptions> optionsSlot;
    private final Counter fullSyncs;
    private final Counter partialSyncs;
    private final Counter rejectedPartialSyncs;

    public SyncCommands(
            ReplicationHistory history,
            ReplicaRegistry replicas,
            ReplicationFeed feed,
            FullSyncScheduler scheduler,
            Role role,
            ClientRegistry clients,
            InfoRegistry info,
            Log log) {
        this.scheduler = scheduler;
        this.log = log;
        this.history = history;
        this.replicas = replicas;
        this.feed = feed;
        this.role = role;
        optionsSlot = clients.createSlot(ReplconfOptions.class);
        fullSyncs = info.counter("stats", "sync_full");
        partialSyncs = info.counter("stats", "sync_partial_ok");
        rejectedPartialSyncs = info.counter("stats", "sync_partial_err");
    }

    public void register(CommandTable commands) {
        Flag[] syncFlags = {Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING, Flag.NO_MULTI};
        commands.add(
                Command.named("replconf")
                        .arity(-1)
                        .since("3.0.0")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.LOADING, Flag.STALE, Flag.ALLOW_BUSY)
                        .summary("Sets replication options, or acknowledges a replication offset.")
                        .handler((call, _, reply) -> replconf(call, reply)),
                InternalFlag.REPLICATION_CONTROL);
        commands.add(
                Command.named("sync")
                        .arity(1)
                        .since("1.0.0")
                        .flags(syncFlags)
                        .summary(
                                "Starts a full synchronization, followed by the replication stream.")
                        .handler((call, _, _) -> sync(call)),
                Command.named("psync")
                        .arity(-3)
                        .since("2.8.0")
                        .flags(syncFlags)
                        .summary(
                                "Continues the replication stream from an offset, or else starts a full synchronization.")
                        .syntax("replicationid offset:integer")
                        .handler((call, _, reply) -> psync(call, reply)));
    }

    private void sync(Call call) {
        Client client = Client.of(call);
        if (!client.is(Client.Mode.REPLICA)) {
            checkCanServe(client);
            beginFullSync(client, false);
        }
    }

    private void psync(Call call, Reply reply) {
        Client client = Client.of(call);
        if (client.is(Client.Mode.REPLICA)) {
            return;
        }
        String id = call.arg(1).toLatin1();
        long psyncOffset = call.asLong(2);
        if (call.is(3, "FAILOVER")) {
            role.promoteForFailover(id);
        }
        checkCanServe(client);
        String rejection = findPartialResyncRejection(id, psyncOffset);
        if (rejection != null) {
            if (!id.equals("?")) {
                rejectedPartialSyncs.increment();
                log.notice("Partial resynchronization not accepted: " + rejection);
            }
            beginFullSync(client, true);
            return;
        }
        ReplconfOptions options = getOptions(client);
        reply.status(options.supportsPsync2 ? "CONTINUE " + history.id() : "CONTINUE");
        Replica replica = replicas.add(client, options, true);
        replica.beginPartialResync(history.backlog().createReader(psyncOffset - 1));
        replicas.refreshGoodReplicaCount();
        partialSyncs.increment();
        log.notice(
                "Partial resynchronization request from "
                        + replica.getName()
                        + " accepted. Sending "
                        + replica.getHeldBytes()
                        + " bytes of backlog starting from offset "
                        + psyncOffset
                        + ".");
    }

    private void checkCanServe(Client client) {
        if (client.connection() == null
                || client.is(Client.Mode.PRIMARY)
                || client.is(Client.Mode.MONITOR)) {
            throw Errors.of("This connection cannot become a replica");
        }
        role.checkCanServe();
        if (!client.output().isEmpty()) {
            throw Errors.of("SYNC and PSYNC are invalid with pending output");
        }
        ReplconfOptions options = getOptions(client);
        if (!options.includesKeys && !options.supportsEofMark) {
            throw Errors.of("Filtered replica requires EOF capability");
        }
    }

    private @Nullable String findPartialResyncRejection(String id, long psyncOffset) {
        if (!history.isRecorded() || !history.canContinueFrom(id, psyncOffset)) {
            return "replication id "
                    + log.userData(id)
                    + " at offset "
                    + psyncOffset
                    + " is not in this server's history";
        }
        if (psyncOffset > history.getOffset() + 1) {
            return "offset "
                    + psyncOffset
                    + " is ahead of this server's offset "
                    + history.getOffset();
        }
        return psyncOffset <= history.backlog().getStartOffset()
                ? "the backlog no longer holds offset " + psyncOffset + "; see repl-backlog-size"
                : null;
    }

    private void beginFullSync(Client client, boolean sendsAcks) {
        if (!history.isRecorded()) {
            feed.start();
        }
        Replica replica = replicas.add(client, getOptions(client), sendsAcks);
        log.notice("Replica " + replica.getName() + " asks for synchronization");
        fullSyncs.increment();
        scheduler.startDueTransfers();
    }

    private ReplconfOptions getOptions(Client client) {
        ReplconfOptions options = client.get(optionsSlot);
        if (options == null) {
            options = new ReplconfOptions();
            client.put(optionsSlot, options);
        }
        return options;
    }

    private void replconf(Call call, Reply reply) {
        if (call.count() % 2 == 0) {
            throw Errors.syntax();
        }
        for (int i = 1; i < call.count(); i += 2) {
            if (call.is(i, "ACK")) {
                acknowledge(call, i + 1);
                return;
            }
            if (call.is(i, "GETACK")) {
                return; // it means something only in a primary's stream
            }
            applyOption(getOptions(Client.of(call)), call, i);
        }
        reply.ok();
    }

    private void acknowledge(Call call, int index) {
        Replica replica = replicas.find(Client.of(call));
        long offset = Longs.parse(call.arg(index));
        if (replica != null && offset >= 0) {
            replica.acknowledge(
                    offset, call.is(index + 1, "FACK") ? Longs.parse(call.arg(index + 2)) : -1);
            role.onAcknowledged();
        }
    }

    private static void applyOption(ReplconfOptions replica, Call call, int index) {
        String option = call.arg(index).toLatin1();
        String value = call.arg(index + 1).toLatin1();
        switch (option.toLowerCase(Locale.ROOT)) {
            case "listening-port" -> replica.port = (int) call.asLong(index + 1);
            case "ip-address" -> replica.host = validateHost(value);
            case "version" -> replica.sentVersion = true;
            case "rdb-only" -> replica.includesStream = call.asLong(index + 1, 0, 1) == 0;
            // These only save CPU time, and the replica reads either form.
            case "rdb-no-compress", "rdb-no-checksum" -> call.asLong(index + 1, 0, 1);
            case "compression" -> {
                call.asLong(index + 1);
                throw Errors.of("Master has not enabled replication compression");
            }
            case "capa" -> {
                replica.supportsEofMark |= value.equalsIgnoreCase("eof");
                replica.supportsPsync2 |= value.equalsIgnoreCase("psync2");
                replica.isAerie |= value.equalsIgnoreCase("aerie");
            }
            case "rdb-filter-only" -> {
                if (!value.isBlank() && !value.equalsIgnoreCase("functions")) {
                    throw Errors.of("Unsupported rdb-filter-only option: " + value);
                }
                replica.includesKeys = false;
                replica.includesFunctions = !value.isBlank();
            }
            default -> throw Errors.of("Unrecognized REPLCONF option: " + option);
        }
    }

    /** Sentinel splits INFO's line at commas, and connects to what it finds. */
    private static String validateHost(String host) {
        if (host.length() > MAX_HOST_LENGTH) {
            throw Errors.of(
                    "REPLCONF ip-address provided by replica instance is too long: "
                            + host.length()
                            + " bytes");
        }
        if (host.chars()
                .anyMatch(character -> character <= ' ' || character == ',' || character == '=')) {
            throw Errors.of("REPLCONF ip-address provided by replica instance is not an address");
        }
        return host;
    }
}
