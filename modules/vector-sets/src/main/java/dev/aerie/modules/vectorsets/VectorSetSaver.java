package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.VectorReader;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;

/**
 * Writes Redis's RDB encoding of a set, graph included. Each field is unsigned unless it is a
 * string.
 *
 * <pre>
 * set:        dimension | size | m &lt;&lt; 8 | quantization | flags | [input dimension | matrix string] | element...
 * element:    name string | [attributes string] | vector string | parameter count | parameters
 * parameters: node id | version &lt;&lt; 24 | level | layer... | range &lt;&lt; 32 | magnitude
 * layer:      link count | link capacity | node id... | [farthest link, from version 1]
 * </pre>
 *
 * Nodes are written in version 0, for which Redis finds the farthest links when it loads them.
 */
final class VectorSetSaver implements RdbSaver {
    static final int HAS_PROJECTION = 1;
    static final int HAS_ATTRIBUTES = 2;

    private final VectorSet set;
    private final VectorReader vectors;
    private final ElementTable elements;
    private final EncodedVector vector = new EncodedVector();
    private final BytesBuilder buffer = new BytesBuilder();
    private boolean hasWrittenHeader;
    private int matrixRow;
    private int slot;

    VectorSetSaver(VectorSet set) {
        this.set = set;
        vectors = set.getVectors();
        elements = set.getElements();
    }

    @Override
    public boolean saveSlice(RdbFieldOutput out) {
        if (!hasWrittenHeader) {
            writeHeader(out);
            hasWrittenHeader = true;
        }
        Projection projection = set.getProjection();
        while (slot < set.size()) {
            if (projection != null && matrixRow < set.getDimension()) {
                out.writeStringPiece(projection.readRow(matrixRow++, buffer));
            } else {
                writeElement(out);
                slot++;
            }
            if (out.isFull()) {
                break;
            }
        }
        return slot == set.size();
    }

    private void writeHeader(RdbFieldOutput out) {
        Projection projection = set.getProjection();
        out.writeUnsigned(set.getDimension());
        out.writeUnsigned(set.size());
        out.writeUnsigned(((long) vectors.getM() << 8) | set.getQuantization().code);
        out.writeUnsigned(
                (projection != null ? HAS_PROJECTION : 0)
                        | (elements.getAttributesCount() > 0 ? HAS_ATTRIBUTES : 0));
        if (projection != null) {
            out.writeUnsigned(projection.getInputDimension());
            out.beginString((long) projection.getRowBytes() * set.getDimension());
        }
    }

    private void writeElement(RdbFieldOutput out) {
        int id = vectors.getId(slot);
        out.writeString(elements.readName(id, buffer));
        if (elements.getAttributesCount() > 0) {
            out.writeString(elements.readAttributes(id, buffer));
        }
        out.writeString(set.readQuantizedBytes(id, vector, buffer));

        var layers = new int[vectors.getLevel(slot) + 1][];
        long parameterCount = 3;
        for (int level = 0; level < layers.length; level++) {
            layers[level] = vectors.getLinks(slot, level);
            parameterCount += 2 + layers[level].length;
        }
        out.writeUnsigned(parameterCount);
        out.writeUnsigned(slot + 1L);
        out.writeUnsigned(layers.length - 1L);
        for (int level = 0; level < layers.length; level++) {
            out.writeUnsigned(layers[level].length);
            out.writeUnsigned(
                    Math.max(layers[level].length, (level == 0 ? 2L : 1L) * vectors.getM()));
            for (int link : layers[level]) {
                out.writeUnsigned(link + 1L);
            }
        }
        out.writeUnsigned(
                ((long) Float.floatToRawIntBits(vector.getRange()) << 32)
                        | Integer.toUnsignedLong(
                                Float.floatToRawIntBits(elements.getMagnitude(id))));
    }
}
