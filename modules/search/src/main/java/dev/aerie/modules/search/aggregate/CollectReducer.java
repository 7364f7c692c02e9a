package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** COLLECT, which returns selected properties of a group's rows as an array of maps. */
final class CollectReducer implements Reducer {
    private static final int DEFAULT_SORTED_COUNT = 10;
    private static final int MAX_FIELDS = 1_025;

    private final ReducerParser context;

    /** The slots of the collected properties by name, or empty for {@code FIELDS *}. */
    private final Map<Bytes, Integer> fieldSlots = new LinkedHashMap<>();

    private SortOrder order = new SortOrder(List.of());
    private long offset;
    private long count = -1;
    private boolean isDistinct;

    private CollectReducer(ReducerParser context) {
        this.context = context;
    }

    /** Parses {@code FIELDS ... [SORTBY ...] [LIMIT offset count] [DISTINCT]}. */
    static Reducer parse(ArgumentCursor arguments, ReducerParser context) {
        var reducer = new CollectReducer(context);
        reducer.parseFields(arguments);
        while (arguments.hasNext()) {
            reducer.parseOption(arguments);
        }
        if (reducer.count < 0) {
            reducer.count =
                    reducer.order.keys().isEmpty() ? context.maxResults() : DEFAULT_SORTED_COUNT;
        }
        return reducer;
    }

    private void parseFields(ArgumentCursor arguments) {
        if (!arguments.accept("FIELDS")) {
            throw ArgumentCursor.createError("COLLECT", "FIELDS is required as the first argument");
        }
        if (arguments.accept("*")) {
            return;
        }
        long fieldCount =
                arguments.nextLong(
                        Long.MIN_VALUE,
                        Long.MAX_VALUE,
                        SearchError.PARSE_ARGS,
                        "Expected number of fields or `*` after FIELDS");
        if (fieldCount < 1 || fieldCount > MAX_FIELDS) {
            throw SearchError.LIMIT_OVER.create("FIELDS count must be in [1, " + MAX_FIELDS + "]");
        }
        for (Bytes field : arguments.nextSlice("FIELDS", fieldCount).copyRemaining()) {
            fieldSlots.put(
                    AggregatePlan.removePrefix(field, true, "FIELDS"),
                    context.slotResolver().applyAsInt(field));
        }
    }

    private void parseOption(ArgumentCursor arguments) {
        if (arguments.accept("SORTBY")) {
            order =
                    SortOrder.resolve(
                            SortOrder.parseKeys(arguments.nextCounted("SORTBY")),
                            name ->
                                    context.slotResolver()
                                            .applyAsInt(
                                                    new BytesBuilder().append("@").append(name)));
        } else if (arguments.accept("LIMIT")) {
            offset =
                    arguments.nextLong(
                            0,
                            Long.MAX_VALUE,
                            SearchError.PARSE_ARGS,
                            "LIMIT offset must be a non-negative integer");
            count =
                    arguments.nextLong(
                            1,
                            Long.MAX_VALUE,
                            SearchError.PARSE_ARGS,
                            "LIMIT count must be a positive integer");
            if (Math.max(offset, count) > context.maxResults()) {
                throw SearchError.LIMIT_OVER.create(
                        "LIMIT %s exceeds maximum of %d"
                                .formatted(
                                        offset > context.maxResults() ? "offset" : "count",
                                        context.maxResults()));
            }
        } else if (arguments.accept("DISTINCT")) {
            isDistinct = true;
        } else {
            throw arguments.createUnknownArgumentError("COLLECT");
        }
    }

    @Override
    public Accumulator createAccumulator() {
        return new Accumulator() {
            private final TopRows rows =
                    new TopRows(
                            order, isDistinct ? Long.MAX_VALUE : offset + count, context.memory());

            @Override
            public void add(Row row) {
                rows.add(row);
            }

            @Override
            public PropertyValue finish() {
                var sorted = new ArrayDeque<ValueTuple>();
                while (!rows.isEmpty()) {
                    sorted.addFirst(new ValueTuple(selectProperties(rows.removeLast())));
                }
                return new PropertyValue.Sequence(
                        (isDistinct ? sorted.stream().distinct() : sorted.stream())
                                .skip(offset)
                                .limit(count)
                                .<PropertyValue>map(properties ->
                                        new PropertyValue.Mapping(properties.values()))
                                .toList());
            }
        };
    }

    private List<PropertyValue> selectProperties(Row row) {
        if (fieldSlots.isEmpty()) {
            return context.inputLayout().listProperties(row);
        }
        var properties = new ArrayList<PropertyValue>();
        fieldSlots.forEach((name, slot) -> {
            PropertyValue value = row.values[slot];
            if (value != null) {
                properties.add(PropertyValue.of(name));
                properties.add(value);
            }
        });
        return properties;
    }
}
