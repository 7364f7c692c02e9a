package dev.aerie.redis.commands.common;

import static java.math.MathContext.DECIMAL128;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * The arithmetic of INCRBYFLOAT, HINCRBYFLOAT and INCREX BYFLOAT.
 *
 * <p>Redis adds C's {@code long double}, whose precision depends on the processor. This is decimal,
 * with the range and the 34 digits of the widest such type, so 0.1 + 0.2 is 0.3 everywhere. The
 * bounded exponent also bounds the time and memory of a sum. Any magnitude above {@link #MAX_VALUE}
 * represents an infinity.
 */
public final class Decimals {
    public static final BigDecimal MAX_VALUE = new BigDecimal("1.189731495357231765e4932");

    private static final BigDecimal MIN_MAGNITUDE = new BigDecimal("1e-4965");
    private static final BigDecimal INFINITY = new BigDecimal("1e5000");
    public static final int MAX_TEXT_BYTES = 5 * 1024 - 1;
    private static final int PRINTED_DECIMALS = 17;

    private Decimals() {}

    /** Parses {@code source}, or throws an error with {@code message}. */
    public static BigDecimal parse(ByteSource source, String message) {
        if (source.length() > MAX_TEXT_BYTES) {
            throw Errors.of(message);
        }
        Bytes text = source instanceof Bytes bytes ? bytes : Bytes.copyOf(source);
        BigDecimal number;
        try {
            number = new BigDecimal(text.toLatin1(), DECIMAL128);
        } catch (NumberFormatException | ArithmeticException _) {
            return parseHexOrInfinity(text, message);
        }
        if (number.signum() == 0) {
            return BigDecimal.ZERO;
        }
        if (isInfinite(number) || number.abs().compareTo(MIN_MAGNITUDE) < 0) {
            throw Errors.of(message);
        }
        return number;
    }

    private static BigDecimal parseHexOrInfinity(Bytes text, String message) {
        double number = Doubles.parse(text);
        if (Double.isNaN(number)) {
            throw Errors.of(message);
        }
        if (Double.isInfinite(number)) {
            return number > 0 ? INFINITY : INFINITY.negate();
        }
        return new BigDecimal(number, DECIMAL128);
    }

    public static boolean isInfinite(BigDecimal number) {
        return number.abs().compareTo(MAX_VALUE) > 0;
    }

    /** Returns the sum to 34 digits, which is infinite if it overflows. */
    public static BigDecimal add(BigDecimal augend, BigDecimal addend) {
        return augend.add(addend, DECIMAL128);
    }

    /** Returns the formatted sum, or throws an error if it or an operand is infinite. */
    public static Bytes addAndFormat(BigDecimal augend, BigDecimal addend) {
        BigDecimal sum = add(augend, addend);
        if (isInfinite(sum) || isInfinite(augend) || isInfinite(addend)) {
            throw Errors.of("increment would produce NaN or Infinity");
        }
        return format(sum);
    }

    /** Formats a finite number with no exponent, at most 17 decimals, and no trailing zeros. */
    public static Bytes format(BigDecimal number) {
        BigDecimal rounded =
                number.scale() > PRINTED_DECIMALS
                        ? number.setScale(PRINTED_DECIMALS, RoundingMode.HALF_EVEN)
                        : number;
        return Bytes.of(rounded.stripTrailingZeros().toPlainString());
    }
}
