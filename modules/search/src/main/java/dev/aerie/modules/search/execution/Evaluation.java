package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.DocumentTable;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.support.WorkBudget;

/** What the matchers of one query share. */
final class Evaluation {
    private static final int MIN_CANDIDATE_ALLOWANCE = 1 << 20;

    final SearchIndex index;
    final DocumentTable documents;
    final Scoring scoring;

    /** The index's version when the query started. */
    final long startVersion;

    /** The budget of the current slice. */
    WorkBudget budget = new WorkBudget(0);

    /**
     * How many more candidates may be listed. Listing cannot pause, whereas testing documents can.
     */
    private long candidateAllowance;

    Evaluation(SearchIndex index, Scoring scoring) {
        this.index = index;
        this.scoring = scoring;
        documents = index.getDocuments();
        startVersion = documents.getVersion();
        candidateAllowance = Math.max(MIN_CANDIDATE_ALLOWANCE, documents.size() / 16);
    }

    boolean hasIndexChanged() {
        return documents.getVersion() != startVersion;
    }

    /** Returns whether {@code count} candidates may be listed, and if so counts them. */
    boolean tryListCandidates(long count) {
        if (count > candidateAllowance) {
            return false;
        }
        candidateAllowance -= count;
        budget.spend(count);
        return true;
    }
}
