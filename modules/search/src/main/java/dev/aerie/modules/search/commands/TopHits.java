package dev.aerie.modules.search.commands;

import dev.aerie.modules.search.execution.MatchBatch;
import dev.aerie.modules.search.expression.PropertyValue;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Keeps the best matches of a search, by score or by a sort value. */
final class TopHits {
    /** One match. {@code sortValue} is null without SORTBY, or if the document has none. */
    record Hit(int document, double score, @Nullable PropertyValue sortValue) {}

    private final long capacity;
    private final boolean isSorted;
    private final boolean isDescending;

    /** The worst hit is first. */
    private final PriorityQueue<Hit> hits;

    /** The worst hit's score and document, once {@link #hits} is full. */
    private double minScore = Double.NEGATIVE_INFINITY;

    private int minScoreDocument = Integer.MAX_VALUE;

    TopHits(long capacity, boolean isSorted, boolean isDescending) {
        this.capacity = capacity;
        this.isSorted = isSorted;
        this.isDescending = isDescending;
        hits =
                new PriorityQueue<>((first, second) ->
                        compare(second.document(), second.score(), second.sortValue(), first));
    }

    int size() {
        return hits.size();
    }

    Hit removeWorst() {
        return hits.remove();
    }

    /**
     * Offers all matches of {@code batch}, which are ranked by their scores. Returns how many it
     * has kept.
     */
    int addAll(MatchBatch batch) {
        int keptCount = 0;
        for (int i = 0; i < batch.size(); i++) {
            double score = batch.getScore(i);
            if (score >= minScore
                    && (score > minScore || batch.getDocument(i) < minScoreDocument)) {
                add(batch.getDocument(i), score, null);
                keptCount++;
            }
        }
        return keptCount;
    }

    void add(int document, double score, @Nullable PropertyValue sortValue) {
        if (hits.size() == capacity) {
            if (compare(document, score, sortValue, hits.element()) > 0) {
                return;
            }
            hits.remove();
        }
        hits.add(new Hit(document, score, sortValue));
        if (hits.size() == capacity) {
            minScore = hits.element().score();
            minScoreDocument = hits.element().document();
        }
    }

    /**
     * Returns a negative number if the match ranks before {@code other}. Missing values are last.
     */
    private int compare(int document, double score, @Nullable PropertyValue sortValue, Hit other) {
        PropertyValue otherValue = other.sortValue();
        if (!isSorted) {
            return score != other.score()
                    ? Double.compare(other.score(), score)
                    : Integer.compare(document, other.document());
        }
        if ((sortValue == null) != (otherValue == null)) {
            return sortValue == null ? 1 : -1;
        }
        int order =
                sortValue == null || otherValue == null
                        ? 0
                        : PropertyValue.compare(sortValue, otherValue);
        order = order != 0 ? order : Integer.compare(document, other.document());
        return isDescending ? -order : order;
    }
}
