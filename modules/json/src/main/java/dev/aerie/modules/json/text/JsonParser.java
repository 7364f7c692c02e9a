package dev.aerie.modules.json.text;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.document.Decimal;
import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.math.BigInteger;

/** Parses JSON text (RFC 8259) without recursion or allocation. Its error texts are RedisJSON's. */
public final class JsonParser implements IncrementalParser {
    public static final String INVALID_UTF8 = "Couldn't parse as UTF-8 string";

    private static final int INCOMPLETE = -1;
    private static final int MAX_LONG_DIGITS = 18;
    private static final int MAX_EXPONENT = 100_000_000;
    private static final Bytes BYTE_ORDER_MARK = Bytes.of("\uFEFF");

    /** What the next token must be. */
    private enum State {
        VALUE,
        FIRST_ELEMENT,
        NEXT_ELEMENT,
        FIRST_NAME,
        NEXT_NAME,
        COLON,
        SEPARATOR
    }

    private final DocumentBuilder builder;
    private final Buffer unescaped = new Buffer();
    private final BytesView view = new BytesView();
    private State savedState = State.VALUE;
    private byte[] text = new byte[0];
    private int start;
    private int end;
    private boolean isLast;

    public JsonParser(DocumentBuilder builder) {
        this.builder = builder;
    }

    /** Parses all of {@code json} as one more top-level value of the builder. */
    public void parse(Bytes json) {
        savedState = State.VALUE;
        parse(json.array(), json.offset(), json.offset() + json.length(), true);
    }

    @Override
    public int parse(byte[] input, int from, int to, boolean isLast) {
        text = input;
        start = from;
        end = to;
        this.isLast = isLast;
        try {
            return parseTokens();
        } finally {
            text = view.wrapFrom(Bytes.EMPTY, 0).array(); // a large request must not stay reachable
            unescaped.clear();
        }
    }

    private int parseTokens() {
        byte[] input = text;
        int to = end;
        State state = savedState;
        int offset = start;
        while (offset < to) {
            int symbol = input[offset];
            int next = offset + 1;
            if (symbol == ' '
                    || (symbol < ' ' && (symbol == '\n' || symbol == '\r' || symbol == '\t'))) {
                offset = next;
                continue;
            }
            State nextState = State.SEPARATOR;
            if (state == State.SEPARATOR) {
                nextState = parseSeparator(symbol, offset);
            } else if (state == State.COLON) {
                check(symbol == ':', "expected `:`", offset);
                nextState = State.VALUE;
            } else if (state == State.FIRST_NAME || state == State.NEXT_NAME) {
                if (symbol == '"') {
                    next = parseString(next);
                    nextState = State.COLON;
                    if (next != INCOMPLETE && next < to && input[next] == ':') {
                        next++;
                        nextState = State.VALUE;
                    }
                } else {
                    check(symbol == '}', "key must be a string", offset);
                    check(state == State.FIRST_NAME, "trailing comma", offset);
                    builder.endContainer();
                }
            } else if (symbol == '"') {
                next = parseString(next);
            } else if (symbol == '{' || symbol == '[') {
                check(builder.tryBeginContainer(symbol == '{'), "recursion limit exceeded", offset);
                nextState = symbol == '{' ? State.FIRST_NAME : State.FIRST_ELEMENT;
            } else if (symbol == ']' && state != State.VALUE) {
                check(state == State.FIRST_ELEMENT, "trailing comma", offset);
                builder.endContainer();
            } else {
                next =
                        symbol == '-' || isDigit(symbol)
                                ? parseNumber(offset)
                                : parseKeyword(offset);
            }
            if (next == INCOMPLETE) {
                break;
            }
            // Taking a comma here saves an iteration for most values.
            if (nextState == State.SEPARATOR && next < to && input[next] == ',') {
                nextState = parseSeparator(',', next++);
            }
            offset = next;
            state = nextState;
        }
        savedState = state;
        if (isLast && (state != State.SEPARATOR || builder.getDepth() > 0)) {
            boolean needsValue =
                    state == State.VALUE || state == State.NEXT_ELEMENT || state == State.NEXT_NAME;
            return handleEnd(
                    needsValue ? "a value" : builder.isInObject() ? "an object" : "a list");
        }
        return offset;
    }

    private State parseSeparator(int symbol, int offset) {
        check(builder.getDepth() > 0, "trailing characters", offset);
        boolean isInObject = builder.isInObject();
        if (symbol == ',') {
            return isInObject ? State.NEXT_NAME : State.NEXT_ELEMENT;
        }
        check(
                symbol == (isInObject ? '}' : ']'),
                isInObject ? "expected `,` or `}`" : "expected `,` or `]`",
                offset);
        builder.endContainer();
        return State.SEPARATOR;
    }

