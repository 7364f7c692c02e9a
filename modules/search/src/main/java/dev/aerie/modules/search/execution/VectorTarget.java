package dev.aerie.modules.search.execution;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.Neighbors;
import dev.aerie.modules.hnsw.SearchRequest;
import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.modules.search.expression.Numbers;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.VectorFieldIndex;
import dev.aerie.modules.search.query.VectorQuery;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The validated vector and options of a KNN or range query. */
final class VectorTarget {
    /** The elements that a search may compare without a pause, which takes about 10 ms. */
    private static final long MAX_ELEMENTS_AT_ONCE = 40_000_000;

    /** About how many distances a search computes between two polls of its cancellation. */
    private static final int DISTANCES_PER_POLL = 256;

    private static final int MIN_ELEMENTS_PER_DISTANCE = 256;
    private static final int ELEMENTS_PER_UNIT = 32;

    final VectorFieldIndex field;
    final @Nullable Bytes distanceName;

    /** Infinite for KNN. */
    final double radius;

    private final VectorQuery query;
    private final EncodedVector vector;
    private final int elementsPerDistance;
    private final int ef;
    private final double epsilon;
    private final @Nullable Bytes policy;

    /** A {@code radius} of NaN makes it a KNN query. */
    VectorTarget(SearchIndex index, VectorQuery query, double radius, boolean hasFilter) {
        this.query = query;
        boolean isKnn = Double.isNaN(radius);
        this.radius = isKnn ? Double.POSITIVE_INFINITY : radius;
        field = (VectorFieldIndex) index.getFieldIndex(query.field());
        VectorSpace space = field.getType().space();
        if (query.vector().length() != space.getByteCount()) {
            throw SearchError.QUERY_BAD.create(
                    "Error parsing vector similarity query: query vector blob size (%s) does not match index's expected size (%s)."
                            .formatted(query.vector().length(), space.getByteCount()));
        }
        if (radius < 0) {
            throw SearchError.QUERY_BAD.create(
                    "Error parsing vector similarity query: negative radius ("
                            + Numbers.format(radius)
                            + ") given in a range query");
        }
        vector = new EncodedVector().set(space, query.vector().array(), query.vector().offset());
        elementsPerDistance = Math.max(space.dimension(), MIN_ELEMENTS_PER_DISTANCE);
        distanceName = isKnn ? query.getKnnDistanceName() : query.distanceName();
        FieldType.Hnsw graph = field.getType().graph();
        ef =
                (int)
                        readNumber(
                                "EF_RUNTIME",
                                graph != null && isKnn,
                                graph == null ? 1 : graph.efRuntime());
        epsilon =
                readNumber("EPSILON", graph != null && !isKnn, graph == null ? 0 : graph.epsilon());
        policy = query.find("HYBRID_POLICY");
        if (!hasFilter && (policy != null || query.find("BATCH_SIZE") != null)) {
            throw SearchError.HYBRID_ATTR_NON_HYBRID.create(
                    "hybrid query attributes were sent for a non-hybrid query");
        }
        if (policy != null && !policy.is("ADHOC_BF") && !policy.is("BATCHES")) {
            throw SearchError.HYBRID_POLICY_BAD.create("invalid hybrid policy was given");
        }
        // A filter applies during the search, not to batches of its results, and there is one
        // shard.
        var _ = readNumber("BATCH_SIZE", true, 1);
        var _ = readNumber("SHARD_K_RATIO", isKnn, 1);
    }

    /** Returns the distance of {@code document}, or NaN if it has no vector. */
    double getDistance(int document, WorkBudget budget) {
        budget.spend(
                (long) elementsPerDistance / ELEMENTS_PER_UNIT * field.getVectorCount(document)
                        + 1);
        return field.getDistance(vector, document);
    }

    /** Returns whether comparing the vectors of {@code candidateCount} documents beats a search. */
    boolean prefersScan(long candidateCount, long resultCount) {
        if (policy != null) {
            return policy.is("ADHOC_BF");
        }
        // A graph search visits about 20 nodes for each candidate that it keeps, among those that
        // pass.
        double visitCount =
                20.0
                        * (double) Math.max(ef, resultCount)
                        * field.getVectors().size()
                        / (double) Math.max(1, candidateCount);
        return (double) candidateCount
                < (field.getType().graph() == null ? field.getVectors().size() / 2.0 : visitCount);
    }

    /** Searches the vector index, or returns null if that would take too long for one step. */
    @Nullable Neighbors search(
            int limit, @Nullable IntPredicate documentFilter, WorkBudget budget) {
        long maxDistanceCount = MAX_ELEMENTS_AT_ONCE / elementsPerDistance;
        if (field.getType().graph() == null && field.getVectors().size() > maxDistanceCount) {
            return null;
        }
        var distanceCount = new long[1];
        SearchRequest request =
                new SearchRequest(vector)
                        .ef(ef)
                        .filter(
                                documentFilter == null
                                        ? null
                                        : id -> documentFilter.test(field.getDocument(id)))
                        .cancelWhen(() ->
                                (distanceCount[0] += DISTANCES_PER_POLL) > 2 * maxDistanceCount);
        Neighbors neighbors =
                field.getVectors()
                        .search(
                                Double.isInfinite(radius)
                                        ? request.limit(limit)
                                        : request.radius(radius, epsilon));
        budget.spend(distanceCount[0] * elementsPerDistance / ELEMENTS_PER_UNIT);
        return neighbors.isCancelled() ? null : neighbors;
    }

    private double readNumber(String name, boolean isApplicable, double defaultValue) {
        Bytes text = query.find(name);
        if (text == null) {
            return defaultValue;
        }
        if (!isApplicable) {
            throw SearchError.OPTION_INVALID.create(
                    "Invalid option " + name + " (Error parsing vector similarity parameters)");
        }
        double number = Doubles.parse(text);
        boolean isCount = name.equals("EF_RUNTIME") || name.equals("BATCH_SIZE");
        if (!(number > 0)
                || Double.isInfinite(number)
                || (isCount && number != Math.rint(number))) {
            throw SearchError.VALUE_BAD.create(
                    "Invalid value was given for "
                            + name
                            + " (Error parsing vector similarity parameters)");
        }
        return number;
    }
}
