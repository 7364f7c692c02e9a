package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The commands that change numbers, booleans and strings. */
final class ScalarCommands {
    private ScalarCommands() {}

    static void install(JsonCommands commands) {
        addArithmetic(
                commands,
                "json.numincrby",
                Arithmetic.ADD,
                "Adds a number to the numbers at a path.");
        addArithmetic(
                commands,
                "json.nummultby",
                Arithmetic.MULTIPLY,
                "Multiplies the numbers at a path by a number.");
        addArithmetic(
                commands,
                "json.numpowby",
                Arithmetic.POWER,
                "Raises the numbers at a path to a power.");
        commands.add(
                JsonCommands.declareWrite("json.toggle", 3)
                        .since("2.0.0")
                        .summary("Negates the booleans at a path.")
                        .syntax("key path"),
                ScalarCommands::toggle);
        commands.add(
                JsonCommands.declareWrite("json.strappend", -3)
                        .flags(Flag.DENYOOM)
                        .summary("Appends a JSON string to the strings at a path.")
                        .syntax("key [path] json"),
                ScalarCommands::appendToStrings);
    }

    private static void addArithmetic(
            JsonCommands commands, String name, Arithmetic arithmetic, String summary) {
        commands.add(
                JsonCommands.declareWrite(name, 4)
                        .summary(summary)
                        .syntax("key path number:double"),
                (call, workspace, reply) -> calculate(arithmetic, call, workspace, reply));
    }

    private static void calculate(
            Arithmetic arithmetic, Call call, Workspace workspace, Reply reply) {
        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        JsonPath path = workspace.compile(call.arg(2));
        Update.Results results =
                new NumberUpdate(arithmetic, call.arg(3), path, workspace.getOperands())
                        .run(path, 3, call, workspace);
        Replies replies = workspace.getReplies();
        if (reply.isResp3()) {
            Replies.writeEach(results.values(), reply, Replies::writeExpanded);
        } else if (path.isLegacy()) {
            results.write(
                    path,
                    "does not contains a number",
                    reply,
                    (number, out) -> replies.writeText(number, null, out));
        } else {
            List<JsonValue> numbers = new ArrayList<>(results.values().size());
            results.values()
                    .forEach(number -> numbers.add(Objects.requireNonNullElse(number, Node.NULL)));
            replies.writeArrayText(numbers, null, reply);
        }
    }

    /** Computes all results while it checks, so that an overflow changes nothing. */
    private static final class NumberUpdate extends Update {
        private final Arithmetic arithmetic;
        private final Bytes operandText;
        private final OperandParser operands;
        private final List<Node> results = new ArrayList<>();

        /** The latest result at each location, if the path can match one twice. */
        private final @Nullable Map<Bytes, Node> resultsByPath;

        private @Nullable Node operand;
        private int appliedCount;

        NumberUpdate(
                Arithmetic arithmetic, Bytes operandText, JsonPath path, OperandParser operands) {
            this.arithmetic = arithmetic;
            this.operandText = operandText;
            this.operands = operands;
            resultsByPath = path.getLocation() == null ? new HashMap<>() : null;
        }

        @Override
        boolean accepts(Kind kind) {
            return kind.isNumber();
        }

        @Override
        @Nullable Node getSeed() {
            return arithmetic == Arithmetic.ADD ? Node.ZERO : null;
        }

        @Override
        void check(Location location, JsonValue value) {
            Node number = operand != null ? operand : operands.parseWithErrorCode(operandText);
            if (!number.getKind().isNumber()) {
                throw new CommandException("bad input number");
            }
            operand = number;
            boolean isElement = location.size() > 0 && !location.isName(location.size() - 1);
            results.add(
                    resultsByPath == null
                            ? arithmetic.apply(value, number, isElement)
                            : resultsByPath.compute(
                                    location.toPath(),
                                    (_, latest) ->
                                            arithmetic.apply(
                                                    latest == null ? value : latest,
                                                    number,
                                                    isElement)));
        }

        @Override
        JsonValue apply(Cursor cursor) {
            Node result = results.get(appliedCount++);
            cursor.replace(result);
            return result;
        }
    }

    private static void toggle(Call call, Workspace workspace, Reply reply) {
        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        JsonPath path = workspace.compile(call.arg(2));
        var update =
                new Update() {
                    @Override
                    boolean accepts(Kind kind) {
                        return kind == Kind.BOOLEAN;
                    }

                    @Override
                    JsonValue apply(Cursor cursor) {
                        Node negated = Node.of(!cursor.getValue().getBoolean());
                        cursor.replace(negated);
                        return negated;
                    }
                };
        update.run(path, 3, call, workspace)
                .write(
                        path,
                        "not a bool",
                        reply,
                        path.isLegacy()
                                ? (value, out) -> out.bulk(String.valueOf(value.getBoolean()))
                                : (value, out) -> out.oneIf(value.getBoolean()));
    }

    private static void appendToStrings(Call call, Workspace workspace, Reply reply) {
        int operandIndex = Math.min(call.count() - 1, 3);
        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        JsonPath path = workspace.compile(operandIndex == 3 ? call.arg(2) : Workspace.ROOT_PATH);
        new StringUpdate(call.arg(operandIndex), workspace)
                .run(path, operandIndex, call, workspace)
                .write(path, "not a string", reply, Replies::writeExpanded);
    }

    private static final class StringUpdate extends Update {
        private final Bytes operandText;
        private final Workspace workspace;
        private @Nullable Bytes suffix;

        /** An upper bound of the growth of any one string, which the path may match repeatedly. */
        private long appendedBytes;

        StringUpdate(Bytes operandText, Workspace workspace) {
            this.operandText = operandText;
            this.workspace = workspace;
        }

        @Override
        boolean accepts(Kind kind) {
            return kind == Kind.STRING;
        }

        @Override
        Node getSeed() {
            return Node.EMPTY_STRING;
        }

        @Override
        void check(Location location, JsonValue value) {
            if (suffix == null) {
                Node operand = workspace.getOperands().parseWithErrorCode(operandText);
                if (operand.getKind() != Kind.STRING) {
                    throw JsonErrors.wrongKind("string");
                }
                suffix = operand.getString();
            }
            appendedBytes += suffix.length();
            Db db = workspace.getDb();
            if (value.getSize() + appendedBytes > Strings.MAX_BYTES
                    || (!db.isReplaying()
                            && (long) value.getSize() + suffix.length() > db.maxStringBytes())) {
                throw Errors.of("string exceeds maximum allowed size (proto-max-bulk-len)");
            }
        }

        @Override
        JsonValue apply(Cursor cursor) {
            Bytes appended = Objects.requireNonNull(suffix);
            long length = (long) cursor.getValue().getSize() + appended.length();
            cursor.appendToString(appended);
            return Node.of(length);
        }
    }
}
