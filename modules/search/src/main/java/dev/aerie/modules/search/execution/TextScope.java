package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.schema.Field;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a node inherits from the nodes around it.
 *
 * @param fields the numbers of the TEXT fields to search, or null for all
 * @param slop for the next intersection below, or -1 for no limit
 */
record TextScope(
        @Nullable BitSet fields,
        double weight,
        int slop,
        boolean isInOrder,
        @Nullable Boolean isPhonetic) {
    static TextScope create(QueryOptions options) {
        return new TextScope(null, 1, options.getSlop(), options.isInOrder(), null);
    }

    TextScope restrictTo(List<Field> allowed, SearchIndex index) {
        BitSet numbers = index.getTextFieldNumbers(allowed);
        if (fields != null) {
            numbers.and(fields);
        }
        return new TextScope(numbers, weight, slop, isInOrder, isPhonetic);
    }

    TextScope apply(QueryNode.Attributed node) {
        return new TextScope(
                fields,
                Math.min(weight * node.weight(), Float.MAX_VALUE),
                Objects.requireNonNullElse(node.slop(), slop),
                Objects.requireNonNullElse(node.isInOrder(), isInOrder),
                node.isPhonetic() != null ? node.isPhonetic() : isPhonetic);
    }

    /**
     * Returns the scope of an operator's children, to which its own slop and order do not apply.
     */
    TextScope enterChildren(QueryOptions options) {
        return new TextScope(fields, weight, options.getSlop(), options.isInOrder(), isPhonetic);
    }
}
