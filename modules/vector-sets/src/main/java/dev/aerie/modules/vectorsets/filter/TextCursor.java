package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads what expressions and JSON have in common: whitespace, numbers and quoted strings. */
final class TextCursor {
    static final int END = -1;

    private static final int ESCAPE_DIGITS = 4;

    private final Bytes text;
    private int position;

    TextCursor(Bytes text) {
        this.text = text;
    }

    static boolean isDigit(int symbol) {
        return symbol >= '0' && symbol <= '9';
    }

    int getPosition() {
        return position;
    }

    /** Returns the byte at {@code distance} from the position, or {@link #END}. */
    int peek(int distance) {
        return distance < text.length() - position ? text.byteAt(position + distance) & 0xff : END;
    }

    /** Skips whitespace, and returns the next byte or {@link #END}. */
    int peekToken() {
        int symbol = peek(0);
        for (; symbol == ' ' || (symbol >= '\t' && symbol <= '\r'); symbol = peek(0)) {
            position++;
        }
        return symbol;
    }

    void skipByte() {
        position++;
    }

    /** Skips whitespace, and then the ASCII {@code word} if it follows. */
    boolean accept(String word) {
        var _ = peekToken();
        for (int i = 0; i < word.length(); i++) {
            if (peek(i) != word.charAt(i)) {
                return false;
            }
        }
        position += word.length();
        return true;
    }

    Bytes readWhile(IntPredicate isPart) {
        int start = position;
        while (position < text.length() && isPart.test(peek(0))) {
            position++;
        }
        return text.slice(start, position);
    }

    /** Reads a decimal number, or returns null if it is invalid. */
    @Nullable FilterValue readNumber() {
        int start = position;
        boolean allowsSign = true;
        for (int symbol = peek(0); ; symbol = peek(0)) {
            boolean isExponent = symbol == 'e' || symbol == 'E';
            if (!isDigit(symbol)
                    && symbol != '.'
                    && !isExponent
                    && !(allowsSign && (symbol == '-' || symbol == '+'))) {
                break;
            }
            allowsSign = isExponent;
            position++;
        }
        double number =
                position == start
                        ? Double.NaN
                        : Doubles.parseLeniently(text.slice(start, position));
        return Double.isNaN(number) ? null : new FilterValue.Numeric(number);
    }

    /**
     * Reads the string that starts with the next byte as its quote, or returns null if it has no
     * end.
     */
    @Nullable Bytes readString() {
        int quote = peek(0);
        int start = ++position;
        boolean hasEscapes = false;
        for (int symbol = peek(0); symbol != quote; symbol = peek(0)) {
            if (symbol == END) {
                return null;
            }
            hasEscapes |= symbol == '\\';
            position += symbol == '\\' && peek(1) != END ? 2 : 1;
        }
        Bytes content = text.slice(start, position++);
        return hasEscapes ? new TextCursor(content).unescape() : content;
    }

    /** Decodes JSON's escapes. A backslash before any other byte stands for that byte. */
    private Bytes unescape() {
        var decoded = new BytesBuilder();
        while (peek(0) != END) {
            if (isAtUnicodeEscape()) {
                var units = new StringBuilder();
                for (; isAtUnicodeEscape(); position += 2 + ESCAPE_DIGITS) {
                    units.append(
                            (char)
                                    HexFormat.fromHexDigits(
                                            text.slice(position + 2, position + 2 + ESCAPE_DIGITS)
                                                    .toLatin1()));
                }
                decoded.append(units.toString());
            } else if (peek(0) == '\\') {
                int index = "bfnrt".indexOf(peek(1));
                decoded.append((byte) (index < 0 ? peek(1) : "\b\f\n\r\t".charAt(index)));
                position += 2;
            } else {
                decoded.append(text.byteAt(position++));
            }
        }
        return decoded;
    }

    private boolean isAtUnicodeEscape() {
        return peek(0) == '\\'
                && peek(1) == 'u'
                && IntStream.range(2, 2 + ESCAPE_DIGITS)
                        .allMatch(i -> HexFormat.isHexDigit(peek(i)));
    }
}
