package dev.aerie.modules.search.expression;

import dev.aerie.redis.api.bytes.Bytes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** The query engine's text form of numbers. */
public final class Numbers {
    private static final int PRECISION = 12;
    private static final MathContext ROUNDING = new MathContext(PRECISION, RoundingMode.HALF_EVEN);

    private Numbers() {}

    /** Formats an integer with all its digits, and any other number as C's {@code %.12g} does. */
    public static Bytes format(double number) {
        if (number == Math.rint(number) && number >= -0x1p63 && number < 0x1p63) {
            return Bytes.of((long) number);
        }
        if (!Double.isFinite(number)) {
            return Bytes.of(Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
        }
        BigDecimal rounded = new BigDecimal(number).round(ROUNDING).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= -4 && exponent < PRECISION) {
            return Bytes.of(rounded.toPlainString());
        }
        String mantissa = rounded.scaleByPowerOfTen(-exponent).toPlainString();
        return Bytes.of(String.format(Locale.ROOT, "%se%+03d", mantissa, exponent));
    }
}
