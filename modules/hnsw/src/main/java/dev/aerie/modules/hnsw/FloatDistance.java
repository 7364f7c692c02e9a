package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.kernel.HalfFormat;
import dev.aerie.modules.hnsw.kernel.Kernels;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The distances of the floating-point element types. */
final class FloatDistance implements DistanceFunction {
    private final ElementType type;
    private final Metric metric;
    private final HalfFormat halfFormat;

    /** All elements of FLOAT32, or those at even indexes of a 16-bit type. */
    private final float[] floats;

    private final float[] oddFloats;
    private final double[] doubles;
    private double inverseNorm;

    FloatDistance(VectorSpace space) {
        type = space.elementType();
        metric = space.metric();
        halfFormat = type == ElementType.FLOAT16 ? HalfFormat.FLOAT16 : HalfFormat.BFLOAT16;
        int wordCount = space.getPaddedByteCount() / Integer.BYTES;
        floats = new float[type == ElementType.FLOAT64 ? 0 : wordCount];
        oddFloats = new float[type.bitCount == Short.SIZE ? wordCount : 0];
        doubles = new double[type == ElementType.FLOAT64 ? wordCount / 2 : 0];
    }

    @Override
    public void encode(ByteBuffer row) {
        if (metric == Metric.COSINE) {
            prepare(row);
            double squaredNorm = sumSquares(floats) + sumSquares(oddFloats);
            for (double element : doubles) {
                squaredNorm += element * element;
            }
            row.putDouble(VectorRow.SCALE, DistanceFunction.computeInverseNorm(squaredNorm));
        }
    }

    private static double sumSquares(float[] elements) {
        double sum = 0;
        for (double element : elements) {
            sum += element * element;
        }
        return sum;
    }

    @Override
    public void prepare(ByteBuffer row) {
        inverseNorm = row.getDouble(VectorRow.SCALE);
        row.position(VectorRow.ELEMENTS);
        switch (type) {
            case FLOAT32 -> row.asFloatBuffer().get(floats);
            case FLOAT64 -> row.asDoubleBuffer().get(doubles);
            default -> {
                for (int i = 0; i < floats.length; i++) {
                    int pair = row.getInt(VectorRow.ELEMENTS + Integer.BYTES * i);
                    floats[i] = halfFormat.decodeUpperHalf(pair << Short.SIZE);
                    oddFloats[i] = halfFormat.decodeUpperHalf(pair);
                }
            }
        }
    }

    @Override
    public double computeDistance(MemorySegment segment, long address) {
        long elements = address + VectorRow.ELEMENTS;
        boolean isEuclidean = metric == Metric.L2;
        double sum;
        if (type == ElementType.FLOAT32) {
            sum = Kernels.FASTEST.compareFloats(floats, segment, elements, isEuclidean);
        } else if (type == ElementType.FLOAT64) {
            sum = Kernels.FASTEST.compareDoubles(doubles, segment, elements, isEuclidean);
        } else {
            sum =
                    Kernels.FASTEST.compareHalves(
                            halfFormat, floats, oddFloats, segment, elements, isEuclidean);
        }
        double distance = isEuclidean ? sum : 1 - sum;
        if (metric == Metric.COSINE) {
            distance =
                    DistanceFunction.toCosineDistance(
                            sum * inverseNorm * VectorRow.getScale(segment, address));
        }
        return Double.isNaN(distance) ? Double.POSITIVE_INFINITY : distance;
    }
}
