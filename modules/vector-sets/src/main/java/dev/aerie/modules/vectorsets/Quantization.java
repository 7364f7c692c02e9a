package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.ElementType;
import dev.aerie.modules.hnsw.Metric;
import dev.aerie.modules.hnsw.VectorSpace;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** How a set stores its vectors, which it first scales to unit length. */
enum Quantization {
    NONE(0, "f32", ElementType.FLOAT32),
    Q8(1, "int8", ElementType.Q8),
    BINARY(2, "bin", ElementType.BINARY);

    private static final float Q8_STEPS = 127;

    /** The largest float below 0.5. Adding it and truncating rounds halves away from zero. */
    private static final float ROUNDING_ADDEND = 0x1.fffffep-2f;

    /** The number in saved data. */
    final int code;

    /** The name in replies. */
    final String label;

    private final ElementType elementType;

    Quantization(int code, String label, ElementType elementType) {
        this.code = code;
        this.label = label;
        this.elementType = elementType;
    }

    VectorSpace createSpace(int dimension) {
        return new VectorSpace(elementType, dimension, Metric.INNER_PRODUCT);
    }

    /**
     * Writes the unit vector {@code elements} to {@code bytes}, and returns the range of Q8, or 0.
     */
    float quantize(float[] elements, byte[] bytes) {
        ByteBuffer target = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        switch (this) {
            case NONE -> target.asFloatBuffer().put(elements);
            case BINARY -> {
                for (int start = 0; start < elements.length; start += Long.SIZE) {
                    long word = 0;
                    for (int i = start; i < Math.min(start + Long.SIZE, elements.length); i++) {
                        word |= (elements[i] > 0 ? 1L : 0L) << i;
                    }
                    target.putLong(start / Byte.SIZE, word);
                }
            }
            case Q8 -> {
                return quantizeToBytes(elements, bytes);
            }
        }
        return 0;
    }

    private static float quantizeToBytes(float[] elements, byte[] target) {
        // The bits of absolute values have their order, and the JIT vectorizes a maximum of ints.
        int rangeBits = 0;
        for (float element : elements) {
            rangeBits = Math.max(rangeBits, Float.floatToRawIntBits(element) & Integer.MAX_VALUE);
        }
        float range = Float.intBitsToFloat(rangeBits);
        float scale = range == 0 ? 0 : Q8_STEPS / range;
        for (int i = 0; i < elements.length; i++) {
            target[i] =
                    (byte)
                            (int)
                                    (elements[i] * scale
                                            + Math.copySign(ROUNDING_ADDEND, elements[i]));
        }
        return range;
    }

    /** Returns an approximation of the element at {@code index} of the vector that was added. */
    float dequantize(ByteBuffer stored, int index, float range, float magnitude) {
        return switch (this) {
            case NONE -> stored.getFloat(index * Float.BYTES) * magnitude;
            case Q8 -> stored.get(index) * range / Q8_STEPS * magnitude;
            case BINARY ->
                    ((stored.get(index / Byte.SIZE) >> (index % Byte.SIZE)) & 1) != 0 ? 1 : -1;
        };
    }
}
