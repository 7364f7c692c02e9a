package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** FIRST_VALUE. With a {@code sortKey}, rows in which that is missing or null are last. */
final class FirstValueAccumulator implements Reducer.Accumulator {
    private final int slot;
    private final SortOrder.@Nullable Key sortKey;
    private final MemoryPool.Reservation memory;
    private @Nullable PropertyValue first;
    private PropertyValue firstSortValue = PropertyValue.Null.INSTANCE;

    FirstValueAccumulator(
            int slot, SortOrder.@Nullable Key sortKey, MemoryPool.Reservation memory) {
        this.slot = slot;
        this.sortKey = sortKey;
        this.memory = memory;
    }

    @Override
    public void add(Row row) {
        PropertyValue sortValue =
                sortKey == null ? PropertyValue.Null.INSTANCE : getValue(row, sortKey.slot());
        if (first == null || isBeforeFirst(sortValue)) {
            memory.add(-finish().estimateBytes() - firstSortValue.estimateBytes());
            first = getValue(row, slot);
            firstSortValue = sortValue;
            memory.add(first.estimateBytes() + sortValue.estimateBytes());
        }
    }

    private boolean isBeforeFirst(PropertyValue sortValue) {
        if (sortKey == null || sortValue.isNull()) {
            return false;
        }
        int order = PropertyValue.compare(sortValue, firstSortValue);
        return firstSortValue.isNull() || (sortKey.isAscending() ? order < 0 : order > 0);
    }

    @Override
    public PropertyValue finish() {
        return Objects.requireNonNullElse(first, PropertyValue.Null.INSTANCE);
    }

    private static PropertyValue getValue(Row row, int slot) {
        return Objects.requireNonNullElse(row.values[slot], PropertyValue.Null.INSTANCE);
    }
}
