package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** RANDOM_SAMPLE, by reservoir sampling. */
final class SampleAccumulator implements Reducer.Accumulator {
    private final int slot;
    private final int sampleSize;
    private final RandomGenerator random;
    private final MemoryPool.Reservation memory;
    private final List<PropertyValue> sample = new ArrayList<>();
    private long count;

    SampleAccumulator(
            int slot, int sampleSize, RandomGenerator random, MemoryPool.Reservation memory) {
        this.slot = slot;
        this.sampleSize = sampleSize;
        this.random = random;
        this.memory = memory;
    }

    @Override
    public void add(Row row) {
        PropertyValue value = row.values[slot];
        if (value == null) {
            return;
        }
        long index = random.nextLong(++count);
        if (sample.size() < sampleSize) {
            memory.add(8 + value.estimateBytes());
            sample.add(value);
        } else if (index < sampleSize) {
            memory.add(value.estimateBytes() - sample.set((int) index, value).estimateBytes());
        }
    }

    @Override
    public PropertyValue finish() {
        return new PropertyValue.Sequence(sample);
    }
}
