package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.GeoFieldIndex;
import dev.aerie.modules.search.index.NumericFieldIndex;
import dev.aerie.modules.search.index.PointFieldIndex;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.ShapeFieldIndex;
import dev.aerie.modules.search.index.TagFieldIndex;
import dev.aerie.modules.search.index.TermKind;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.QueryParser;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Turns a query whose patterns have been expanded into matchers. */
final class QueryCompiler {
    /** How many bytes of terms, vectors or ranges count as one clause. */
    private static final int BYTES_PER_CLAUSE = 256;

    private final Evaluation evaluation;
    private final SearchIndex index;
    private final QueryOptions options;
    private final PatternExpander patterns;
    private final Function<QueryNode, VectorTarget> vectorTargets;
    private final WordExpander words;
    private long clauseCount;

    QueryCompiler(
            Evaluation evaluation,
            QueryOptions options,
            PatternExpander patterns,
            Function<QueryNode, VectorTarget> vectorTargets) {
        this.evaluation = evaluation;
        this.options = options;
        this.patterns = patterns;
        this.vectorTargets = vectorTargets;
        index = evaluation.index;
        words = new WordExpander(index, options);
    }

    Matcher compile(QueryNode node, TextScope scope) {
        return switch (node) {
            case QueryNode.All _ -> new AllMatcher(evaluation, scope.weight(), null);
            case QueryNode.Nothing _ -> createUnion(List.of(), false);
            case QueryNode.Term(Bytes word) -> compileWord(word, scope);
            case QueryNode.Pattern _, QueryNode.Fuzzy _ ->
                    createUnion(compileWords(patterns.getTerms(node), scope), true);
            case QueryNode.Phrase(List<Bytes> phrase) ->
                    createIntersection(compileWords(phrase, scope), Proximity.PHRASE);
            case QueryNode.Intersection(List<QueryNode> children) ->
                    createIntersection(
                            compileAll(children, scope),
                            scope.slop() < 0 && !scope.isInOrder()
                                    ? null
                                    : new Proximity(
                                            scope.slop() < 0 ? Integer.MAX_VALUE : scope.slop(),
                                            scope.isInOrder()));
            case QueryNode.Union(List<QueryNode> children) ->
                    createUnion(compileAll(children, scope), false);
            case QueryNode.Not(QueryNode child) ->
                    new NotMatcher(evaluation, compile(child, scope.enterChildren(options)));
            case QueryNode.Optional(QueryNode child) ->
                    new AllMatcher(evaluation, 0, compile(child, scope.enterChildren(options)));
            case QueryNode.InFields(List<Field> fields, QueryNode child) ->
                    compile(child, scope.restrictTo(fields, index));
            case QueryNode.Attributed attributed ->
                    compile(attributed.child(), scope.apply(attributed));
            case QueryNode.Tags tags -> compileTags(tags, scope.weight());
            case QueryNode.NumericRange range -> compileNumericRange(range, scope.weight());
            case QueryNode.GeoRadius circle -> compileGeoRadius(circle, scope.weight());
            case QueryNode.GeoShape shape -> compileGeoShape(shape, scope.weight());
            case QueryNode.Missing(Field field) ->
                    new TermMatcher(evaluation, index.getMissingFields(), field.name(), 0);
            case QueryNode.Keys(List<Bytes> keys) ->
                    new ListMatcher(
                            evaluation,
                            keys.stream()
                                    .mapToInt(evaluation.documents::find)
                                    .filter(document -> document >= 0)
                                    .sorted()
                                    .distinct()
                                    .toArray(),
                            null);
            case QueryNode.VectorRange _ ->
                    new VectorRangeMatcher(evaluation, vectorTargets.apply(node), scope.weight());
            case QueryNode.Knn _ ->
                    throw SearchError.VECTOR_NOT_ALLOWED.create(
                            "KNN must be the outermost part of a query");
        };
    }

    private List<Matcher> compileAll(List<QueryNode> nodes, TextScope scope) {
        TextScope inner = scope.enterChildren(options);
        List<Matcher> matchers = new ArrayList<>(nodes.size());
        nodes.forEach(node -> matchers.add(compile(node, inner)));
        return matchers;
    }

