package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Maps property names to the slots of rows, from the source or a GROUPBY to the next GROUPBY. */
final class RowLayout {
    static final int MAX_PROPERTIES = 4_096;

    private final Map<Bytes, Integer> slotsByName = new HashMap<>();
    private final List<PropertyValue> names = new ArrayList<>();

    int size() {
        return names.size();
    }

    /** Returns the slot of {@code name}, or -1. */
    int findSlot(Bytes name) {
        return slotsByName.getOrDefault(name, -1);
    }

    Bytes getName(int slot) {
        return names.get(slot).toText();
    }

    int getOrAddSlot(Bytes name) {
        int slot = findSlot(name);
        return slot >= 0 ? slot : addSlot(name);
    }

    int addSlot(Bytes name) {
        if (names.size() == MAX_PROPERTIES) {
            throw SearchError.LIMIT_OVER.create(
                    "A result has more than " + MAX_PROPERTIES + " properties");
        }
        if (slotsByName.putIfAbsent(name, names.size()) != null) {
            throw SearchError.FIELD_DUP.create(
                    "Property `" + name.toLatin1() + "` specified more than once");
        }
        names.add(PropertyValue.of(name));
        return names.size() - 1;
    }

    /** Returns the names and values of the properties that {@code row} has, alternating. */
    List<PropertyValue> listProperties(Row row) {
        var properties = new ArrayList<PropertyValue>(2 * names.size() + row.otherFields.size());
        for (int slot = 0; slot < names.size(); slot++) {
            PropertyValue value = row.values[slot];
            if (value != null) {
                properties.add(names.get(slot));
                properties.add(value);
            }
        }
        properties.addAll(row.otherFields);
        return properties;
    }
}
