package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import org.jspecify.annotations.Nullable;

/** A stage that changes or drops each row on its own. */
abstract class TransformStage extends Stage {
    private final Stage upstream;

    TransformStage(Stage upstream, String profileName) {
        super(upstream.execution, profileName);
        this.upstream = upstream;
    }

    /** Changes {@code row}, and returns whether it remains in the results. */
    abstract boolean transform(Row row, Db db, WorkBudget budget);

    @Override
    final @Nullable Row computeNext(Db db, WorkBudget budget) {
        do {
            Row row = upstream.next(db, budget);
            if (row == null || row == Row.PAUSED || transform(row, db, budget)) {
                return row;
            }
            execution.totalCount = Math.max(0, execution.totalCount - 1);
        } while (budget.spend(ROW_COST));
        return Row.PAUSED;
    }
}
