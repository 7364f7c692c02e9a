package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.kernel.Kernels;

/** The type, dimension and metric that the vectors of an index share. */
public record VectorSpace(ElementType elementType, int dimension, Metric metric) {
    /** The highest dimension at which a dot product of bytes fits an int. */
    public static final int MAX_DIMENSION = 65_536;

    public VectorSpace {
        if (dimension < 1 || dimension > MAX_DIMENSION) {
            throw new IllegalArgumentException(
                    "dimension must be from 1 to " + MAX_DIMENSION + ", not " + dimension);
        }
        if (elementType == ElementType.Q8 && metric != Metric.INNER_PRODUCT) {
            throw new IllegalArgumentException("Q8 needs the metric INNER_PRODUCT, not " + metric);
        }
    }

    /** Returns the length of one vector's elements in bytes. */
    public int getByteCount() {
        return elementType == ElementType.BINARY
                ? Math.ceilDiv(dimension, Long.SIZE) * Long.BYTES
                : dimension * elementType.bitCount / Byte.SIZE;
    }

    int getPaddedByteCount() {
        int blockBytes = (elementType == ElementType.FLOAT32 ? 2 : 1) * Kernels.BLOCK_BYTES;
        return Math.ceilDiv(getByteCount(), blockBytes) * blockBytes;
    }
}
