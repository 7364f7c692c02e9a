package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** COUNT_DISTINCT, and TOLIST, which takes the elements of an array as separate values. */
final class DistinctAccumulator implements Reducer.Accumulator {
    private final int slot;
    private final boolean returnsValues;
    private final MemoryPool.Reservation memory;
    private final Set<ValueTuple> seen = new HashSet<>();
    private final List<PropertyValue> values = new ArrayList<>();

    DistinctAccumulator(int slot, boolean returnsValues, MemoryPool.Reservation memory) {
        this.slot = slot;
        this.returnsValues = returnsValues;
        this.memory = memory;
    }

    @Override
    public void add(Row row) {
        PropertyValue value = row.values[slot];
        if (value != null && returnsValues) {
            value.flatten().forEach(this::addValue);
        } else if (value != null && !value.isNull()) {
            addValue(value);
        }
    }

    private void addValue(PropertyValue value) {
        if (seen.add(new ValueTuple(List.of(value.unwrap())))) {
            memory.add(88 + value.estimateBytes());
            values.add(value);
        }
    }

    @Override
    public PropertyValue finish() {
        return returnsValues ? new PropertyValue.Sequence(values) : PropertyValue.of(values.size());
    }
}
