package dev.aerie.modules.hnsw;

import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The parameters of a search. By default it finds the 10 nearest vectors. */
public final class SearchRequest {
    private static final int DEFAULT_LIMIT = 10;

    final EncodedVector query;
    int limit = -1;
    int ef = DEFAULT_LIMIT;
    double radius = Double.POSITIVE_INFINITY;

    /** All vectors within this distance are explored and kept, however many they are. */
    double explorationRadius = Double.NEGATIVE_INFINITY;

    @Nullable IntPredicate filter;
    long maxExpansionCount = Long.MAX_VALUE;
    boolean isExact;
    BooleanSupplier cancellation = () -> false;

    public SearchRequest(EncodedVector query) {
        this.query = query;
    }

    /** Returns at most {@code count} vectors. */
    public SearchRequest limit(int count) {
        limit = Math.max(count, 0);
        return this;
    }

    /** Sets how many candidates a graph search keeps. It keeps at least the limit. */
    public SearchRequest ef(int candidateCount) {
        ef = Math.max(candidateCount, 1);
        return this;
    }

    /**
     * Returns only vectors within {@code maxDistance}, and all of them unless there is a limit. A
     * graph search also explores those that are farther by up to the fraction {@code epsilon}.
     */
    public SearchRequest radius(double maxDistance, double epsilon) {
        radius = maxDistance;
        explorationRadius = maxDistance + Math.abs(maxDistance) * epsilon;
        return this;
    }

    /** Returns only ids that {@code idFilter} accepts. It runs on the searching thread. */
    public SearchRequest filter(@Nullable IntPredicate idFilter) {
        filter = idFilter;
        return this;
    }

    /** Ends a graph search after it has followed the links of {@code count} nodes. */
    public SearchRequest maxExpansions(long count) {
        maxExpansionCount = count;
        return this;
    }

    /** With {@code scansAll}, compares the query with every vector instead of using the graph. */
    public SearchRequest exact(boolean scansAll) {
        isExact = scansAll;
        return this;
    }

    /** Ends the search when {@code condition}, polled every few hundred distances, is true. */
    public SearchRequest cancelWhen(BooleanSupplier condition) {
        cancellation = condition;
        return this;
    }

    boolean isRangeSearch() {
        return explorationRadius != Double.NEGATIVE_INFINITY;
    }

    int getLimit() {
        if (limit >= 0) {
            return limit;
        }
        return isRangeSearch() ? Integer.MAX_VALUE : DEFAULT_LIMIT;
    }
}
