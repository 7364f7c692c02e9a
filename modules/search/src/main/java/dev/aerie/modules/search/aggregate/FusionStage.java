package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Merges the text and vector results of FT.HYBRID into one row for each document. */
final class FusionStage extends Stage {
    /** The slot of a score that is not a property. */
    static final int NO_SLOT = -1;

    /**
     * One subquery's rows, from the best one.
     *
     * @param scoring maps a row's score to one for which higher is better
     */
    record Ranking(Stage stage, int scoreSlot, DoubleUnaryOperator scoring) {}

    private final Ranking text;
    private final Deque<Ranking> remainingRankings;
    private final Fusion fusion;
    private final int scoreSlot;
    private final SequencedMap<Bytes, Row> rowsByKey = new LinkedHashMap<>();
    private long rank;

    FusionStage(Ranking text, Ranking vector, Fusion fusion, int scoreSlot) {
        super(text.stage().execution, "Hybrid Merger");
        this.text = text;
        this.fusion = fusion;
        this.scoreSlot = scoreSlot;
        remainingRankings = new ArrayDeque<>(List.of(text, vector));
    }

    @Override
    @Nullable Row computeNext(Db db, WorkBudget budget) {
        while (!remainingRankings.isEmpty()) {
            Row row = remainingRankings.getFirst().stage().next(db, budget);
            if (row == null) {
                remainingRankings.removeFirst();
                rank = 0;
                execution.totalCount = rowsByKey.size();
            } else if (row != Row.PAUSED) {
                addRow(row, remainingRankings.getFirst());
            }
            if (row == Row.PAUSED || !budget.spend(ROW_COST)) {
                return Row.PAUSED;
            }
        }
        Map.Entry<Bytes, Row> entry = rowsByKey.pollFirstEntry();
        if (entry == null) {
            return null;
        }
        setScore(entry.getValue(), scoreSlot, entry.getValue().score);
        return entry.getValue();
    }

    private void addRow(Row row, Ranking ranking) {
        if (!execution.index.getDocuments().hasExistedSince(row.document, row.indexVersion)) {
            return;
        }
        double score = ranking.scoring().applyAsDouble(row.score);
        row.score = 0;
        Bytes key = execution.index.getKey(row.document);
        execution.memory.add(96 + key.length() + row.estimateBytes());
        Row fused = rowsByKey.computeIfAbsent(key, _ -> row);
        fused.score += fusion.computeContribution(ranking == text, ++rank, score);
        setScore(fused, ranking.scoreSlot(), score);
    }

    private static void setScore(Row row, int slot, double score) {
        if (slot != NO_SLOT) {
            row.values[slot] = PropertyValue.of(score);
        }
    }
}
