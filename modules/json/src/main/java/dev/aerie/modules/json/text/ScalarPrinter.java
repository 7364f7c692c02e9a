package dev.aerie.modules.json.text;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.document.Decimal;
import dev.aerie.modules.json.document.Encoding;
import dev.aerie.modules.json.document.PackedAscii;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.redis.api.bytes.Longs;
import java.util.Arrays;

/**
 * Prints encoded scalars as JSON text. Each method returns the offset after what it has printed.
 */
final class ScalarPrinter {
    /** No encoded byte is printed as more characters than this, with its value's separator. */
    static final int MAX_EXPANSION = 8;

    /**
     * A double is printed without an exponent if its point is within these limits of its first
     * digit.
     */
    private static final int MAX_POINT_POSITION = 16;

    private static final int MIN_POINT_POSITION = -4;

    private ScalarPrinter() {}

    /** Prints the inline scalar at {@code offset} of {@code bytes}, which ends at {@code end}. */
    static int print(byte[] bytes, int offset, int end, byte[] target, int at) {
        int tag = Encoding.getTag(bytes, offset);
        if (tag < Encoding.ESCAPED_STRING && !Encoding.isPacked(tag)) {
            int from = Encoding.getContentOffset(bytes, offset);
            target[at] = '"';
            Buffer.copyPadded(bytes, from, target, at + 1, end - from);
            target[at + 1 + end - from] = '"';
            return at + 2 + end - from;
        }
        if (tag >= Encoding.SMALL_INTEGER || (tag >= Encoding.INTEGER && tag < Encoding.DECIMAL)) {
            return Longs.format(Encoding.getLong(bytes, offset), target, at);
        }
        return printOther(bytes, offset, end, target, at);
    }

    private static int printOther(byte[] bytes, int offset, int end, byte[] target, int at) {
        int tag = Encoding.getTag(bytes, offset);
        if (tag < Encoding.ARRAY) {
            target[at] = '"';
            int from = offset + Encoding.HEADER_BYTES;
            int quote =
                    Encoding.isPacked(tag)
                            ? printPacked(bytes, from, end, target, at + 1)
                            : printEscaped(bytes, from, end, target, at + 1);
            target[quote] = '"';
            return quote + 1;
        }
        return switch (tag) {
            case Encoding.NULL -> printAscii("null", target, at);
            case Encoding.FALSE -> printAscii("false", target, at);
            case Encoding.TRUE -> printAscii("true", target, at);
            case Encoding.UNSIGNED ->
                    printAscii(Long.toUnsignedString(Encoding.getLong(bytes, offset)), target, at);
            case Encoding.DOUBLE ->
                    printDouble(
                            Double.longBitsToDouble(Encoding.getLong(bytes, offset)), target, at);
            default ->
                    printDecimal(
                            Encoding.getLong(bytes, offset),
                            Encoding.getExponent(bytes, offset),
                            target,
                            at);
        };
    }

    private static int printPacked(byte[] bytes, int from, int to, byte[] target, int at) {
        int end = PackedAscii.unpack(bytes, from, to, target, at);
        int special = Strings.findSpecialByte(target, at, end, false);
        if (special == end) {
            return end;
        }
        // The rest moves to the end of the reserved range, which its escaped form cannot reach.
        int restOffset = at + (to - from) * MAX_EXPANSION - (end - special);
        System.arraycopy(target, special, target, restOffset, end - special);
        return printEscaped(target, restOffset, restOffset + end - special, target, special);
    }

    /** Prints a range of a string's content. */
    static int printEscaped(byte[] bytes, int from, int to, byte[] target, int at) {
        int end = at;
        for (int offset = from; ; ) {
            int special = Strings.findSpecialByte(bytes, offset, to, false);
            System.arraycopy(bytes, offset, target, end, special - offset);
            end += special - offset;
            if (special == to) {
                return end;
            }
            int symbol = bytes[special];
            int index = "\"\\\b\f\n\r\t".indexOf(symbol);
            target[end++] = '\\';
            if (index >= 0) {
                target[end++] = (byte) "\"\\bfnrt".charAt(index);
            } else {
                end = printAscii("u00", target, end);
                target[end++] = (byte) Character.forDigit(symbol >> 4, 16);
                target[end++] = (byte) Character.forDigit(symbol & 15, 16);
            }
            offset = special + 1;
        }
    }

    private static int printDouble(double number, byte[] target, int at) {
        if (Double.compare(number, -0.0) == 0) {
            return printAscii("-0.0", target, at);
        }
        Decimal decimal = Decimal.of(number);
        return printDecimal(decimal.significand(), decimal.exponent(), target, at);
    }

    /**
     * Prints in RedisJSON's notation: {@code 12.0}, {@code 0.00012}, {@code 1.2e-7} or {@code
     * 1e16}.
     */
    private static int printDecimal(long significand, int exponent, byte[] target, int at) {
        int first = significand < 0 ? at + 1 : at;
        int end = Longs.format(significand, target, at);
        int pointPosition = end - first + exponent;
        if (pointPosition > MAX_POINT_POSITION || pointPosition < MIN_POINT_POSITION) {
            end = end - first > 1 ? insertPoint(target, first + 1, end) : end;
            target[end] = 'e';
            return Longs.format(pointPosition - 1L, target, end + 1);
        }
        if (exponent >= 0) {
            Arrays.fill(target, end, end + exponent + 1, (byte) '0');
            return insertPoint(target, end + exponent, end + exponent + 1);
        }
        if (pointPosition > 0) {
            return insertPoint(target, first + pointPosition, end);
        }
        int prefixLength = 2 - pointPosition;
        System.arraycopy(target, first, target, first + prefixLength, end - first);
        Arrays.fill(target, first, first + prefixLength, (byte) '0');
        target[first + 1] = '.';
        return end + prefixLength;
    }

    private static int insertPoint(byte[] target, int position, int end) {
        for (int i = end; i > position; i--) {
            target[i] = target[i - 1];
        }
        target[position] = '.';
        return end + 1;
    }

    private static int printAscii(String text, byte[] target, int at) {
        for (int i = 0; i < text.length(); i++) {
            target[at + i] = (byte) text.charAt(i);
        }
        return at + text.length();
    }
}
