package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * QUANTILE, by nearest rank. Two heaps split the values at that rank as they arrive, so that
 * finishing a large group takes no time.
 */
final class QuantileAccumulator implements Reducer.Accumulator {
    private final int slot;
    private final double quantile;
    private final MemoryPool.Reservation memory;
    private final PriorityQueue<Double> lower = new PriorityQueue<>(1, Comparator.reverseOrder());
    private final PriorityQueue<Double> upper = new PriorityQueue<>(1);

    QuantileAccumulator(int slot, double quantile, MemoryPool.Reservation memory) {
        this.slot = slot;
        this.quantile = quantile;
        this.memory = memory;
    }

    @Override
    public void add(Row row) {
        PropertyValue value = row.values[slot];
        if (value != null) {
            value.flatten().forEach(element -> addNumber(element.toNumber()));
        }
    }

    private void addNumber(double number) {
        if (Double.isNaN(number)) {
            return;
        }
        memory.add(24);
        (lower.isEmpty() || number <= lower.element() ? lower : upper).add(number);
        double rank = Math.max(1, Math.ceil(quantile * (lower.size() + upper.size())));
        if (lower.size() > rank) {
            upper.add(lower.remove());
        } else if (lower.size() < rank) {
            lower.add(upper.remove());
        }
    }

    @Override
    public PropertyValue finish() {
        return PropertyValue.of(lower.isEmpty() ? Double.NaN : lower.element());
    }
}
