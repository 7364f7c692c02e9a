package dev.aerie.redis.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoublesTest {
    private static String format(double number) {
        return new BytesBuilder().appendDouble(number).toString();
    }

    /** The text amid other bytes, as an argument is in a query buffer. */
    private static Bytes embedded(String text) {
        return Bytes.of("-9" + text + "x9").slice(2, 2 + text.length());
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "-0.0, -0",
        "Infinity, inf",
        "-Infinity, -inf",
        "NaN, nan",
        "-1.5, -1.5",
        "0.1, 0.1",
        "1e18, 1000000000000000000",
        "0x1p62, 4611686018427387904",
        "0x1p63, 9223372036854776000",
        "1e19, 1e+19",
        "1.234567890123e19, 12345678901230000000",
        "1.23456789012e19, 12345678901199999000",
        "0.000001, 0.000001",
        "1e-7, 1e-7",
        "0.00123456789, 0.00123456789",
        "0.000123456789, 1.23456789e-4",
        "12345.6789012, 1.23456789012e+4",
        "1234.56789012, 1234.56789012",
        "1e23, 99999999999999990000000",
        "4.9e-324, 5e-324",
        "1.7976931348623157e308, 1.7976931348623157e+308"
    })
    void printsAsRedisDoes(double number, String text) {
        assertThat(format(number)).isEqualTo(text);
    }

    @Test
    void whatIsPrintedReadsBackAsTheSameNumber() {
        new SplittableRandom(1)
                .longs(50_000)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .forEach(number ->
                        assertThat(Doubles.parse(Bytes.of(format(number)))).isEqualTo(number));
    }

    @ParameterizedTest
    @CsvSource({
        "+1, 1, 1",
        "007, 7, 7",
        ".5, 0.5, 0.5",
        "5., 5, 5",
        "-0, -0.0, -0.0",
        "1E3, 1000, 1000",
        "0e999999999999, 0, 0",
        "5e-324, 4.9e-324, 4.9e-324",
        "+inf, Infinity, Infinity",
        "-INFINITY, -Infinity, -Infinity",
        "0x10, 16, 16",
        "-0X1.8p1, -3, -3",
        "0x1d, 29, 29",
        "0x0, 0, 0",
        "0x1p2000, NaN, Infinity",
        "0x1p-2000, NaN, 0",
        "' \t1', NaN, 1",
        "1e309, NaN, Infinity",
        "-1e309, NaN, -Infinity",
        "1e-400, NaN, 0",
        "'', NaN, 0",
        "'1\0x', NaN, 1"
    })
    void readsStrictlyOrLeniently(String text, double strict, double lenient) {
        assertThat(Double.valueOf(Doubles.parse(embedded(text)))).isEqualTo(Double.valueOf(strict));
        assertThat(Double.valueOf(Doubles.parseLeniently(embedded(text))))
                .isEqualTo(Double.valueOf(lenient));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " ", "1 ", "+", "-", "+-1", ".", ".e1", "1e", "1e+", "1d", "1f", "1_0", "nan",
                "NaN", "infin", "0x", "-0x", "0x1p", "0x1p1d", "0x1 ", " x1"
            })
    void rejectsWhatIsNoNumber(String text) {
        assertThat(Doubles.parse(embedded(text))).isNaN();
        assertThat(Doubles.parseLeniently(embedded(text))).isNaN();
    }
}
