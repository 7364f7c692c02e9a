package dev.aerie.lua.library;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.Ascii;
import dev.aerie.lua.text.NumberParser;
import java.util.HexFormat;

/**
 * Implements {@code cjson.decode}. An instance serves one call. As in Lua CJSON, a NUL byte ends
 * the input.
 */
final class JsonDecoder {
    static final String ESCAPE_LETTERS = "\"\\/bfnrt";
    static final String ESCAPED_CHARACTERS = "\"\\/\b\f\n\r\t";

    private static final int UNICODE_ESCAPE_LENGTH = 6;

    private final LuaState lua;
    private final JsonLibrary settings;
    private final String json;
    private int position;

    /** The token expected at {@code position}, for error messages. */
    private String expected = "value";

    JsonDecoder(LuaState lua, JsonLibrary settings, String json) {
        this.lua = lua;
        this.settings = settings;
        this.json = json;
    }

    Object decode() {
        if (json.length() >= 2 && (json.charAt(0) == 0 || json.charAt(1) == 0)) {
            throw LuaError.atCurrentLevel("JSON parser does not support UTF-16 or UTF-32");
        }
        lua.reserveMemory(json.length());
        Object value = parseValue(0);
        if (peekAfterWhitespace() != 0) {
            throw createUnexpectedTokenError("the end");
        }
        return value;
    }

    private char charAt(int offset) {
        return offset < json.length() ? json.charAt(offset) : 0;
    }

    /** Skips whitespace, and returns the next character without consuming it. */
    private char peekAfterWhitespace() {
        char character = charAt(position);
        while (character == ' ' || character == '\n' || character == '\t' || character == '\r') {
            character = charAt(++position);
        }
        return character;
    }

    private boolean acceptChar(char expectation) {
        boolean found = peekAfterWhitespace() == expectation;
        position += found ? 1 : 0;
        return found;
    }

    private Object parseValue(int depth) {
        lua.chargeSteps(1);
        return switch (peekAfterWhitespace()) {
            case '{' -> parseObject(enterNested(depth));
            case '[' -> parseArray(enterNested(depth));
            case '}', ']', ':', ',', 0 -> throw createUnexpectedTokenError("value");
            default -> parseScalar();
        };
    }

    private int enterNested(int depth) {
        position++;
        if (depth >= Math.min(settings.decodeDepth.getValue(), StandardLibraries.MAX_NESTING)) {
            throw LuaError.atCurrentLevel(
                    "Found too many nested data structures ("
                            + (depth + 1)
                            + ") at character "
                            + position);
        }
        return depth + 1;
    }

    private LuaTable parseObject(int depth) {
        if (acceptChar('}')) {
            return new LuaTable();
        }
        var table = new LuaTable(0, 8);
        do {
            if (peekAfterWhitespace() != '"') {
                throw createUnexpectedTokenError("object key string");
            }
            String key = parseString("object key string");
            if (!acceptChar(':')) {
                throw createUnexpectedTokenError("colon");
            }
            table.set((Object) key, parseValue(depth));
        } while (acceptChar(','));
        if (!acceptChar('}')) {
            throw createUnexpectedTokenError("comma or object end");
        }
        return table;
    }

    private LuaTable parseArray(int depth) {
        boolean isEmpty = acceptChar(']');
        var table = isEmpty ? new LuaTable() : new LuaTable(4, 0);
        if (settings.marksArrays.getValue() == JsonLibrary.ON) {
            table.setMetatable(LuaTable.of(JsonLibrary.ARRAY_MARKER, true).freeze());
        }
        if (isEmpty) {
            return table;
        }
        do {
            table.append(parseValue(depth));
        } while (acceptChar(','));
        if (!acceptChar(']')) {
            throw createUnexpectedTokenError("comma or array end");
        }
        return table;
    }

    private Object parseScalar() {
        char first = charAt(position);
        if (first == '"') {
            return parseString(expected);
        }
        if (first == '-' || Ascii.isDigit(first)) {
            return parseNumber();
        }
        if (acceptKeyword("true")) {
            return true;
        }
        if (acceptKeyword("false")) {
            return false;
        }
        if (acceptKeyword("null")) {
            return Values.NULL_POINTER;
        }
        if (allowsInvalidNumbers() && isInvalidNumber()) {
            return parseNumber();
        }
        throw createSyntaxError(expected, "invalid token", position);
    }

    private boolean acceptKeyword(String keyword) {
        boolean found = json.startsWith(keyword, position);
        position += found ? keyword.length() : 0;
        return found;
    }

    private boolean allowsInvalidNumbers() {
        return settings.decodeInvalid.getValue() == JsonLibrary.ON;
    }

