package dev.aerie.modules.hnsw;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A vector on the heap, to insert or to search for. It can be reused, also for another space, and
 * must be used by one thread at a time.
 */
@SuppressWarnings("ByteBufferBackingArray") // a row is a whole array
public final class EncodedVector {
    private VectorSpace space = new VectorSpace(ElementType.BINARY, 1, Metric.COSINE);
    private DistanceFunction function = DistanceFunction.create(space);
    private ByteBuffer row = createRow(space);
    private boolean isPrepared;

    private static ByteBuffer createRow(VectorSpace space) {
        return ByteBuffer.allocate(VectorRow.getByteCount(space)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Copies {@link VectorSpace#getByteCount} bytes of elements from {@code source}. */
    public EncodedVector set(VectorSpace space, byte[] source, int offset) {
        reset(space);
        Arrays.fill(row.array(), (byte) 0);
        row.put(VectorRow.ELEMENTS, source, offset, space.getByteCount());
        function.encode(row);
        return this;
    }

    /**
     * Sets the finite value for which the element 127 of a Q8 vector stands, after {@link #set}.
     */
    public EncodedVector setRange(float range) {
        row.putDouble(VectorRow.SCALE, range);
        isPrepared = false;
        return this;
    }

    /** Returns the range of a Q8 vector. */
    public float getRange() {
        return (float) row.getDouble(VectorRow.SCALE);
    }

    /** Copies the elements to {@code target}, as {@link #set} takes them. */
    public void getBytes(byte[] target, int offset) {
        row.get(VectorRow.ELEMENTS, target, offset, space.getByteCount());
        function.decode(target, offset);
    }

    private void reset(VectorSpace newSpace) {
        if (!space.equals(newSpace)) {
            function = DistanceFunction.create(newSpace);
            row = createRow(newSpace);
        }
        space = newSpace;
        isPrepared = false;
    }

    /** Returns the buffer into which the caller copies a {@link VectorRow} of {@code newSpace}. */
    byte[] beginLoad(VectorSpace newSpace) {
        reset(newSpace);
        return row.array();
    }

    /** Returns this vector as a {@link VectorRow}. */
    byte[] getRow(VectorSpace expectedSpace) {
        checkSpace(expectedSpace);
        return row.array();
    }

    DistanceFunction getDistanceFunction(VectorSpace expectedSpace) {
        checkSpace(expectedSpace);
        if (!isPrepared) {
            function.prepare(row);
            isPrepared = true;
        }
        return function;
    }

    private void checkSpace(VectorSpace expectedSpace) {
        if (!space.equals(expectedSpace)) {
            throw new IllegalArgumentException(
                    "Expected a vector of " + expectedSpace + ", not of " + space);
        }
    }
}
