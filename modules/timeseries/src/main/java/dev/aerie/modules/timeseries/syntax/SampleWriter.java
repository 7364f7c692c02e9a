package dev.aerie.modules.timeseries.syntax;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.math.BigDecimal;
import java.math.MathContext;

/**
 * Writes samples to replies. In RESP2 a value is a simple string with the shortest digits that
 * identify it, in Redis's notation: {@code 25}, {@code 2.5}, {@code 2.5E-1}, {@code 2.5E20}.
 */
public final class SampleWriter {
    /** From here on, Redis writes a number with trailing zeros with an exponent. */
    private static final double PLAIN_LIMIT = 0x1p52;

    // A number below the limit with so many decimals has at most 15 digits, which are unique.
    private static final int SHORT_DECIMALS = 6;
    private static final double SHORT_SCALE = 1e6;
    private static final double SHORT_LIMIT = 1e9;

    /** Java's digits are the shortest, except that below this it writes two where one suffices. */
    private static final double ONE_DIGIT_LIMIT = 0x1p-1069;

    /** The digits are preceded by a sign and by the byte that the decimal point displaces. */
    private static final int DIGITS_START = 2;

    private final byte[] text = new byte[Doubles.MAX_BYTES];
    private final BytesView view = new BytesView();
    private final StringBuilder javaText = new StringBuilder();
    private int digitsEnd;

    /** How many of the digits precede the decimal point. It may be negative. */
    private int integerDigitCount;

    public void writeSample(Reply reply, long timestamp, double value) {
        reply.array(2);
        reply.integer(timestamp);
        writeValue(reply, value);
    }

    public void writeValue(Reply reply, double value) {
        if (reply.isResp3()) {
            reply.number(value);
        } else if (Double.isFinite(value)) {
            reply.status(format(value));
        } else {
            reply.status(Double.toString(value));
        }
    }

    /** Returns a view of the finite {@code value}'s text, which is valid until the next call. */
    Bytes format(double value) {
        double magnitude = Math.abs(value);
        int start = DIGITS_START;
        int end;
        if (magnitude < PLAIN_LIMIT && magnitude == (long) magnitude) {
            end = Longs.format((long) magnitude, text, start);
        } else {
            findShortestDigits(magnitude);
            int digitCount = digitsEnd - start;
            boolean isPlain = integerDigitCount > 0 && integerDigitCount <= digitCount;
            int pointIndex = isPlain ? integerDigitCount : 1;
            if (pointIndex < digitCount) {
                start--;
                for (int i = start; i < start + pointIndex; i++) {
                    text[i] = text[i + 1];
                }
                text[start + pointIndex] = '.';
            }
            text[digitsEnd] = 'E';
            end = isPlain ? digitsEnd : Longs.format(integerDigitCount - 1, text, digitsEnd + 1);
        }
        if (Double.doubleToRawLongBits(value) < 0) {
            text[--start] = '-';
        }
        return view.wrap(text, start, end - start);
    }

    private void findShortestDigits(double magnitude) {
        double scaled = Math.rint(magnitude * SHORT_SCALE);
        if (magnitude < SHORT_LIMIT && scaled / SHORT_SCALE == magnitude) {
            digitsEnd = Longs.format((long) scaled, text, DIGITS_START);
            integerDigitCount = digitsEnd - DIGITS_START - SHORT_DECIMALS;
        } else if (magnitude < ONE_DIGIT_LIMIT
                && roundToOneDigit(magnitude).doubleValue() == magnitude) {
            BigDecimal rounded = roundToOneDigit(magnitude);
            digitsEnd = Longs.format(rounded.unscaledValue().longValue(), text, DIGITS_START);
            integerDigitCount = 1 - rounded.scale();
        } else {
            copyJavaDigits(magnitude);
        }
        while (text[digitsEnd - 1] == '0') {
            digitsEnd--;
        }
    }

    private static BigDecimal roundToOneDigit(double magnitude) {
        return new BigDecimal(magnitude).round(new MathContext(1));
    }

    private void copyJavaDigits(double magnitude) {
        javaText.setLength(0);
        javaText.append(magnitude);
        digitsEnd = DIGITS_START;
        int leadingZeroCount = 0;
        for (int i = 0; i < javaText.length(); i++) {
            char symbol = javaText.charAt(i);
            if (symbol == '.') {
                integerDigitCount = i;
            } else if (symbol == 'E') {
                integerDigitCount += Integer.parseInt(javaText, i + 1, javaText.length(), 10);
                break;
            } else if (symbol == '0' && digitsEnd == DIGITS_START) {
                leadingZeroCount++;
            } else {
                text[digitsEnd++] = (byte) symbol;
            }
        }
        integerDigitCount -= leadingZeroCount;
    }
}
