package dev.aerie.modules.search.commands;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.highlight.HighlightOptions;
import dev.aerie.modules.search.query.Filters;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.QueryParser;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parsed arguments of FT.SEARCH. */
public final class SearchArguments {
    private static final int DEFAULT_COUNT = 10;

    /** A value that RETURN asks for, and its name in the reply. */
    record ReturnedField(Bytes source, Bytes name) {}

    final QueryOptions options;
    final QueryNode query;
    final List<QueryNode> filters = new ArrayList<>(0);
    long offset;
    long count = DEFAULT_COUNT;
    boolean hasContent = true;
    boolean withScores;
    boolean withPayloads;
    boolean withSortKeys;
    boolean isExpanded;
    @Nullable Bytes sortName;
    boolean isDescending;
    @Nullable List<ReturnedField> returnedFields;
    @Nullable HighlightOptions highlighting;

    private final IndexDefinition definition;
    private final SearchSettings settings;

    /** Parses {@code arguments}, which start at the query. */
    public SearchArguments(
            ArgumentCursor arguments, IndexDefinition definition, SearchSettings settings) {
        this.definition = definition;
        this.settings = settings;
        options = new QueryOptions(settings);
        if (!arguments.hasNext()) {
            throw SearchError.PARSE_ARGS.create("No query string provided");
        }
        Bytes text = arguments.peek();
        var _ = arguments.nextSlice("query", 1);
        while (arguments.hasNext()) {
            if (!parseResultOption(arguments)
                    && !options.parseOption(arguments)
                    && !parseRareOption(arguments)) {
                throw arguments.createUnknownArgumentError("<main>");
            }
        }
        count = Math.min(count, settings.maxSearchResults());
        QueryNode node = QueryParser.parse(text, definition, options);
        for (QueryNode filter : filters) {
            node = node.restrictTo(filter);
        }
        query = node;
    }

    public QueryOptions getOptions() {
        return options;
    }

    public QueryNode getQuery() {
        return query;
    }

    private boolean parseResultOption(ArgumentCursor arguments) {
        if (arguments.accept("LIMIT")) {
            parseLimit(arguments);
        } else if (arguments.accept("NOCONTENT")) {
            hasContent = false;
        } else if (arguments.accept("RETURN")) {
            parseReturn(arguments.nextCounted("RETURN"));
        } else if (arguments.accept("SORTBY")) {
            parseSortBy(arguments);
        } else if (arguments.accept("WITHSCORES")) {
            withScores = true;
        } else {
            return false;
        }
        return true;
    }

    private boolean parseRareOption(ArgumentCursor arguments) {
        if (arguments.accept("WITHPAYLOADS")) {
            withPayloads = true;
        } else if (arguments.accept("WITHSORTKEYS")) {
            withSortKeys = true;
        } else if (arguments.accept("FILTER")) {
            addFilter(Filters.parseNumericFilter(arguments, definition));
        } else if (arguments.accept("GEOFILTER")) {
            addFilter(Filters.parseGeoFilter(arguments, definition));
        } else if (arguments.accept("FORMAT")) {
            isExpanded = QueryOptions.parseIsExpanded(arguments, definition);
        } else if (arguments.isNext("HIGHLIGHT") || arguments.isNext("SUMMARIZE")) {
            highlighting = Objects.requireNonNullElseGet(highlighting, HighlightOptions::new);
            return highlighting.parseClause(arguments);
        } else if (arguments.accept("EXPLAINSCORE")) {
            throw SearchError.OPTION_BAD.create("EXPLAINSCORE is not supported");
        } else {
            // The count is always exact, which WITHOUTCOUNT permits.
            return arguments.accept("WITHCOUNT") || arguments.accept("WITHOUTCOUNT");
        }
        return true;
    }

    private void addFilter(QueryNode filter) {
        if (filters.size() == definition.fields().size() * 4) {
            throw SearchError.LIMIT_OVER.create(
                    "More than 4 FILTER or GEOFILTER options for each field");
        }
        filters.add(filter);
    }

    private void parseLimit(ArgumentCursor arguments) {
        if (arguments.getRemainingCount() < 2) {
            throw SearchError.PARSE_ARGS.create("LIMIT requires two arguments");
        }
        offset =
                arguments.nextLong(
                        0,
                        Long.MAX_VALUE,
                        SearchError.PARSE_ARGS,
                        "LIMIT needs two numeric arguments");
        count =
                arguments.nextLong(
                        0,
                        Long.MAX_VALUE,
                        SearchError.PARSE_ARGS,
                        "LIMIT needs two numeric arguments");
        if (count == 0 && offset != 0) {
            throw SearchError.LIMIT_OVER.create(
                    "The `offset` of the LIMIT must be 0 when `num` is 0");
        }
        long maxResults = settings.maxSearchResults();
        if (count > maxResults || offset > maxResults) {
            throw SearchError.LIMIT_OVER.create(
                    (count > maxResults ? "LIMIT" : "OFFSET")
                            + " exceeds maximum of "
                            + maxResults);
        }
    }

    private void parseReturn(ArgumentCursor names) {
        hasContent &= names.hasNext();
        returnedFields = new ArrayList<>();
        while (names.hasNext()) {
            Bytes source = names.nextBytes("RETURN");
            Bytes name = source;
            if (names.accept("AS")) {
                if (!names.hasNext() || names.isNext("AS")) {
                    throw SearchError.PARSE_ARGS.create(
                            names.hasNext()
                                    ? "Alias for RETURN cannot be `AS`"
                                    : "RETURN path AS name - must be accompanied with NAME");
                }
                name = names.nextBytes("RETURN");
            }
            returnedFields.add(new ReturnedField(source, name));
        }
    }

    private void parseSortBy(ArgumentCursor arguments) {
        if (sortName != null) {
            throw SearchError.PARSE_ARGS.create("Multiple SORTBY steps are not allowed");
        }
        if (!arguments.hasNext()) {
            throw SearchError.PARSE_ARGS.create("Bad SORTBY arguments");
        }
        sortName = arguments.nextBytes("SORTBY");
        isDescending = !arguments.accept("ASC") && arguments.accept("DESC");
    }
}
