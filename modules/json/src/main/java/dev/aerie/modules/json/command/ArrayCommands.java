package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that change the lengths of arrays. */
final class ArrayCommands {
    private static final String NOT_AN_ARRAY = "not an array";

    private ArrayCommands() {}

    static void install(JsonCommands commands) {
        commands.add(
                JsonCommands.declareWrite("json.arrappend", -3)
                        .flags(Flag.DENYOOM)
                        .summary("Appends values to the arrays at a path.")
                        .syntax("key path json..."),
                (call, workspace, reply) -> insert(true, call, workspace, reply));
        commands.add(
                JsonCommands.declareWrite("json.arrinsert", -5)
                        .flags(Flag.DENYOOM)
                        .summary("Inserts values before an index of the arrays at a path.")
                        .syntax("key path index:integer json..."),
                (call, workspace, reply) -> insert(false, call, workspace, reply));
        commands.add(
                JsonCommands.declareWrite("json.arrpop", -2)
                        .summary(
                                "Removes and returns an element, by default the last, of the arrays at a path.")
                        .syntax("key [FORMAT (STRINGS|EXPAND1|EXPAND)] [path [index:integer]]"),
                ArrayCommands::pop);
        commands.add(
                JsonCommands.declareWrite("json.arrtrim", 5)
                        .summary("Keeps only an inclusive range of the arrays at a path.")
                        .syntax("key path start:integer stop:integer"),
                ArrayCommands::trim);
    }

    /**
     * Returns the nearest valid index, or 0 for an empty array. A negative one counts from the end.
     */
    static int clampIndex(long index, int size) {
        return Math.clamp(index < 0 ? index + size : index, 0, Math.max(size - 1, 0));
    }

    private abstract static class ArrayUpdate extends Update {
        @Override
        boolean accepts(Kind kind) {
            return kind == Kind.ARRAY;
        }

        @Override
        boolean shiftsElements() {
            return true;
        }
    }

    private static void insert(boolean appends, Call call, Workspace workspace, Reply reply) {
        long index = appends ? 0 : JsonErrors.parseInteger(call.arg(3));
        OperandParser operands = workspace.getOperands();
        List<Node> values = operands.parseAll(call, appends ? 3 : 4);
        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        JsonPath path = workspace.compile(call.arg(2));
        var update =
                new ArrayUpdate() {
                    @Override
                    boolean shiftsElements() {
                        return !appends;
                    }

                    @Override
                    @Nullable Node getSeed() {
                        return index == 0 ? Node.EMPTY_ARRAY : null;
                    }

                    @Override
                    void check(Location location, JsonValue array) {
                        if (index != 0 && (index > array.getSize() || index < -array.getSize())) {
                            throw Errors.of("index out of bounds");
                        }
                        if (operands.isTooDeep(location.size() + 1)) {
                            throw JsonErrors.tooDeep();
                        }
                    }

                    @Override
                    JsonValue apply(Cursor cursor) {
                        int size = cursor.getValue().getSize();
                        cursor.insertElements(
                                appends ? size : (int) (index < 0 ? index + size : index), values);
                        return Node.of((long) size + values.size());
                    }
                };
        update.run(path, 3, call, workspace)
                .write(path, NOT_AN_ARRAY, reply, Replies::writeExpanded);
    }

    private static void pop(Call call, Workspace workspace, Reply reply) {
        boolean hasFormat = call.is(2, "FORMAT") && call.count() > 3;
        ReplyFormat format =
                hasFormat
                        ? ReplyFormat.parse(call.arg(3), ReplyFormat.STRING)
                        : ReplyFormat.STRINGS;
        if (hasFormat) {
            ReplyFormat.requireResp3(reply);
        }
        int pathIndex = hasFormat ? 4 : 2;
        Bytes pathText = Workspace.getPathArgument(call, pathIndex);
        if (format != ReplyFormat.STRINGS && JsonPath.isLegacy(pathText)) {
            throw new CommandException("Legacy paths are supported only with FORMAT STRINGS");
        }

        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        JsonPath path = workspace.compile(pathText);
        var update =
                new ArrayUpdate() {
                    private long index = -1;

                    @Override
                    void check(Location location, JsonValue array) {
                        if (pathIndex + 1 < call.count()) {
                            index = JsonErrors.parseInteger(call.arg(pathIndex + 1));
                        }
                    }

                    @Override
                    @Nullable JsonValue apply(Cursor cursor) {
                        int size = cursor.getValue().getSize();
                        if (size == 0) {
                            return null;
                        }
                        int position = clampIndex(index, size);
                        JsonValue element = cursor.getValue().getElement(position).detach();
                        cursor.removeElements(position, position + 1);
                        return element;
                    }
                };
        update.run(path, call.count(), call, workspace)
                .write(
                        path,
                        NOT_AN_ARRAY,
                        reply,
                        (element, out) ->
                                workspace.getReplies().writeInFormat(element, format, null, out));
    }

    private static void trim(Call call, Workspace workspace, Reply reply) {
        long start = JsonErrors.parseInteger(call.arg(3));
        long stop = JsonErrors.parseInteger(call.arg(4));
        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        JsonPath path = workspace.compile(call.arg(2));
        var update =
                new ArrayUpdate() {
                    @Override
                    JsonValue apply(Cursor cursor) {
                        int size = cursor.getValue().getSize();
                        int first = clampIndex(start, size);
                        int end =
                                start >= size || size == 0
                                        ? first
                                        : Math.max(first, clampIndex(stop, size) + 1);
                        cursor.removeElements(index -> {
                            int removed = index < first ? index : Math.max(index, end);
                            return removed < size ? removed : -1;
                        });
                        return Node.of((long) end - first);
                    }
                };
        update.run(path, 3, call, workspace)
                .write(path, NOT_AN_ARRAY, reply, Replies::writeExpanded);
    }
}