    private Object parseNumber() {
        int start = position;
        int end =
                allowsInvalidNumbers() || !isInvalidNumber()
                        ? NumberParser.findNumeralEnd(json, start)
                        : start;
        if (end == start) {
            throw createSyntaxError(expected, "invalid number", start);
        }
        position = end;
        return NumberParser.parseNumeral(json, start, end);
    }

    /**
     * Returns whether a numeral that {@code strtod} accepts but JSON forbids starts at {@code
     * position}.
     */
    private boolean isInvalidNumber() {
        int digitsStart = charAt(position) == '-' ? position + 1 : position;
        if (charAt(digitsStart) == '0') {
            return Ascii.isDigit(charAt(digitsStart + 1))
                    || Ascii.toLower(charAt(digitsStart + 1)) == 'x';
        }
        return charAt(position) == '+'
                || json.regionMatches(true, digitsStart, "inf", 0, 3)
                || json.regionMatches(true, digitsStart, "nan", 0, 3);
    }

    private String parseString(String expectation) {
        int start = ++position;
        ByteStringBuilder unescaped = null;
        while (true) {
            int end = start;
            char character = charAt(end);
            while (character != '"' && character != '\\' && character != 0) {
                character = charAt(++end);
            }
            if (character == 0) {
                throw createSyntaxError(expectation, "unexpected end of string", end);
            }
            if (character == '"') {
                position = end + 1;
                return unescaped == null
                        ? json.substring(start, end)
                        : unescaped.append(json, start, end).toString();
            }
            unescaped =
                    (unescaped == null ? new ByteStringBuilder(lua) : unescaped)
                            .append(json, start, end);
            start = parseEscape(end, unescaped, expectation);
        }
    }

    /**
     * Decodes the escape sequence at {@code backslash} into {@code out}, and returns its end
     * offset.
     */
    private int parseEscape(int backslash, ByteStringBuilder out, String expectation) {
        char letter = charAt(backslash + 1);
        if (letter != 'u') {
            int escapeIndex = ESCAPE_LETTERS.indexOf(letter);
            if (escapeIndex < 0) {
                throw createSyntaxError(expectation, "invalid escape code", backslash);
            }
            out.append(ESCAPED_CHARACTERS.charAt(escapeIndex));
            return backslash + 2;
        }
        int codePoint = parseCodeUnit(backslash);
        int end = backslash + UNICODE_ESCAPE_LENGTH;
        if (codePoint >= 0 && Character.isSurrogate((char) codePoint)) {
            int low = parseCodeUnit(end);
            boolean paired = low >= 0 && Character.isSurrogatePair((char) codePoint, (char) low);
            codePoint = paired ? Character.toCodePoint((char) codePoint, (char) low) : -1;
            end += UNICODE_ESCAPE_LENGTH;
        }
        if (codePoint < 0) {
            throw createSyntaxError(expectation, "invalid unicode escape code", backslash);
        }
        for (byte unit : Character.toString(codePoint).getBytes(UTF_8)) {
            out.append(unit);
        }
        return end;
    }

    /** Returns the code unit of the Unicode escape at {@code backslash}, or -1 if it is invalid. */
    private int parseCodeUnit(int backslash) {
        boolean valid = charAt(backslash) == '\\' && charAt(backslash + 1) == 'u';
        for (int i = 2; i < UNICODE_ESCAPE_LENGTH; i++) {
            valid &= HexFormat.isHexDigit(charAt(backslash + i));
        }
        return valid
                ? HexFormat.fromHexDigits(json, backslash + 2, backslash + UNICODE_ESCAPE_LENGTH)
                : -1;
    }

    /**
     * Creates the error for the token at {@code position}. If that token is malformed, scanning it
     * throws instead.
     */
    private LuaError createUnexpectedTokenError(String expectation) {
        expected = expectation;
        int start = position;
        String token =
                switch (charAt(position)) {
                    case '{' -> "T_OBJ_BEGIN";
                    case '}' -> "T_OBJ_END";
                    case '[' -> "T_ARR_BEGIN";
                    case ']' -> "T_ARR_END";
                    case ':' -> "T_COLON";
                    case ',' -> "T_COMMA";
                    case 0 -> "T_END";
                    default ->
                            switch (parseScalar()) {
                                case String _ -> "T_STRING";
                                case Double _ -> "T_NUMBER";
                                case Boolean _ -> "T_BOOLEAN";
                                default -> "T_NULL";
                            };
                };
        return createSyntaxError(expectation, token, start);
    }

    private static LuaError createSyntaxError(String expectation, String actual, int offset) {
        return LuaError.atCurrentLevel(
                "Expected "
                        + expectation
                        + " but found "
                        + actual
                        + " at character "
                        + (offset + 1));
    }
}
