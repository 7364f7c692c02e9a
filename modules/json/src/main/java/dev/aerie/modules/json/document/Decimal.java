package dev.aerie.modules.json.document;

/** The number {@code significand} times ten to the {@code exponent}. */
public record Decimal(long significand, int exponent) {
    /** Every decimal of at most 15 digits is the shortest form of the nearest double. */
    private static final long SIGNIFICAND_LIMIT = 1_000_000_000_000_000L;

    /** The powers of ten that a double holds exactly. */
    private static final double[] POWERS_OF_TEN = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22
    };

    /** Returns the shortest decimal that reads back as the finite {@code number}. */
    public static Decimal of(double number) {
        String text = Double.toString(Math.abs(number));
        int exponentMark = text.indexOf('E');
        int end = exponentMark < 0 ? text.length() : exponentMark;
        int point = text.indexOf('.');
        int exponent =
                point
                        + 1
                        - end
                        + (exponentMark < 0
                                ? 0
                                : Integer.parseInt(text, end + 1, text.length(), 10));
        long significand = 0;
        for (int i = 0; i < end; i++) {
            significand = i == point ? significand : significand * 10 + text.charAt(i) - '0';
        }
        // Java prints two digits where one would do, as in 4.9E-324.
        if (exponent < -320
                && significand < 100
                && toDouble((significand + 5) / 10, exponent + 1) == Math.abs(number)) {
            significand = (significand + 5) / 10 * 10;
        }
        for (; significand != 0 && significand % 10 == 0; significand /= 10) {
            exponent++;
        }
        return new Decimal(
                number < 0 ? -significand : significand, significand == 0 ? 0 : exponent);
    }

    /** Returns whether the decimal form of {@link Encoding} holds the number. */
    public static boolean isStorable(long significand, int exponent) {
        return Math.abs(significand) < SIGNIFICAND_LIMIT && exponent == (byte) exponent;
    }

    /** Returns the nearest double. {@code significand} is below {@link #SIGNIFICAND_LIMIT}. */
    static double toDouble(long significand, int exponent) {
        if (Math.abs(exponent) >= POWERS_OF_TEN.length) {
            return Double.parseDouble(significand + "e" + exponent);
        }
        // Both operands are exact, so the result is rounded once.
        return exponent < 0
                ? (double) significand / POWERS_OF_TEN[-exponent]
                : (double) significand * POWERS_OF_TEN[exponent];
    }
}
