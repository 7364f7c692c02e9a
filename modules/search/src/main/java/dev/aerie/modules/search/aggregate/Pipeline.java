package dev.aerie.modules.search.aggregate;

import java.util.List;

/**
 * A runnable aggregation.
 *
 * @param stages in the order of their creation; the last one returns the results
 * @param layout that of the results
 */
record Pipeline(List<Stage> stages, RowLayout layout) {
    Execution getExecution() {
        return stages.getLast().execution;
    }

    List<MatchStage> getMatchStages() {
        return stages.stream()
                .filter(MatchStage.class::isInstance)
                .map(MatchStage.class::cast)
                .toList();
    }
}
