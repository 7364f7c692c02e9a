package dev.aerie.lua.text;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses numbers as C's {@code strtod} and {@code strtoul} do. */
public final class NumberParser {
    /** A double represents every integer of up to this many digits exactly. */
    private static final int MAX_EXACT_DIGITS = 15;

    private NumberParser() {}

    /**
     * Parses {@code text}, ignoring surrounding whitespace; returns null if it is not a numeral.
     */
    public static @Nullable Double parse(String text) {
        int start = skipSpaces(text, 0);
        int end = findNumeralEnd(text, start);
        return end > start && isRestBlank(text, end) ? parseNumeral(text, start, end) : null;
    }

    /**
     * Parses {@code text} as an unsigned 64-bit integer in {@code base}; returns null if it is
     * invalid.
     */
    public static @Nullable Double parse(String text, int base) {
        int sign = skipSpaces(text, 0);
        int start = skipSign(text, sign);
        if (base == 16 && isHex(text, start)) {
            start += 2;
        }
        int end = skipDigits(text, start, base);
        if (end == start || !isRestBlank(text, end)) {
            return null;
        }
        try {
            long magnitude = Long.parseUnsignedLong(text, start, end, base);
            return unsignedToDouble(text.charAt(sign) == '-' ? -magnitude : magnitude);
        } catch (NumberFormatException _) {
            return unsignedToDouble(-1);
        }
    }

    /** Converts {@code bits}, as an unsigned 64-bit integer, to a double. */
    public static double unsignedToDouble(long bits) {
        return bits >= 0 ? (double) bits : 2 * (double) ((bits >>> 1) | (bits & 1));
    }

    /** Converts {@code number} to a 64-bit integer: signed if negative, and otherwise unsigned. */
    public static long toLongBits(double number) {
        return number >= 0x1p63 ? (long) (number - 0x1p63) | Long.MIN_VALUE : (long) number;
    }

    /**
     * Returns the end offset of the longest numeral at {@code start}, or {@code start} if there is
     * none.
     */
    public static int findNumeralEnd(String text, int start) {
        int unsignedStart = skipSign(text, start);
        int first = getLowerCaseAt(text, unsignedStart);
        if (first == 'i' || first == 'n') {
            int end = findNonFiniteEnd(text, unsignedStart);
            return end == unsignedStart ? start : end;
        }
        boolean hex = isHex(text, unsignedStart);
        int base = hex ? 16 : 10;
        int digits = hex ? unsignedStart + 2 : unsignedStart;
        int point = skipDigits(text, digits, base);
        int end = getLowerCaseAt(text, point) == '.' ? skipDigits(text, point + 1, base) : point;
        if (point == digits && end <= point + 1) {
            return hex ? unsignedStart + 1 : start;
        }
        if (getLowerCaseAt(text, end) == (hex ? 'p' : 'e')) {
            int exponent = skipSign(text, end + 1);
            int exponentEnd = skipDigits(text, exponent, 10);
            return exponentEnd > exponent ? exponentEnd : end;
        }
        return end;
    }

    /**
     * Parses the numeral from {@code start} to {@code end}, which {@link #findNumeralEnd} returned.
     */
    public static double parseNumeral(String text, int start, int end) {
        int unsignedStart = skipSign(text, start);
        double magnitude = parseMagnitude(text, unsignedStart, end);
        return text.charAt(start) == '-' ? -magnitude : magnitude;
    }

    private static double parseMagnitude(String text, int from, int to) {
        if (to - from <= MAX_EXACT_DIGITS) {
            long integerValue = 0;
            int offset = from;
            while (offset < to && Ascii.isDigit(text.charAt(offset))) {
                integerValue = 10 * integerValue + (text.charAt(offset++) - '0');
            }
            if (offset == to) {
                return (double) integerValue;
            }
        }
        if (Ascii.isLetter(text.charAt(from))) {
            return getLowerCaseAt(text, from) == 'i' ? Double.POSITIVE_INFINITY : Double.NaN;
        }
        if (isHex(text, from)) {
            String numeral = text.substring(from, to).toLowerCase(Locale.ROOT);
            return JavaDoubleParser.parseDouble(numeral.contains("p") ? numeral : numeral + "p0");
        }
        return JavaDoubleParser.parseDouble(text, from, to - from);
    }

    /**
     * Returns the end offset of {@code inf}, {@code infinity}, {@code nan} or {@code nan(payload)}.
     */
    private static int findNonFiniteEnd(String text, int from) {
        if (text.regionMatches(true, from, "nan(", 0, 4)) {
            int close = skipDigits(text, from + 4, Character.MAX_RADIX);
            return getLowerCaseAt(text, close) == ')' ? close + 1 : from + 3;
        }
        for (String keyword : List.of("infinity", "inf", "nan")) {
            if (text.regionMatches(true, from, keyword, 0, keyword.length())) {
                return from + keyword.length();
            }
        }
        return from;
    }

    private static boolean isRestBlank(String text, int from) {
        return getLowerCaseAt(text, skipSpaces(text, from)) == 0;
    }

    private static boolean isHex(String text, int offset) {
        return getLowerCaseAt(text, offset) == '0' && getLowerCaseAt(text, offset + 1) == 'x';
    }

    private static int skipSign(String text, int offset) {
        int character = getLowerCaseAt(text, offset);
        return character == '-' || character == '+' ? offset + 1 : offset;
    }

    private static int skipDigits(String text, int from, int base) {
        int offset = from;
        while (offset < text.length() && Ascii.getDigitValue(text.charAt(offset)) < base) {
            offset++;
        }
        return offset;
    }

    private static int skipSpaces(String text, int from) {
        int offset = from;
        while (offset < text.length() && Ascii.isSpace(text.charAt(offset))) {
            offset++;
        }
        return offset;
    }

    /** Returns NUL past the end of {@code text}, as in a C string. */
    private static int getLowerCaseAt(String text, int offset) {
        return offset < text.length() ? Ascii.toLower(text.charAt(offset)) : 0;
    }
}
