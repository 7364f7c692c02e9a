package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.VectorIndex;
import dev.aerie.modules.hnsw.VectorReader;
import dev.aerie.modules.hnsw.memory.PagedTable;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A vector set, or a snapshot of one that any thread may read. Its vectors and its elements share
 * their ids and one pool of off-heap pages.
 */
final class VectorSet {
    static final int DEFAULT_M = 16;

    /** The objects of a set on the heap. */
    private static final int HEAP_BYTES = 1_500;

    private final long uid;
    private final Quantization quantization;
    private final VectorReader vectors;
    private final ElementTable elements;
    private @Nullable Projection projection;
    private long lastNodeId;

    VectorSet(long uid, Quantization quantization, int dimension, int m) {
        var index = VectorIndex.createHnsw(quantization.createSpace(dimension), m);
        this(uid, quantization, index, new ElementTable(index.getPagePool()));
    }

    private VectorSet(
            long uid, Quantization quantization, VectorReader vectors, ElementTable elements) {
        this.uid = uid;
        this.quantization = quantization;
        this.vectors = vectors;
        this.elements = elements;
    }

    /** Returns this set as it is now, in constant time. Closing its vectors releases it. */
    VectorSet createSnapshot() {
        return mapTables(uid, getIndex().createSnapshot(), PagedTable::freeze);
    }

    VectorSet copy(long newUid) {
        VectorIndex index = getIndex().copy();
        return mapTables(newUid, index, table -> table.copy(index.getPagePool()));
    }

    private VectorSet mapTables(
            long newUid, VectorReader newVectors, UnaryOperator<PagedTable> mapper) {
        var set = new VectorSet(newUid, quantization, newVectors, elements.mapTables(mapper));
        set.projection = projection == null ? null : projection.mapTable(mapper);
        set.lastNodeId = lastNodeId;
        return set;
    }

    /** Returns the number that distinguishes this set from the server's others. */
    long getUid() {
        return uid;
    }

    Quantization getQuantization() {
        return quantization;
    }

    VectorReader getVectors() {
        return vectors;
    }

    /** Returns the vectors for writing. A snapshot has no such view. */
    VectorIndex getIndex() {
        return (VectorIndex) vectors;
    }

    ElementTable getElements() {
        return elements;
    }

    int size() {
        return vectors.size();
    }

    int getDimension() {
        return vectors.getSpace().dimension();
    }

    @Nullable Projection getProjection() {
        return projection;
    }

    /** Adds a projection from {@code inputDimension}, whose rows the caller must fill. */
    Projection addProjection(int inputDimension) {
        projection = new Projection(getIndex().getPagePool(), inputDimension, getDimension());
        return projection;
    }

    /** Returns Redis's highest node id: it counts the inserts. */
    long getLastNodeId() {
        return lastNodeId;
    }

    void recordNodeId(long nodeId) {
        lastNodeId = Math.max(lastNodeId, nodeId);
    }

    long getMemoryUsage() {
        return HEAP_BYTES + getIndex().getMemoryUsage();
    }

    /**
     * Reads the vector of {@code id} into {@code vector}, and its stored elements into {@code
     * target}.
     */
    Bytes readQuantizedBytes(int id, EncodedVector vector, BytesBuilder target) {
        int offset = target.clear().extend(vectors.getSpace().getByteCount());
        vectors.readVector(id, vector).getBytes(target.array(), offset);
        return target;
    }

    /**
     * Reads the vector of {@code id} into {@code vector}, and dequantizes it into {@code target}.
     */
    void readApproximateVector(int id, EncodedVector vector, float[] target) {
        var bytes = new byte[vectors.getSpace().getByteCount()];
        vectors.readVector(id, vector).getBytes(bytes, 0);
        ByteBuffer stored = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        float range = vector.getRange();
        float magnitude = elements.getMagnitude(id);
        for (int i = 0; i < target.length; i++) {
            target[i] = quantization.dequantize(stored, i, range, magnitude);
        }
    }

    void remove(int id) {
        var _ = getIndex().remove(id);
        elements.remove(id);
    }
}