    private int parseKeyword(int offset) {
        String keyword =
                switch (text[offset]) {
                    case 't' -> "true";
                    case 'f' -> "false";
                    case 'n' -> "null";
                    default -> throw createError("expected value", offset);
                };
        for (int i = 1; i < keyword.length(); i++) {
            if (offset + i == end) {
                return handleEnd("a value");
            }
            check(text[offset + i] == keyword.charAt(i), "expected ident", offset + i);
        }
        if (text[offset] == 'n') {
            builder.addNull();
        } else {
            builder.addBoolean(text[offset] == 't');
        }
        return offset + keyword.length();
    }

    /** {@code from} is the offset after the opening quote. */
    private int parseString(int from) {
        int offset = Strings.findSpecialByte(text, from, end, true);
        if (offset < end && text[offset] == '"') {
            builder.addString(text, from, offset - from, true);
            return offset + 1;
        }
        return parseSpecialString(from);
    }

    /** Parses a string with escapes or non-ASCII characters. */
    private int parseSpecialString(int from) {
        unescaped.setLength(0);
        for (int runStart = from; runStart != INCOMPLETE; ) {
            int offset = Strings.findSpecialByte(text, runStart, end, false);
            if (offset == end) {
                return handleEnd("a string");
            }
            check(Strings.isValidUtf8(text, runStart, offset), INVALID_UTF8, offset);
            if (text[offset] == '"' && runStart == from) {
                builder.addString(text, from, offset - from, true);
                return offset + 1;
            }
            unescaped.append(text, runStart, offset - runStart);
            if (text[offset] == '"') {
                builder.addString(unescaped);
                return offset + 1;
            }
            check(
                    text[offset] == '\\',
                    "control character (\\u0000-\\u001F) found while parsing a string",
                    offset);
            runStart = parseEscape(offset + 1);
        }
        return INCOMPLETE;
    }

    /** {@code offset} is the one after the backslash. */
    private int parseEscape(int offset) {
        if (offset == end) {
            return handleEnd("a string");
        }
        if (text[offset] != 'u') {
            int index = "\"\\/bfnrt".indexOf(text[offset]);
            check(index >= 0, "invalid escape", offset);
            unescaped.append("\"\\/\b\f\n\r\t".charAt(index));
            return offset + 1;
        }
        int next = offset + 5;
        if (next > end) {
            return handleEnd("a string");
        }
        int codePoint = parseCodeUnit(offset + 1);
        check(
                !Character.isLowSurrogate((char) codePoint),
                "lone leading surrogate in hex escape",
                next - 1);
        if (Character.isHighSurrogate((char) codePoint)) {
            check(next >= end || text[next] == '\\', "unexpected end of hex escape", next);
            check(
                    next + 1 >= end || text[next + 1] == 'u',
                    "unexpected end of hex escape",
                    next + 1);
            next += 6;
            if (next > end) {
                return handleEnd("a string");
            }
            char low = parseCodeUnit(next - 4);
            check(Character.isLowSurrogate(low), "lone leading surrogate in hex escape", next - 1);
            codePoint = Character.toCodePoint((char) codePoint, low);
        }
        unescaped.append(Bytes.of(Character.toString(codePoint)));
        return next;
    }

    private char parseCodeUnit(int offset) {
        int unit = 0;
        for (int i = offset; i < offset + 4; i++) {
            int digit = Character.digit(text[i], 16);
            check(digit >= 0, "invalid escape", offset + 3);
            unit = unit * 16 + digit;
        }
        return (char) unit;
    }

    private int parseNumber(int from) {
        byte[] input = text;
        int to = end;
        boolean isNegative = input[from] == '-';
        int firstDigit = isNegative ? from + 1 : from;
        int offset = firstDigit;
        long significand = 0; // it overflows only where it is not used
        for (; offset < to && isDigit(input[offset]); offset++) {
            significand = significand * 10 + input[offset] - '0';
        }
        if (isCutShort(firstDigit, offset)) {
            return INCOMPLETE;
        }
        int digitCount = offset - firstDigit;
        check(digitCount == 1 || input[firstDigit] != '0', "invalid number", firstDigit + 1);
        if (offset < to && (input[offset] == '.' || (input[offset] | 0x20) == 'e')) {
            return parseFraction(
                    from, offset, significand, input[firstDigit] == '0' ? 0 : digitCount);
        }
        if (digitCount <= MAX_LONG_DIGITS && (significand != 0 || !isNegative)) {
            builder.addInteger(isNegative ? -significand : significand);
        } else {
            addLongInteger(from, offset);
        }
        return offset;
    }

