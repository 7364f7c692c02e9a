package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.kernel.Kernels;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The Hamming distance, scaled to the cosine's range of 0 to 2. */
final class BinaryDistance implements DistanceFunction {
    private final int dimension;
    private final long[] words;

    BinaryDistance(VectorSpace space) {
        dimension = space.dimension();
        words = new long[space.getPaddedByteCount() / Long.BYTES];
    }

    /** Clears the bits beyond the dimension. */
    @Override
    public void encode(ByteBuffer row) {
        int lastWord = VectorRow.ELEMENTS + (dimension - 1) / Long.SIZE * Long.BYTES;
        row.putLong(lastWord, row.getLong(lastWord) & (-1L >>> -dimension));
    }

    @Override
    public void prepare(ByteBuffer row) {
        row.position(VectorRow.ELEMENTS).asLongBuffer().get(words);
    }

    @Override
    public double computeDistance(MemorySegment segment, long address) {
        return 2.0
                * Kernels.FASTEST.countDifferentBits(words, segment, address + VectorRow.ELEMENTS)
                / dimension;
    }
}
