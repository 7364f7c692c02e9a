package dev.aerie.redis.api.bytes;

/** Decimal integers in Redis's canonical form: no plus sign, spaces or leading zeros. */
public final class Longs {
    /** The length of the longest integer. */
    public static final int MAX_BYTES = 20;

    /**
     * The result of {@link #parse} for invalid text. It is also a valid integer; {@link
     * #isValid(Bytes, long)} distinguishes the two.
     */
    public static final long INVALID = Long.MIN_VALUE;

    private static final Bytes MIN_VALUE_TEXT = Bytes.of(Long.toString(Long.MIN_VALUE));

    private static final long[] POWERS_OF_TEN = new long[MAX_BYTES - 1];

    /** The two digits of each number below 100. */
    private static final byte[] DIGIT_PAIRS = new byte[200];

    static {
        for (int i = 0; i < POWERS_OF_TEN.length; i++) {
            POWERS_OF_TEN[i] = Math.powExact(10L, i);
        }
        for (int i = 0; i < 100; i++) {
            DIGIT_PAIRS[2 * i] = (byte) ('0' + i / 10);
            DIGIT_PAIRS[2 * i + 1] = (byte) ('0' + i % 10);
        }
    }

    private Longs() {}

    public static long parse(Bytes text) {
        return parse(text.array(), text.offset(), text.offset() + text.length());
    }

    /** The integer between the two positions, or {@link #INVALID}. */
    public static long parse(byte[] text, int from, int to) {
        boolean negative = from < to && text[from] == '-';
        int start = negative ? from + 1 : from;
        int digits = to - start;
        if (digits < 1 || digits >= MAX_BYTES || (text[start] == '0' && to - from > 1)) {
            return INVALID;
        }
        long magnitude = 0; // nineteen digits cannot wrap past the sign bit
        for (int i = start; i < to; i++) {
            int digit = text[i] - '0';
            if (digit < 0 || digit > 9) {
                return INVALID;
            }
            magnitude = magnitude * 10 + digit;
        }
        if (magnitude < 0) {
            return INVALID;
        }
        return negative ? -magnitude : magnitude;
    }

    /** Whether {@code parsed}, which {@link #parse} gave for {@code text}, is its value. */
    public static boolean isValid(Bytes text, long parsed) {
        return parsed != INVALID || text.equals(MIN_VALUE_TEXT);
    }

    public static boolean isValid(Bytes text) {
        return isValid(text, parse(text));
    }

    /** Writes the number at {@code offset}, and returns the position after it. */
    public static int format(long number, byte[] target, int offset) {
        int end = offset + length(number);
        int at = end;
        long rest = number > 0 ? -number : number; // the negative range holds every magnitude
        for (; rest <= -100; at -= 2) {
            long quotient = rest / 100;
            int pair = 2 * (int) (quotient * 100 - rest);
            target[at - 2] = DIGIT_PAIRS[pair];
            target[at - 1] = DIGIT_PAIRS[pair + 1];
            rest = quotient;
        }
        target[at - 1] = DIGIT_PAIRS[1 - 2 * (int) rest];
        if (rest <= -10) {
            target[at - 2] = DIGIT_PAIRS[-2 * (int) rest];
        }
        if (number < 0) {
            target[offset] = '-';
        }
        return end;
    }

    /** How many bytes {@link #format} writes. */
    public static int length(long number) {
        if (number < 0) {
            return number == Long.MIN_VALUE ? MAX_BYTES : 1 + length(-number);
        }
        // 1233 / 4096 is just above log10(2), so this is the digit count or one less.
        int estimate = ((Long.SIZE - Long.numberOfLeadingZeros(number | 1)) * 1233) >>> 12;
        return (number | 1) >= POWERS_OF_TEN[estimate] ? estimate + 1 : estimate;
    }
}
