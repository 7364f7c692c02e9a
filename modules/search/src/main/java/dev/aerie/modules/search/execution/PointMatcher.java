package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.PointFieldIndex;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.storage.MultiValueColumn;
import dev.aerie.modules.search.storage.OrderedIndex;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The documents with a point in some ranges that also pass an optional test. */
final class PointMatcher extends ConditionMatcher {
    private final OrderedIndex orderedPoints;
    private final MultiValueColumn points;

    /** Pairs of a first and a last point. */
    private final LongList ranges;

    /** The whole condition, or null if that is the one range. */
    private final @Nullable IntPredicate test;

    private final long cost;

    PointMatcher(
            Evaluation evaluation,
            PointFieldIndex field,
            LongList ranges,
            @Nullable IntPredicate test,
            double weight) {
        super(evaluation, weight);
        orderedPoints = field.getOrderedPoints();
        points = field.getPoints();
        this.ranges = ranges;
        this.test = test;
        long count = 0;
        for (int i = 0; i < ranges.size(); i += 2) {
            count += orderedPoints.estimateCount(ranges.get(i), ranges.get(i + 1));
        }
        cost = count;
    }

    @Override
    long getCost() {
        return cost;
    }

    @Override
    boolean matches(int document) {
        return test != null
                ? test.test(document)
                : points.hasValueBetween(document, ranges.get(0), ranges.get(1));
    }

    @Override
    void filter(MatchBatch batch) {
        int count = batch.size;
        batch.size = 0;
        for (int i = 0; i < count; i++) {
            int document = batch.documents[i];
            if (matches(document)) {
                batch.add(document, batch.scores[i] + score(document));
            }
        }
    }

    @Override
    boolean filtersQuickly() {
        return test == null && !points.hasMultipleValues();
    }

    @Override
    boolean isListExact() {
        return test == null;
    }

    @Override
    @Nullable Candidates listCandidates() {
        if (!evaluation.tryListCandidates(cost)) {
            return null;
        }
        var documents = new int[(int) (cost + cost / 8) + OrderedIndex.LEAF_CAPACITY];
        int count = 0;
        for (int i = 0; i < ranges.size(); i += 2) {
            OrderedIndex.Cursor cursor = orderedPoints.seek(ranges.get(i), -1);
            for (int readCount = 1; readCount > 0; count += readCount) {
                if (documents.length - count < OrderedIndex.LEAF_CAPACITY) {
                    documents = Arrays.copyOf(documents, documents.length * 2);
                }
                readCount = cursor.readIds(ranges.get(i + 1), documents, count);
            }
        }
        return new Candidates(documents, count, !points.hasMultipleValues());
    }
}
