package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import java.util.List;

/**
 * Values as the key of a hash table. It is comparable, so that a table with colliding keys still
 * has logarithmic lookups.
 */
record ValueTuple(List<PropertyValue> values) implements Comparable<ValueTuple> {
    @Override
    public int compareTo(ValueTuple other) {
        return compareLists(values, other.values);
    }

    private static int compareLists(List<PropertyValue> first, List<PropertyValue> second) {
        int order = Integer.compare(first.size(), second.size());
        for (int i = 0; order == 0 && i < first.size(); i++) {
            order = compareValues(first.get(i), second.get(i));
        }
        return order;
    }

    /** Unlike {@link PropertyValue#compare}, this is a total order: it converts nothing. */
    private static int compareValues(PropertyValue first, PropertyValue second) {
        if (first.getClass() != second.getClass()) {
            return first.getClass().getName().compareTo(second.getClass().getName());
        }
        return switch (first) {
            case PropertyValue.Sequence sequence ->
                    compareLists(sequence.elements(), second.flatten());
            case PropertyValue.Mapping mapping ->
                    compareLists(
                            mapping.keysAndValues(),
                            ((PropertyValue.Mapping) second).keysAndValues());
            case PropertyValue.MultiValue multiValue ->
                    compareValues(multiValue.all(), ((PropertyValue.MultiValue) second).all());
            default -> PropertyValue.compare(first, second);
        };
    }
}
