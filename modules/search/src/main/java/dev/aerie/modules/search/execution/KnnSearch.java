package dev.aerie.modules.search.execution;

import dev.aerie.modules.hnsw.Neighbors;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nearest documents that match a filter. It searches the vector index if that is quick.
 * Otherwise, and if the filter is selective, it compares every candidate, in slices.
 */
final class KnnSearch {
    /** A document and its distance. */
    private record Neighbor(double distance, int document) {}

    private static final Comparator<Neighbor> FARTHEST_FIRST =
            Comparator.comparingDouble(Neighbor::distance)
                    .thenComparingInt(Neighbor::document)
                    .reversed();

    private final Evaluation evaluation;
    private final VectorTarget target;
    private final int count;
    private final @Nullable Matcher filter;
    private final BitSet candidates = new BitSet();
    private final PriorityQueue<Neighbor> nearest = new PriorityQueue<>(FARTHEST_FIRST);
    private int nextFiltered;
    private boolean hasSearched;
    private int nextCompared;

    KnnSearch(Evaluation evaluation, VectorTarget target, long count, @Nullable Matcher filter) {
        this.evaluation = evaluation;
        this.target = target;
        this.count = (int) Math.min(count, target.field.getVectors().size());
        this.filter = filter;
        if (filter != null) {
            filter.plan(Long.MAX_VALUE);
        }
    }

    /** Continues the search, and returns the matcher of its result once it is complete. */
    @Nullable Matcher runSlice() {
        if (count > 0 && !(collectCandidates() && (searchIndex() || compareCandidates()))) {
            return null;
        }
        return new ListMatcher(
                evaluation,
                nearest.stream().mapToInt(Neighbor::document).sorted().toArray(),
                filter);
    }

    private boolean collectCandidates() {
        if (filter == null) {
            return true;
        }
        var batch = new MatchBatch(filter.getCost());
        while (nextFiltered != Matcher.END && !evaluation.budget.isExhausted()) {
            batch.size = 0;
            nextFiltered = filter.fillUnordered(batch, nextFiltered);
            for (int i = 0; i < batch.size; i++) {
                candidates.set(batch.documents[i]);
            }
        }
        return nextFiltered == Matcher.END;
    }

    /** Returns whether one search has found {@link #count} documents. */
    private boolean searchIndex() {
        boolean isSkipped =
                hasSearched
                        || (filter != null && target.prefersScan(candidates.cardinality(), count));
        hasSearched = true;
        // The nearest vectors may belong to fewer documents, so the limit grows until it suffices.
        for (long limit = count; !isSkipped; limit *= 4) {
            Neighbors neighbors =
                    target.search(
                            (int) Math.min(limit, Integer.MAX_VALUE),
                            this::isCandidate,
                            evaluation.budget);
            Set<Integer> documents = new HashSet<>();
            for (int i = 0;
                    neighbors != null && i < neighbors.size() && documents.size() < count;
                    i++) {
                int document = target.field.getDocument(neighbors.getId(i));
                if (documents.add(document)) {
                    nearest.add(new Neighbor(neighbors.getDistance(i), document));
                }
            }
            if (nearest.size() == count) {
                return true;
            }
            nearest.clear();
            isSkipped = neighbors == null || neighbors.size() < limit;
        }
        return false;
    }

    private boolean compareCandidates() {
        while (!evaluation.budget.isExhausted()) {
            int document =
                    filter == null
                            ? evaluation.documents.getIds().findNext(nextCompared)
                            : candidates.nextSetBit(nextCompared);
            if (document < 0 || document == Matcher.END) {
                return true;
            }
            nextCompared = document + 1;
            double distance = target.getDistance(document, evaluation.budget);
            if (!Double.isNaN(distance)
                    && (nearest.size() < count || distance < nearest.element().distance())
                    && isCandidate(document)) {
                nearest.add(new Neighbor(distance, document));
                if (nearest.size() > count) {
                    nearest.remove();
                }
            }
        }
        return false;
    }

    private boolean isCandidate(int document) {
        return (filter == null || candidates.get(document))
                && (!evaluation.hasIndexChanged()
                        || evaluation.documents.hasExistedSince(document, evaluation.startVersion));
    }
}
