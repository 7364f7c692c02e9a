package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.commands.common.Decimals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The sum, minimum or maximum of array elements, in decimal, printed as C's {@code %.17g}.
 *
 * <p>Elements that are stored as numbers are aggregated in one long for each scale, so only the
 * other spellings and the final result need a {@link BigDecimal}.
 */
final class DecimalAggregate {
    private static final MathContext PRINTED_DIGITS = new MathContext(17, RoundingMode.HALF_EVEN);
    private static final long PLAIN_INTEGER_LIMIT = 100_000_000_000_000_000L;
    private static final int MIN_PLAIN_EXPONENT = -4;

    /** Rejects most text without the cost of a parser's exception. */
    private static final Pattern NUMBER_SYNTAX =
            Pattern.compile(
                    "(?i)[-+]?+(?:[0-9.]++(?:e[-+]?+[0-9]++)?|inf|infinity|0x[-+.0-9a-fp]++)");

    private final long[] byScale = new long[ArrayValue.Cursor.MAX_SCALE + 1];
    private final BytesBuilder text = new BytesBuilder();

    /** Returns the sum, or null if there is no number. */
    @Nullable Bytes sum(ArrayValue.Cursor cursor) {
        int usedScales = 0;
        BigDecimal total = null;
        int infinitySigns = 0;
        while (cursor.next()) {
            int scale = cursor.getScale();
            if (scale == ArrayValue.Cursor.NOT_A_NUMBER) {
                BigDecimal number = parse(cursor.element());
                if (number != null && Decimals.isInfinite(number)) {
                    infinitySigns |= number.signum() > 0 ? 1 : 2;
                } else if (number != null) {
                    total = add(total, number);
                }
                continue;
            }
            long subtotal = (usedScales >>> scale & 1) == 0 ? 0 : byScale[scale];
            if (Math.abs(subtotal) > Long.MAX_VALUE / 2) { // a stored number is below 2^62
                total = add(total, BigDecimal.valueOf(subtotal, scale));
                subtotal = 0;
            }
            byScale[scale] = subtotal + cursor.getUnscaledValue();
            usedScales |= 1 << scale;
        }
        if (infinitySigns != 0) {
            return Bytes.of(infinitySigns == 1 ? "inf" : infinitySigns == 2 ? "-inf" : "nan");
        }
        return finish(total, usedScales, DecimalAggregate::add);
    }

    /** Returns the maximum or the minimum, or null if there is no number. */
    @Nullable Bytes findExtreme(ArrayValue.Cursor cursor, boolean isMaximum) {
        BinaryOperator<BigDecimal> chooser = isMaximum ? BigDecimal::max : BigDecimal::min;
        int usedScales = 0;
        BigDecimal extreme = null;
        while (cursor.next()) {
            int scale = cursor.getScale();
            if (scale == ArrayValue.Cursor.NOT_A_NUMBER) {
                BigDecimal number = parse(cursor.element());
                if (number != null) {
                    extreme = extreme == null ? number : chooser.apply(extreme, number);
                }
            } else if ((usedScales >>> scale & 1) == 0
                    || (cursor.getUnscaledValue() > byScale[scale]) == isMaximum) {
                byScale[scale] = cursor.getUnscaledValue();
                usedScales |= 1 << scale;
            }
        }
        return finish(extreme, usedScales, chooser);
    }

    /** Returns the number that {@code element} spells, or null. */
    @Nullable BigDecimal parse(ByteSource element) {
        if (element.length() == 0 || element.length() > Decimals.MAX_TEXT_BYTES) {
            return null;
        }
        byte first = text.clear().append(element).byteAt(0);
        if ((first > '9' && (first | 0x20) != 'i')
                || !NUMBER_SYNTAX.matcher(text.toLatin1()).matches()) {
            return null;
        }
        try {
            return Decimals.parse(text, "value is not a valid float");
        } catch (CommandException _) {
            return null;
        }
    }

    private static BigDecimal add(@Nullable BigDecimal total, BigDecimal number) {
        return total == null ? number : Decimals.add(total, number);
    }

    /** Combines {@code partial} with the long of each scale that is a bit of {@code usedScales}. */
    private @Nullable Bytes finish(
            @Nullable BigDecimal partial, int usedScales, BinaryOperator<BigDecimal> combiner) {
        if (partial == null && usedScales == 1 && Math.abs(byScale[0]) < PLAIN_INTEGER_LIMIT) {
            return text.clear().appendLong(byScale[0]);
        }
        BigDecimal result = partial;
        for (int scales = usedScales; scales != 0; scales &= scales - 1) {
            int scale = Integer.numberOfTrailingZeros(scales);
            var number = BigDecimal.valueOf(byScale[scale], scale);
            result = result == null ? number : combiner.apply(result, number);
        }
        return result == null ? null : Bytes.of(format(result));
    }

    private static String format(BigDecimal number) {
        if (Decimals.isInfinite(number)) {
            return number.signum() > 0 ? "inf" : "-inf";
        }
        BigDecimal rounded = number.round(PRINTED_DIGITS).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= MIN_PLAIN_EXPONENT && exponent < PRINTED_DIGITS.getPrecision()) {
            return rounded.toPlainString();
        }
        return rounded.scaleByPowerOfTen(-exponent).toPlainString()
                + String.format(Locale.ROOT, "e%+03d", exponent);
    }
}
