package dev.aerie.modules.hnsw.kernel;

import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;

/**
 * The inner loops of the distance functions. Each compares a query on the heap with the
 * little-endian vector at {@code address}. Both are padded with zeros to a multiple of {@link
 * #BLOCK_BYTES} stored bytes, so no loop has a tail.
 *
 * <p>With {@code isEuclidean} the result is the squared Euclidean distance, and otherwise the dot
 * product.
 */
public interface Kernels {
    int BLOCK_BYTES = 32;

    /** The kernels on the Vector API if this JVM has it, and plain loops otherwise. */
    Kernels FASTEST = KernelLoader.loadFastest();

    /** The vectors must be padded to two blocks. */
    float compareFloats(float[] query, MemorySegment segment, long address, boolean isEuclidean);

    double compareDoubles(double[] query, MemorySegment segment, long address, boolean isEuclidean);

    /** Takes the query's elements at even and at odd indexes separately. */
    float compareHalves(
            HalfFormat format,
            float[] even,
            float[] odd,
            MemorySegment segment,
            long address,
            boolean isEuclidean);

    /** Returns the sum of the terms that {@code query} defines for the stored 16-bit words. */
    int sumWordProducts(WordFactors query, MemorySegment segment, long address);

    /**
     * Stores {@link #sumWordProducts} in {@code sums} for the four {@code rows} from index {@code
     * first} on, whose words start at {@code offset}. That shares the loads of the query.
     */
    default void sumWordProductsOfFourRows(
            WordFactors query, PagedTable table, int offset, int[] rows, int first, int[] sums) {
        for (int i = first; i < first + 4; i++) {
            sums[i] =
                    sumWordProducts(
                            query, table.getSegment(rows[i]), table.getAddress(rows[i]) + offset);
        }
    }

    /** Returns the Hamming distance. */
    int countDifferentBits(long[] query, MemorySegment segment, long address);
}
