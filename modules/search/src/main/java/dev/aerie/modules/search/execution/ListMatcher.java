package dev.aerie.modules.search.execution;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A fixed list of documents. With a filter, a document must also match that, and has its score. */
final class ListMatcher extends ConditionMatcher {
    private final int[] documents;
    private final @Nullable Matcher filter;

    /** {@code documents} are ascending and distinct. */
    ListMatcher(Evaluation evaluation, int[] documents, @Nullable Matcher filter) {
        super(evaluation, 1);
        this.documents = documents;
        this.filter = filter;
    }

    @Override
    long getCost() {
        return documents.length;
    }

    @Override
    boolean matches(int document) {
        return Arrays.binarySearch(documents, document) >= 0
                && (filter == null || filter.matches(document));
    }

    @Override
    double score(int document) {
        return filter == null ? super.score(document) : filter.score(document);
    }

    @Override
    void collectTerms(int document, List<MatchedTerm> terms) {
        if (filter != null) {
            filter.collectTerms(document, terms);
        }
    }

    @Override
    Candidates listCandidates() {
        return new Candidates(documents, documents.length, true);
    }

    @Override
    boolean isListExact() {
        return filter == null;
    }
}
