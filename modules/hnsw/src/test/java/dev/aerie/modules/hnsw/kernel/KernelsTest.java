package dev.aerie.modules.hnsw.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KernelsTest {
    private final RandomGenerator random = new SplittableRandom(1);
    private final Kernels scalar = new ScalarKernels();

    private float[] createFloats(int count) {
        var floats = new float[count];
        for (int i = 0; i < count; i++) {
            floats[i] = random.nextFloat();
        }
        return floats;
    }

    private void fillShorts(short[] shorts) {
        for (int i = 0; i < shorts.length; i++) {
            shorts[i] = (short) random.nextInt();
        }
    }

    @Test
    void theSimdKernelsMatchTheScalarOnes() {
        Kernels simd = Kernels.FASTEST;
        assertThat(simd).isInstanceOf(SimdKernels.class);
        var pool = new PagePool();
        PagedTable table = pool.createTable(128, 128);
        table.ensureCapacity(4);
        for (int i = 0; i < 4 * 32; i++) {
            table.putInt(
                    i / 32, i % 32 * Integer.BYTES, (random.nextInt() & 0x83ff_83ff) | 0x3c00_3c00);
        }
        MemorySegment segment = table.getSegment(0);
        long address = table.getAddress(0);
        float[] even = createFloats(32);
        float[] odd = createFloats(32);
        double[] doubles = random.doubles(16).toArray();
        for (boolean isEuclidean : new boolean[] {false, true}) {
            assertThat(simd.compareFloats(even, segment, address, isEuclidean))
                    .isCloseTo(
                            scalar.compareFloats(even, segment, address, isEuclidean),
                            within(1e-4f));
            assertThat(simd.compareDoubles(doubles, segment, address, isEuclidean))
                    .isCloseTo(
                            scalar.compareDoubles(doubles, segment, address, isEuclidean),
                            within(1e-12));
            for (HalfFormat format : List.of(HalfFormat.FLOAT16, HalfFormat.BFLOAT16)) {
                assertThat(simd.compareHalves(format, even, odd, segment, address, isEuclidean))
                        .isCloseTo(
                                scalar.compareHalves(
                                        format, even, odd, segment, address, isEuclidean),
                                within(1e-3f));
            }
        }
        var factors = new WordFactors(64);
        Stream.of(factors.wordFactors, factors.highFactors, factors.addends)
                .forEach(this::fillShorts);
        assertThat(simd.sumWordProducts(factors, segment, address))
                .isEqualTo(scalar.sumWordProducts(factors, segment, address));
        int[] rows = {0, 3, 1, 0, 2};
        var expectedSums = new int[rows.length];
        var sums = new int[rows.length];
        scalar.sumWordProductsOfFourRows(factors, table, 0, rows, 1, expectedSums);
        simd.sumWordProductsOfFourRows(factors, table, 0, rows, 1, sums);
        assertThat(sums).isEqualTo(expectedSums).doesNotHaveDuplicates();
        long[] bits = random.longs(16).toArray();
        assertThat(simd.countDifferentBits(bits, segment, address))
                .isEqualTo(scalar.countDifferentBits(bits, segment, address));
        assertThat(pool.closeSlice()).isTrue();
    }

    @Test
    void everyFiniteFloat16IsDecodedExactly() {
        for (int bits = 0; bits <= 0xffff; bits++) {
            float expected = Float.float16ToFloat((short) bits);
            if (Float.isFinite(expected)) {
                assertThat(HalfFormat.FLOAT16.decodeUpperHalf((bits << 16) | 0xffff))
                        .isEqualTo(expected);
            }
        }
    }
}