    private Matcher compileWord(Bytes word, TextScope scope) {
        List<Matcher> matchers = new ArrayList<>(3);
        for (WordExpander.Variant variant : words.expand(word, scope)) {
            countClause(variant.text().length());
            if (index.getText().getDictionary(variant.kind()).find(variant.text())
                    != BytesTable.ABSENT) {
                matchers.add(
                        new TermMatcher(
                                evaluation,
                                variant.kind(),
                                variant.text(),
                                scope.weight(),
                                variant.fields()));
            }
        }
        return createUnion(matchers, false);
    }

    private List<Matcher> compileWords(Collection<Bytes> terms, TextScope scope) {
        List<Matcher> matchers = new ArrayList<>(terms.size());
        terms.forEach(term ->
                matchers.add(
                        new TermMatcher(
                                evaluation, TermKind.WORD, term, scope.weight(), scope.fields())));
        return matchers;
    }

    private Matcher compileTags(QueryNode.Tags node, double weight) {
        var field = (TagFieldIndex) index.getFieldIndex(node.field());
        List<Matcher> matchers = new ArrayList<>(node.values().size());
        for (QueryNode value : node.values()) {
            if (value instanceof QueryNode.Term(Bytes tag)) {
                if (tag.isEmpty() && !node.field().has(FieldOption.INDEXEMPTY)) {
                    throw WordExpander.createEmptyError();
                }
                countClause(tag.length());
                matchers.add(
                        new TermMatcher(evaluation, field.getTags(), field.normalize(tag), weight));
            } else {
                matchers.add(
                        createUnion(
                                patterns.getTerms(value).stream()
                                        .<Matcher>map(tag ->
                                                new TermMatcher(
                                                        evaluation, field.getTags(), tag, weight))
                                        .toList(),
                                true));
            }
        }
        return createUnion(matchers, false);
    }

    private Matcher compileNumericRange(QueryNode.NumericRange range, double weight) {
        // The point just below zero's is that of -0.0, which is never stored.
        var points = new LongList();
        points.add(
                NumericFieldIndex.toPoint(range.min().value())
                        + (range.min().isInclusive() ? 0 : 1));
        points.add(
                NumericFieldIndex.toPoint(range.max().value())
                        - (range.max().isInclusive() ? 0 : 1));
        return createPointMatcher(range.field(), points, null, weight);
    }

    private Matcher compileGeoRadius(QueryNode.GeoRadius circle, double weight) {
        var field = (GeoFieldIndex) index.getFieldIndex(circle.field());
        double meters = circle.unit().toMeters(circle.radius());
        return createPointMatcher(
                circle.field(),
                GeoFieldIndex.findRanges(circle.longitude(), circle.latitude(), meters),
                document -> {
                    evaluation.budget.spend(10L * field.getPoints().getCount(document));
                    return field.isWithin(document, circle.longitude(), circle.latitude(), meters);
                },
                weight);
    }

    private Matcher compileGeoShape(QueryNode.GeoShape node, double weight) {
        var field = (ShapeFieldIndex) index.getFieldIndex(node.field());
        return createPointMatcher(
                node.field(),
                ShapeFieldIndex.findRanges(node.relation(), node.shape()),
                document -> field.test(document, node.relation(), node.shape(), evaluation.budget),
                weight);
    }

    private Matcher createPointMatcher(
            Field field, LongList ranges, @Nullable IntPredicate test, double weight) {
        countClause(ranges.size() * BYTES_PER_CLAUSE / 2);
        return field.has(FieldOption.NOINDEX)
                ? createUnion(List.of(), false)
                : new PointMatcher(
                        evaluation,
                        (PointFieldIndex) index.getFieldIndex(field),
                        ranges,
                        test,
                        weight);
    }

    private Matcher createUnion(List<Matcher> children, boolean scoresOneChild) {
        return children.size() == 1
                ? children.getFirst()
                : new UnionMatcher(evaluation, children, scoresOneChild);
    }

    private Matcher createIntersection(List<Matcher> children, @Nullable Proximity proximity) {
        if (proximity != null && children.size() > Proximity.MAX_CHILDREN) {
            throw SearchError.LIMIT_OVER.create(
                    "A phrase has more than " + Proximity.MAX_CHILDREN + " terms");
        }
        return children.size() == 1
                ? children.getFirst()
                : new IntersectionMatcher(evaluation, children, proximity);
    }

    /** Bounds the time of compiling, which cannot pause. A word has up to four variants. */
    private void countClause(int byteCount) {
        clauseCount += 1 + byteCount / BYTES_PER_CLAUSE;
        if (clauseCount > 4L * QueryParser.MAX_CLAUSES) {
            throw QueryParser.createClauseLimitError();
        }
    }
}
