package dev.aerie.modules.hnsw.kernel;

import static dev.aerie.modules.hnsw.memory.NativeMemory.foldSegment;
import static dev.aerie.modules.hnsw.memory.NativeMemory.maskAddress;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.BIT_COUNT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.XOR;

import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The kernels on the Vector API. No vector is passed to a helper method, since a call that the JIT
 * does not inline would allocate it.
 */
final class SimdKernels implements Kernels {
    private static final int PREFERRED_BITS = VectorShape.preferredShape().vectorBitSize();
    private static final VectorShape SHAPE =
            PREFERRED_BITS >= 256 ? VectorShape.S_256_BIT : VectorShape.S_128_BIT;
    private static final VectorSpecies<Short> SHORTS = SHAPE.withLanes(short.class);
    private static final VectorSpecies<Integer> INTS = SHAPE.withLanes(int.class);
    private static final VectorSpecies<Long> LONGS = SHAPE.withLanes(long.class);
    private static final VectorSpecies<Float> FLOATS = SHAPE.withLanes(float.class);
    private static final VectorSpecies<Double> DOUBLES = SHAPE.withLanes(double.class);

    /**
     * Without SIMD registers of {@link #SHAPE}, the API is emulated and slower than plain loops.
     */
    static Optional<Kernels> createIfSupported() {
        return PREFERRED_BITS >= 128 ? Optional.of(new SimdKernels()) : Optional.empty();
    }

    @Override
    public float compareFloats(
            float[] query, MemorySegment segment, long address, boolean isEuclidean) {
        return isEuclidean
                ? sumSquaredDifferences(query, segment, address)
                : sumProducts(query, segment, address);
    }

    private static float sumProducts(float[] query, MemorySegment segment, long address) {
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        int lanes = FLOATS.length();
        var firstSum = FloatVector.zero(FLOATS);
        var secondSum = firstSum;
        for (int i = 0; i < query.length; i += 2 * lanes) {
            var first =
                    FloatVector.fromMemorySegment(FLOATS, memory, start + 4L * i, LITTLE_ENDIAN);
            var second =
                    FloatVector.fromMemorySegment(
                            FLOATS, memory, start + 4L * i + 4L * lanes, LITTLE_ENDIAN);
            firstSum = firstSum.add(first.mul(FloatVector.fromArray(FLOATS, query, i)));
            secondSum = secondSum.add(second.mul(FloatVector.fromArray(FLOATS, query, i + lanes)));
        }
        return firstSum.add(secondSum).reduceLanes(ADD);
    }

    private static float sumSquaredDifferences(float[] query, MemorySegment segment, long address) {
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        int lanes = FLOATS.length();
        var firstSum = FloatVector.zero(FLOATS);
        var secondSum = firstSum;
        for (int i = 0; i < query.length; i += 2 * lanes) {
            var first =
                    FloatVector.fromMemorySegment(FLOATS, memory, start + 4L * i, LITTLE_ENDIAN)
                            .sub(FloatVector.fromArray(FLOATS, query, i));
            var second =
                    FloatVector.fromMemorySegment(
                                    FLOATS, memory, start + 4L * i + 4L * lanes, LITTLE_ENDIAN)
                            .sub(FloatVector.fromArray(FLOATS, query, i + lanes));
            firstSum = firstSum.add(first.mul(first));
            secondSum = secondSum.add(second.mul(second));
        }
        return firstSum.add(secondSum).reduceLanes(ADD);
    }

    @Override
    public double compareDoubles(
            double[] query, MemorySegment segment, long address, boolean isEuclidean) {
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        var sum = DoubleVector.zero(DOUBLES);
        for (int i = 0; i < query.length; i += DOUBLES.length()) {
            var left = DoubleVector.fromArray(DOUBLES, query, i);
            var right =
                    DoubleVector.fromMemorySegment(DOUBLES, memory, start + 8L * i, LITTLE_ENDIAN);
            if (isEuclidean) {
                left = left.sub(right);
                right = left;
            }
            sum = sum.add(left.mul(right));
        }
        return sum.reduceLanes(ADD);
    }

