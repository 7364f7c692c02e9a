package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.hnsw.Metric;
import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.QueryParser;
import dev.aerie.modules.search.query.Scorer;
import dev.aerie.modules.search.query.VectorQuery;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parsed arguments of FT.HYBRID. */
final class HybridRequest extends PipelineRequest {
    private static final int MIN_DIALECT = 2;
    private static final int DEFAULT_NEIGHBOR_COUNT = 10;

    private final IndexDefinition definition;
    private final Fusion fusion = new Fusion();
    private final QueryNode textQuery;
    private final QueryNode vectorQuery;
    private final Field vectorField;
    private final List<VectorQuery.Attribute> vectorAttributes = new ArrayList<>();
    private long neighborCount = DEFAULT_NEIGHBOR_COUNT;

    /** NaN for KNN. */
    private double radius = Double.NaN;

    private @Nullable Bytes filterText;
    private @Nullable Bytes textScoreName;
    private @Nullable Bytes vectorScoreName;
    private boolean isSorted = true;

    /** Parses {@code arguments}, which start at SEARCH or the count of subqueries before it. */
    HybridRequest(ArgumentCursor arguments, IndexDefinition definition, SearchSettings settings) {
        super(
                settings,
                new AggregatePlan(settings.maxSearchResults(), settings.maxSearchResults(), true));
        this.definition = definition;
        options.setDialect(Math.max(MIN_DIALECT, options.getDialect()));

        Bytes text = parseSearch(arguments);
        vectorField = parseVectorField(arguments);
        if (arguments.peek().indexOf('$', 0) != 0) {
            throw SearchError.SYNTAX.create(
                    arguments.hasNext()
                            ? "Invalid vector argument, expected a parameter name starting with $"
                            : "Missing vector argument");
        }
        Bytes parameter = arguments.nextBytes("VSIM");
        parseVectorOptions(arguments);
        parseTail(arguments);

        textQuery = unscoreTags(parseSubquery(text, "SEARCH"));
        vectorQuery = createVectorQuery(parameter.slice(1, parameter.length()));
    }

    @Override
    Pipeline buildPipeline(PipelineBuilder builder) {
        MatchStage textMatches = builder.add(new MatchStage(builder, textQuery, options, true));
        Stage textRanking =
                builder.add(
                        new SortStage(
                                textMatches,
                                "Sorter",
                                Row.HIGHEST_SCORE_FIRST,
                                fusion.getWindow()));
        MatchStage vectorMatches =
                builder.add(new MatchStage(builder, vectorQuery, options, false));
        vectorMatches.scoreByDistance();
        Stage vectorRanking =
                builder.add(
                        new SortStage(
                                vectorMatches,
                                "Sorter",
                                Row.LOWEST_SCORE_FIRST,
                                fusion.getWindow()));

        RowLayout layout = builder.getDocumentLayout();
        boolean isNormalized = options.getScorer() == Scorer.BM25STD_NORM;
        var text =
                new FusionStage.Ranking(
                        textRanking,
                        addScoreSlot(layout, textScoreName),
                        score ->
                                isNormalized && score > 0
                                        ? score / textMatches.getMaxScore()
                                        : score);
        List<AggregatePlan.Load> loads = listLoads();
        var vector =
                new FusionStage.Ranking(
                        vectorRanking, addScoreSlot(layout, vectorScoreName), this::toSimilarity);
        int scoreSlot = addScoreSlot(layout, fusion.getScoreName());
        for (AggregatePlan.LoadedField field :
                loads.stream().flatMap(load -> load.fields().stream()).toList()) {
            if (scoreSlot == FusionStage.NO_SLOT
                    && field.path().equals(PipelineBuilder.SCORE_PROPERTY)) {
                scoreSlot = layout.addSlot(field.name());
            } else {
                builder.reserveProperty(field.name());
            }
        }
        builder.add(new FusionStage(text, vector, fusion, scoreSlot));

        loads.forEach(load -> builder.addStep(load, null));
        plan.getSteps().stream()
                .filter(step -> !(step instanceof AggregatePlan.Load))
                .forEach(step -> builder.addStep(step, isSorted ? Row.HIGHEST_SCORE_FIRST : null));
        return builder.build();
    }

