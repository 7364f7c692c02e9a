package dev.aerie.modules.search.index;

import dev.aerie.modules.hnsw.ElementType;
import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.VectorIndex;
import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.storage.LongColumn;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.storage.MultiValueColumn;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The vectors of one field. Each has an id of its own, since a JSON document may have several. */
public final class VectorFieldIndex extends FieldIndex {
    private final FieldType.Vector type;
    private final VectorIndex vectors;
    private final IdAllocator vectorIds = new IdAllocator();
    private final MultiValueColumn idsByDocument;
    private final LongColumn documentsById;
    private final ContentHashes contentHashes;
    private final BytesBuilder stagedVectors = new BytesBuilder();
    private final LongList newIds = new LongList();
    private final EncodedVector vector = new EncodedVector();

    VectorFieldIndex(Field field, FieldType.Vector type, BlockHeap heap) {
        super(field, heap);
        this.type = type;
        FieldType.Hnsw graph = type.graph();
        vectors =
                graph == null
                        ? VectorIndex.createFlat(type.space())
                        : VectorIndex.createHnsw(type.space(), graph.m());
        idsByDocument = new MultiValueColumn(heap);
        documentsById = new LongColumn(heap.getMemory());
        contentHashes = new ContentHashes(heap.getMemory());
    }

    public FieldType.Vector getType() {
        return type;
    }

    /** Returns the vectors by their own ids. The caller must not change them. */
    public VectorIndex getVectors() {
        return vectors;
    }

    public int getDocument(int vectorId) {
        return (int) documentsById.get(vectorId);
    }

    public boolean hasMultipleValues() {
        return idsByDocument.hasMultipleValues();
    }

    public int getVectorCount(int document) {
        return idsByDocument.getCount(document);
    }

    /** Returns the distance to the nearest vector of {@code document}, or NaN if it has none. */
    public double getDistance(EncodedVector query, int document) {
        double nearest = Double.NaN;
        for (int i = idsByDocument.getCount(document) - 1; i >= 0; i--) {
            double distance = vectors.getDistance(query, (int) idsByDocument.get(document, i));
            nearest = nearest <= distance ? nearest : distance;
        }
        return nearest;
    }

    @Override
    void stageJson(JsonMatch match) {
        if (match.getKind() == JsonMatch.Kind.NULL) {
            return;
        }
        int dimension = type.space().dimension();
        if (match.getKind() != JsonMatch.Kind.ARRAY) {
            throw createTypeError("a VECTOR field needs an array of numbers");
        }
        if (match.getSize() != dimension) {
            throw SearchError.VECTOR_LEN_BAD.create(
                    "Invalid vector length. Expected " + dimension + ", got " + match.getSize());
        }
        var elements = new double[dimension];
        if (!match.readDoubles(elements)) {
            throw SearchError.GENERIC.create("Invalid vector element: expected a number");
        }
        int offset = stagedVectors.extend(type.space().getByteCount());
        ByteBuffer target =
                ByteBuffer.wrap(stagedVectors.array())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .position(offset);
        for (double element : elements) {
            writeElement(element, target);
        }
    }

    private void writeElement(double element, ByteBuffer target) {
        switch (type.space().elementType()) {
            case FLOAT64 -> target.putDouble(element);
            case FLOAT32 -> target.putFloat((float) element);
            case FLOAT16 -> target.putShort(Float.floatToFloat16((float) element));
            case BFLOAT16 -> {
                int bits = Float.floatToIntBits((float) element);
                target.putShort(
                        (short) ((bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16)); // rounds to even
            }
            default -> {
                int minimum = type.space().elementType() == ElementType.INT8 ? Byte.MIN_VALUE : 0;
                if (element != Math.rint(element) || element < minimum || element > minimum + 255) {
                    throw SearchError.GENERIC.create(
                            "Invalid vector element "
                                    + element
                                    + " for "
                                    + type.space().elementType());
                }
                target.put((byte) (int) element);
            }
        }
    }

    @Override
    void addValue(Bytes value) {
        if (value.length() != type.space().getByteCount()) {
            throw SearchError.VECTOR_BLOB_SIZE_MISMATCH.create(
                    "Could not add vector with blob size "
                            + value.length()
                            + " (expected size "
                            + type.space().getByteCount()
                            + ")");
        }
        stagedVectors.append(value);
    }

    @Override
    void clearValues() {
        stagedVectors.clear();
    }

    @Override
    void commitValues(int document) {
        if (!contentHashes.update(document, stagedVectors)) {
            return;
        }
        for (int i = idsByDocument.getCount(document) - 1; i >= 0; i--) {
            int id = (int) idsByDocument.get(document, i);
            vectors.remove(id);
            vectorIds.release(id);
            documentsById.set(id, 0);
        }
        newIds.clear();
        FieldType.Hnsw graph = type.graph();
        for (int offset = 0;
                offset < stagedVectors.length();
                offset += type.space().getByteCount()) {
            int id = vectorIds.allocate();
            vectors.put(
                    id,
                    vector.set(type.space(), stagedVectors.array(), offset),
                    graph == null ? 1 : graph.efConstruction());
            documentsById.set(id, document);
            newIds.add(id);
        }
        idsByDocument.set(document, newIds);
    }
}
