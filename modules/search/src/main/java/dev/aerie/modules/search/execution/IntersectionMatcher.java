package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.storage.LongList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The documents of all children. The child with the fewest leads, and the others are probed. */
final class IntersectionMatcher extends Matcher {
    private static final int MAX_BATCHED_CHILDREN = 16;

    private final Matcher[] children;
    private final Matcher[] childrenByCost;
    private final @Nullable Proximity proximity;
    private final boolean isBatched;

    IntersectionMatcher(
            Evaluation evaluation, List<Matcher> children, @Nullable Proximity proximity) {
        super(evaluation);
        this.children = children.toArray(Matcher[]::new);
        this.proximity = proximity;
        childrenByCost = this.children.clone();
        Arrays.sort(childrenByCost, Comparator.comparingLong(Matcher::getCost));
        boolean areQuick = proximity == null && children.size() <= MAX_BATCHED_CHILDREN;
        for (int i = 1; i < childrenByCost.length; i++) {
            areQuick &= childrenByCost[i].filtersQuickly();
        }
        isBatched = areQuick;
    }

    @Override
    long getCost() {
        return childrenByCost[0].getCost();
    }

    @Override
    void plan(long targetCount) {
        childrenByCost[0].plan(targetCount);
        for (int i = 1; i < childrenByCost.length; i++) {
            childrenByCost[i].plan(Math.min(targetCount, getCost()));
        }
    }

    @Override
    int seek(int target) {
        for (Matcher child : childrenByCost) {
            evaluation.budget.spend(1);
            int next = child.seek(target);
            if (next != target) {
                return next;
            }
        }
        return proximity == null || proximity.test(children, target) ? target : target + 1;
    }

    @Override
    boolean matches(int document) {
        evaluation.budget.spend(4L * children.length);
        for (Matcher child : childrenByCost) {
            if (!child.matches(document)) {
                return false;
            }
        }
        return proximity == null || proximity.test(children, document);
    }

    @Override
    int fill(MatchBatch batch, int from) {
        if (!isBatched) {
            return super.fill(batch, from);
        }
        int next = childrenByCost[0].fill(batch, from);
        for (int i = 1; i < childrenByCost.length; i++) {
            evaluation.budget.spend(batch.size);
            childrenByCost[i].filter(batch);
        }
        return next;
    }

    @Override
    double score(int document) {
        double score = 0;
        for (Matcher child : childrenByCost) {
            score += child.score(document);
        }
        return score;
    }

    @Override
    int getSlop(int document) {
        return Proximity.measureSlop(children, document);
    }

    @Override
    void collectPositions(int document, LongList positions) {
        for (Matcher child : children) {
            child.collectPositions(document, positions);
        }
    }

    @Override
    void collectTerms(int document, List<MatchedTerm> terms) {
        for (Matcher child : children) {
            child.collectTerms(document, terms);
        }
    }
}
