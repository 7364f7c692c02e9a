package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Parses, normalizes and quantizes the vector of a command, in buffers that the next one reuses.
 */
final class VectorArgument {
    private float[] elements = {};
    private byte[] quantized = {};
    private EncodedVector vector = new EncodedVector();
    private float parsedNorm;
    private float magnitude;

    static CommandException createInvalidError() {
        return Errors.of("invalid vector specification");
    }

    static CommandException createDimensionError(int dimension, VectorSet set) {
        return Errors.of(
                "Vector dimension mismatch - got "
                        + dimension
                        + " but set has "
                        + set.getDimension());
    }

    /**
     * Parses {@code FP32 blob} or {@code VALUES count number...} at {@code index}, and returns the
     * next index.
     */
    int parse(Args args, int index) {
        if (args.is(index, "FP32") && index + 1 < args.count()) {
            Bytes blob = args.arg(index + 1);
            resize(blob.length() % Float.BYTES == 0 ? blob.length() / Float.BYTES : 0);
            ByteBuffer.wrap(blob.array(), blob.offset(), blob.length())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .get(elements);
            parsedNorm = computeNorm(elements);
            return index + 2;
        }
        if (!args.is(index, "VALUES") || index + 1 >= args.count()) {
            throw createInvalidError();
        }
        int first = index + 2;
        resize(
                (int)
                        args.asLong(
                                index + 1,
                                1,
                                args.count() - first,
                                "invalid vector specification"));
        for (int i = 0; i < elements.length; i++) {
            elements[i] = (float) args.asDouble(first + i, "invalid vector specification");
        }
        parsedNorm = computeNorm(elements);
        return first + elements.length;
    }

    private void resize(int dimension) {
        if (dimension < 1 || dimension > VectorSpace.MAX_DIMENSION) {
            throw createInvalidError();
        }
        if (dimension != elements.length) {
            elements = new float[dimension];
        }
    }

    int getDimension() {
        return elements.length;
    }

    /** Returns the norm before the last {@link #encode}, or 1 for a zero vector. */
    float getMagnitude() {
        return magnitude;
    }

    /** Returns whether the parsed vector has a finite norm, without which it has no direction. */
    boolean isFinite() {
        return Float.isFinite(parsedNorm);
    }

    private static float computeNorm(float[] values) {
        // Two sums halve the chain of dependent additions.
        double evenSum = 0;
        double oddSum = values.length % 2 == 0 ? 0 : Math.pow(values[values.length - 1], 2);
        for (int i = 0; i < values.length - 1; i += 2) {
            evenSum += (double) values[i] * values[i];
            oddSum += (double) values[i + 1] * values[i + 1];
        }
        return (float) Math.sqrt(evenSum + oddSum);
    }

    /**
     * Returns the parsed vector, which it consumes, as {@code set} stores it. One that is not
     * finite becomes the zero vector.
     */
    EncodedVector encode(VectorSet set, @Nullable Projection projection) {
        float[] values = projection == null ? elements : projection.apply(elements);
        if (values.length != set.getDimension()) {
            throw createDimensionError(values.length, set);
        }
        float norm = projection == null ? parsedNorm : computeNorm(values);
        if (norm > 0 && Float.isFinite(norm)) {
            magnitude = norm;
            for (int i = 0; i < values.length; i++) {
                values[i] /= norm;
            }
        } else {
            magnitude = 1;
            Arrays.fill(values, 0);
        }
        VectorSpace space = set.getVectors().getSpace();
        if (quantized.length != space.getByteCount()) {
            quantized = new byte[space.getByteCount()];
        }
        float range = set.getQuantization().quantize(values, quantized);
        return vector.set(space, quantized, 0).setRange(range);
    }

    /** Takes the vector of the element {@code id} as the parsed one. It is already reduced. */
    void load(VectorSet set, int id) {
        resize(set.getDimension());
        set.readApproximateVector(id, vector, elements);
        parsedNorm = computeNorm(elements);
    }

    /** Gives up the last returned vector, so that another thread can use it. */
    void detachVector() {
        vector = new EncodedVector();
    }
}