    /** Adds an integer that may be outside the range of {@code long}, or -0. */
    private void addLongInteger(int from, int to) {
        BigInteger number =
                to - from > Longs.MAX_BYTES
                        ? BigInteger.ZERO
                        : new BigInteger(view.wrap(text, from, to - from).toString());
        if (number.signum() > 0 && number.bitLength() <= Long.SIZE) {
            builder.addUnsigned(number.longValue());
        } else if (number.signum() < 0 && number.bitLength() < Long.SIZE) {
            builder.addInteger(number.longValue());
        } else {
            addDouble(from, to);
        }
    }

    /**
     * Continues a number after its integer part, which has {@code integerDigits} significant
     * digits.
     */
    private int parseFraction(int from, int integerEnd, long integerPart, int integerDigits) {
        byte[] input = text;
        int offset = integerEnd;
        long significand = integerPart;
        int digitCount = integerDigits;
        int exponent = 0;
        if (input[offset] == '.') {
            for (offset++; offset < end && isDigit(input[offset]); offset++) {
                significand = significand * 10 + input[offset] - '0';
                digitCount += digitCount > 0 || significand != 0 ? 1 : 0;
            }
            if (isCutShort(integerEnd + 1, offset)) {
                return INCOMPLETE;
            }
            exponent = integerEnd + 1 - offset;
        }
        if (offset < end && (input[offset] | 0x20) == 'e') {
            int sign = ++offset < end ? input[offset] : 0;
            int firstDigit = sign == '-' || sign == '+' ? offset + 1 : offset;
            int magnitude = 0;
            for (offset = firstDigit; offset < end && isDigit(input[offset]); offset++) {
                magnitude = Math.min(magnitude * 10 + input[offset] - '0', MAX_EXPONENT);
            }
            if (isCutShort(firstDigit, offset)) {
                return INCOMPLETE;
            }
            exponent += sign == '-' ? -magnitude : magnitude;
            digitCount = magnitude == MAX_EXPONENT ? Integer.MAX_VALUE : digitCount;
        }
        for (; significand != 0 && significand % 10 == 0; significand /= 10) {
            exponent++;
        }
        boolean isNegative = input[from] == '-';
        if (digitCount == 0 && !isNegative) {
            builder.addDecimal(0, 0);
        } else if (digitCount > 0
                && digitCount <= MAX_LONG_DIGITS
                && Decimal.isStorable(significand, exponent)) {
            builder.addDecimal(isNegative ? -significand : significand, exponent);
        } else {
            addDouble(from, offset);
        }
        return offset;
    }

    private void addDouble(int from, int to) {
        double number = Doubles.parseLeniently(view.wrap(text, from, to - from));
        check(Double.isFinite(number), "number out of range", to - 1);
        builder.addDouble(number);
    }

    /**
     * Returns whether a run of digits may continue in the next piece, and throws if it is empty.
     */
    private boolean isCutShort(int from, int to) {
        if (to == end && (!isLast || from == to)) {
            return handleEnd("a value") == INCOMPLETE;
        }
        check(from < to, "invalid number", to);
        return false;
    }

    private static boolean isDigit(int symbol) {
        return symbol >= '0' && symbol <= '9';
    }

    /** Returns {@link #INCOMPLETE} if more input follows, and otherwise throws. */
    private int handleEnd(String construct) {
        if (isLast) {
            throw createError("EOF while parsing " + construct, end - 1);
        }
        return INCOMPLETE;
    }

    private void check(boolean condition, String message, int offset) {
        if (!condition) {
            throw createError(message, offset);
        }
    }

    private CommandException createError(String message, int offset) {
        if (!Strings.isValidUtf8(text, start, end) && isLast) {
            return new CommandException(INVALID_UTF8);
        }
        int line = 1;
        int column = 0;
        for (int i = start; i <= offset; i++) {
            line += text[i] == '\n' ? 1 : 0;
            column = text[i] == '\n' ? 0 : column + 1;
        }
        boolean hasMark =
                view.wrap(text, start, Math.min(end - start, BYTE_ORDER_MARK.length()))
                        .equals(BYTE_ORDER_MARK);
        return new CommandException(
                message
                        + " at line "
                        + line
                        + " column "
                        + column
                        + (hasMark ? ", which is a byte-order mark" : ""));
    }
}
