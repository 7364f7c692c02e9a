package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Locale;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/**
 * Creates the reducers of one GROUPBY from their arguments.
 *
 * @param slotResolver returns the slot of a property in the input rows, given its name in a command
 */
record ReducerParser(
        ToIntFunction<Bytes> slotResolver,
        RowLayout inputLayout,
        MemoryPool.Reservation memory,
        RandomGenerator random,
        long maxResults) {
    private static final int MAX_SAMPLE_SIZE = 1_000;

    Reducer parse(Bytes name, ArgumentCursor arguments) {
        String function = name.toLatin1().toUpperCase(Locale.ROOT);
        Reducer reducer =
                switch (function) {
                    case "COUNT" -> parseCount(arguments);
                    case "SUM", "AVG", "MIN", "MAX", "STDDEV" -> {
                        int slot = parseProperty(arguments, function);
                        var statistic = NumericAccumulator.Statistic.valueOf(function);
                        yield () -> new NumericAccumulator(slot, statistic);
                    }
                    case "COUNT_DISTINCT", "TOLIST" -> {
                        int slot = parseProperty(arguments, function);
                        boolean returnsValues = function.equals("TOLIST");
                        yield () -> new DistinctAccumulator(slot, returnsValues, memory);
                    }
                    case "COUNT_DISTINCTISH" -> {
                        int slot = parseProperty(arguments, function);
                        yield () -> new CardinalityAccumulator(slot, memory);
                    }
                    case "QUANTILE" -> parseQuantile(arguments);
                    case "FIRST_VALUE" -> parseFirstValue(arguments);
                    case "RANDOM_SAMPLE" -> parseRandomSample(arguments);
                    case "COLLECT" -> CollectReducer.parse(arguments, this);
                    default ->
                            throw SearchError.REDUCER_NOT_FOUND.create(
                                    "No such reducer: " + name.toLatin1());
                };
        if (arguments.hasNext()) {
            throw arguments.createUnknownArgumentError(function);
        }
        return reducer;
    }

    int parseProperty(ArgumentCursor arguments, String function) {
        if (!arguments.hasNext()) {
            throw SearchError.PARSE_ARGS.create("Missing arguments for " + function);
        }
        return slotResolver.applyAsInt(arguments.nextBytes(function));
    }

    private static Reducer parseCount(ArgumentCursor arguments) {
        if (arguments.hasNext()) {
            throw SearchError.ATTR_BAD.create("Count accepts 0 values only");
        }
        return () ->
                new Reducer.Accumulator() {
                    private long count;

                    @Override
                    public void add(Row row) {
                        count++;
                    }

                    @Override
                    public PropertyValue finish() {
                        return PropertyValue.of((double) count);
                    }
                };
    }

    private Reducer parseQuantile(ArgumentCursor arguments) {
        int slot = parseProperty(arguments, "QUANTILE");
        double quantile = arguments.nextDouble("QUANTILE");
        if (quantile < 0 || quantile > 1) {
            throw SearchError.PARSE_ARGS.create("Percentage must be between 0.0 and 1.0");
        }
        if (arguments.hasNext()) { // the exact result satisfies any resolution
            arguments.nextLong(1, MAX_SAMPLE_SIZE, SearchError.PARSE_ARGS, "Invalid resolution");
        }
        return () -> new QuantileAccumulator(slot, quantile, memory);
    }

    private Reducer parseFirstValue(ArgumentCursor arguments) {
        int slot = parseProperty(arguments, "FIRST_VALUE");
        SortOrder.Key sortKey =
                arguments.accept("BY")
                        ? new SortOrder.Key(
                                parseProperty(arguments, "FIRST_VALUE"),
                                arguments.accept("ASC") || !arguments.accept("DESC"))
                        : null;
        return () -> new FirstValueAccumulator(slot, sortKey, memory);
    }

    private Reducer parseRandomSample(ArgumentCursor arguments) {
        int slot = parseProperty(arguments, "RANDOM_SAMPLE");
        long size = arguments.nextLong("<sample size>", 0, Long.MAX_VALUE);
        if (size > MAX_SAMPLE_SIZE) {
            throw SearchError.PARSE_ARGS.create("Sample size too large");
        }
        return () -> new SampleAccumulator(slot, (int) size, random, memory);
    }
}
