package dev.aerie.redis.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongsTest {
    private static void assertRoundTrip(long number) {
        Bytes text = new BytesBuilder().appendLong(number);
        assertThat(text).hasToString(Long.toString(number));
        assertThat(Longs.length(number)).isEqualTo(text.length());
        assertThat(Longs.parse(text)).isEqualTo(number);
        assertThat(Longs.isValid(text)).isTrue();
    }

    @Test
    void everyLengthIsPrintedAndReadBack() {
        for (int zeros = 0; zeros <= 18; zeros++) {
            long power = Math.powExact(10L, zeros);
            List.of(power - 1, power, 1 - power, -power).forEach(LongsTest::assertRoundTrip);
        }
        assertRoundTrip(Long.MIN_VALUE);
        assertRoundTrip(Long.MAX_VALUE);
    }

    @Test
    void randomNumbersArePrintedAndReadBack() {
        var random = new SplittableRandom(1);
        random.longs(10_000)
                .map(bits -> bits >> random.nextInt(Long.SIZE))
                .forEach(LongsTest::assertRoundTrip);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-",
                "+1",
                "01",
                "-0",
                "-01",
                " 1",
                "1 ",
                "1.0",
                "1e3",
                "9223372036854775808",
                "-9223372036854775809",
                "9999999999999999999",
                "18446744073709551617"
            })
    void rejectsEveryOtherSpelling(String text) {
        assertThat(Longs.isValid(Bytes.of(text))).isFalse();
    }
}
