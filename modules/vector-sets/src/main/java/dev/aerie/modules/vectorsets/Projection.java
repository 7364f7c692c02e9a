package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.kernel.Kernels;
import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** The matrix of REDUCE, off the heap, with one row for each dimension of the set. */
final class Projection {
    /** The most entries of a matrix that VADD creates. */
    static final long MAX_ENTRY_COUNT = 1 << 26;

    private static final int PAGE_BYTES = 64 * 1024;
    private static final int BLOCK_FLOATS = 2 * Kernels.BLOCK_BYTES / Float.BYTES;

    private final PagedTable rows;
    private final int inputDimension;
    private final int outputDimension;

    Projection(PagePool pool, int inputDimension, int outputDimension) {
        this(
                pool.createTable(padDimension(inputDimension) * Float.BYTES, PAGE_BYTES),
                inputDimension,
                outputDimension);
    }

    private Projection(PagedTable rows, int inputDimension, int outputDimension) {
        this.rows = rows;
        this.inputDimension = inputDimension;
        this.outputDimension = outputDimension;
    }

    private static int padDimension(int dimension) {
        return Math.ceilDiv(dimension, BLOCK_FLOATS) * BLOCK_FLOATS;
    }

    Projection mapTable(UnaryOperator<PagedTable> mapper) {
        return new Projection(mapper.apply(rows), inputDimension, outputDimension);
    }

    int getInputDimension() {
        return inputDimension;
    }

    int getRowBytes() {
        return inputDimension * Float.BYTES;
    }

    /**
     * Fills in Redis's matrix: the first rows of Sylvester's Hadamard matrix, scaled to unit
     * length.
     */
    void fillWithHadamardRows() {
        var scale = (float) (1 / Math.sqrt(inputDimension));
        var bytes = new byte[getRowBytes()];
        FloatBuffer entries = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
        for (int row = 0; row < outputDimension; row++) {
            for (int column = 0; column < inputDimension; column++) {
                entries.put(column, Integer.bitCount(row & column) % 2 == 0 ? scale : -scale);
            }
            writeRow(row, Bytes.of(bytes));
        }
    }

    void writeRow(int row, Bytes entries) {
        rows.ensureCapacity(row + 1L);
        rows.putBytes(row, 0, entries.array(), entries.offset(), getRowBytes());
    }

    Bytes readRow(int row, BytesBuilder target) {
        int offset = target.clear().extend(getRowBytes());
        rows.getBytes(row, 0, target.array(), offset, getRowBytes());
        return target;
    }

    /** Returns the product with {@code input}, or throws the error reply for its dimension. */
    float[] apply(float[] input) {
        if (input.length != inputDimension) {
            throw Errors.of(
                    "Input dimension mismatch for projection - got "
                            + input.length
                            + " but projection expects "
                            + inputDimension);
        }
        float[] padded = Arrays.copyOf(input, padDimension(inputDimension));
        var output = new float[outputDimension];
        for (int row = 0; row < outputDimension; row++) {
            output[row] =
                    Kernels.FASTEST.compareFloats(
                            padded,
                            rows.getSegment(row),
                            rows.getAddress(row),
                            /* isEuclidean= */ false);
        }
        return output;
    }
}
