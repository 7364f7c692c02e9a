package dev.aerie.lua.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.IntStream;

/** Formats doubles as C's {@code printf} does: rounded from the exact value, with ties to even. */
public final class NumberFormatter {
    /** The precision of Lua's number-to-string conversion. */
    public static final int LUA_PRECISION = 14;

    /** The powers of ten that a double represents exactly. */
    private static final double[] POWERS_OF_TEN =
            IntStream.rangeClosed(0, 22).mapToDouble(n -> Double.parseDouble("1e" + n)).toArray();

    /** The value d.ddd * 10^{@code exponent}. */
    private record DecimalDigits(String digits, int exponent) {}

    private NumberFormatter() {}

    /** Formats as {@code %.14g}. */
    public static String formatNumber(double number) {
        return formatNumber(number, LUA_PRECISION);
    }

    /** Formats as {@code %g} with a {@code precision} of 1 to 14. */
    public static String formatNumber(double number, int precision) {
        long integerValue = (long) number;
        if ((double) integerValue == number
                && integerValue != 0
                && Math.abs(number) < POWERS_OF_TEN[precision]) {
            return Long.toString(integerValue);
        }
        String magnitude =
                Double.isFinite(number)
                        ? formatGeneral(Math.abs(number), precision, false)
                        : formatNonFinite(number);
        return hasSignBit(number) ? "-" + magnitude : magnitude;
    }

    /** Returns whether the sign bit is set, which includes negative zero. */
    public static boolean hasSignBit(double number) {
        return Double.doubleToRawLongBits(number) < 0;
    }

    /** Formats an infinity or NaN, without its sign. */
    public static String formatNonFinite(double number) {
        return Double.isNaN(number) ? "nan" : "inf";
    }

    /** Formats a finite, non-negative {@code magnitude} as {@code %f}. */
    public static String formatFixed(double magnitude, int decimals, boolean keepPoint) {
        long scaled = scaleAndRound(magnitude, decimals);
        String digits =
                scaled >= 0
                        ? Long.toString(scaled)
                        : new BigDecimal(magnitude)
                                .setScale(decimals, RoundingMode.HALF_EVEN)
                                .unscaledValue()
                                .toString();
        return insertDecimalPoint(digits, digits.length() - decimals, keepPoint);
    }

    /** Formats a finite, non-negative {@code magnitude} as {@code %e}. */
    public static String formatScientific(double magnitude, int decimals, boolean keepPoint) {
        DecimalDigits rounded = roundToPrecision(magnitude, decimals + 1);
        return insertDecimalPoint(rounded.digits, 1, keepPoint) + formatExponent(rounded.exponent);
    }

    /**
     * Formats a finite, non-negative {@code magnitude} as {@code %g}. {@code keepPoint} also keeps
     * trailing zeros.
     */
    public static String formatGeneral(double magnitude, int precision, boolean keepPoint) {
        DecimalDigits rounded = roundToPrecision(magnitude, precision);
        boolean usesFixedNotation = rounded.exponent >= -4 && rounded.exponent < precision;
        int point = usesFixedNotation ? rounded.exponent + 1 : 1;
        int end = precision;
        while (!keepPoint && end > point && rounded.digits.charAt(end - 1) == '0') {
            end--;
        }
        String text = insertDecimalPoint(rounded.digits.substring(0, end), point, keepPoint);
        return usesFixedNotation ? text : text + formatExponent(rounded.exponent);
    }

    private static String insertDecimalPoint(String digits, int point, boolean keepPoint) {
        if (point <= 0) {
            return "0." + "0".repeat(-point) + digits;
        }
        return point == digits.length() && !keepPoint
                ? digits
                : digits.substring(0, point) + '.' + digits.substring(point);
    }

    private static String formatExponent(int exponent) {
        return (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    private static DecimalDigits roundToPrecision(double magnitude, int precision) {
        if (magnitude == 0) {
            return new DecimalDigits("0".repeat(precision), 0);
        }
        // The estimate from the binary exponent is exact or one too low.
        int estimate = (int) Math.floor(Math.getExponent(magnitude) * 0.3010299956639812);
        for (int exponent = estimate; exponent <= estimate + 1; exponent++) {
            long scaled = scaleAndRound(magnitude, precision - 1 - exponent);
            if (scaled > 0
                    && precision < POWERS_OF_TEN.length
                    && (double) scaled < POWERS_OF_TEN[precision]) {
                return new DecimalDigits(Long.toString(scaled), exponent);
            } else if (scaled < 0) {
                break;
            }
        }
        BigDecimal exact =
                new BigDecimal(magnitude).round(new MathContext(precision, RoundingMode.HALF_EVEN));
        String digits = exact.unscaledValue().toString();
        return new DecimalDigits(
                digits + "0".repeat(precision - digits.length()),
                digits.length() - 1 - exact.scale());
    }

    /**
     * Returns {@code magnitude} * 10^{@code power} rounded to an integer, or -1 if double
     * arithmetic is not precise enough.
     */
    private static long scaleAndRound(double magnitude, int power) {
        if (power < 0 || power >= POWERS_OF_TEN.length) {
            return -1;
        }
        double product = magnitude * POWERS_OF_TEN[power];
        if (product >= 0x1p51) {
            return -1;
        }
        double nearest = Math.rint(product);
        if (Math.abs(product - nearest) == 0.5) {
            // The tie may be an artifact of the multiplication's rounding.
            double roundingError = Math.fma(magnitude, POWERS_OF_TEN[power], -product);
            return (long)
                    (roundingError == 0 ? nearest : product + Math.copySign(0.5, roundingError));
        }
        return (long) nearest;
    }
}
