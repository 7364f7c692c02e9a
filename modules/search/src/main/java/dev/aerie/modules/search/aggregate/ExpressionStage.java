package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.Expression;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.expression.Scope;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** APPLY or FILTER. */
final class ExpressionStage extends TransformStage implements Scope {
    /** The {@code targetSlot} of FILTER. */
    static final int NO_TARGET = -1;

    /** One evaluation cannot pause, and each use of a property may scan it. This is 2 GB. */
    private static final long MAX_ROW_COST = 1L << 28;

    private final Expression expression;
    private final int[] propertySlots;
    private final int targetSlot;
    private Row currentRow = Row.PAUSED;

    /** The cost of the current row, which grows with the size of the properties that it reads. */
    private long cost;

    /** Takes in {@code propertySlots} the slot for each of the expression's property names. */
    ExpressionStage(Stage upstream, Expression expression, int[] propertySlots, int targetSlot) {
        super(
                upstream,
                (targetSlot == NO_TARGET ? "Filter - " : "Projector - ") + expression.describe());
        this.expression = expression;
        this.propertySlots = propertySlots;
        this.targetSlot = targetSlot;
    }

    @Override
    boolean transform(Row row, Db db, WorkBudget budget) {
        currentRow = row;
        cost = (long) ROW_COST + expression.getSourceLength();
        PropertyValue result = expression.evaluate(this);
        budget.spend(cost);
        if (targetSlot == NO_TARGET) {
            return result.isTrue();
        }
        row.values[targetSlot] = result;
        if (!(result instanceof PropertyValue.Numeric)) {
            execution.memory.checkAvailable(row.estimateBytes());
        }
        return true;
    }

    @Override
    public @Nullable PropertyValue getProperty(int index) {
        PropertyValue value = currentRow.values[propertySlots[index]];
        cost += value == null ? 0 : value.estimateBytes() / 8;
        if (cost > MAX_ROW_COST) {
            throw SearchError.LIMIT_OVER.create(
                    "An expression reads more than 2 GB of the properties of one row");
        }
        return value;
    }

    @Override
    public List<Bytes> getMatchedTerms() {
        return currentRow.matchedTerms;
    }
}
