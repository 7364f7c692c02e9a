package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import org.jspecify.annotations.Nullable;

/** LIMIT. */
final class LimitStage extends Stage {
    private final Stage upstream;
    private long rowsToSkip;
    private long rowsToReturn;

    LimitStage(Stage upstream, long offset, long count) {
        super(upstream.execution, count == 0 ? "Counter" : "Pager/Limiter");
        this.upstream = upstream;
        rowsToSkip = count == 0 ? Long.MAX_VALUE : offset; // LIMIT 0 0 asks for the total
        rowsToReturn = count;
    }

    @Override
    @Nullable Row computeNext(Db db, WorkBudget budget) {
        while (rowsToSkip > 0 || rowsToReturn > 0) {
            Row row = upstream.next(db, budget);
            if (row == null || row == Row.PAUSED) {
                return row;
            }
            if (rowsToSkip == 0) {
                rowsToReturn--;
                return row;
            }
            rowsToSkip--;
            if (!budget.spend(ROW_COST)) {
                return Row.PAUSED;
            }
        }
        return null;
    }
}
