package dev.aerie.lua.text;

/** Character classification, as in C's "C" locale. */
public final class Ascii {
    private Ascii() {}

    public static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    public static boolean isLower(int character) {
        return character >= 'a' && character <= 'z';
    }

    public static boolean isUpper(int character) {
        return character >= 'A' && character <= 'Z';
    }

    public static boolean isLetter(int character) {
        return isLower(character) || isUpper(character);
    }

    public static boolean isSpace(int character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    public static int toLower(int character) {
        return isUpper(character) ? character + ('a' - 'A') : character;
    }

    public static int toUpper(int character) {
        return isLower(character) ? character - ('a' - 'A') : character;
    }

    /**
     * Returns the value of a digit in bases up to 36, or {@link Integer#MAX_VALUE} for a non-digit.
     */
    public static int getDigitValue(int character) {
        return isDigit(character)
                ? character - '0'
                : isLetter(character) ? toLower(character) - 'a' + 10 : Integer.MAX_VALUE;
    }
}
