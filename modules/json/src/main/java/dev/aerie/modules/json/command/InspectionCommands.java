package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Equality;
import dev.aerie.modules.json.path.Evaluation;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * The commands that describe values. With a legacy path, each has its own replies for what is
 * missing.
 */
final class InspectionCommands {
    private InspectionCommands() {}

    static void install(JsonCommands commands) {
        commands.add(
                JsonCommands.declareRead("json.type", -2)
                        .summary("Returns the types of the values at a path.")
                        .syntax("key [path]"),
                InspectionCommands::getTypes);
        commands.add(
                JsonCommands.declareRead("json.strlen", -2)
                        .summary("Returns the lengths in bytes of the strings at a path.")
                        .syntax("key [path]"),
                (call, workspace, reply) ->
                        getSizes(
                                Kind.STRING,
                                JsonErrors.wrongKind("string"),
                                call,
                                workspace,
                                reply));
        commands.add(
                JsonCommands.declareRead("json.arrlen", -2)
                        .summary("Returns the lengths of the arrays at a path.")
                        .syntax("key [path]"),
                (call, workspace, reply) ->
                        getSizes(
                                Kind.ARRAY,
                                JsonErrors.missingPathOr("not an array"),
                                call,
                                workspace,
                                reply));
        commands.add(
                JsonCommands.declareRead("json.objlen", -2)
                        .summary("Returns the numbers of members of the objects at a path.")
                        .syntax("key [path]"),
                (call, workspace, reply) -> describeObjects(false, call, workspace, reply));
        commands.add(
                JsonCommands.declareRead("json.objkeys", -2)
                        .summary("Returns the member names of the objects at a path.")
                        .syntax("key [path]"),
                (call, workspace, reply) -> describeObjects(true, call, workspace, reply));
        commands.add(
                JsonCommands.declareRead("json.arrindex", -4)
                        .summary("Returns the first index of a value in each array at a path.")
                        .syntax("key path json [start:integer [stop:integer]]"),
                InspectionCommands::findElement);
        commands.add(
                Command.named("json.debug")
                        .arity(-2)
                        .since("1.0.0")
                        .flags(Flag.READONLY)
                        .tips("dont_cache")
                        .keys(
                                KeySpec.of(
                                        new KeySpec.AfterKeyword("MEMORY", 1),
                                        new KeySpec.Range(0, 1, 0),
                                        KeyFlag.RO))
                        .summary("Returns the bytes that the values at a path take.")
                        .syntax("(MEMORY key [path])|HELP"),
                InspectionCommands::debug);
    }

    /** Returns the matches. A legacy path that is invalid has none. */
    private static List<JsonValue> selectLeniently(Bytes path, Workspace workspace) {
        return JsonPath.isLegacy(path) && GetCommands.tryCompile(path, workspace) == null
                ? List.of()
                : workspace.select(path);
    }

    private static void getTypes(Call call, Workspace workspace, Reply reply) {
        Bytes path = Workspace.getPathArgument(call, 2);
        boolean exists = workspace.open(call.arg(1), Db.Access.READ);
        List<JsonValue> matches = exists ? selectLeniently(path, workspace) : List.of();
        if (reply.isResp3()) {
            reply.array(1);
        }
        if (exists && !JsonPath.isLegacy(path)) {
            Replies.writeEach(matches, reply, InspectionCommands::writeType);
        } else {
            Replies.writeOrNull(
                    matches.isEmpty() ? null : matches.getFirst(),
                    reply,
                    InspectionCommands::writeType);
        }
    }

    private static void writeType(JsonValue value, Reply reply) {
        reply.bulk(value.getKind().getTypeName());
    }

    private static void getSizes(
            Kind kind,
            CommandException wrongKindError,
            Call call,
            Workspace workspace,
            Reply reply) {
        Bytes path = Workspace.getPathArgument(call, 2);
        if (!JsonPath.isLegacy(path)) {
            workspace.openExisting(call.arg(1), Db.Access.READ);
            writeEachOfKind(workspace.select(path), kind, reply, InspectionCommands::writeSize);
        } else if (workspace.open(call.arg(1), Db.Access.READ)) {
            writeSize(
                    requireKind(Replies.requireFirst(workspace.select(path)), kind, wrongKindError),
                    reply);
        } else {
            reply.nullValue();
        }
    }

