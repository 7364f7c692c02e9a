package dev.aerie.redis.cluster.commands;

import static dev.aerie.redis.cluster.commands.ClusterCommands.adminSubcommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.resharding.SlotMigrations;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.InternalFlag;

/** CLUSTER SYNCSLOTS, as a source receives it from a target, and a replica from its primary. */
final class SyncSlotsCommand {
    /** The node id that a client has given with CONF NODE-ID. */
    private final Client.Slot<String> nodeIdSlot;

    SyncSlotsCommand(ClientRegistry clients) {
        nodeIdSlot = clients.createSlot(String.class);
        clients.onReset(client -> client.set(Client.Mode.INTERNAL, false));
    }

    void declareIn(ClusterCommands commands) {
        commands.add(
                adminSubcommand(
                                "syncslots",
                                -3,
                                "8.4.0",
                                "The protocol of atomic slot migration, for nodes only.")
                        .syntax(
                                "(SYNC task-id (start-slot:integer end-slot:integer)...|RDBCHANNEL task-id|SNAPSHOT-EOF|STREAM-EOF|ACK state offset:integer|FAIL error|CONF (option value)...)")
                        .flags(Flag.ADMIN)
                        .tips("nondeterministic_output"),
                this::run,
                (_, _, reply) -> reply.ok(),
                InternalFlag.SLOT_SYNC_CONTROL);
    }

    private void run(Cluster cluster, Call call, Reply reply) {
        Client client = Client.of(call);
        if (cluster.migrations().getTrims().isReplaying()) {
            applyPrimaryOptions(cluster, call);
            reply.ok();
            return;
        }
        boolean isInternal =
                client.is(Client.Mode.INTERNAL) && client.connection() != null && call.canBlock();
        if (!isInternal || cluster.protocol().myself().isReplica()) {
            if (client.connection() != null) {
                client.closeAfterReply();
            }
            throw Errors.of(
                    "CLUSTER SYNCSLOTS subcommands are only allowed for "
                            + (isInternal ? "master" : "internal clients"));
        }
        SlotMigrations migrations = cluster.migrations();
        if (call.is(2, "ACK") && call.count() == 5) {
            TaskState state = TaskState.parse(call.arg(3).toLatin1());
            if (state == TaskState.STREAMING_BUFFER || state == TaskState.WAIT_STREAM_EOF) {
                migrations.onAck(client, state, call.asLong(4));
            }
            reply.ok();
        } else if (client.is(Client.Mode.REPLICA)) {
            throw Errors.of("This connection is already a replication or migration channel");
        } else if (call.is(2, "SYNC") && call.count() >= 6) {
            Slots slots = SlotCommands.parseRanges(call, 4);
            String targetId = client.get(nodeIdSlot);
            if (targetId == null) {
                throw Errors.of("CLUSTER SYNCSLOTS CONF NODE-ID must precede SYNC");
            }
            migrations.acceptMainChannel(client, parseTaskId(call), targetId, slots);
            reply.status("RDBCHANNELSYNCSLOTS");
        } else if (call.is(2, "RDBCHANNEL") && call.count() == 4) {
            migrations.acceptRdbChannel(client, parseTaskId(call));
            reply.status("SLOTSSNAPSHOT");
        } else if (call.is(2, "CONF") && call.count() >= 5) {
            applyTargetOptions(cluster, call, client);
            reply.ok();
        } else if (call.is(2, "FAIL") && call.count() == 4) {
            reply.ok();
        } else {
            throw Errors.syntax();
        }
    }

    private static String parseTaskId(Call call) {
        String taskId = call.arg(3).toLatin1();
        if (!NodeNames.isId(taskId)) {
            throw Errors.of("Invalid task id");
        }
        return taskId;
    }

    private void applyTargetOptions(Cluster cluster, Call call, Client client) {
        if (call.count() % 2 == 0) {
            throw Errors.wrongArity(call.command());
        }
        for (int i = 3; i < call.count(); i += 2) {
            String value = call.arg(i + 1).toLatin1();
            if (call.is(i, "NODE-ID")) {
                if (value.length() != NodeNames.ID_LENGTH) {
                    throw Errors.of("Invalid node id length " + value.length());
                }
                if (cluster.protocol().topology().find(value) == null) {
                    throw Errors.of("Node " + value + " not found in cluster");
                }
                client.put(nodeIdSlot, value);
            } else if (call.is(i, "ASM-TASK")) {
                throw Errors.of("CLUSTER SYNCSLOTS CONF ASM-TASK only allowed on replica");
            } else if (!call.is(i, "CAPA")) {
                throw Errors.of("Unknown option " + call.arg(i).toLatin1());
            }
        }
    }

    /** An error would stop replication, so all other options are ignored. */
    private static void applyPrimaryOptions(Cluster cluster, Call call) {
        for (int i = 3; call.is(2, "CONF") && i + 1 < call.count(); i += 2) {
            TaskAnnouncement task =
                    call.is(i, "ASM-TASK")
                            ? TaskAnnouncement.parse(call.arg(i + 1).toLatin1())
                            : null;
            if (task != null && cluster.protocol().myself().isReplica()) {
                cluster.protocol().transfers().onPrimaryTask(task);
                cluster.protocol().commitChanges();
            }
        }
    }
}
