package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.Expression;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The parsed steps of FT.AGGREGATE, or those after the fusion of FT.HYBRID. */
final class AggregatePlan {
    static final int MAX_STEPS = 512;

    sealed interface Step {}

    /** One argument of LOAD: the hash field, attribute or JSON path, and its property name. */
    record LoadedField(Bytes path, Bytes name) {}

    record Load(List<LoadedField> fields, boolean loadsAll) implements Step {}

    record Apply(Expression expression, Bytes name) implements Step {}

    record Filter(Expression expression) implements Step {}

    record Reduce(Bytes function, List<Bytes> arguments, Bytes name) {}

    record GroupBy(List<Bytes> properties, List<Reduce> reducers) implements Step {}

    /** SORTBY and LIMIT. Between two GROUPBYs they form one step, at the position of the first. */
    static final class Arrange implements Step {
        static final long NO_LIMIT = -1;

        List<SortOrder.NamedKey> keys = List.of();
        long offset;
        long count = NO_LIMIT;
    }

    private final List<Step> steps = new ArrayList<>();
    private final long maxResults;
    private final long maxOffset;

    /** Whether the names in LOAD and REDUCE need an {@code @} or {@code $}, as in FT.HYBRID. */
    private final boolean requiresPrefix;

    AggregatePlan(long maxResults, long maxOffset, boolean requiresPrefix) {
        this.maxResults = maxResults;
        this.maxOffset = maxOffset;
        this.requiresPrefix = requiresPrefix;
    }

    List<Step> getSteps() {
        return steps;
    }

    long getMaxResults() {
        return maxResults;
    }

    boolean requiresPrefix() {
        return requiresPrefix;
    }

    /** Returns the property or path that the argument {@code name} of {@code clause} refers to. */
    static Bytes removePrefix(Bytes name, boolean isRequired, String clause) {
        int first = name.isEmpty() ? 0 : name.byteAt(0);
        if (isRequired && first != '@' && first != '$') {
            throw SearchError.PARSE_ARGS.create(
                    "Missing prefix: name requires '@' prefix, JSON path require '$' prefix, got: "
                            + name.toLatin1()
                            + " in "
                            + clause);
        }
        return first == '@' ? name.slice(1, name.length()) : name;
    }

    /** Parses one step, and returns false if none is next. */
    boolean parseStep(ArgumentCursor arguments) {
        if (arguments.accept("LOAD")) {
            steps.add(parseLoad(arguments));
        } else if (arguments.accept("APPLY")) {
            Bytes text = arguments.nextBytes("APPLY/FILTER");
            if (arguments.isNext("AS") && arguments.getRemainingCount() == 1) {
                throw SearchError.PARSE_ARGS.create("AS needs argument");
            }
            steps.add(
                    new Apply(
                            Expression.parse(text),
                            arguments.accept("AS") ? arguments.nextBytes("AS") : text));
        } else if (arguments.accept("FILTER")) {
            steps.add(new Filter(Expression.parse(arguments.nextBytes("APPLY/FILTER"))));
        } else if (arguments.accept("GROUPBY")) {
            steps.add(parseGroupBy(arguments));
        } else if (arguments.accept("SORTBY")) {
            parseSortBy(arguments);
        } else if (arguments.accept("LIMIT")) {
            parseLimit(arguments);
        } else {
            return false;
        }
        if (steps.size() > MAX_STEPS) {
            throw SearchError.LIMIT_OVER.create(
                    "An aggregation has more than " + MAX_STEPS + " steps");
        }
        return true;
    }

    /**
     * Returns the SORTBY and LIMIT step after the last GROUPBY, which is added if there is none.
     */
    Arrange getOrAddArrange() {
        for (Step step : steps.reversed()) {
            if (step instanceof Arrange arrange) {
                return arrange;
            } else if (step instanceof GroupBy) {
                break;
            }
        }
        var arrange = new Arrange();
        steps.add(arrange);
        return arrange;
    }

