package dev.aerie.modules.search.execution;

import dev.aerie.modules.hnsw.Neighbors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The documents with a vector within a radius. */
final class VectorRangeMatcher extends ConditionMatcher {
    /** The share of the query's allowance that one search takes, so that only a few are made. */
    private static final int SEARCH_COST = 200_000;

    private final VectorTarget target;

    VectorRangeMatcher(Evaluation evaluation, VectorTarget target, double weight) {
        super(evaluation, weight);
        this.target = target;
    }

    /** The number of matches is unknown. A tenth leaves the lead to selective conditions. */
    @Override
    long getCost() {
        return target.field.getVectors().size() / 10;
    }

    @Override
    boolean matches(int document) {
        return target.getDistance(document, evaluation.budget) <= target.radius;
    }

    @Override
    @Nullable Candidates listCandidates() {
        Neighbors neighbors =
                Double.isFinite(target.radius) && evaluation.tryListCandidates(SEARCH_COST)
                        ? target.search(0, null, evaluation.budget)
                        : null;
        if (neighbors == null) {
            return null;
        }
        int[] documents =
                IntStream.range(0, neighbors.size())
                        .map(i -> target.field.getDocument(neighbors.getId(i)))
                        .toArray();
        return new Candidates(documents, documents.length, !target.field.hasMultipleValues());
    }

    @Override
    boolean isListExact() {
        return true;
    }
}
