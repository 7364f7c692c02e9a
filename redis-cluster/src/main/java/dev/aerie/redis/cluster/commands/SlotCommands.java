package dev.aerie.redis.cluster.commands;

import static dev.aerie.redis.cluster.commands.ClusterCommands.adminSubcommand;
import static dev.aerie.redis.cluster.commands.ClusterCommands.parseNode;
import static dev.aerie.redis.cluster.commands.ClusterCommands.subcommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.node.SlotKeys;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.store.key.HashSlots;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The subcommands of CLUSTER that inspect, assign and migrate hash slots. */
final class SlotCommands {
    private static final String RANGES = "(start-slot:integer end-slot:integer)...";

    private static final int KEYS_PER_DELETE = 512;

    private SlotCommands() {}

    static void declareIn(ClusterCommands commands) {
        commands.add(
                subcommand("keyslot", 3, "3.0.0", "Returns the hash slot of a key.")
                        .syntax("key:string")
                        .flags(Flag.LOADING),
                (_, call, reply) -> reply.integer(HashSlots.of(call.arg(2))));
        commands.add(
                subcommand("countkeysinslot", 3, "3.0.0", "Counts this node's keys in a slot.")
                        .syntax("slot:integer"),
                SlotCommands::countKeys);
        commands.add(
                subcommand("getkeysinslot", 4, "3.0.0", "Lists some of this node's keys in a slot.")
                        .syntax("slot:integer count:integer")
                        .tips("nondeterministic_output"),
                SlotCommands::listKeys);
        commands.addAdminCommand(
                adminSubcommand("addslots", -3, "3.0.0", "Assigns unassigned slots to this node.")
                        .syntax("slot:integer..."),
                (cluster, call, reply) -> assign(cluster, call, reply, 1, true));
        commands.addAdminCommand(
                adminSubcommand(
                                "addslotsrange",
                                -4,
                                "7.0.0",
                                "Assigns ranges of unassigned slots to this node.")
                        .syntax(RANGES),
                (cluster, call, reply) -> assign(cluster, call, reply, 2, true));
        commands.addAdminCommand(
                adminSubcommand("delslots", -3, "3.0.0", "Marks slots as unassigned on this node.")
                        .syntax("slot:integer..."),
                (cluster, call, reply) -> assign(cluster, call, reply, 1, false));
        commands.addAdminCommand(
                adminSubcommand(
                                "delslotsrange",
                                -4,
                                "7.0.0",
                                "Marks ranges of slots as unassigned on this node.")
                        .syntax(RANGES),
                (cluster, call, reply) -> assign(cluster, call, reply, 2, false));
        commands.addAdminCommand(
                adminSubcommand("flushslots", 2, "3.0.0", "Unassigns all of this node's slots."),
                SlotCommands::flushSlots);
        commands.add(
                Command.named("cluster|flushslot")
                        .arity(-3)
                        .since("9.0.0")
                        .group("cluster")
                        .summary("Deletes this node's keys in a slot.")
                        .syntax("slot:integer [ASYNC|SYNC]")
                        .flags(Flag.WRITE, Flag.ADMIN, Flag.NO_ASYNC_LOADING)
                        .acl(Category.KEYSPACE)
                        .notifies(KeyEvent.DEL),
                SlotCommands::flushSlot);
        commands.addAdminCommand(
                adminSubcommand(
                                "setslot",
                                -4,
                                "3.0.0",
                                "Starts, finishes or cancels the migration of a slot.")
                        .syntax(
                                "slot:integer (IMPORTING node-id|MIGRATING node-id|NODE node-id|STABLE)"),
                SlotCommands::setSlot);
    }

    private static void countKeys(Cluster cluster, Call call, Reply reply) {
        long slot = call.asLong(2);
        if (slot < 0 || slot >= HashSlots.COUNT) {
            throw Errors.of("Invalid slot");
        }
        reply.integer(cluster.keys().isHidden((int) slot) ? 0 : cluster.keys().count((int) slot));
    }

    private static void listKeys(Cluster cluster, Call call, Reply reply) {
        long slot = call.asLong(2);
        long count = call.asLong(3);
        if (slot < 0 || slot >= HashSlots.COUNT || count < 0) {
            throw Errors.of("Invalid slot or number of keys");
        }
        List<Bytes> keys =
                cluster.keys().isHidden((int) slot)
                        ? List.of()
                        : cluster.keys().list((int) slot, count);
        reply.array(keys.size());
        keys.forEach(reply::bulk);
    }

    /** Parses the pairs of a first and a last slot, from argument {@code firstIndex} on. */
    static Slots parseRanges(Call call, int firstIndex) {
        return parseSlots(call, firstIndex, 2, _ -> {});
    }

