package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Db;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** GROUPBY. A row with an array as a grouping property joins the group of each element. */
final class GroupStage extends Stage {
    /**
     * What to compute. The output rows have the grouping properties, then the reducers' results.
     *
     * @param keySlots the slots of the grouping properties in the input rows
     */
    record Grouping(
            List<Integer> keySlots,
            List<Reducer> reducers,
            RowLayout outputLayout,
            long maxGroups) {}

    private record Group(List<PropertyValue> keyValues, List<Reducer.Accumulator> accumulators) {}

    private final Stage upstream;
    private final Grouping grouping;
    private final SequencedMap<ValueTuple, Group> groups = new LinkedHashMap<>();
    private boolean isInputConsumed;

    private Row currentRow = Row.PAUSED;

    /** For each grouping property of {@code currentRow}, its elements. */
    private final List<List<PropertyValue>> alternatives = new ArrayList<>();

    /** The combinations of {@code alternatives} are numbered in mixed radix. */
    private long combinationCount;

    private long nextCombination;

    GroupStage(Stage upstream, Grouping grouping) {
        super(upstream.execution, "Grouper");
        this.upstream = upstream;
        this.grouping = grouping;
    }

    @Override
    @Nullable Row computeNext(Db db, WorkBudget budget) {
        while (!isInputConsumed) {
            if (nextCombination == combinationCount) {
                Row row = upstream.next(db, budget);
                if (row == Row.PAUSED) {
                    return row;
                } else if (row == null) {
                    isInputConsumed = true;
                    execution.totalCount = groups.size();
                    break;
                }
                startRow(row);
            }
            addToGroup(nextCombination++);
            if (!budget.spend(ROW_COST * (1L + alternatives.size() + grouping.reducers().size()))) {
                return Row.PAUSED;
            }
        }
        Map.Entry<ValueTuple, Group> entry = groups.pollFirstEntry();
        return entry == null ? null : finishGroup(entry.getValue(), budget);
    }

    private void startRow(Row row) {
        currentRow = row;
        alternatives.clear();
        nextCombination = 0;
        combinationCount = 1;
        for (int slot : grouping.keySlots()) {
            PropertyValue value = row.values[slot];
            List<PropertyValue> elements = value == null ? List.of() : value.flatten();
            alternatives.add(elements.isEmpty() ? List.of(PropertyValue.Null.INSTANCE) : elements);
            combinationCount *= alternatives.getLast().size();
            checkGroupCount(combinationCount);
        }
    }

    private void addToGroup(long combination) {
        var keyValues = new PropertyValue[alternatives.size()];
        var unwrappedValues = new PropertyValue[keyValues.length];
        long remainingDigits = combination;
        for (int i = keyValues.length - 1; i >= 0; i--) {
            List<PropertyValue> elements = alternatives.get(i);
            keyValues[i] = elements.get((int) (remainingDigits % elements.size()));
            unwrappedValues[i] = keyValues[i].unwrap();
            remainingDigits /= elements.size();
        }
        var key = new ValueTuple(Arrays.asList(unwrappedValues));
        Group group = groups.get(key);
        if (group == null) {
            checkGroupCount(groups.size() + 1L);
            group =
                    new Group(
                            List.of(keyValues),
                            grouping.reducers().stream().map(Reducer::createAccumulator).toList());
            execution.memory.add(
                    160
                            + PropertyValue.estimateBytes(group.keyValues())
                            + 96L * grouping.reducers().size());
            groups.put(key, group);
        }
        for (Reducer.Accumulator accumulator : group.accumulators()) {
            accumulator.add(currentRow);
        }
    }

    private Row finishGroup(Group group, WorkBudget budget) {
        var row = new Row(grouping.outputLayout().size());
        int slot = 0;
        for (PropertyValue value : group.keyValues()) {
            row.values[slot++] = value;
        }
        for (Reducer.Accumulator accumulator : group.accumulators()) {
            row.values[slot++] = accumulator.finish();
        }
        budget.spend(row.estimateBytes() / 8);
        return row;
    }

    private void checkGroupCount(long count) {
        if (count > grouping.maxGroups()) {
            throw SearchError.LIMIT_OVER.create(
                    "Aggregate GROUPBY exceeded MAX_AGGREGATE_GROUPS limit of "
                            + grouping.maxGroups()
                            + " groups");
        }
    }
}
