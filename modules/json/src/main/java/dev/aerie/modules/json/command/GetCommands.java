package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.HeapValue;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Evaluation;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.modules.json.text.Layout;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** The commands that return values: JSON.GET, JSON.MGET and JSON.RESP. */
final class GetCommands {
    private GetCommands() {}

    static void install(JsonCommands commands) {
        commands.add(
                JsonCommands.declareRead("json.get", -2)
                        .summary("Returns the values at one or more paths as JSON text.")
                        .syntax(
                                "key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT (STRING|EXPAND1|EXPAND)] [path...]"),
                GetCommands::get);
        commands.add(
                Command.named("json.mget")
                        .arity(-3)
                        .since("1.0.0")
                        .flags(Flag.READONLY)
                        .keys(1, -2, 1, KeyFlag.RO, KeyFlag.ACCESS)
                        .summary("Returns the values at a path in each of several documents.")
                        .syntax("key... path"),
                GetCommands::getFromEach);
        commands.add(
                JsonCommands.declareRead("json.resp", -2)
                        .summary("Returns the values at a path as nested RESP arrays.")
                        .syntax("key [path]"),
                GetCommands::getAsResp);
    }

    private static void get(Call call, Workspace workspace, Reply reply) {
        Bytes path = Workspace.getPathArgument(call, 2);
        if (call.count() > 3 || isOption(path)) {
            getWithOptions(call, workspace, reply);
        } else if (workspace.open(call.arg(1), Db.Access.READ)) {
            writeMatches(workspace.compile(path), null, workspace, reply);
        } else {
            reply.nullValue();
        }
    }

    private static boolean isOption(Bytes argument) {
        return argument.is("INDENT")
                || argument.is("NEWLINE")
                || argument.is("SPACE")
                || argument.is("FORMAT")
                || argument.is("NOESCAPE");
    }

    private static void writeMatches(
            JsonPath path, @Nullable Layout layout, Workspace workspace, Reply reply) {
        List<JsonValue> matches = workspace.evaluate(path);
        if (path.isLegacy() && !path.isProjection()) {
            workspace.getReplies().writeText(Replies.requireFirst(matches), layout, reply);
        } else {
            workspace.getReplies().writeArrayText(matches, layout, reply);
        }
    }

    private static void getWithOptions(Call call, Workspace workspace, Reply reply) {
        List<Bytes> paths = new ArrayList<>();
        var format = ReplyFormat.STRING;
        Bytes indent = Bytes.EMPTY;
        Bytes newline = Bytes.EMPTY;
        Bytes space = Bytes.EMPTY;
        for (int i = 2; i < call.count(); i++) {
            if (call.is(i, "INDENT")) {
                indent = JsonErrors.requireArgument(call, ++i);
            } else if (call.is(i, "NEWLINE")) {
                newline = JsonErrors.requireArgument(call, ++i);
            } else if (call.is(i, "SPACE")) {
                space = JsonErrors.requireArgument(call, ++i);
            } else if (call.is(i, "FORMAT")) {
                if (paths.isEmpty()) {
                    ReplyFormat.requireResp3(reply);
                }
                format =
                        ReplyFormat.parse(
                                JsonErrors.requireArgument(call, ++i), ReplyFormat.STRINGS);
            } else if (!call.is(i, "NOESCAPE")) {
                paths.add(call.arg(i));
            }
        }
        if (paths.isEmpty()) {
            paths.add(Workspace.ROOT_PATH);
        }
        Layout layout =
                indent.isEmpty() && newline.isEmpty() && space.isEmpty()
                        ? null
                        : new Layout(indent, newline, space);
        if (!workspace.open(call.arg(1), Db.Access.READ)) {
            reply.nullValue();
        } else if (format != ReplyFormat.STRING && reply.isResp3()) {
            writeExpanded(paths, format, layout, workspace, reply);
        } else if (paths.size() == 1) {
            writeMatches(workspace.compile(paths.getFirst()), layout, workspace, reply);
        } else {
            workspace.getReplies().writeText(collectByPath(paths, workspace), layout, reply);
        }
    }

    private static void writeExpanded(
            List<Bytes> paths,
            ReplyFormat format,
            @Nullable Layout layout,
            Workspace workspace,
            Reply reply) {
        Node root = Node.readRoot(workspace.getDocument());
        Evaluation evaluation = workspace.createEvaluation();
        reply.array(paths.size());
        for (Bytes path : paths) {
            Replies.writeEach(
                    workspace.compile(path).evaluate(root, evaluation),
                    reply,
                    (value, out) ->
                            workspace.getReplies().writeInFormat(value, format, layout, out));
        }
    }

    /**
     * Returns an object with the results of each path. As in RedisJSON, an invalid path is left
     * out.
     */
    private static JsonValue collectByPath(List<Bytes> paths, Workspace workspace) {
        boolean areLegacy = paths.stream().allMatch(JsonPath::isLegacy);
        Node root = Node.readRoot(workspace.getDocument());
        Evaluation evaluation = workspace.createEvaluation();
        SequencedMap<Bytes, JsonValue> results = new LinkedHashMap<>();
        for (Bytes text : paths) {
            JsonPath path = tryCompile(text, workspace);
            if (path != null) {
                List<JsonValue> matches = path.evaluate(root, evaluation);
                results.put(
                        text,
                        areLegacy && !path.isProjection()
                                ? Replies.requireFirst(matches)
                                : new HeapValue.HeapArray(matches));
            }
        }
        return new HeapValue.HeapObject(results);
    }

    static @Nullable JsonPath tryCompile(Bytes text, Workspace workspace) {
        try {
            return workspace.compile(text);
        } catch (CommandException _) {
            return null;
        }
    }

    /** A key of another type, an invalid path and a legacy path without a match all give null. */
    private static void getFromEach(Call call, Workspace workspace, Reply reply) {
        JsonPath path = tryCompile(call.arg(call.count() - 1), workspace);
        reply.array(call.count() - 2L);
        for (int i = 1; i < call.count() - 1; i++) {
            if (tryOpen(call.arg(i), workspace)
                    && path != null
                    && (!path.isLegacy()
                            || path.isProjection()
                            || !workspace.evaluate(path).isEmpty())) {
                writeMatches(path, null, workspace, reply);
            } else {
                reply.nullValue();
            }
        }
    }

    private static boolean tryOpen(Bytes key, Workspace workspace) {
        try {
            return workspace.open(key, Db.Access.READ);
        } catch (CommandException _) {
            return false;
        }
    }

    private static void getAsResp(Call call, Workspace workspace, Reply reply) {
        if (!workspace.open(call.arg(1), Db.Access.READ)) {
            reply.nullValue();
            return;
        }
        JsonPath path = workspace.compile(Workspace.getPathArgument(call, 2));
        List<JsonValue> matches = workspace.evaluate(path);
        if (path.isLegacy() && !path.isProjection()) {
            Replies.writeResp(Replies.requireFirst(matches), reply);
        } else {
            Replies.writeEach(matches, reply, Replies::writeResp);
        }
    }
}
