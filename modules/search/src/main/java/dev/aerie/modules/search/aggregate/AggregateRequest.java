package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.QueryParser;
import dev.aerie.modules.search.query.Scorer;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The parsed arguments of FT.AGGREGATE. */
final class AggregateRequest extends PipelineRequest {
    private static final int DEFAULT_CURSOR_COUNT = 1_000;

    boolean withCount;
    boolean withCursor;
    long cursorCount = DEFAULT_CURSOR_COUNT;
    long cursorMaxIdleMillis;

    private final QueryNode query;
    private boolean addsScores;

    /** Parses {@code arguments}, which start at the query. */
    AggregateRequest(
            ArgumentCursor arguments, IndexDefinition definition, SearchSettings settings) {
        super(
                settings,
                new AggregatePlan(
                        settings.maxAggregateResults(), settings.maxSearchResults(), false));
        cursorMaxIdleMillis = settings.cursorMaxIdleMillis();
        Bytes text = arguments.nextBytes("query");
        while (arguments.hasNext()) {
            if (!plan.parseStep(arguments) && !options.parseOption(arguments)) {
                parseOption(arguments, definition);
            }
        }
        query = QueryParser.parse(text, definition, options);
    }

    @Override
    Pipeline buildPipeline(PipelineBuilder builder) {
        MatchStage matches = builder.add(new MatchStage(builder, query, options, addsScores));
        matches.yieldDistances();
        if (addsScores) {
            addScoreStage(builder, matches);
        }
        if (query instanceof QueryNode.Knn knn) {
            var nearestFirst =
                    new SortOrder.Key(
                            builder.getDocumentLayout().findSlot(knn.query().getKnnDistanceName()),
                            true);
            builder.add(
                    new SortStage(
                            builder.getLastStage(),
                            "Sorter",
                            new SortOrder(List.of(nearestFirst)),
                            Long.MAX_VALUE));
        }
        boolean isCountKnown = false;
        for (AggregatePlan.Step step : plan.getSteps()) {
            if (step instanceof AggregatePlan.Arrange arrange
                    && withCount
                    && !isCountKnown
                    && arrange.keys.isEmpty()
                    && arrange.count > 0) {
                builder.add(
                        new SortStage(
                                builder.getLastStage(),
                                "Depleter",
                                (_, _) -> 0,
                                arrange.offset + arrange.count));
            }
            builder.addStep(step, null);
            isCountKnown =
                    step instanceof AggregatePlan.Arrange
                            || step instanceof AggregatePlan.GroupBy
                            || (isCountKnown && !(step instanceof AggregatePlan.Filter));
        }
        if (withCount && withCursor && !isCountKnown) {
            builder.addBuffer();
        }
        return builder.build();
    }

    private void addScoreStage(PipelineBuilder builder, MatchStage matches) {
        int slot = builder.getDocumentLayout().getOrAddSlot(PipelineBuilder.SCORE_PROPERTY);
        boolean isNormalized = options.getScorer() == Scorer.BM25STD_NORM;
        if (isNormalized) {
            builder.addBuffer();
        }
        builder.add(
                new TransformStage(builder.getLastStage(), "Scorer") {
                    @Override
                    boolean transform(Row row, Db db, WorkBudget budget) {
                        row.values[slot] =
                                PropertyValue.of(
                                        isNormalized && row.score > 0
                                                ? row.score / matches.getMaxScore()
                                                : row.score);
                        return true;
                    }
                });
    }

    private void parseOption(ArgumentCursor arguments, IndexDefinition definition) {
        if (arguments.accept("ADDSCORES")) {
            addsScores = true;
        } else if (arguments.accept("WITHCOUNT")) {
            withCount = true;
        } else if (arguments.accept("WITHOUTCOUNT")) {
            withCount = false;
        } else if (arguments.accept("FORMAT")) {
            isExpanded = QueryOptions.parseIsExpanded(arguments, definition);
        } else if (arguments.accept("WITHCURSOR")) {
            parseCursorOptions(arguments);
        } else if (Stream.of("RETURN", "HIGHLIGHT", "SUMMARIZE").anyMatch(arguments::isNext)) {
            throw SearchError.PARSE_ARGS.create(
                    arguments.peek().toLatin1().toUpperCase(Locale.ROOT)
                            + " is not supported on FT.AGGREGATE");
        } else {
            throw arguments.createUnknownArgumentError("<main>");
        }
    }

    private void parseCursorOptions(ArgumentCursor arguments) {
        withCursor = true;
        while (true) {
            if (arguments.accept("COUNT")) {
                cursorCount = arguments.nextLong("COUNT", 1, Long.MAX_VALUE);
            } else if (arguments.accept("MAXIDLE")) {
                cursorMaxIdleMillis =
                        Math.min(
                                cursorMaxIdleMillis,
                                arguments.nextLong("MAXIDLE", 1, Long.MAX_VALUE));
            } else {
                return;
            }
        }
    }
}
