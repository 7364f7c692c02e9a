package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.Ascii;
import dev.aerie.lua.text.CStrings;
import dev.aerie.lua.text.NumberFormatter;
import dev.aerie.lua.text.NumberParser;
import java.util.Locale;

/** Implements {@code string.format}. An instance serves one call. */
final class StringFormatter {
    private static final String FLAGS = "-+ #0";
    private static final int UNSET = -1;

    /**
     * Without a precision, a string of at least this length is copied verbatim, including NUL
     * bytes.
     */
    private static final int LONG_STRING_LENGTH = 100;

    private final Arguments arguments;
    private final String format;
    private final ByteStringBuilder out;
    private int position;
    private int argumentIndex = 1;
    private String flags = "";
    private int width;
    private int precision;

    StringFormatter(LuaState lua, Arguments arguments) {
        this.arguments = arguments;
        format = arguments.checkString(1);
        out = new ByteStringBuilder(lua);
    }

    String formatAll() {
        for (int percent; (percent = format.indexOf('%', position)) >= 0; ) {
            out.append(format, position, percent);
            position = percent + 1;
            if (peek() == '%') {
                out.append('%');
                position++;
            } else {
                formatConversion();
            }
        }
        return out.append(format, position, format.length()).toString();
    }

    private char peek() {
        return position < format.length() ? format.charAt(position) : 0;
    }

    private void formatConversion() {
        if (++argumentIndex > arguments.getCount()) {
            throw LuaError.badArgument(argumentIndex, "no value");
        }
        parseModifiers();
        char conversion = peek();
        position++;
        switch (conversion) {
            case 'd', 'i' -> appendSigned(arguments.checkLong(argumentIndex));
            case 'o', 'u', 'x', 'X' ->
                    appendUnsigned(
                            NumberParser.toLongBits(arguments.checkNumber(argumentIndex)),
                            conversion);
            case 'e', 'E', 'f', 'g', 'G' ->
                    appendFloat(arguments.checkNumber(argumentIndex), conversion);
            case 'c' ->
                    out.append(
                            CStrings.truncateAtNul(
                                    padToWidth(
                                            "",
                                            String.valueOf(
                                                    (char)
                                                            (arguments.checkInt(argumentIndex)
                                                                    & 0xFF)),
                                            false)));
            case 's' -> appendString(arguments.checkString(argumentIndex));
            case 'q' -> appendQuoted(arguments.checkString(argumentIndex));
            default ->
                    throw LuaError.atCurrentLevel(
                            "invalid option '%"
                                    + (conversion == 0 ? "" : conversion)
                                    + "' to 'format'");
        }
    }

    private void parseModifiers() {
        int start = position;
        while (FLAGS.indexOf(peek()) >= 0) {
            position++;
        }
        flags = format.substring(start, position);
        if (flags.length() > FLAGS.length()) {
            throw LuaError.atCurrentLevel("invalid format (repeated flags)");
        }
        width = parseSize();
        precision = UNSET;
        if (peek() == '.') {
            position++;
            precision = parseSize();
        }
    }

    private int parseSize() {
        int size = 0;
        for (int digits = 0; Ascii.isDigit(peek()); digits++, position++) {
            if (digits == 2) {
                throw LuaError.atCurrentLevel("invalid format (width or precision too long)");
            }
            size = 10 * size + (peek() - '0');
        }
        return size;
    }

    private boolean hasFlag(char flag) {
        return flags.indexOf(flag) >= 0;
    }

    private String getSignPrefix(boolean negative) {
        return negative ? "-" : hasFlag('+') ? "+" : hasFlag(' ') ? " " : "";
    }

    private void appendSigned(long number) {
        String digits = applyPrecision(Long.toUnsignedString(Math.abs(number)));
        out.append(padToWidth(getSignPrefix(number < 0), digits, precision == UNSET));
    }

    private void appendUnsigned(long bits, char conversion) {
        String digits =
                applyPrecision(
                        Long.toUnsignedString(
                                bits, conversion == 'o' ? 8 : conversion == 'u' ? 10 : 16));
        String prefix = "";
        if (hasFlag('#') && conversion == 'o' && !digits.startsWith("0")) {
            digits = "0" + digits;
        } else if (hasFlag('#') && Ascii.toLower(conversion) == 'x' && bits != 0) {
            prefix = "0x";
        }
        out.append(applyLetterCase(conversion, padToWidth(prefix, digits, precision == UNSET)));
    }

    private String applyPrecision(String digits) {
        if (precision == 0 && digits.equals("0")) {
            return "";
        }
        return precision > digits.length()
                ? "0".repeat(precision - digits.length()) + digits
                : digits;
    }

    private void appendFloat(double number, char conversion) {
        double size = Math.abs(number);
        int digits = precision == UNSET ? 6 : precision;
        boolean finite = Double.isFinite(number);
        String body =
                !finite
                        ? NumberFormatter.formatNonFinite(number)
                        : switch (conversion) {
                            case 'f' -> NumberFormatter.formatFixed(size, digits, hasFlag('#'));
                            case 'e', 'E' ->
                                    NumberFormatter.formatScientific(size, digits, hasFlag('#'));
                            default ->
                                    NumberFormatter.formatGeneral(
                                            size, Math.max(1, digits), hasFlag('#'));
                        };
        out.append(
                applyLetterCase(
                        conversion,
                        padToWidth(
                                getSignPrefix(NumberFormatter.hasSignBit(number)), body, finite)));
    }

    private static String applyLetterCase(char conversion, String text) {
        return Ascii.isUpper(conversion) ? text.toUpperCase(Locale.ROOT) : text;
    }

    private void appendString(String text) {
        if (precision == UNSET && text.length() >= LONG_STRING_LENGTH) {
            out.append(text);
            return;
        }
        String truncated =
                precision == UNSET ? text : text.substring(0, Math.min(precision, text.length()));
        out.append(padToWidth("", CStrings.truncateAtNul(truncated), false));
    }

    private String padToWidth(String prefix, String body, boolean mayUseZeros) {
        int paddingLength = width - prefix.length() - body.length();
        if (paddingLength <= 0) {
            return prefix.concat(body);
        }
        if (hasFlag('-')) {
            return prefix + body + " ".repeat(paddingLength);
        }
        return mayUseZeros && hasFlag('0')
                ? prefix + "0".repeat(paddingLength) + body
                : " ".repeat(paddingLength) + prefix + body;
    }

    private void appendQuoted(String text) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            switch (character) {
                case '"', '\\', '\n' -> out.append('\\').append(character);
                case '\r' -> out.append("\\r");
                case 0 -> out.append("\\000");
                default -> out.append(character);
            }
        }
        out.append('"');
    }
}
