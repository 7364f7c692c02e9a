package dev.aerie.redis.api.bytes;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;

/** Floating-point numbers as Redis reads and prints them. */
public final class Doubles {
    /** The maximum length of a formatted double. */
    public static final int MAX_BYTES = 32;

    /** Whole numbers up to this size are printed with all their digits. */
    private static final double MAX_PLAIN_INTEGER = 0x1p62;

    private Doubles() {}

    /**
     * Parses all of {@code text} as a decimal, hexadecimal or infinite number. Returns NaN if it is
     * invalid, overflows or underflows.
     */
    public static double parse(Bytes text) {
        byte[] array = text.array();
        int from = text.offset();
        int to = from + text.length();
        boolean isHex = isHex(array, from, to);
        double number = isHex ? parseHex(array, from, to) : parseDecimal(array, from, to);
        boolean lost =
                number == 0
                        ? hasNonZeroDigit(array, from, to, isHex ? 'p' : 'e')
                        : Double.isInfinite(number)
                                && toLowerCase(array[skipSign(array, from)]) != 'i';
        return lost ? Double.NaN : number;
    }

    /**
     * Parses as Redis parses the bounds of a score range, or returns NaN. {@code text} ends at a
     * zero byte, and is zero if empty. Overflow gives infinity, underflow gives zero, and leading
     * whitespace is skipped.
     */
    public static double parseLeniently(Bytes text) {
        int zeroByte = text.indexOf('\0', 0);
        int from = text.offset();
        int to = from + (zeroByte < 0 ? text.length() : zeroByte);
        if (from == to) {
            return 0;
        }
        byte[] array = text.array();
        while (from < to && (array[from] == ' ' || (array[from] >= '\t' && array[from] <= '\r'))) {
            from++;
        }
        return isHex(array, from, to) ? parseHex(array, from, to) : parseDecimal(array, from, to);
    }

    private static double parseDecimal(byte[] text, int from, int to) {
        long integer = Longs.parse(text, from, to);
        if (integer != Longs.INVALID) {
            return (double) integer; // the usual score, rounded as its text would be
        }
        int start = from < to ? skipSign(text, from) : to;
        if (start == to) {
            return Double.NaN;
        }
        // Checking both ends keeps out what only Java allows: spaces, "NaN" and type suffixes.
        if (isDigitOrPoint(text[start]) && isDigitOrPoint(text[to - 1])) {
            return parseAsJava(text, from, to);
        }
        if (equalsIgnoringCase("inf", text, start, to)
                || equalsIgnoringCase("infinity", text, start, to)) {
            return text[from] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Double.NaN;
    }

    private static double parseHex(byte[] text, int from, int to) {
        var literal = new BytesBuilder().append(Bytes.of(text).slice(from, to));
        if (literal.indexOf('p', 0) < 0 && literal.indexOf('P', 0) < 0) {
            literal.append("p0"); // C may leave out the exponent, and Java may not
        }
        byte[] array = literal.array();
        int end = literal.length();
        return isDigitOrPoint(array[end - 1]) ? parseAsJava(array, 0, end) : Double.NaN;
    }

    private static double parseAsJava(byte[] text, int from, int to) {
        try {
            return JavaDoubleParser.parseDouble(text, from, to - from);
        } catch (NumberFormatException _) {
            return Double.NaN;
        }
    }

    private static boolean isHex(byte[] text, int from, int to) {
        return to - from > 2 && toLowerCase(text[skipSign(text, from) + 1]) == 'x';
    }

    private static int skipSign(byte[] text, int from) {
        return text[from] == '-' || text[from] == '+' ? from + 1 : from;
    }

    private static boolean hasNonZeroDigit(byte[] text, int from, int to, char exponentMark) {
        for (int i = from; i < to && toLowerCase(text[i]) != exponentMark; i++) {
            if (Character.digit(text[i], 16) > 0) {
                return true;
            }
        }
        return false;
    }

    private static boolean equalsIgnoringCase(String word, byte[] text, int from, int to) {
        boolean same = to - from == word.length();
        for (int i = 0; same && i < word.length(); i++) {
            same = toLowerCase(text[from + i]) == word.charAt(i);
        }
        return same;
    }

    private static boolean isDigitOrPoint(byte symbol) {
        return (symbol >= '0' && symbol <= '9') || symbol == '.';
    }

    /** The result is valid only for comparison with a lower-case letter. */
    private static int toLowerCase(byte letter) {
        return letter | 0x20;
    }

    /**
     * Writes {@code number} at {@code offset}, and returns the end offset. {@code target} must have
     * {@link #MAX_BYTES} free bytes.
     */
    public static int format(double number, byte[] target, int offset) {
        if (Double.isNaN(number)) {
            return writeText("nan", target, offset);
        }
        int at = Double.doubleToRawLongBits(number) < 0 ? writeText("-", target, offset) : offset;
        double size = Math.abs(number);
        if (size <= MAX_PLAIN_INTEGER && size == (long) size) {
            return Longs.format((long) size, target, at);
        }
        return Double.isInfinite(size)
                ? writeText("inf", target, at)
                : Grisu.format(size, target, at);
    }

    private static int writeText(String text, byte[] target, int offset) {
        for (int i = 0; i < text.length(); i++) {
            target[offset + i] = (byte) text.charAt(i);
        }
        return offset + text.length();
    }
}
