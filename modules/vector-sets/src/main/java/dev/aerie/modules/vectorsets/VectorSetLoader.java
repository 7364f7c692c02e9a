package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.GraphLoader;
import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbFieldInput;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads and validates the encoding that {@link VectorSetSaver} describes. */
final class VectorSetLoader implements ObjectCodec.Loader<VectorSet> {
    private static final int MAX_NODE_VERSION = 1;

    /** Above what 16 layers with the most links need. */
    private static final int MAX_PARAMETER_COUNT = 1 << 19;

    private static final int SLICE_ELEMENTS = 256;

    private final VectorSetType sets;
    private @Nullable Body body;

    VectorSetLoader(VectorSetType sets) {
        this.sets = sets;
    }

    @Override
    public @Nullable VectorSet loadSlice(RdbFieldInput in) {
        if (body == null) {
            if (!in.request(5)) {
                return null;
            }
            body = readHeader(in);
        }
        return body.loadSlice(in) ? body.set : null;
    }

    @Override
    public @Nullable VectorSet getPartialObject() {
        return body == null ? null : body.set;
    }

    private Body readHeader(RdbFieldInput in) {
        int dimension = readInt(in, "dimension", 1, VectorSpace.MAX_DIMENSION);
        int size = readInt(in, "size", 1, Integer.MAX_VALUE);
        long configuration = in.readUnsigned();
        long flags = in.readUnsigned();
        Quantization quantization =
                Arrays.stream(Quantization.values())
                        .filter(candidate -> candidate.code == (configuration & 0xff))
                        .findAny()
                        .orElseThrow(() ->
                                new IllegalArgumentException(
                                        "Unknown quantization " + (configuration & 0xff)));
        int m = (int) (configuration >> 8) & 0xffff;
        VectorSet set = sets.create(quantization, dimension, m == 0 ? VectorSet.DEFAULT_M : m);
        var newBody = new Body(set, size, (flags & VectorSetSaver.HAS_ATTRIBUTES) != 0);
        if ((flags & VectorSetSaver.HAS_PROJECTION) != 0) {
            newBody.pendingProjection =
                    set.addProjection(
                            readInt(in, "input dimension", dimension, VectorSpace.MAX_DIMENSION));
        }
        return newBody;
    }

    private static int readInt(RdbFieldInput in, String name, int min, int max) {
        long number = in.readUnsigned();
        if (number < min || number > max) {
            throw new IllegalArgumentException(
                    "The %s must be from %d to %d, not %s"
                            .formatted(name, min, max, Long.toUnsignedString(number)));
        }
        return (int) number;
    }

    private static void check(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }

    /** The state of a load after the header. */
    private static final class Body {
        private final VectorSet set;
        private final int size;
        private final boolean hasAttributes;
        private final GraphLoader graph;
        private final EncodedVector vector = new EncodedVector();
        private @Nullable Projection pendingProjection;

        /** The element whose parameters come next, if any. */
        private int pendingId = ElementTable.NO_ID;

        private int parameterCount;

        Body(VectorSet set, int size, boolean hasAttributes) {
            this.set = set;
            this.size = size;
            this.hasAttributes = hasAttributes;
            graph = new GraphLoader(set.getIndex());
        }

        boolean loadSlice(RdbFieldInput in) {
            if (pendingProjection != null && !readMatrix(in, pendingProjection)) {
                return false;
            }
            pendingProjection = null;
            for (int i = 0; set.size() < size; i++) {
                if (i == SLICE_ELEMENTS || !readElement(in)) {
                    return false;
                }
            }
            graph.finish();
            return true;
        }

        private boolean readMatrix(RdbFieldInput in, Projection projection) {
            int rowBytes = projection.getRowBytes();
            return in.readStringInPieces(
                    rowBytes,
                    (row, offset, totalLength) -> {
                        check(
                                totalLength == (long) rowBytes * set.getDimension(),
                                "The projection matrix has the wrong length");
                        projection.writeRow((int) (offset / rowBytes), row);
                    });
        }

        private boolean readElement(RdbFieldInput in) {
            if (pendingId == ElementTable.NO_ID) {
                if (!in.request(hasAttributes ? 4 : 3)) {
                    return false;
                }
                readStrings(in);
                parameterCount = readInt(in, "parameter count", 1, MAX_PARAMETER_COUNT);
            }
            if (!in.request(parameterCount)) {
                return false;
            }
            var parameters = new long[parameterCount];
            Arrays.setAll(parameters, _ -> in.readUnsigned());
            addNode(LongBuffer.wrap(parameters));
            pendingId = ElementTable.NO_ID;
            return true;
        }

        private void readStrings(RdbFieldInput in) {
            ElementTable elements = set.getElements();
            Bytes name = in.readString();
            check(elements.find(name) == ElementTable.NO_ID, "Two elements have the same name");
            pendingId = elements.add(name);
            if (hasAttributes) {
                elements.setAttributes(pendingId, in.readString());
            }
            VectorSpace space = set.getVectors().getSpace();
            Bytes bytes = in.readString();
            check(bytes.length() == space.getByteCount(), "A vector has the wrong length");
            vector.set(space, bytes.array(), bytes.offset());
        }

        private void addNode(LongBuffer parameters) {
            long rangeAndMagnitude = parameters.get(parameters.limit() - 1);
            set.getElements()
                    .setMagnitude(pendingId, Float.intBitsToFloat((int) rangeAndMagnitude));
            if (set.getQuantization() == Quantization.Q8) {
                float range = Float.intBitsToFloat((int) (rangeAndMagnitude >> 32));
                check(Float.isFinite(range), "A quantization range is not finite");
                vector.setRange(range);
            }
            long nodeId = parameters.get();
            long versionAndLevel = parameters.get();
            long version = (versionAndLevel >> 24) & 0xff;
            int maxLevel = (int) versionAndLevel & 0xff;
            check(version <= MAX_NODE_VERSION, "A node has an unknown version");
            graph.addNode(nodeId, pendingId, vector, maxLevel);
            set.recordNodeId(nodeId);
            for (int level = 0; level <= maxLevel; level++) {
                long linkCount = parameters.get();
                long linkCapacity = parameters.get();
                check(
                        linkCount >= 0
                                && linkCount <= linkCapacity
                                && linkCapacity <= 3L * set.getVectors().getM(),
                        "A layer's link count or capacity is out of range");
                for (int i = 0; i < linkCount; i++) {
                    graph.addLink(level, parameters.get());
                }
                if (version > 0) {
                    var _ = parameters.get(); // the farthest link
                }
            }
            check(parameters.remaining() == 1, "A node has the wrong parameter count");
        }
    }
}