    /** Each range takes {@code width} arguments. {@code check} sees each slot, and may throw. */
    private static Slots parseSlots(Call call, int firstIndex, int width, IntConsumer check) {
        if ((call.count() - firstIndex) % width != 0) {
            throw Errors.wrongArity(call.command());
        }
        int[] bounds =
                IntStream.range(firstIndex, call.count()).map(i -> parseSlot(call, i)).toArray();
        var slots = new BitSet();
        for (int i = 0; i < bounds.length; i += width) {
            int last = bounds[i + width - 1];
            if (bounds[i] > last) {
                throw Errors.of(
                        "start slot number "
                                + bounds[i]
                                + " is greater than end slot number "
                                + last);
            }
            for (int slot = bounds[i]; slot <= last; slot++) {
                check.accept(slot);
                if (slots.get(slot)) {
                    throw Errors.of("Slot " + slot + " specified multiple times");
                }
                slots.set(slot);
            }
        }
        return Slots.of(slots);
    }

    static int parseSlot(Call call, int index) {
        return (int) call.asLong(index, 0, HashSlots.COUNT - 1, "Invalid or out of range slot");
    }

    /** Changes all of the slots or none. Each range takes {@code width} arguments. */
    private static void assign(Cluster cluster, Call call, Reply reply, int width, boolean isAdd) {
        ClusterProtocol protocol = cluster.protocol();
        Slots slots =
                parseSlots(
                        call,
                        2,
                        width,
                        slot -> {
                            if (isAdd != (protocol.topology().getOwner(slot) == null)) {
                                throw Errors.of(
                                        "Slot "
                                                + slot
                                                + " is already "
                                                + (isAdd ? "busy" : "unassigned"));
                            }
                        });
        if (!isAdd) {
            protocol.administration().removeSlots(slots);
        } else if (protocol.myself().isReplica()) {
            throw Errors.of("Only a master can be given slots");
        } else {
            protocol.administration().addSlots(slots);
        }
        reply.ok();
    }

    private static void flushSlots(Cluster cluster, Call call, Reply reply) {
        if (!cluster.keys().isEmpty()) {
            throw Errors.of("DB must be empty to perform CLUSTER FLUSHSLOTS.");
        }
        cluster.protocol().administration().removeSlots(cluster.protocol().myself().slots());
        reply.ok();
    }

    /** It is propagated as DEL, which Redis replicas understand. */
    private static void flushSlot(Cluster cluster, Call call, Reply reply) {
        int slot = parseSlot(call, 2);
        if (call.count() > 4
                || (call.count() == 4 && !call.is(3, "ASYNC") && !call.is(3, "SYNC"))) {
            throw Errors.syntax();
        }
        if (cluster.protocol().topology().getTransferSlots().contains(slot)) {
            cluster.migrations().checkSlotIsIdle(slot);
        }
        Db db = Client.of(call).database();
        List<Bytes> keys = cluster.keys().list(slot, KEYS_PER_DELETE);
        while (!keys.isEmpty()) {
            SlotKeys.deleteAndPropagate(keys, call, db);
            keys = cluster.keys().list(slot, KEYS_PER_DELETE);
        }
        reply.ok();
    }

    private static void setSlot(Cluster cluster, Call call, Reply reply) {
        Topology topology = cluster.protocol().topology();
        if (topology.myself().isReplica()) {
            throw Errors.of("Please use SETSLOT only with masters.");
        }
        int slot = parseSlot(call, 2);
        cluster.migrations().checkSlotIsIdle(slot);
        boolean isMine = topology.getOwner(slot) == topology.myself();
        if (call.count() == 5 && call.is(3, "MIGRATING")) {
            if (!isMine) {
                throw Errors.of("I'm not the owner of hash slot " + slot);
            }
            topology.startMigrating(slot, parsePrimary(cluster, call, "I don't know about node"));
        } else if (call.count() == 5 && call.is(3, "IMPORTING")) {
            if (isMine) {
                throw Errors.of("I'm already the owner of hash slot " + slot);
            }
            topology.startImporting(slot, parsePrimary(cluster, call, "I don't know about node"));
        } else if (call.count() == 5 && call.is(3, "NODE")) {
            Node owner = parsePrimary(cluster, call, "Unknown node");
            if (isMine && owner != topology.myself() && !cluster.keys().list(slot, 1).isEmpty()) {
                throw Errors.of(
                        "Can't assign hashslot "
                                + slot
                                + " to a different node while I still hold keys for this hash slot.");
            }
            cluster.protocol().administration().setSlotOwner(slot, owner);
        } else if (call.count() == 4 && call.is(3, "STABLE")) {
            topology.clearMigrations(Slots.of(slot));
        } else {
            throw Errors.of(
                    "Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP");
        }
        reply.ok();
    }

    private static Node parsePrimary(Cluster cluster, Call call, String errorPrefix) {
        Node node = parseNode(cluster, call, 4, errorPrefix);
        if (node.isReplica()) {
            throw Errors.of("Target node is not a master");
        }
        return node;
    }
}