    private Load parseLoad(ArgumentCursor arguments) {
        if (arguments.accept("*")) {
            return new Load(List.of(), true);
        }
        if (arguments.hasNext() && !Longs.isValid(arguments.peek())) {
            throw ArgumentCursor.createError("LOAD", "Expected number of fields or `*`");
        }
        var fields = new ArrayList<LoadedField>();
        for (ArgumentCursor list = arguments.nextCounted("LOAD"); list.hasNext(); ) {
            Bytes path = removePrefix(list.nextBytes("LOAD"), requiresPrefix, "LOAD");
            boolean hasAlias = list.accept("AS");
            if (hasAlias && !list.hasNext()) {
                throw SearchError.PARSE_ARGS.create(
                        "LOAD path AS name - must be accompanied with NAME");
            }
            if (hasAlias && list.isNext("AS")) {
                throw SearchError.PARSE_ARGS.create("Alias for LOAD cannot be `AS`");
            }
            fields.add(new LoadedField(path, hasAlias ? list.nextBytes("LOAD") : path));
        }
        return new Load(fields, false);
    }

    private static GroupBy parseGroupBy(ArgumentCursor arguments) {
        var properties = new ArrayList<Bytes>();
        for (Bytes property : arguments.nextCounted("GROUPBY").copyRemaining()) {
            if (property.indexOf('@', 0) != 0) {
                throw ArgumentCursor.createError(
                        "GROUPBY",
                        "Unknown property `%1$s`. Did you mean `@%1$s`?"
                                .formatted(property.toLatin1()));
            }
            properties.add(property.slice(1, property.length()));
        }
        var reducers = new ArrayList<Reduce>();
        while (arguments.accept("REDUCE")) {
            Bytes function = arguments.nextBytes("REDUCE");
            List<Bytes> parameters = arguments.nextCounted(function.toLatin1()).copyRemaining();
            reducers.add(
                    new Reduce(
                            function,
                            parameters,
                            arguments.accept("AS")
                                    ? arguments.nextBytes("AS")
                                    : generateName(function, parameters)));
        }
        return new GroupBy(properties, reducers);
    }

    private static Bytes generateName(Bytes function, List<Bytes> parameters) {
        String suffix =
                parameters.stream()
                        .map(parameter -> removePrefix(parameter, false, "").toString())
                        .collect(Collectors.joining(","));
        byte[] name = Bytes.of("__generated_alias" + function + suffix).toArray();
        for (int i = 0; i < name.length; i++) { // only ASCII letters change
            name[i] = name[i] >= 'A' && name[i] <= 'Z' ? (byte) (name[i] | 0x20) : name[i];
        }
        return Bytes.of(name);
    }

    private void parseSortBy(ArgumentCursor arguments) {
        List<SortOrder.NamedKey> keys = SortOrder.parseKeys(arguments.nextCounted("SORTBY"));
        long maxRows = arguments.accept("MAX") ? arguments.nextLong("MAX", 0, Long.MAX_VALUE) : 0;
        if (keys.isEmpty() && maxRows == 0) {
            return;
        }
        Arrange arrange = getOrAddArrange();
        if (!arrange.keys.isEmpty()) {
            throw SearchError.PARSE_ARGS.create(
                    "Multiple SORTBY steps are not allowed. Sort multiple fields in a single step");
        }
        arrange.keys = keys;
        if (maxRows > 0) {
            arrange.count = Math.min(maxRows, maxResults);
        }
    }

    private void parseLimit(ArgumentCursor arguments) {
        if (arguments.getRemainingCount() < 2) {
            throw SearchError.PARSE_ARGS.create("LIMIT requires two arguments");
        }
        Arrange arrange = getOrAddArrange();
        arrange.offset =
                arguments.nextLong(
                        0,
                        Long.MAX_VALUE,
                        SearchError.PARSE_ARGS,
                        "LIMIT needs two numeric arguments");
        arrange.count =
                arguments.nextLong(
                        0,
                        Long.MAX_VALUE,
                        SearchError.PARSE_ARGS,
                        "LIMIT needs two numeric arguments");
        if (arrange.count == 0 && arrange.offset != 0) {
            throw SearchError.LIMIT_OVER.create(
                    "The `offset` of the LIMIT must be 0 when `num` is 0");
        }
        if (arrange.count > maxResults) {
            throw SearchError.LIMIT_OVER.create("LIMIT exceeds maximum of " + maxResults);
        }
        if (arrange.offset > maxOffset) {
            throw SearchError.LIMIT_OVER.create("OFFSET exceeds maximum of " + maxOffset);
        }
    }
}
