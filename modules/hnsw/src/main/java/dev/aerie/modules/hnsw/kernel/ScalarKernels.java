package dev.aerie.modules.hnsw.kernel;

import static dev.aerie.modules.hnsw.memory.NativeMemory.foldSegment;
import static dev.aerie.modules.hnsw.memory.NativeMemory.maskAddress;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The kernels as plain loops, for a JVM without the Vector API. */
final class ScalarKernels implements Kernels {
    private static final ValueLayout.OfShort SHORT =
            ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfInt INT =
            ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfLong LONG =
            ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfFloat FLOAT =
            ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfDouble DOUBLE =
            ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(LITTLE_ENDIAN);

    @Override
    public float compareFloats(
            float[] query, MemorySegment segment, long address, boolean isEuclidean) {
        MemorySegment memory = foldSegment(segment);
        long start = maskAddress(address);
        float evenSum = 0;
        float oddSum = 0;
        for (int i = 0; i < query.length; i += 2) {
            evenSum += computeTerm(query[i], memory.get(FLOAT, start + 4L * i), isEuclidean);
            oddSum += computeTerm(query[i + 1], memory.get(FLOAT, start + 4L * i + 4), isEuclidean);
        }
        return evenSum + oddSum;
    }

    @Override
    public double compareDoubles(
            double[] query, MemorySegment segment, long address, boolean isEuclidean) {
        double sum = 0;
        for (int i = 0; i < query.length; i++) {
            double stored = foldSegment(segment).get(DOUBLE, maskAddress(address) + 8L * i);
            sum += isEuclidean ? (query[i] - stored) * (query[i] - stored) : query[i] * stored;
        }
        return sum;
    }

    @Override
    public float compareHalves(
            HalfFormat format,
            float[] even,
            float[] odd,
            MemorySegment segment,
            long address,
            boolean isEuclidean) {
        float sum = 0;
        for (int i = 0; i < even.length; i++) {
            int pair = foldSegment(segment).get(INT, maskAddress(address) + 4L * i);
            sum +=
                    computeTerm(even[i], format.decodeUpperHalf(pair << 16), isEuclidean)
                            + computeTerm(odd[i], format.decodeUpperHalf(pair), isEuclidean);
        }
        return sum;
    }

    private static float computeTerm(float first, float second, boolean isEuclidean) {
        return isEuclidean ? (first - second) * (first - second) : first * second;
    }

    @Override
    public int sumWordProducts(WordFactors query, MemorySegment segment, long address) {
        short[] wordFactors = query.wordFactors;
        short[] highFactors = query.highFactors;
        short[] addends = query.addends;
        int sum = 0;
        for (int i = 0; i < wordFactors.length; i++) {
            int word = foldSegment(segment).get(SHORT, maskAddress(address) + 2L * i);
            sum += (word * wordFactors[i] + (word >> 8) * highFactors[i] + addends[i]) & 0xffff;
        }
        return sum;
    }

    @Override
    public int countDifferentBits(long[] query, MemorySegment segment, long address) {
        int count = 0;
        for (int i = 0; i < query.length; i++) {
            count +=
                    Long.bitCount(
                            query[i]
                                    ^ foldSegment(segment)
                                            .get(LONG, maskAddress(address) + 8L * i));
        }
        return count;
    }
}
