package dev.aerie.modules.json.command;

import dev.aerie.modules.json.command.Assignment.Mode;
import dev.aerie.modules.json.document.FloatType;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The commands that assign values: JSON.SET, JSON.MERGE and JSON.MSET. */
final class SetCommands {
    private static final int TRIPLET = 3;

    private SetCommands() {}

    static void install(JsonCommands commands) {
        commands.add(
                JsonCommands.declareWrite("json.set", -4)
                        .flags(Flag.DENYOOM)
                        .summary("Replaces the values at a path, or adds a member or a document.")
                        .syntax(
                                "key path json [NX|XX] [FPHA (BF16|FP16|FP32|FP64)] [FORMAT (STRING|JSON|BSON)]"),
                (call, workspace, reply) -> assign(Mode.SET, call, workspace, reply));
        commands.add(
                JsonCommands.declareWrite("json.merge", -4)
                        .flags(Flag.DENYOOM)
                        .since("2.6.0")
                        .summary("Applies a JSON merge patch to the values at a path.")
                        .syntax("key path json [FORMAT (STRING|JSON|BSON)]"),
                (call, workspace, reply) -> assign(Mode.MERGE, call, workspace, reply));
        commands.add(
                Command.named("json.mset")
                        .arity(-4)
                        .since("2.6.0")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .keys(1, -1, TRIPLET, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE)
                        .notifies(KeyEvent.module("json.mset"))
                        .summary("Sets values in one or more documents atomically.")
                        .syntax("(key path json)..."),
                SetCommands::assignEach);
    }

    private static void assign(Mode defaultMode, Call call, Workspace workspace, Reply reply) {
        Mode mode = defaultMode;
        boolean isBson = false;
        FloatType floatType = null;
        for (int i = 4; i < call.count(); i++) {
            if (mode == Mode.SET && (call.is(i, "NX") || call.is(i, "XX"))) {
                mode = call.is(i, "NX") ? Mode.IF_MISSING : Mode.IF_PRESENT;
            } else if (call.is(i, "FORMAT")) {
                isBson = isBson(JsonErrors.requireArgument(call, ++i));
            } else if (mode != Mode.MERGE && call.is(i, "FPHA")) {
                floatType = parseFloatType(JsonErrors.requireArgument(call, ++i));
            } else {
                throw Errors.syntax();
            }
        }
        boolean exists = workspace.open(call.arg(1), Db.Access.WRITE);
        OperandParser operands = workspace.getOperands();
        Node value =
                isBson
                        ? operands.parseBson(call.arg(3), floatType)
                        : operands.parse(call.arg(3), floatType);
        Assignment assignment =
                !exists && mode == Mode.IF_PRESENT
                        ? Assignment.NONE
                        : Assignment.prepare(
                                workspace.compile(call.arg(2)), value, mode, workspace);
        writeOutcome(assignment.apply(value, mode, false, workspace), reply);
    }

    private static boolean isBson(Bytes format) {
        return switch (format.toString()) {
            case "BSON" -> true;
            case "JSON", "STRING" -> false;
            default -> throw Errors.of("wrong format");
        };
    }

    private static FloatType parseFloatType(Bytes name) {
        return Stream.of(FloatType.values())
                .filter(type -> name.is(type.name()))
                .findFirst()
                .orElseThrow(() -> Errors.of("invalid FPHA type"));
    }

    /**
     * All triplets are checked before the first write. As in RedisJSON, paths are matched against
     * the documents as the command found them, unless missing parents are created.
     */
    private static void assignEach(Call call, Workspace workspace, Reply reply) {
        if (call.count() % TRIPLET != 1) {
            throw Errors.wrongArity(call.command());
        }
        boolean createsParents = workspace.createsParents();
        List<JsonPath> paths = new ArrayList<>();
        List<Assignment> assignments = new ArrayList<>();
        Set<Bytes> earlierKeys = new HashSet<>();
        for (int i = 1; i < call.count(); i += TRIPLET) {
            boolean exists = workspace.open(call.arg(i), Db.Access.WRITE);
            JsonPath path =
                    JsonPath.compile(
                            call.arg(i + 1), new Location(), workspace.getDb().isReplaying());
            paths.add(path);
            Node value = workspace.getOperands().parse(call.arg(i + 2), null);
            if (createsParents && !earlierKeys.add(call.arg(i))) {
                path.requireSelection();
            } else if (!createsParents || !exists) {
                assignments.add(Assignment.prepare(path, value, Mode.SET, workspace));
            } else if (workspace.locate(path, true).isEmpty()) {
                var _ = Assignment.requireCreatable(path, false);
            }
        }
        // Below the root, the result depends on createsParents, which may differ in a replay.
        boolean declaresEffects = !paths.stream().allMatch(JsonPath::isRoot);
        boolean isComplete = true;
        for (int i = 0; i < paths.size(); i++) {
            workspace.open(call.arg(1 + i * TRIPLET), Db.Access.WRITE);
            Node value = workspace.getOperands().parse(call.arg((i + 1) * TRIPLET), null);
            Assignment assignment =
                    createsParents
                            ? tryPrepare(paths.get(i), value, workspace)
                            : assignments.get(i);
            isComplete &= assignment.apply(value, Mode.SET, declaresEffects, workspace);
        }
        writeOutcome(isComplete, reply);
    }

    /** Earlier triplets have been written, so one that no longer applies is skipped. */
    private static Assignment tryPrepare(JsonPath path, Node value, Workspace workspace) {
        try {
            return Assignment.prepare(path, value, Mode.SET, workspace);
        } catch (CommandException _) {
            return Assignment.NONE;
        }
    }

    private static void writeOutcome(boolean isWritten, Reply reply) {
        if (isWritten) {
            reply.ok();
        } else {
            reply.nullValue();
        }
    }
}
