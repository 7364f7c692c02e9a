package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The distance from one vector to stored ones, with that vector in the form that a kernel takes.
 */
sealed interface DistanceFunction permits FloatDistance, ByteDistance, BinaryDistance {
    static DistanceFunction create(VectorSpace space) {
        return switch (space.elementType()) {
            case FLOAT32, FLOAT64, FLOAT16, BFLOAT16 -> new FloatDistance(space);
            case INT8, UINT8, Q8 -> new ByteDistance(space);
            case BINARY -> new BinaryDistance(space);
        };
    }

    /**
     * Converts the plain elements in the {@link VectorRow} {@code row}, and fills in its header.
     */
    void encode(ByteBuffer row);

    /**
     * Converts the elements of a row, copied to {@code target} at {@code offset}, to plain ones.
     */
    default void decode(byte[] target, int offset) {}

    /** Makes the encoded {@code row} the vector from which distances are computed. */
    void prepare(ByteBuffer row);

    /** Returns the distance to the {@link VectorRow} at {@code address}. */
    double computeDistance(MemorySegment segment, long address);

    /** Stores the distances to the first {@code count} {@code slots} of {@code rows}. */
    default void computeDistances(PagedTable rows, int[] slots, int count, float[] distances) {
        for (int i = 0; i < count; i++) {
            distances[i] =
                    (float) computeDistance(rows.getSegment(slots[i]), rows.getAddress(slots[i]));
        }
    }

    static double computeInverseNorm(double squaredNorm) {
        return squaredNorm == 0 ? 0 : 1 / Math.sqrt(squaredNorm);
    }

    /** Returns 1 minus {@code cosine}, which rounding may have moved beyond 1 or -1. */
    static double toCosineDistance(double cosine) {
        return Math.min(Math.max(1 - cosine, 0), 2);
    }
}
