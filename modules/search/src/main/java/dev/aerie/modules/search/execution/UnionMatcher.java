package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.storage.LongList;
import java.util.Arrays;
import java.util.List;

/** The documents of any child. A heap orders the children by where they may match next. */
final class UnionMatcher extends Matcher {
    private final Matcher[] children;
    private final boolean scoresOneChild;
    private final long cost;

    /** A lower bound of a child's next match above the child's index. */
    private final long[] heap;

    /** The children that match the current document. */
    private final int[] matched;

    private int matchedCount;

    /** With {@code scoresOneChild}, as for a pattern, only the first matching child counts. */
    UnionMatcher(Evaluation evaluation, List<Matcher> children, boolean scoresOneChild) {
        super(evaluation);
        this.children = children.toArray(Matcher[]::new);
        this.scoresOneChild = scoresOneChild;
        heap = new long[children.size()];
        Arrays.setAll(heap, index -> index);
        matched = new int[children.size()];
        cost = children.stream().mapToLong(Matcher::getCost).sum();
    }

    @Override
    long getCost() {
        return cost;
    }

    @Override
    void plan(long targetCount) {
        for (Matcher child : children) {
            child.plan(targetCount);
        }
    }

    @Override
    int seek(int target) {
        matchedCount = 0;
        int stepCount = 0;
        for (; heap.length > 0 && getLowestBound() <= target; stepCount++) {
            int index = (int) heap[0];
            int next = children[index].seek(target);
            if (next == target) {
                matched[matchedCount++] = index;
                next++;
            }
            replaceTop(((long) next << Integer.SIZE) | index);
        }
        evaluation.budget.spend(2L * stepCount);
        return matchedCount > 0 ? target : heap.length == 0 ? END : getLowestBound();
    }

    @Override
    boolean matches(int document) {
        matchedCount = 0;
        for (int i = 0; i < children.length; i++) {
            if (children[i].matches(document)) {
                matched[matchedCount++] = i;
            }
        }
        evaluation.budget.spend(4L * children.length);
        return matchedCount > 0;
    }

    @Override
    double score(int document) {
        if (scoresOneChild) {
            int first = matched[0];
            for (int i = 1; i < matchedCount; i++) {
                first = Math.min(first, matched[i]);
            }
            return children[first].score(document);
        }
        double score = 0;
        for (int i = 0; i < matchedCount; i++) {
            double share = children[matched[i]].score(document);
            score = evaluation.scoring.takesMaximum() ? Math.max(score, share) : score + share;
        }
        return score;
    }

    @Override
    int getSlop(int document) {
        return scoresOneChild || matchedCount == 1
                ? 1
                : Proximity.measureSlop(
                        Arrays.stream(matched, 0, matchedCount)
                                .sorted()
                                .mapToObj(index -> children[index])
                                .toArray(Matcher[]::new),
                        document);
    }

    @Override
    void collectPositions(int document, LongList positions) {
        for (int i = 0; i < matchedCount; i++) {
            children[matched[i]].collectPositions(document, positions);
        }
    }

    @Override
    void collectTerms(int document, List<MatchedTerm> terms) {
        for (int i = 0; i < matchedCount; i++) {
            children[matched[i]].collectTerms(document, terms);
        }
    }

    private int getLowestBound() {
        return (int) (heap[0] >>> Integer.SIZE);
    }

    private void replaceTop(long entry) {
        int parent = 0;
        for (int child = 1; child < heap.length; child = 2 * parent + 1) {
            child += child + 1 < heap.length && heap[child + 1] < heap[child] ? 1 : 0;
            if (heap[child] >= entry) {
                break;
            }
            heap[parent] = heap[child];
            parent = child;
        }
        heap[parent] = entry;
    }
}