    /**
     * Returns the LOAD steps, which precede all others. The default loads the key and the score.
     */
    private List<AggregatePlan.Load> listLoads() {
        List<AggregatePlan.Load> loads =
                plan.getSteps().stream()
                        .filter(AggregatePlan.Load.class::isInstance)
                        .map(AggregatePlan.Load.class::cast)
                        .sorted(Comparator.comparing(AggregatePlan.Load::loadsAll))
                        .toList();
        List<AggregatePlan.LoadedField> defaultFields =
                Stream.of(LoadStage.KEY_PROPERTY, PipelineBuilder.SCORE_PROPERTY)
                        .map(name -> new AggregatePlan.LoadedField(name, name))
                        .toList();
        return loads.isEmpty() ? List.of(new AggregatePlan.Load(defaultFields, false)) : loads;
    }

    /** In FT.HYBRID, a tag filters without adding to the text score, unless it has a weight. */
    private static QueryNode unscoreTags(QueryNode node) {
        List<QueryNode> children =
                node.getChildren().stream().map(HybridRequest::unscoreTags).toList();
        return switch (node) {
            case QueryNode.Tags _ -> new QueryNode.Attributed(node, 0, null, null, null);
            case QueryNode.Intersection _ -> new QueryNode.Intersection(children);
            case QueryNode.Union _ -> new QueryNode.Union(children);
            case QueryNode.Optional _ -> new QueryNode.Optional(children.getFirst());
            case QueryNode.InFields inFields ->
                    new QueryNode.InFields(inFields.fields(), children.getFirst());
            case QueryNode.Attributed attributed when attributed.weight() == 1 ->
                    new QueryNode.Attributed(
                            children.getFirst(),
                            1,
                            attributed.slop(),
                            attributed.isInOrder(),
                            attributed.isPhonetic());
            default -> node;
        };
    }

    private static int addScoreSlot(RowLayout layout, @Nullable Bytes name) {
        return name == null ? FusionStage.NO_SLOT : layout.addSlot(name);
    }

    /** Maps a distance to a score that falls as it grows, and is 1 for identical unit vectors. */
    private double toSimilarity(double distance) {
        boolean isEuclidean =
                vectorField.type() instanceof FieldType.Vector vector
                        && vector.space().metric() == Metric.L2;
        return isEuclidean ? 1 / (1 + distance) : 1 - distance / 2;
    }

    private Bytes parseSearch(ArgumentCursor arguments) {
        if (Longs.isValid(arguments.peek())) {
            arguments.nextLong(
                    2,
                    2,
                    SearchError.PARSE_ARGS,
                    "FT.HYBRID currently supports only two subqueries");
        }
        if (!arguments.accept("SEARCH")) {
            throw SearchError.SYNTAX.create("SEARCH keyword is required");
        }
        Bytes text = arguments.nextBytes("SEARCH");
        while (!arguments.accept("VSIM")) {
            rejectDialect(arguments);
            if (arguments.accept("SCORER")) {
                options.setScorer(Scorer.parse(arguments.nextString("SCORER")));
            } else if (arguments.accept("YIELD_SCORE_AS")) {
                textScoreName = arguments.nextBytes("YIELD_SCORE_AS");
            } else {
                throw arguments.hasNext()
                        ? SearchError.ARG_UNRECOGNIZED.create(
                                "Unknown argument `%.128s` in SEARCH"
                                        .formatted(arguments.peek().toLatin1()))
                        : SearchError.SYNTAX.create("VSIM argument is required");
            }
        }
        return text;
    }

    private Field parseVectorField(ArgumentCursor arguments) {
        if (arguments.peek().indexOf('@', 0) != 0) {
            throw SearchError.SYNTAX.create(
                    arguments.hasNext()
                            ? "Missing @ prefix for vector field name"
                            : "Missing vector field name");
        }
        Bytes name = AggregatePlan.removePrefix(arguments.nextBytes("VSIM"), true, "VSIM");
        Field field = definition.findField(name);
        if (field == null || !(field.type() instanceof FieldType.Vector)) {
            throw SearchError.SYNTAX.create(
                    (field == null ? "Unknown field `%.128s`" : "Expected a VECTOR field `%.128s`")
                            .formatted(name.toLatin1()));
        }
        return field;
    }

