package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.execution.MatchStream;
import dev.aerie.modules.search.execution.MatchedTerm;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TermKind;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first stage: a row for each match of a query. */
final class MatchStage extends Stage {
    private final QueryNode query;
    private final MatchStream stream;
    private final SearchIndex index;
    private final RowLayout layout;

    /**
     * The slot for each of the query's distances, unless rows take the first one as their score.
     */
    private final List<Integer> distanceSlots = new ArrayList<>();

    private boolean isScoredByDistance;
    private boolean collectsTerms;
    private double maxScore;

    MatchStage(
            PipelineBuilder builder, QueryNode query, QueryOptions options, boolean needsScores) {
        super(builder.getExecution(), "Index");
        this.query = query;
        index = execution.index;
        layout = builder.getDocumentLayout();
        stream = new MatchStream(index, query, options, needsScores);
    }

    QueryNode getQuery() {
        return query;
    }

    boolean isTruncated() {
        return stream.isTruncated();
    }

    /** Returns the highest score so far. */
    double getMaxScore() {
        return maxScore;
    }

    /** Adds the query's vector distances to the layout as properties. */
    void yieldDistances() {
        stream.getDistanceNames().forEach(name -> distanceSlots.add(layout.addSlot(name)));
    }

    /** Gives each row the query's only vector distance as its score. */
    void scoreByDistance() {
        isScoredByDistance = true;
    }

    void collectMatchedTerms() {
        collectsTerms = true;
    }

    @Override
    @Nullable Row computeNext(Db db, WorkBudget budget) {
        MatchStream.Step step = stream.next(budget);
        if (step != MatchStream.Step.MATCH) {
            return step == MatchStream.Step.PAUSED ? Row.PAUSED : null;
        }
        var row = new Row(layout.size(), stream.getDocument(), index.getDocuments().getVersion());
        row.score =
                isScoredByDistance
                        ? stream.getDistance(0, row.document, budget)
                        : stream.getScore();
        maxScore = Math.max(maxScore, row.score);
        for (int i = 0; i < distanceSlots.size(); i++) {
            double distance = stream.getDistance(i, row.document, budget);
            row.values[distanceSlots.get(i)] =
                    Double.isNaN(distance) ? null : PropertyValue.of(distance);
        }
        if (collectsTerms) {
            row.matchedTerms =
                    stream.getMatchedTerms(row.document).stream()
                            .filter(term -> term.kind() == TermKind.WORD)
                            .map(MatchedTerm::text)
                            .distinct()
                            .toList();
        }
        execution.totalCount++;
        return row;
    }
}
