package dev.aerie.redis.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BitScannerTest {
    @ParameterizedTest
    @ValueSource(bytes = {0, -1})
    void matchesABitByBitScan(byte background) {
        var random = new SplittableRandom(1);
        var scanner = new BitScanner();
        for (int round = 0; round < 300; round++) {
            var bytes = new byte[random.nextInt(1, round % 10 == 0 ? 40_000 : 200)];
            Arrays.fill(bytes, background);
            random.ints(5, 0, bytes.length).forEach(index -> bytes[index] = (byte) index);
            int first = random.nextInt(bytes.length * Byte.SIZE);
            int last = random.nextInt(first, bytes.length * Byte.SIZE);
            boolean bit = background == 0;
            long[] expected =
                    LongStream.rangeClosed(first, last)
                            .filter(offset ->
                                    ((byte) (bytes[(int) offset / 8] << (offset % 8)) < 0) == bit)
                            .toArray();
            var offsets = new long[64];
            int count = scanner.findBits(Bytes.of(bytes), bit, first, last, 0, offsets, 0);
            assertThat(Arrays.copyOf(offsets, count)).isEqualTo(expected);
            assertThat(scanner.countOnes(Bytes.of(bytes), first, last))
                    .isEqualTo(bit ? expected.length : last - first + 1 - expected.length);
        }
    }
}