    @Override
    public float compareHalves(
            HalfFormat format,
            float[] even,
            float[] odd,
            MemorySegment segment,
            long address,
            boolean isEuclidean) {
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        int shift = format.shift();
        var mask = IntVector.broadcast(INTS, format.mask());
        var factor = FloatVector.broadcast(FLOATS, format.factor());
        var sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < even.length; i += FLOATS.length()) {
            var pairs = IntVector.fromMemorySegment(INTS, memory, start + 4L * i, LITTLE_ENDIAN);
            var storedEven =
                    pairs.lanewise(LSHL, 16)
                            .lanewise(ASHR, shift)
                            .and(mask)
                            .reinterpretAsFloats()
                            .mul(factor);
            var storedOdd = pairs.lanewise(ASHR, shift).and(mask).reinterpretAsFloats().mul(factor);
            var queryEven = FloatVector.fromArray(FLOATS, even, i);
            var queryOdd = FloatVector.fromArray(FLOATS, odd, i);
            if (isEuclidean) {
                queryEven = queryEven.sub(storedEven);
                queryOdd = queryOdd.sub(storedOdd);
                storedEven = queryEven;
                storedOdd = queryOdd;
            }
            sum = sum.add(queryEven.mul(storedEven).add(queryOdd.mul(storedOdd)));
        }
        return sum.reduceLanes(ADD);
    }

    /** Adds the 16-bit terms in pairs as ints, and separates the halves once, at the end. */
    @Override
    public int sumWordProducts(WordFactors query, MemorySegment segment, long address) {
        short[] wordFactors = query.wordFactors;
        short[] highFactors = query.highFactors;
        short[] addends = query.addends;
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        var pairSum = IntVector.zero(INTS);
        var upperSum = pairSum;
        for (int i = 0; i < wordFactors.length; i += SHORTS.length()) {
            var words =
                    ShortVector.fromMemorySegment(SHORTS, memory, start + 2L * i, LITTLE_ENDIAN);
            var pairs =
                    ShortVector.fromArray(SHORTS, addends, i)
                            .add(words.mul(ShortVector.fromArray(SHORTS, wordFactors, i)))
                            .add(
                                    words.lanewise(ASHR, 8)
                                            .mul(ShortVector.fromArray(SHORTS, highFactors, i)))
                            .reinterpretAsInts();
            pairSum = pairSum.add(pairs);
            upperSum = upperSum.add(pairs.lanewise(LSHR, 16));
        }
        return pairSum.sub(upperSum.lanewise(LSHL, 16)).add(upperSum).reduceLanes(ADD);
    }

    @Override
    public void sumWordProductsOfFourRows(
            WordFactors query, PagedTable table, int offset, int[] rows, int first, int[] sums) {
        short[] wordFactors = query.wordFactors;
        short[] highFactors = query.highFactors;
        short[] addends = query.addends;
        MemorySegment memory0 = table.getSegment(rows[first]);
        MemorySegment memory1 = table.getSegment(rows[first + 1]);
        MemorySegment memory2 = table.getSegment(rows[first + 2]);
        MemorySegment memory3 = table.getSegment(rows[first + 3]);
        long start0 = maskAddress(table.getAddress(rows[first]) + offset);
        long start1 = maskAddress(table.getAddress(rows[first + 1]) + offset);
        long start2 = maskAddress(table.getAddress(rows[first + 2]) + offset);
        long start3 = maskAddress(table.getAddress(rows[first + 3]) + offset);
        var zero = IntVector.zero(INTS);
        IntVector sum0 = zero, sum1 = zero, sum2 = zero, sum3 = zero;
        IntVector upper0 = zero, upper1 = zero, upper2 = zero, upper3 = zero;
        for (int i = 0; i < wordFactors.length; i += SHORTS.length()) {
            var addend = ShortVector.fromArray(SHORTS, addends, i);
            var factor = ShortVector.fromArray(SHORTS, wordFactors, i);
            var high = ShortVector.fromArray(SHORTS, highFactors, i);
            var words =
                    ShortVector.fromMemorySegment(SHORTS, memory0, start0 + 2L * i, LITTLE_ENDIAN);
            var pairs =
                    words.mul(factor)
                            .add(words.lanewise(ASHR, 8).mul(high))
                            .add(addend)
                            .reinterpretAsInts();
            sum0 = sum0.add(pairs);
            upper0 = upper0.add(pairs.lanewise(LSHR, 16));
            words = ShortVector.fromMemorySegment(SHORTS, memory1, start1 + 2L * i, LITTLE_ENDIAN);
            pairs =
                    words.mul(factor)
                            .add(words.lanewise(ASHR, 8).mul(high))
                            .add(addend)
                            .reinterpretAsInts();
            sum1 = sum1.add(pairs);
            upper1 = upper1.add(pairs.lanewise(LSHR, 16));
            words = ShortVector.fromMemorySegment(SHORTS, memory2, start2 + 2L * i, LITTLE_ENDIAN);
            pairs =
                    words.mul(factor)
                            .add(words.lanewise(ASHR, 8).mul(high))
                            .add(addend)
                            .reinterpretAsInts();
            sum2 = sum2.add(pairs);
            upper2 = upper2.add(pairs.lanewise(LSHR, 16));
            words = ShortVector.fromMemorySegment(SHORTS, memory3, start3 + 2L * i, LITTLE_ENDIAN);
            pairs =
                    words.mul(factor)
                            .add(words.lanewise(ASHR, 8).mul(high))
                            .add(addend)
                            .reinterpretAsInts();
            sum3 = sum3.add(pairs);
            upper3 = upper3.add(pairs.lanewise(LSHR, 16));
        }
        sums[first] = sum0.sub(upper0.lanewise(LSHL, 16)).add(upper0).reduceLanes(ADD);
        sums[first + 1] = sum1.sub(upper1.lanewise(LSHL, 16)).add(upper1).reduceLanes(ADD);
        sums[first + 2] = sum2.sub(upper2.lanewise(LSHL, 16)).add(upper2).reduceLanes(ADD);
        sums[first + 3] = sum3.sub(upper3.lanewise(LSHL, 16)).add(upper3).reduceLanes(ADD);
    }

    @Override
    public int countDifferentBits(long[] query, MemorySegment segment, long address) {
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        var count = LongVector.zero(LONGS);
        for (int i = 0; i < query.length; i += LONGS.length()) {
            var stored = LongVector.fromMemorySegment(LONGS, memory, start + 8L * i, LITTLE_ENDIAN);
            count =
                    count.add(
                            stored.lanewise(XOR, LongVector.fromArray(LONGS, query, i))
                                    .lanewise(BIT_COUNT));
        }
        return (int) count.reduceLanes(ADD);
    }
}
