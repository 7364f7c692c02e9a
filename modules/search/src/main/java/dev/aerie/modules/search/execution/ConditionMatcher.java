package dev.aerie.modules.search.execution;

import java.util.Arrays;
import org.apache.lucene.util.LSBRadixSorter;
import org.jspecify.annotations.Nullable;

/**
 * The documents that pass a test of their own values. If the condition leads its query, its index
 * lists the candidates at once. If another is more selective, each document of that is tested.
 */
abstract class ConditionMatcher extends Matcher {
    /** A list of candidates that may be unsorted and have duplicates. */
    @SuppressWarnings("ArrayRecordComponent") // it is never compared or shared
    record Candidates(int[] documents, int count, boolean isDistinct) {}

    private final double score;
    private boolean shouldList = true;
    private @Nullable Candidates candidates;
    private boolean isSorted;
    private int position;

    ConditionMatcher(Evaluation evaluation, double weight) {
        super(evaluation);
        score = evaluation.scoring.scoreCondition(weight);
    }

    /** Returns at least all matches, or null if each document must be tested. */
    abstract @Nullable Candidates listCandidates();

    /** Returns whether every listed candidate matches. */
    abstract boolean isListExact();

    @Override
    void plan(long targetCount) {
        shouldList = getCost() < targetCount;
    }

    @Override
    int seek(int target) {
        Candidates list = getSortedCandidates();
        int document;
        if (list == null) {
            document = evaluation.documents.getIds().findNext(target);
        } else {
            if (position < list.count()
                    && list.documents()[position] < target
                    && ++position < list.count()
                    && list.documents()[position] < target) {
                int index = Arrays.binarySearch(list.documents(), position, list.count(), target);
                position = index < 0 ? ~index : index;
            }
            document = position < list.count() ? list.documents()[position] : END;
        }
        return document != target || (list != null && isTrusted()) || isMatch(document)
                ? document
                : target + 1;
    }

    @Override
    double score(int document) {
        return score;
    }

    @Override
    int fillUnordered(MatchBatch batch, int from) {
        Candidates list = getCandidates();
        if (list == null || !list.isDistinct() || !isListExact()) {
            return fill(batch, from);
        }
        int end = Math.min(list.count(), from + batch.documents.length);
        if (isTrusted()) {
            System.arraycopy(list.documents(), from, batch.documents, 0, end - from);
            Arrays.fill(batch.scores, 0, end - from, score);
            batch.size = end - from;
        } else {
            Arrays.stream(list.documents(), from, end)
                    .filter(this::isMatch)
                    .forEach(document -> batch.add(document, score));
        }
        evaluation.budget.spend(end - from);
        return end == list.count() ? END : end;
    }

    private boolean isTrusted() {
        return isListExact() && !evaluation.hasIndexChanged();
    }

    private boolean isMatch(int document) {
        return evaluation.documents.getIds().contains(document) && matches(document);
    }

    private @Nullable Candidates getCandidates() {
        if (shouldList) {
            shouldList = false;
            candidates = listCandidates();
        }
        return candidates;
    }

    private @Nullable Candidates getSortedCandidates() {
        Candidates list = getCandidates();
        if (list != null && !isSorted) {
            isSorted = true;
            int bitCount =
                    Integer.SIZE
                            - Integer.numberOfLeadingZeros(
                                    evaluation.documents.getIds().getLimit());
            new LSBRadixSorter().sort(bitCount, list.documents(), list.count());
        }
        return list;
    }
}
