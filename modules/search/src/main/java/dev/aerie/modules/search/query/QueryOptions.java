package dev.aerie.modules.search.query;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.schema.DefinitionParser;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.Language;
import dev.aerie.modules.search.text.StopWords;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The options that FT.SEARCH, FT.AGGREGATE and their relatives share. */
public final class QueryOptions {
    private static final int MAX_DIALECT = 4;
    private static final int MAX_TANH_FACTOR = 10_000;

    private final SearchSettings settings;
    private Map<Bytes, Bytes> parameters = Map.of();
    private int dialect;
    private long timeoutMillis;
    private Scorer scorer;
    private int tanhFactor;
    private int slop = -1;
    private boolean isInOrder;
    private boolean isVerbatim;
    private boolean keepsStopWords;
    private @Nullable Language language;
    private @Nullable Bytes payload;
    private @Nullable List<Bytes> fieldNames;
    private @Nullable List<Bytes> keys;

    public QueryOptions(SearchSettings settings) {
        this.settings = settings;
        dialect = settings.defaultDialect();
        timeoutMillis = settings.timeoutMillis();
        scorer = Scorer.parse(settings.defaultScorer());
        tanhFactor = settings.tanhFactor();
    }

    /** Parses the next option, or returns false if it is none of these. */
    public boolean parseOption(ArgumentCursor arguments) {
        if (arguments.accept("DIALECT")) {
            dialect =
                    (int)
                            arguments.nextLong(
                                    1,
                                    MAX_DIALECT,
                                    SearchError.PARSE_ARGS,
                                    arguments.hasNext()
                                            ? "DIALECT requires a non negative integer >=1 and <= "
                                                    + MAX_DIALECT
                                            : "Need an argument for DIALECT");
        } else if (arguments.accept("PARAMS")) {
            parseParameters(arguments.nextCounted("PARAMS"));
        } else if (arguments.accept("TIMEOUT")) {
            timeoutMillis =
                    arguments.nextLong(
                            0,
                            Long.MAX_VALUE,
                            SearchError.PARSE_ARGS,
                            arguments.hasNext()
                                    ? "TIMEOUT requires a non negative integer"
                                    : "Need argument for TIMEOUT");
        } else if (arguments.accept("SCORER")) {
            scorer = Scorer.parse(arguments.nextBytes("SCORER").toLatin1());
        } else if (arguments.accept("BM25STD_TANH_FACTOR")) {
            tanhFactor =
                    (int)
                            arguments.nextLong(
                                    1,
                                    MAX_TANH_FACTOR,
                                    SearchError.PARSE_ARGS,
                                    "BM25STD_TANH_FACTOR must be between 1 and "
                                            + MAX_TANH_FACTOR
                                            + " inclusive");
        } else if (arguments.accept("PAYLOAD")) {
            payload = arguments.nextBytes("PAYLOAD");
        } else if (arguments.accept("INKEYS")) {
            keys = arguments.nextCounted("INKEYS").copyRemaining();
        } else {
            return parseTextOption(arguments);
        }
        return true;
    }

    /** Parses the value of FORMAT, and returns whether it is EXPAND. */
    public static boolean parseIsExpanded(ArgumentCursor arguments, IndexDefinition definition) {
        Bytes format = arguments.nextBytes("FORMAT");
        if (!format.is("EXPAND") && !format.is("STRING")) {
            throw SearchError.PARSE_ARGS.create(
                    "FORMAT %.128s is not supported".formatted(format.toLatin1()));
        }
        if (format.is("EXPAND") && definition.rule().type() != DocumentType.JSON) {
            throw SearchError.VALUE_BAD.create("EXPAND format is only supported with JSON");
        }
        return format.is("EXPAND");
    }

