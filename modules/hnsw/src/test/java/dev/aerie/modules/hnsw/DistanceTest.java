package dev.aerie.modules.hnsw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DistanceTest {
    private final RandomGenerator random = new SplittableRandom(1);

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"Q8", "BINARY"})
    void matchesThePlainFormula(ElementType type) {
        for (Metric metric : Metric.values()) {
            for (int dimension : new int[] {1, 2, 15, 32, 33, 100, 769}) {
                var space = new VectorSpace(type, dimension, metric);
                double[] stored = TestVectors.createRandom(type, dimension, random);
                double[] query = TestVectors.createRandom(type, dimension, random);
                try (var index = VectorIndex.createFlat(space)) {
                    index.put(7, TestVectors.encode(space, stored), 0);
                    assertThat(index.getDistance(TestVectors.encode(space, query), 7))
                            .as("%s", space)
                            .isCloseTo(
                                    TestVectors.computeDistance(metric, stored, query),
                                    within(1e-6));
                    var bytes = new byte[space.getByteCount()];
                    index.readVector(7, new EncodedVector()).getBytes(bytes, 0);
                    assertThat(bytes).isEqualTo(TestVectors.toBytes(space, stored));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "INT8, -128, -128",
        "INT8, -128, 127",
        "INT8, 127, 127",
        "UINT8, 0, 255",
        "UINT8, 255, 255"
    })
    void extremeBytesDoNotOverflowAtTheHighestDimension(ElementType type, int first, int second) {
        var stored = new double[VectorSpace.MAX_DIMENSION];
        var query = new double[stored.length];
        Arrays.fill(stored, first);
        Arrays.fill(query, second);
        for (Metric metric : Metric.values()) {
            assertThat(computeDistance(new VectorSpace(type, stored.length, metric), stored, query))
                    .isCloseTo(TestVectors.computeDistance(metric, stored, query), within(1e-9));
        }
    }

    @Test
    void q8ScalesByBothRanges() {
        var space = new VectorSpace(ElementType.Q8, 2, Metric.INNER_PRODUCT);
        try (var index = VectorIndex.createFlat(space)) {
            index.put(0, TestVectors.encode(space, 127, -127).setRange(0.5f), 0);
            assertThat(index.getDistance(TestVectors.encode(space, 0, 127).setRange(0.25f), 0))
                    .isCloseTo(1.125, within(1e-9));
            assertThat(index.getDistance(TestVectors.encode(space, 0, 0), 1)).isNaN();
        }
    }

    @Test
    void binaryCountsDifferentBits() {
        double[] stored = TestVectors.createRandom(ElementType.BINARY, 300, random);
        double[] query = TestVectors.createRandom(ElementType.BINARY, 300, random);
        assertThat(
                        computeDistance(
                                new VectorSpace(ElementType.BINARY, 300, Metric.COSINE),
                                stored,
                                query))
                .isEqualTo(2 * TestVectors.computeDistance(Metric.L2, stored, query) / 300);
    }

    @Test
    void notANumberCountsAsInfinite() {
        var space = new VectorSpace(ElementType.FLOAT32, 1, Metric.L2);
        assertThat(computeDistance(space, new double[] {Double.NaN}, new double[1])).isInfinite();
    }

    @Test
    void rejectsAVectorOfAnotherSpace() {
        try (var index =
                VectorIndex.createHnsw(new VectorSpace(ElementType.INT8, 1, Metric.L2), 4)) {
            var vector = TestVectors.encode(new VectorSpace(ElementType.INT8, 2, Metric.L2), 1, 2);
            assertThatIllegalArgumentException().isThrownBy(() -> index.put(0, vector, 10));
        }
    }

    private static double computeDistance(VectorSpace space, double[] stored, double[] query) {
        try (var index = VectorIndex.createFlat(space)) {
            index.put(0, TestVectors.encode(space, stored), 0);
            return index.getDistance(TestVectors.encode(space, query), 0);
        }
    }
}
