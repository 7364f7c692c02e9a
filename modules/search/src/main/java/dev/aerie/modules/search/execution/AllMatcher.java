package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.storage.LongList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every document. With a child, those that match it have its score and all others none. */
final class AllMatcher extends Matcher {
    private final IdAllocator ids;
    private final double weight;
    private final @Nullable Matcher optionalChild;
    private boolean isChildMatched;

    AllMatcher(Evaluation evaluation, double weight, @Nullable Matcher optionalChild) {
        super(evaluation);
        ids = evaluation.documents.getIds();
        this.weight = weight;
        this.optionalChild = optionalChild;
    }

    @Override
    long getCost() {
        return ids.size();
    }

    @Override
    void plan(long targetCount) {
        if (optionalChild != null) {
            optionalChild.plan(Math.min(targetCount, ids.size()));
        }
    }

    @Override
    int seek(int target) {
        int document = ids.findNext(target);
        isChildMatched =
                document == target && optionalChild != null && optionalChild.seek(target) == target;
        return document;
    }

    @Override
    boolean matches(int document) {
        isChildMatched = optionalChild != null && optionalChild.matches(document);
        return true;
    }

    @Override
    double score(int document) {
        if (optionalChild == null) {
            return evaluation.scoring.scoreTerm(weight, 1, document);
        }
        return isChildMatched ? optionalChild.score(document) : 0;
    }

    @Override
    int fill(MatchBatch batch, int from) {
        if (optionalChild != null) {
            return super.fill(batch, from);
        }
        int document = ids.findNext(from);
        for (; document != END && !batch.isFull(); document = ids.findNext(document + 1)) {
            batch.add(document, score(document));
        }
        evaluation.budget.spend(batch.size);
        return document;
    }

    @Override
    void collectPositions(int document, LongList positions) {
        if (optionalChild != null && isChildMatched) {
            optionalChild.collectPositions(document, positions);
        }
    }

    @Override
    void collectTerms(int document, List<MatchedTerm> terms) {
        if (optionalChild != null && isChildMatched) {
            optionalChild.collectTerms(document, terms);
        }
    }
}