    private boolean parseTextOption(ArgumentCursor arguments) {
        if (arguments.accept("VERBATIM")) {
            isVerbatim = true;
        } else if (arguments.accept("NOSTOPWORDS")) {
            keepsStopWords = true;
        } else if (arguments.accept("INORDER")) {
            isInOrder = true;
        } else if (arguments.accept("SLOP")) {
            slop = (int) arguments.nextLong("SLOP", -1, Integer.MAX_VALUE);
        } else if (arguments.accept("LANGUAGE")) {
            language =
                    DefinitionParser.parseLanguage(
                            arguments.nextBytes("LANGUAGE"),
                            SearchError.QUERY_BAD,
                            "No such language");
        } else if (arguments.accept("INFIELDS")) {
            fieldNames = arguments.nextCounted("INFIELDS").copyRemaining();
        } else if (arguments.accept("EXPANDER")) {
            Bytes name = arguments.nextBytes("EXPANDER");
            if (!name.is("DEFAULT")) {
                throw SearchError.OPTION_BAD.create(
                        "EXPANDER %.128s is not supported".formatted(name.toLatin1()));
            }
        } else {
            return false;
        }
        return true;
    }

    private void parseParameters(ArgumentCursor pairs) {
        if (!parameters.isEmpty()) {
            throw SearchError.ADD_ARGS.create(
                    "Multiple PARAMS are not allowed. Parameters can be defined only once");
        }
        if (!pairs.hasNext() || pairs.getRemainingCount() % 2 != 0) {
            throw SearchError.ADD_ARGS.create("Parameters must be specified in PARAM VALUE pairs");
        }
        parameters = new HashMap<>();
        while (pairs.hasNext()) {
            Bytes name = pairs.nextBytes("PARAMS");
            if (parameters.put(name, pairs.nextBytes("PARAMS")) != null) {
                throw SearchError.ADD_ARGS.create(
                        "Duplicate parameter `%.128s`".formatted(name.toLatin1()));
            }
        }
    }

    /** Returns the value of the parameter {@code name}, or throws. */
    public Bytes getParameter(Bytes name) {
        Bytes value = parameters.get(name);
        if (value == null) {
            throw SearchError.PARAM_NOT_FOUND.create(
                    "Parameter not found `%.128s`".formatted(name.toLatin1()));
        }
        return value;
    }

    public int getDialect() {
        return dialect;
    }

    public void setDialect(int dialect) {
        this.dialect = dialect;
    }

    /** Returns the timeout within the configured maximum, or 0 for none. */
    public long getTimeoutMillis() {
        return settings.limitTimeout(timeoutMillis);
    }

    public Scorer getScorer() {
        return scorer;
    }

    public void setScorer(Scorer scorer) {
        this.scorer = scorer;
    }

    public int getTanhFactor() {
        return tanhFactor;
    }

    /**
     * Returns how many other words may lie between those of an intersection, or -1 for any number.
     */
    public int getSlop() {
        return slop;
    }

    public boolean isInOrder() {
        return isInOrder;
    }

    public boolean isVerbatim() {
        return isVerbatim;
    }

    public Language getLanguage(IndexDefinition definition) {
        return Objects.requireNonNullElse(language, definition.rule().language());
    }

    public @Nullable Bytes getPayload() {
        return payload;
    }

    StopWords getStopWords(IndexDefinition definition) {
        return keepsStopWords ? StopWords.NONE : definition.stopWords();
    }

    /** Returns {@code query} under INFIELDS and INKEYS. */
    QueryNode applyRestrictions(QueryNode query, IndexDefinition definition) {
        QueryNode restricted =
                fieldNames == null || fieldNames.isEmpty()
                        ? query
                        : restrictFields(
                                query,
                                definition.fields().stream()
                                        .filter(field ->
                                                Objects.requireNonNull(fieldNames)
                                                        .contains(field.name()))
                                        .toList());
        return keys == null ? restricted : restricted.restrictTo(new QueryNode.Keys(keys));
    }

    private static QueryNode restrictFields(QueryNode query, List<Field> fields) {
        return query instanceof QueryNode.Knn knn
                ? new QueryNode.Knn(
                        knn.query(), knn.count(), new QueryNode.InFields(fields, knn.filter()))
                : new QueryNode.InFields(fields, query);
    }
}
