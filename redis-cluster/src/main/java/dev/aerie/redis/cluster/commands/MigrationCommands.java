package dev.aerie.redis.cluster.commands;

import static dev.aerie.redis.cluster.commands.ClusterCommands.adminSubcommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.resharding.MigrationTask;
import dev.aerie.redis.cluster.resharding.SlotMigrations;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.store.key.HashSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CLUSTER MIGRATION, TRIMSLOTS, and the DEBUG subcommands for tests of atomic slot migration. */
final class MigrationCommands {
    private static final int SCAN_KEY_COUNT = 512;

    private MigrationCommands() {}

    static void declareIn(ClusterCommands commands) {
        commands.add(
                adminSubcommand(
                                "migration",
                                -4,
                                "8.4.0",
                                "Starts, reports or cancels an atomic slot migration to this node.")
                        .syntax(
                                "(IMPORT (start-slot:integer end-slot:integer)...|CANCEL (ID task-id|ALL)|STATUS (ID task-id|ALL))")
                        .flags(Flag.ADMIN),
                MigrationCommands::runSubcommand);
        commands.add(
                Command.named("trimslots")
                        .arity(-5)
                        .since("8.4.0")
                        .group("server")
                        .summary("Deletes the keys of slots that this node does not serve.")
                        .syntax("RANGES numranges:integer (startslot:integer endslot:integer)...")
                        .flags(Flag.WRITE)
                        .acl(Category.KEYSPACE, Category.DANGEROUS),
                MigrationCommands::trimSlots,
                MigrationCommands::trimSlotsByScan);
    }

    static void declareDebugging(DebugSubcommands debug, Supplier<Cluster> cluster) {
        debug.add(
                "ASM-FAILPOINT channel state",
                4,
                "Makes slot migrations fail or wait at a step; two empty names end that.",
                (call, _, reply) -> {
                    if (!cluster.get()
                            .migrations()
                            .getFailPoint()
                            .set(call.arg(2).toLatin1(), call.arg(3).toLatin1())) {
                        throw Errors.of("Failed to set ASM fail point");
                    }
                    reply.ok();
                });
        debug.add(
                "ASM-TRIM-METHOD (DEFAULT|ACTIVE|BG|NONE) [microseconds]",
                -3,
                "With NONE, keeps the keys that slot migrations leave. The delay applies to each trimmed key; a negative one stops the trim.",
                (call, _, reply) -> {
                    if (Stream.of("DEFAULT", "ACTIVE", "BG", "NONE")
                            .noneMatch(method -> call.is(2, method))) {
                        throw Errors.of("Failed to set ASM trim method");
                    }
                    SlotMigrations migrations = cluster.get().migrations();
                    migrations
                            .getTrims()
                            .configureForTests(
                                    call.is(2, "NONE"), call.count() > 3 ? call.asInt(3) : 0);
                    migrations.onTopologyChanged();
                    reply.ok();
                });
    }

    private static void runSubcommand(Cluster cluster, Call call, Reply reply) {
        SlotMigrations migrations = cluster.migrations();
        if (call.is(2, "IMPORT")) {
            reply.bulk(migrations.startImport(SlotCommands.parseRanges(call, 3)));
        } else if (call.is(2, "CANCEL")) {
            reply.integer(migrations.cancelOnRequest(parseTaskId(call)));
        } else if (call.is(2, "STATUS")) {
            String taskId = parseTaskId(call);
            List<MigrationTask> tasks =
                    migrations.getTasks().stream()
                            .filter(task -> taskId == null || task.getId().equals(taskId))
                            .limit(taskId == null ? Long.MAX_VALUE : 1)
                            .toList();
            // A source takes an empty answer to mean that no node of this shard will take the
            // slots.
            if (tasks.isEmpty()
                    && Client.of(call).is(Client.Mode.INTERNAL)
                    && cluster.protocol().transfers().hasUnconfirmedTrim()) {
                throw new CommandException(
                        "TRYAGAIN The replicas have not confirmed the end of the last import");
            }
            reply.array(tasks.size());
            tasks.forEach(task -> ReportCommands.writeMap(task.getStatus(), reply));
        } else {
            throw Errors.of("unknown argument");
        }
    }

    /** Returns the argument of ID, or null for ALL. */
    private static @Nullable String parseTaskId(Call call) {
        if (call.count() <= 5 && !call.is(3, "ID") && !call.is(3, "ALL")) {
            throw Errors.of("unknown argument");
        }
        if (call.count() != (call.is(3, "ID") ? 5 : 4)) {
            throw Errors.wrongArity(call.command());
        }
        return call.count() == 5 ? call.arg(4).toLatin1() : null;
    }

    private static void trimSlots(Cluster cluster, Call call, Reply reply) {
        cluster.migrations().trimSlots(parseTrimmedSlots(call));
        call.propagateAsIs();
        reply.ok();
    }

    /** A standalone server has no index by slot, so it scans all keys. */
    private static void trimSlotsByScan(Call call, Db db, Reply reply) {
        Slots slots = parseTrimmedSlots(call);
        List<Bytes> keys = new ArrayList<>();
        long cursor = 0;
        do {
            cursor =
                    db.scan(
                            cursor,
                            SCAN_KEY_COUNT,
                            (key, _) -> {
                                if (slots.contains(HashSlots.of(key))) {
                                    keys.add(key.copy());
                                }
                            });
            for (Bytes key : keys) {
                try (Value value = db.forOverwrite(key, Type.ANY)) {
                    value.delete();
                }
            }
            keys.clear();
        } while (cursor != 0);
        call.propagateAsIs();
        reply.ok();
    }

    private static Slots parseTrimmedSlots(Call call) {
        if (!call.is(1, "RANGES")) {
            throw Errors.of("missing ranges argument");
        }
        long rangeCount = call.asLong(2);
        if (rangeCount < 1 || rangeCount > HashSlots.COUNT || call.count() != 3 + 2 * rangeCount) {
            throw Errors.of("invalid number of ranges");
        }
        return SlotCommands.parseRanges(call, 3);
    }
}
