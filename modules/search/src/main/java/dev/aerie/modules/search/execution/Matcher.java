package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.storage.LongList;
import java.util.List;

/**
 * Finds the documents of one node of a query. No method loops over documents that do not match, so
 * the caller can pause at any time. The index may change between any two calls.
 */
abstract class Matcher {
    static final int END = IdAllocator.END;

    final Evaluation evaluation;

    Matcher(Evaluation evaluation) {
        this.evaluation = evaluation;
    }

    /** Estimates the number of matches. */
    abstract long getCost();

    /**
     * Returns {@code target} if it matches. If not, it returns a higher id, or {@link #END}, below
     * which nothing else matches. Each call must have a higher {@code target} than the last.
     */
    abstract int seek(int target);

    /** Tests an existing {@code document} as it is now. Calls may come in any order. */
    abstract boolean matches(int document);

    /**
     * Returns the score of the document for which {@link #seek} or {@link #matches} just succeeded.
     */
    abstract double score(int document);

    /** Announces that {@link #seek} will be called for about {@code targetCount} documents. */
    void plan(long targetCount) {}

    /** Adds the positions of the matched words, under the same condition as {@link #score}. */
    void collectPositions(int document, LongList positions) {}

    /** Adds the matched text terms, under the same condition as {@link #score}. */
    void collectTerms(int document, List<MatchedTerm> terms) {}

    /** Returns how far apart the matched words are, at least 1. */
    int getSlop(int document) {
        return 1;
    }

    /**
     * Adds some matches from the id {@code from} on to an empty batch, and returns where to
     * continue.
     */
    int fill(MatchBatch batch, int from) {
        return fillBySeeking(batch, from, false);
    }

    /** As {@link #fill}, in any order. {@code from} is 0, or what the last call has returned. */
    int fillUnordered(MatchBatch batch, int from) {
        return fill(batch, from);
    }

    /** Keeps the documents of an ascending batch that match, and adds to their scores. */
    void filter(MatchBatch batch) {
        int count = batch.size;
        batch.size = 0;
        for (int i = 0; i < count; i++) {
            int document = batch.documents[i];
            if (seek(document) == document) {
                batch.add(document, batch.scores[i] + score(document));
            }
        }
    }

    /** Returns whether {@link #filter} takes a short time, whatever the documents are. */
    boolean filtersQuickly() {
        return false;
    }

    final int fillBySeeking(MatchBatch batch, int from, boolean dividesBySlop) {
        int target = from;
        do {
            int next = seek(target);
            if (next == target) {
                batch.add(target, dividesBySlop ? score(target) / getSlop(target) : score(target));
                next++;
            }
            target = next;
        } while (target != END && !batch.isFull() && evaluation.budget.spend(1));
        return target;
    }
}
