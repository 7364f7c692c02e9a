package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.storage.IdAllocator;

/** The documents that a child does not match. */
final class NotMatcher extends Matcher {
    private final Matcher child;
    private final IdAllocator ids;

    NotMatcher(Evaluation evaluation, Matcher child) {
        super(evaluation);
        this.child = child;
        ids = evaluation.documents.getIds();
    }

    /** All documents are visited, however few of them match. */
    @Override
    long getCost() {
        return ids.size();
    }

    @Override
    void plan(long targetCount) {
        child.plan(Math.min(targetCount, ids.size()));
    }

    @Override
    int seek(int target) {
        int document = ids.findNext(target);
        return document == target && child.seek(target) == target ? target + 1 : document;
    }

    @Override
    boolean matches(int document) {
        return !child.matches(document);
    }

    @Override
    double score(int document) {
        return 0;
    }

    @Override
    boolean filtersQuickly() {
        return child.filtersQuickly();
    }
}
