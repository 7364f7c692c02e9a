package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;

/**
 * COUNT_DISTINCTISH, as a k-minimum-values sketch. It is exact below {@link #SKETCH_SIZE} values,
 * and has a standard error of about 3% above.
 */
final class CardinalityAccumulator implements Reducer.Accumulator {
    private static final int SKETCH_SIZE = 1_024;

    private final int slot;
    private final MemoryPool.Reservation memory;
    private final NavigableSet<Long> smallestHashes = new TreeSet<>();

    CardinalityAccumulator(int slot, MemoryPool.Reservation memory) {
        this.slot = slot;
        this.memory = memory;
    }

    @Override
    public void add(Row row) {
        PropertyValue value = row.values[slot];
        if (value == null || value.isNull()) {
            return;
        }
        long hash = computeHash(value.unwrap()) >>> 1;
        if (smallestHashes.size() < SKETCH_SIZE) {
            memory.add(smallestHashes.add(hash) ? 56 : 0);
        } else if (hash < smallestHashes.last() && smallestHashes.add(hash)) {
            smallestHashes.removeLast();
        }
    }

    @Override
    public PropertyValue finish() {
        int size = smallestHashes.size();
        return PropertyValue.of(
                size < SKETCH_SIZE ? size : Math.rint((size - 1) * 0x1p63 / smallestHashes.last()));
    }

    /** FNV-1a, followed by one step of SplitMix64 to spread its bits. */
    private static long computeHash(PropertyValue value) {
        long hash =
                value instanceof PropertyValue.Numeric(double number)
                        ? Double.doubleToLongBits(number)
                        : value.hashCode();
        if (value instanceof PropertyValue.Text(Bytes text)) {
            for (int i = 0; i < text.length(); i++) {
                hash = (hash ^ text.byteAt(i)) * 0x100000001B3L;
            }
        }
        return new SplittableRandom(hash).nextLong();
    }
}