    private void parseVectorOptions(ArgumentCursor arguments) {
        if (arguments.accept("KNN")) {
            var pairs =
                    OptionPairs.parse(
                            arguments.nextCounted("KNN"),
                            "KNN",
                            "K",
                            "EF_RUNTIME",
                            "SHARD_K_RATIO");
            neighborCount = pairs.getPositiveLong("K", null);
            addAttributes(pairs, "EF_RUNTIME", "SHARD_K_RATIO");
        } else if (arguments.accept("RANGE")) {
            var pairs =
                    OptionPairs.parse(arguments.nextCounted("RANGE"), "RANGE", "RADIUS", "EPSILON");
            radius = pairs.getDouble("RADIUS", 0, null);
            addAttributes(pairs, "EPSILON");
        }
        if (arguments.accept("FILTER")) {
            ArgumentCursor filter =
                    Longs.isValid(arguments.peek())
                            ? arguments.nextCounted("FILTER")
                            : arguments.nextSlice("FILTER", 1);
            filterText = filter.nextBytes("FILTER");
            var pairs = OptionPairs.parse(filter, "FILTER", "POLICY", "BATCH_SIZE");
            Bytes policy = pairs.find("POLICY");
            if (policy != null) {
                vectorAttributes.add(
                        new VectorQuery.Attribute(
                                Bytes.of("HYBRID_POLICY"),
                                policy.is("ADHOC") ? Bytes.of("ADHOC_BF") : policy));
            }
            addAttributes(pairs, "BATCH_SIZE");
        }
        if (arguments.accept("YIELD_SCORE_AS")) {
            vectorScoreName = arguments.nextBytes("YIELD_SCORE_AS");
        }
    }

    private void addAttributes(OptionPairs pairs, String... names) {
        for (String name : names) {
            Bytes value = pairs.find(name);
            if (value != null) {
                vectorAttributes.add(new VectorQuery.Attribute(Bytes.of(name), value));
            }
        }
    }

    private void parseTail(ArgumentCursor arguments) {
        while (arguments.hasNext()) {
            rejectDialect(arguments);
            if (arguments.accept("COMBINE")) {
                fusion.parse(arguments);
            } else if (arguments.accept("NOSORT")) {
                isSorted = false;
            } else if (arguments.accept("FORMAT")) {
                isExpanded = QueryOptions.parseIsExpanded(arguments, definition);
            } else if (arguments.isNext("PARAMS") || arguments.isNext("TIMEOUT")) {
                options.parseOption(arguments);
            } else if (!plan.parseStep(arguments)) {
                throw SearchError.PARSE_ARGS.create(
                        "%.128s: Unknown argument".formatted(arguments.peek().toLatin1()));
            }
        }
        if (isSorted) {
            plan.getOrAddArrange();
        } else if (plan.getSteps().stream()
                .anyMatch(step ->
                        step instanceof AggregatePlan.Arrange arrange && !arrange.keys.isEmpty())) {
            throw SearchError.PARSE_ARGS.create("NOSORT is not allowed with SORTBY");
        }
    }

    private static void rejectDialect(ArgumentCursor arguments) {
        if (arguments.isNext("DIALECT")) {
            throw SearchError.PARSE_ARGS.create(
                    "DIALECT is not supported in FT.HYBRID or any of its subqueries. Please check the documentation on search-default-dialect configuration.");
        }
    }

    private QueryNode createVectorQuery(Bytes parameterName) {
        QueryNode filter =
                filterText == null ? new QueryNode.All() : parseSubquery(filterText, "VSIM FILTER");
        if (containsNode(
                filter,
                node ->
                        node instanceof QueryNode.Attributed attributed
                                && attributed.weight() != 1)) {
            throw SearchError.WEIGHT_NOT_ALLOWED.create(
                    "Weight attributes are not allowed in FT.HYBRID VSIM FILTER");
        }
        // No field has an empty name, so the distance collides with none.
        var query =
                new VectorQuery(
                        vectorField,
                        options.getParameter(parameterName),
                        parameterName,
                        vectorAttributes,
                        Bytes.EMPTY);
        return Double.isNaN(radius)
                ? new QueryNode.Knn(query, Math.min(neighborCount, fusion.getWindow()), filter)
                : filter.restrictTo(new QueryNode.VectorRange(query, radius));
    }

    private QueryNode parseSubquery(Bytes text, String clause) {
        QueryNode query = QueryParser.parse(text, definition, options);
        if (containsNode(
                query,
                node -> node instanceof QueryNode.Knn || node instanceof QueryNode.VectorRange)) {
            throw SearchError.VECTOR_NOT_ALLOWED.create(
                    "Vector expressions are not allowed in FT.HYBRID " + clause);
        }
        return query;
    }

    private static boolean containsNode(QueryNode node, Predicate<QueryNode> condition) {
        return condition.test(node)
                || node.getChildren().stream().anyMatch(child -> containsNode(child, condition));
    }
}
