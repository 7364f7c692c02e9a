package dev.aerie.modules.hnsw;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Random vectors, and their plain encodings and distances. */
final class TestVectors {
    private TestVectors() {}

    /** Returns elements that {@code type} represents exactly, including its extremes. */
    static double[] createRandom(ElementType type, int dimension, RandomGenerator random) {
        var elements = new double[dimension];
        Arrays.setAll(
                elements,
                _ ->
                        switch (type) {
                            case INT8, Q8 -> Math.clamp(random.nextInt(-200, 200), -128, 127);
                            case UINT8 -> Math.clamp(random.nextInt(-70, 330), 0, 255);
                            case BINARY -> random.nextInt(2);
                            default -> random.nextInt(-127, 128) / 64.0;
                        });
        return elements;
    }

    static byte[] toBytes(VectorSpace space, double[] elements) {
        var buffer = ByteBuffer.allocate(space.getByteCount()).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < elements.length; i++) {
            float element = (float) elements[i];
            switch (space.elementType()) {
                case FLOAT32 -> buffer.putFloat(element);
                case FLOAT64 -> buffer.putDouble(element);
                case FLOAT16 -> buffer.putShort(Float.floatToFloat16(element));
                case BFLOAT16 -> buffer.putShort((short) (Float.floatToRawIntBits(element) >> 16));
                case INT8, UINT8, Q8 -> buffer.put((byte) (int) element);
                case BINARY ->
                        buffer.put(i / 8, (byte) (buffer.get(i / 8) | (int) element << (i % 8)));
            }
        }
        return buffer.array();
    }

    static EncodedVector encode(VectorSpace space, double... elements) {
        return new EncodedVector().set(space, toBytes(space, elements), 0);
    }

    static double computeDistance(Metric metric, double[] first, double[] second) {
        double product = computeProduct(first, second);
        double firstSquare = computeProduct(first, first);
        double secondSquare = computeProduct(second, second);
        return switch (metric) {
            case L2 -> firstSquare + secondSquare - 2 * product;
            case INNER_PRODUCT -> 1 - product;
            case COSINE -> product == 0 ? 1 : 1 - product / Math.sqrt(firstSquare * secondSquare);
        };
    }

    static double computeProduct(double[] first, double[] second) {
        return IntStream.range(0, first.length).mapToDouble(i -> first[i] * second[i]).sum();
    }
}