    private static void describeObjects(
            boolean listsNames, Call call, Workspace workspace, Reply reply) {
        Bytes path = Workspace.getPathArgument(call, 2);
        BiConsumer<JsonValue, Reply> writer =
                listsNames ? InspectionCommands::writeNames : InspectionCommands::writeSize;
        boolean exists = workspace.open(call.arg(1), Db.Access.READ);
        List<JsonValue> matches = exists ? selectLeniently(path, workspace) : List.of();
        if (!JsonPath.isLegacy(path)) {
            if (!exists) {
                throw listsNames
                        ? JsonErrors.missingKey()
                        : JsonErrors.missingPathOr("not an object");
            }
            writeEachOfKind(matches, Kind.OBJECT, reply, writer);
        } else if (!matches.isEmpty() && matches.getFirst().getKind() != Kind.OBJECT) {
            throw listsNames
                    ? JsonErrors.missingPathOr("not an object")
                    : JsonErrors.wrongKind("object");
        } else {
            Replies.writeOrNull(matches.isEmpty() ? null : matches.getFirst(), reply, writer);
        }
    }

    private static void writeSize(JsonValue value, Reply reply) {
        reply.integer(value.getSize());
    }

    private static void writeNames(JsonValue object, Reply reply) {
        reply.array(object.getSize());
        for (JsonValue.Children members = object.iterate(0); members.advance(); ) {
            reply.bulk(Objects.requireNonNull(members.getName()));
        }
    }

    private static void findElement(Call call, Workspace workspace, Reply reply) {
        long start = call.count() > 4 ? JsonErrors.parseInteger(call.arg(4)) : 0;
        long stop = call.count() > 5 ? JsonErrors.parseInteger(call.arg(5)) : 0;
        if (call.count() > 6) {
            throw Errors.wrongArity(call.command());
        }
        Node expected = workspace.getOperands().parseWithErrorCode(call.arg(3));
        if (!workspace.open(call.arg(1), Db.Access.READ)) {
            throw JsonErrors.missingPath();
        }
        List<JsonValue> matches = workspace.select(call.arg(2));
        Evaluation evaluation = workspace.createEvaluation();
        BiConsumer<JsonValue, Reply> writer =
                (array, out) -> out.integer(findIndex(array, expected, start, stop, evaluation));
        if (JsonPath.isLegacy(call.arg(2))) {
            writer.accept(
                    requireKind(
                            Replies.requireFirst(matches),
                            Kind.ARRAY,
                            JsonErrors.wrongKind("array")),
                    reply);
        } else {
            writeEachOfKind(matches, Kind.ARRAY, reply, writer);
        }
    }

    /** {@code stop} is exclusive, and 0 stands for the end. */
    private static int findIndex(
            JsonValue array, JsonValue expected, long start, long stop, Evaluation evaluation) {
        int size = array.getSize();
        int first = ArrayCommands.clampIndex(start, size);
        long end = stop <= 0 ? size + stop : stop;
        JsonValue.Children elements = array.iterate(first);
        for (int index = first; index < end && elements.advance(); index++) {
            if (Equality.areIdentical(elements.getValue(), expected, evaluation)) {
                return index;
            }
        }
        return -1;
    }

    private static void debug(Call call, Workspace workspace, Reply reply) {
        if (call.is(1, "HELP")) {
            reply.array(2);
            reply.bulk("MEMORY <key> [path] - reports memory usage");
            reply.bulk("HELP                - this message");
        } else if (call.is(1, "MEMORY")) {
            Bytes path = Workspace.getPathArgument(call, 3);
            boolean exists = workspace.open(JsonErrors.requireArgument(call, 2), Db.Access.READ);
            List<JsonValue> matches = exists ? workspace.select(path) : List.of();
            if (JsonPath.isLegacy(path)) {
                reply.integer(exists ? ((Node) Replies.requireFirst(matches)).measure() : 0);
            } else if (!exists) {
                reply.array(0);
            } else {
                Evaluation evaluation = workspace.createEvaluation();
                Replies.writeEach(
                        matches,
                        reply,
                        (value, out) -> {
                            long bytes = ((Node) value).measure();
                            evaluation.spend(bytes / Long.BYTES);
                            out.integer(bytes);
                        });
            }
        } else {
            throw Errors.of("unknown subcommand - try `JSON.DEBUG HELP`");
        }
    }

    private static JsonValue requireKind(JsonValue value, Kind kind, CommandException error) {
        if (value.getKind() != kind) {
            throw error;
        }
        return value;
    }

    private static void writeEachOfKind(
            List<JsonValue> matches, Kind kind, Reply reply, BiConsumer<JsonValue, Reply> writer) {
        Replies.writeEach(
                matches,
                reply,
                (value, out) ->
                        Replies.writeOrNull(value.getKind() == kind ? value : null, out, writer));
    }
}
