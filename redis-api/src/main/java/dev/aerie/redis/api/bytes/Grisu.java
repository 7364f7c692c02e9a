package dev.aerie.redis.api.bytes;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * Prints a positive, finite double by Florian Loitsch's Grisu2 algorithm.
 *
 * <p>Its digits always read back as the same double, but now and then are not the shortest or the
 * nearest that do. Redis prints these digits, so {@link Double#toString} cannot stand in. The
 * number and the two ends of the interval that rounds to it are scaled by a power of ten into
 * 64-bit fixed point. Digits of the upper end are then taken until the rest is smaller than the
 * interval. All such quantities are unsigned.
 */
final class Grisu {
    private static final int FIRST_POWER = -348;
    private static final int POWER_STEP = 8;
    private static final int POWER_COUNT = 87;
    private static final int MIN_FRACTION_BITS = 32;
    private static final int MAX_FRACTION_BITS = 60;
    private static final long HIDDEN_BIT = 1L << 52;
    private static final double LOG10_OF_2 = 0.30102999566398114;

    /** Every eighth power of ten, as a rounded 64-bit significand and a binary exponent. */
    private static final long[] SIGNIFICANDS = new long[POWER_COUNT];

    private static final int[] EXPONENTS = new int[POWER_COUNT];

    static {
        int headroom = 1_300; // bits that keep the smallest power precise as an integer
        BigInteger one = BigInteger.ONE.shiftLeft(headroom);
        for (int i = 0; i < POWER_COUNT; i++) {
            int power = FIRST_POWER + i * POWER_STEP;
            BigInteger decimalExponent = BigInteger.TEN.pow(Math.abs(power));
            BigInteger scaled =
                    power < 0 ? one.divide(decimalExponent) : one.multiply(decimalExponent);
            int dropped = scaled.bitLength() - Long.SIZE;
            long roundUp = scaled.testBit(dropped - 1) ? 1 : 0;
            SIGNIFICANDS[i] = scaled.shiftRight(dropped).longValue() + roundUp;
            EXPONENTS[i] = dropped - headroom;
        }
    }

    private Grisu() {}

    static int format(double number, byte[] target, int offset) {
        long bits = Double.doubleToRawLongBits(number);
        int biased = (int) (bits >>> 52);
        long significand = (bits & (HIDDEN_BIT - 1)) | (biased == 0 ? 0 : HIDDEN_BIT);
        int shift = Long.numberOfLeadingZeros(significand);
        int exponent = Math.max(biased, 1) - 1075 - shift;
        long middle = significand << shift;
        long halfGap = 1L << (shift - 1);
        long halfGapBelow = significand == HIDDEN_BIT ? halfGap / 2 : halfGap;

        int power = choosePower(exponent);
        long upper = scale(middle + halfGap, power) - 1;
        long lower = scale(middle - halfGapBelow, power) + 1;
        return generateDigits(
                upper,
                upper - lower,
                upper - scale(middle, power),
                getFractionBits(exponent, power),
                -(FIRST_POWER + power * POWER_STEP),
                target,
                offset);
    }

    /**
     * Where two powers are valid, the digits depend on the choice, so this estimate must not
     * change.
     */
    private static int choosePower(int exponent) {
        int power = ((int) (-(exponent + POWER_COUNT) * LOG10_OF_2) - FIRST_POWER) / POWER_STEP;
        while (getFractionBits(exponent, power) > MAX_FRACTION_BITS) {
            power++;
        }
        while (getFractionBits(exponent, power) < MIN_FRACTION_BITS) {
            power--;
        }
        return power;
    }

    private static int getFractionBits(int exponent, int power) {
        return -(exponent + EXPONENTS[power] + Long.SIZE);
    }

    private static long scale(long value, int power) {
        long factor = SIGNIFICANDS[power];
        return Math.unsignedMultiplyHigh(value, factor) + ((value * factor) >>> 63);
    }

    /** Takes digits of {@code upper}, which is {@code excess} above the number. */
    private static int generateDigits(
            long upper,
            long width,
            long excess,
            int point,
            int decimalExponent,
            byte[] target,
            int offset) {
        long digits = upper >>> point;
        long unit = 1L << point;
        long rest = upper & (unit - 1);
        if (Long.compareUnsigned(rest, width) <= 0) {
            for (long wider;
                    digits >= 10;
                    digits /= 10, unit *= 10, rest = wider, decimalExponent++) {
                wider = rest + digits % 10 * unit;
                if (Long.compareUnsigned(wider, width) > 0) {
                    break;
                }
            }
        } else {
            do {
                rest *= 10;
                digits = digits * 10 + (rest >>> point);
                rest &= unit - 1;
                width *= 10;
                excess *= 10;
                decimalExponent--;
            } while (!isLessUnsigned(rest, width));
        }
        // Step down while that stays inside the interval and comes nearer to the number.
        while (isLessUnsigned(rest, excess)
                && !isLessUnsigned(width - rest, unit)
                && (isLessUnsigned(rest + unit, excess)
                        || isLessUnsigned(rest + unit - excess, excess - rest))) {
            digits--;
            rest += unit;
        }
        return formatDigits(
                Longs.format(digits, target, offset) - offset, decimalExponent, target, offset);
    }

    private static boolean isLessUnsigned(long left, long right) {
        return Long.compareUnsigned(left, right) < 0;
    }

    /**
     * Turns {@code count} digits, times ten to the {@code decimalExponent}, into Redis's notation.
     */
    private static int formatDigits(int count, int decimalExponent, byte[] target, int offset) {
        int exponent = count + decimalExponent - 1;
        int end = offset + count;
        if (decimalExponent >= 0 && decimalExponent <= 7) {
            Arrays.fill(target, end, end + decimalExponent, (byte) '0');
            return end + decimalExponent;
        }
        if (decimalExponent < 0 && (decimalExponent > -7 || Math.abs(exponent) < 4)) {
            int zeros = Math.max(0, -exponent);
            System.arraycopy(target, offset, target, offset + zeros, count);
            Arrays.fill(target, offset, offset + zeros, (byte) '0');
            return insertPoint(target, end + zeros + decimalExponent, end + zeros);
        }
        int position = count > 1 ? insertPoint(target, offset + 1, end) : end;
        target[position] = 'e';
        target[position + 1] = (byte) (exponent < 0 ? '-' : '+');
        return Longs.format(Math.abs(exponent), target, position + 2);
    }

    private static int insertPoint(byte[] target, int position, int end) {
        System.arraycopy(target, position, target, position + 1, end - position);
        target[position] = '.';
        return end + 1;
    }
}
