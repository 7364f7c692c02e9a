package dev.aerie.modules.hnsw;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.aerie.modules.hnsw.memory.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The layout of a stored vector.
 *
 * <pre>
 * id (4) | sum (4) | scale (8) | elements, padded
 * </pre>
 *
 * The scale is the inverse norm for the cosine, the squared norm for the L2 distance of bytes, and
 * the range for Q8. The sum of the elements is kept for UINT8.
 */
final class VectorRow {
    static final int ID = 0;
    static final int SUM = 4;
    static final int SCALE = 8;
    static final int ELEMENTS = 16;

    private static final ValueLayout.OfInt INT =
            ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfDouble DOUBLE =
            ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(LITTLE_ENDIAN);

    private VectorRow() {}

    static int getByteCount(VectorSpace space) {
        return ELEMENTS + space.getPaddedByteCount();
    }

    static int getSum(MemorySegment segment, long address) {
        return NativeMemory.foldSegment(segment).get(INT, NativeMemory.maskAddress(address) + SUM);
    }

    static double getScale(MemorySegment segment, long address) {
        return NativeMemory.foldSegment(segment)
                .get(DOUBLE, NativeMemory.maskAddress(address) + SCALE);
    }
}
