package dev.aerie.modules.timeseries.aggregation;

import java.util.EnumMap;
import java.util.Map;

/** One reusable accumulator for each aggregation, created at its first use. */
public final class AccumulatorPool {
    private final Map<Aggregation, Accumulator> accumulators = new EnumMap<>(Aggregation.class);

    /** Returns the accumulator in the state that its last user has left. */
    public Accumulator get(Aggregation aggregation) {
        return accumulators.computeIfAbsent(aggregation, Aggregation::createAccumulator);
    }
}
