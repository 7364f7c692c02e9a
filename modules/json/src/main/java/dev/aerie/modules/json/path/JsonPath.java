package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.Encoding;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.modules.json.text.JsonParser;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A compiled path. It is static, with only single names and indexes; or has other selectors; or is
 * a projection, whose results are computed and cannot be written to.
 */
public final class JsonPath {
    public static final int MAX_BYTES = 1 << 20;

    private static final int MAX_INDEX_DIGITS = 9;

    private final boolean isLegacy;
    private final @Nullable Location location;
    private final List<Selector> selectors;
    private final Selector.@Nullable Expression projection;

    private JsonPath(
            boolean isLegacy,
            @Nullable Location location,
            List<Selector> selectors,
            Selector.@Nullable Expression projection) {
        this.isLegacy = isLegacy;
        this.location = location;
        this.selectors = selectors;
        this.projection = projection;
    }

    /**
     * Compiles a JSONPath or a legacy path.
     *
     * @param location is overwritten, and belongs to the result if that is static
     * @param isReplayed lifts the limit of length, which the path of a propagated effect may exceed
     * @throws CommandException if {@code text} is invalid
     */
    public static JsonPath compile(Bytes text, Location location, boolean isReplayed) {
        if (text.length() > MAX_BYTES && !isReplayed) {
            throw Errors.of("JSONPath exceeds " + MAX_BYTES + " bytes");
        }
        boolean isLegacy = isLegacy(text);
        location.clear();
        return scanStaticPath(text, isLegacy, location)
                ? new JsonPath(isLegacy, location, List.of(), null)
                : parse(text, isLegacy, location);
    }

    private static JsonPath parse(Bytes text, boolean isLegacy, Location location) {
        if (!Strings.isValidUtf8(text)) {
            throw new CommandException(JsonParser.INVALID_UTF8);
        }
        String prefix = !isLegacy ? "" : text.indexOf('.', 0) == 0 ? "$" : "$.";
        Selector.Expression expression = PathParser.parse(prefix + text.toLatin1());
        if (!(expression instanceof Selector.Query(boolean isFromRoot, List<Selector> selectors)
                && isFromRoot)) {
            return new JsonPath(isLegacy, null, List.of(), expression);
        }
        location.clear();
        for (Selector selector : selectors) {
            switch (selector) {
                case Selector.Names(List<Bytes> names) when names.size() == 1 ->
                        location.addName(names.getFirst());
                case Selector.Indexes(List<Integer> indexes) when indexes.size() == 1 ->
                        location.addIndex(indexes.getFirst());
                default -> {
                    return new JsonPath(isLegacy, null, selectors, null);
                }
            }
        }
        return new JsonPath(isLegacy, location, List.of(), null);
    }

    /**
     * Returns whether {@code text} has the syntax of RedisJSON 1, whose replies have one value and
     * not a list.
     */
    public static boolean isLegacy(Bytes text) {
        int first = getSymbol(text, 0);
        if (first == '-' || first == '+') {
            return !startsOperand(text, skipSpaces(text, 1));
        }
        int nameEnd = 0;
        while (PathParser.isWordSymbol(getSymbol(text, nameEnd))) {
            nameEnd++;
        }
        boolean isFunction =
                nameEnd > 0 && first > '9' && getSymbol(text, skipSpaces(text, nameEnd)) == '(';
        return !isFunction && !startsOperand(text, 0);
    }

    private static boolean startsOperand(Bytes text, int offset) {
        int next = getSymbol(text, offset + 1);
        return getSymbol(text, offset) == '('
                || (getSymbol(text, offset) == '$'
                        && (next == '.' || next == '[' || next == '~' || next == -1));
    }

    private static int skipSpaces(Bytes text, int from) {
        int offset = from;
        while (getSymbol(text, offset) == ' ') {
            offset++;
        }
        return offset;
    }

    private static int getSymbol(Bytes text, int offset) {
        return offset < text.length() ? text.array()[text.offset() + offset] & 0xFF : -1;
    }

    /**
     * Reads the usual forms of a static path without allocating, or returns false to have it
     * parsed.
     */
    private static boolean scanStaticPath(Bytes text, boolean isLegacy, Location location) {
        byte[] bytes = text.array();
        int offset = text.offset();
        int end = offset + text.length();
        if (offset == end || (!isLegacy && bytes[offset] != '$')) {
            return false;
        }
        if (!isLegacy || (text.length() == 1 && bytes[offset] == '.')) {
            offset++;
        } else if (bytes[offset] != '.' && bytes[offset] != '[') {
            offset = scanName(bytes, offset, end, location);
        }
        while (offset >= 0 && offset < end) {
            offset =
                    bytes[offset] == '.'
                            ? scanName(bytes, offset + 1, end, location)
                            : bytes[offset] == '['
                                    ? scanBracket(bytes, offset + 1, end, location)
                                    : -1;
        }
        return offset == end;
    }

