package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Consumes all rows, and returns the first ones in an order. */
final class SortStage extends Stage {
    private final Stage upstream;
    private final TopRows topRows;
    private final Deque<Row> sortedRows = new ArrayDeque<>();
    private boolean isInputConsumed;

    SortStage(Stage upstream, String profileName, Comparator<Row> order, long maxRows) {
        super(upstream.execution, profileName);
        this.upstream = upstream;
        topRows = new TopRows(order, maxRows, execution.memory);
    }

    @Override
    @Nullable Row computeNext(Db db, WorkBudget budget) {
        while (!isInputConsumed || !topRows.isEmpty()) {
            if (isInputConsumed) {
                sortedRows.addFirst(topRows.removeLast());
            } else {
                Row row = upstream.next(db, budget);
                if (row == Row.PAUSED) {
                    return row;
                } else if (row == null) {
                    isInputConsumed = true;
                } else {
                    topRows.add(row);
                }
            }
            if (!budget.spend(4 * ROW_COST)) {
                return Row.PAUSED;
            }
        }
        Row row = sortedRows.pollFirst();
        if (row != null) {
            topRows.release(row);
        }
        return row;
    }
}
