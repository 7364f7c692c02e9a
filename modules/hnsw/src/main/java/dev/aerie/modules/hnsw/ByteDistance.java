package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.kernel.Kernels;
import dev.aerie.modules.hnsw.kernel.WordFactors;
import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The distances of the 8-bit element types, all derived from one exact dot product of signed bytes.
 * UINT8 elements are stored minus 128.
 *
 * <p>The Vector API has no multiplication that widens bytes, and converting them is slow. So two
 * elements are stored as the word {@code 256 * high + (low + 128)}, and modulo 2^16
 *
 * <pre>
 * low * a + high * b = word * a + (word >> 8) * (b - 256 * a) - 128 * a
 * </pre>
 *
 * for the query's elements a and b. That takes one shift and two multiply-adds of 16-bit lanes.
 * With {@link #BIAS} added, the left side is within 0 to 65,535, so the result is exact.
 */
final class ByteDistance implements DistanceFunction {
    private static final int BIAS = 32_767;
    private static final int SIGN_BIT = 0x80;
    private static final double Q8_STEPS = 127;

    private final ElementType type;
    private final Metric metric;
    private final int dimension;
    private final WordFactors factors;
    private final int totalBias;
    private int[] biasedProducts = {};
    private double scale;
    private int sum;

    ByteDistance(VectorSpace space) {
        type = space.elementType();
        metric = space.metric();
        dimension = space.dimension();
        int wordCount = space.getPaddedByteCount() / Short.BYTES;
        factors = new WordFactors(wordCount);
        totalBias = BIAS * wordCount;
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // a row is a whole array
    public void encode(ByteBuffer row) {
        byte[] bytes = row.array();
        if (type == ElementType.UINT8) {
            flipSignBits(bytes, VectorRow.ELEMENTS, VectorRow.ELEMENTS + dimension, 1);
        }
        if (type != ElementType.Q8) {
            int elementSum = 0;
            int squareSum = 0;
            for (int i = VectorRow.ELEMENTS; i < bytes.length; i++) {
                elementSum += bytes[i];
                squareSum += bytes[i] * bytes[i];
            }
            row.putInt(VectorRow.SUM, elementSum);
            row.putDouble(
                    VectorRow.SCALE,
                    metric == Metric.L2
                            ? squareSum
                            : DistanceFunction.computeInverseNorm(
                                    toPlainProduct(squareSum, elementSum, elementSum)));
        }
        flipSignBits(bytes, VectorRow.ELEMENTS, bytes.length, 2);
    }

    @Override
    public void decode(byte[] target, int offset) {
        flipSignBits(
                target, type == ElementType.UINT8 ? offset + 1 : offset, offset + dimension, 2);
    }

    private static void flipSignBits(byte[] bytes, int from, int to, int step) {
        for (int i = from; i < to; i += step) {
            bytes[i] ^= (byte) SIGN_BIT;
        }
    }

    @Override
    public void prepare(ByteBuffer row) {
        sum = row.getInt(VectorRow.SUM);
        scale = row.getDouble(VectorRow.SCALE) / (type == ElementType.Q8 ? Q8_STEPS * Q8_STEPS : 1);
        short[] wordFactors = factors.wordFactors;
        short[] highFactors = factors.highFactors;
        short[] addends = factors.addends;
        row.position(VectorRow.ELEMENTS).asShortBuffer().get(addends);
        for (int i = 0; i < addends.length; i++) {
            short word = addends[i];
            short low = (short) ((word & 0xff) - 128);
            wordFactors[i] = low;
            highFactors[i] = (short) ((word >> 8) - (low << 8));
            addends[i] = (short) (BIAS - (low << 7));
        }
    }

    @Override
    public double computeDistance(MemorySegment segment, long address) {
        return toDistance(
                Kernels.FASTEST.sumWordProducts(factors, segment, address + VectorRow.ELEMENTS),
                segment,
                address);
    }

    @Override
    public void computeDistances(PagedTable rows, int[] slots, int count, float[] distances) {
        if (biasedProducts.length < count) {
            biasedProducts = new int[slots.length];
        }
        int done = 0;
        for (; done + 4 <= count; done += 4) {
            Kernels.FASTEST.sumWordProductsOfFourRows(
                    factors, rows, VectorRow.ELEMENTS, slots, done, biasedProducts);
        }
        for (; done != count; done++) {
            biasedProducts[done] =
                    Kernels.FASTEST.sumWordProducts(
                            factors,
                            rows.getSegment(slots[done]),
                            rows.getAddress(slots[done]) + VectorRow.ELEMENTS);
        }
        for (int i = 0; i != count; i++) {
            distances[i] =
                    (float)
                            toDistance(
                                    biasedProducts[i],
                                    rows.getSegment(slots[i]),
                                    rows.getAddress(slots[i]));
        }
    }

    private double toDistance(int biasedProduct, MemorySegment segment, long address) {
        int product = biasedProduct - totalBias;
        double storedScale = VectorRow.getScale(segment, address);
        if (type == ElementType.Q8) {
            return DistanceFunction.toCosineDistance(product * scale * storedScale);
        }
        if (metric == Metric.L2) {
            return scale + storedScale - 2.0 * product;
        }
        double plainProduct = toPlainProduct(product, sum, VectorRow.getSum(segment, address));
        return metric == Metric.COSINE
                ? DistanceFunction.toCosineDistance(plainProduct * scale * storedScale)
                : 1 - plainProduct;
    }

    /** Returns the dot product of two plain vectors, given that and the sums of the stored ones. */
    private double toPlainProduct(int product, int firstSum, int secondSum) {
        return type == ElementType.UINT8
                ? product + 128.0 * (firstSum + secondSum + 128 * dimension)
                : product;
    }
}