    private static int scanName(byte[] bytes, int from, int end, Location location) {
        int offset = from;
        while (offset < end && PathParser.isNameSymbol(bytes[offset])) {
            offset++;
        }
        location.addName(bytes, from, offset - from);
        return offset > from ? offset : -1;
    }

    private static int scanBracket(byte[] bytes, int from, int end, Location location) {
        int offset = from + 1;
        if (offset < end && (bytes[from] == '"' || bytes[from] == '\'')) {
            while (offset < end
                    && bytes[offset] != bytes[from]
                    && bytes[offset] != '\\'
                    && bytes[offset] >= 0) {
                offset++;
            }
            location.addName(bytes, from + 1, offset - from - 1);
            return offset + 1 < end && bytes[offset] == bytes[from] && bytes[offset + 1] == ']'
                    ? offset + 2
                    : -1;
        }
        while (offset < end && offset - from < MAX_INDEX_DIGITS && bytes[offset] != ']') {
            offset++;
        }
        long index =
                offset < end && bytes[offset] == ']'
                        ? Longs.parse(bytes, from, offset)
                        : Longs.INVALID;
        location.addIndex((int) index);
        return index == Longs.INVALID ? -1 : offset + 1;
    }

    public boolean isLegacy() {
        return isLegacy;
    }

    public boolean isProjection() {
        return projection != null;
    }

    public boolean isRoot() {
        return location != null && location.size() == 0;
    }

    /** Returns the location of a static path, or null. */
    public @Nullable Location getLocation() {
        return location;
    }

    /** Throws the error of a command that needs stored values, if this is a projection. */
    public void requireSelection() {
        if (isProjection()) {
            throw Errors.of(
                    "computed/projection expressions are only supported by JSON.GET/JSON.MGET/JSON.RESP");
        }
    }

    /** Returns the matches, or the results of a projection. */
    public List<JsonValue> evaluate(JsonValue root, Evaluation evaluation) {
        return projection == null
                ? Evaluator.select(getSelectors(), root, evaluation)
                : Functions.listOutputs(Evaluator.project(projection, root, evaluation));
    }

    /**
     * Returns the matches with their locations. A target is missing if the path ends with names,
     * and an object lacks one of them.
     *
     * @param includesMissing is asked for each missing target whether to return it
     */
    public List<Target> locate(
            JsonValue root, BooleanSupplier includesMissing, Evaluation evaluation) {
        requireSelection();
        List<Selector> prefix = getSelectors();
        var suffix = new ArrayDeque<Bytes>();
        while (!prefix.isEmpty()
                && prefix.getLast() instanceof Selector.Names(List<Bytes> names)
                && names.size() == 1) {
            suffix.addFirst(names.getFirst());
            prefix = prefix.subList(0, prefix.size() - 1);
        }
        List<Target> targets = new ArrayList<>();
        var current = new Location();
        new Evaluator(
                        evaluation,
                        root,
                        current,
                        match -> {
                            JsonValue value = match;
                            for (var names = suffix.iterator();
                                    value != null && names.hasNext(); ) {
                                if (value.getKind() != Kind.OBJECT) {
                                    return true;
                                }
                                value = evaluation.findMember(value, names.next());
                            }
                            if (value != null || includesMissing.getAsBoolean()) {
                                Location found = extendLocation(current, suffix, value != null);
                                evaluation.reserve(found.estimateBytes());
                                evaluation.retain(targets, new Target(found, value));
                            }
                            return true;
                        })
                .visitMatches(prefix);
        return targets;
    }

    /**
     * Returns a copy of {@code start} with {@code names}, up to the depth at which it cannot be
     * created.
     */
    private static Location extendLocation(Location start, Iterable<Bytes> names, boolean exists) {
        Location extended = start.copyPrefix(start.size());
        for (Bytes name : names) {
            extended.addName(name);
            if (!exists && extended.size() > Encoding.MAX_DEPTH) {
                break;
            }
        }
        return extended;
    }

    private List<Selector> getSelectors() {
        if (location == null) {
            return selectors;
        }
        List<Selector> steps = new ArrayList<>();
        for (int step = 0; step < location.size(); step++) {
            steps.add(
                    location.isName(step)
                            ? new Selector.Names(List.of(location.getName(step)))
                            : new Selector.Indexes(List.of(location.getIndex(step))));
        }
        return steps;
    }
}
