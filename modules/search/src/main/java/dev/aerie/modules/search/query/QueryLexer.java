package dev.aerie.modules.search.query;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.Tokenizer;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import org.jspecify.annotations.Nullable;

/** Splits a query into tokens. As in Redis, punctuation without a meaning separates them. */
final class QueryLexer {
    /** A parameter can be used many times, and each use is copied or hashed. */
    private static final long MAX_VALUE_BYTES = 32 << 20;

    private final Bytes query;
    private final QueryOptions options;
    private final boolean isLegacy;
    private int position;
    private TokenKind kind = TokenKind.END;
    private int tokenOffset;
    private long valueBytes;

    /** The text of the last token that has one, with its escapes. */
    private Bytes rawText = Bytes.EMPTY;

    private boolean isParameter;

    QueryLexer(Bytes query, QueryOptions options) {
        this.query = query;
        this.options = options;
        isLegacy = options.getDialect() == 1;
        advance();
    }

    TokenKind getKind() {
        return kind;
    }

    int getOffset() {
        return tokenOffset;
    }

    /** Returns the token's text without escapes. For a parameter it is the name. */
    Bytes getText() {
        if (rawText.indexOf('\\', 0) < 0) {
            return rawText;
        }
        var text = new BytesBuilder();
        for (int i = 0; i < rawText.length(); i++) {
            boolean isEscape =
                    rawText.byteAt(i) == '\\'
                            && i + 1 < rawText.length()
                            && isEscapable(rawText.byteAt(i + 1));
            text.append(rawText.byteAt(isEscape ? ++i : i));
        }
        return text;
    }

    Bytes getRawText() {
        return rawText;
    }

    /** Returns whether the token is a parameter, or a pattern whose text is one. */
    boolean isParameter() {
        return isParameter;
    }

    /** Returns whether the token is a word, a number, a quoted string or a parameter. */
    boolean isAtValue() {
        return kind == TokenKind.WORD
                || kind == TokenKind.NUMBER
                || kind == TokenKind.QUOTED
                || kind == TokenKind.PARAMETER;
    }

    /** Returns whether {@code symbol} is the next character after the token and any spaces. */
    boolean isFollowedBy(char symbol) {
        while (Character.isWhitespace(getByte(position))) {
            position++;
        }
        return getByte(position) == symbol;
    }

    /** Consumes the token, and returns its text or its parameter's value. */
    Bytes takeValue() {
        if (isParameter && isLegacy) {
            throw createSyntaxError();
        }
        Bytes value =
                isParameter
                        ? options.getParameter(getText())
                        : kind == TokenKind.WILDCARD ? rawText : getText();
        valueBytes += value.length();
        if (valueBytes > MAX_VALUE_BYTES) {
            throw SearchError.LIMIT_OVER.create(
                    "Query is longer than " + MAX_VALUE_BYTES + " bytes with its parameters");
        }
        advance();
        return value;
    }

    /** As {@link #takeValue}, where nothing but a value is valid. */
    Bytes expectValue() {
        if (!isAtValue()) {
            throw createSyntaxError();
        }
        return takeValue();
    }

    /** Consumes a token of the {@code expected} kind, and returns its text. */
    Bytes expect(TokenKind expected) {
        if (kind != expected) {
            throw createSyntaxError();
        }
        Bytes text = getText();
        advance();
        return text;
    }

    boolean accept(TokenKind expected) {
        boolean isMatch = kind == expected;
        if (isMatch) {
            advance();
        }
        return isMatch;
    }

    CommandException createSyntaxError() {
        return createError("Syntax error", tokenOffset, rawText);
    }

    static CommandException createError(String message, int offset, Bytes near) {
        return SearchError.SYNTAX.create(
                "%s at offset %s near %.128s".formatted(message, offset, near.toLatin1()));
    }

    void advance() {
        boolean followsField = kind == TokenKind.FIELD;
        isParameter = false;
        while (position < query.length()) {
            int start = position;
            TokenKind found =
                    followsField && !isLegacy && readComparison()
                            ? TokenKind.COMPARISON
                            : readToken();
            if (found != null) {
                kind = found;
                tokenOffset = start;
                return;
            }
        }
        kind = TokenKind.END;
    }

    private boolean readComparison() {
        int symbol = getByte(position);
        boolean hasEquals = getByte(position + 1) == '=';
        if (symbol != '<' && symbol != '>' && !(hasEquals && (symbol == '=' || symbol == '!'))) {
            return false;
        }
        rawText = query.slice(position, position + (hasEquals ? 2 : 1));
        position += rawText.length();
        return true;
    }

    /** Reads a token, or skips a separator and returns null. */
    private @Nullable TokenKind readToken() {
        int symbol = getByte(position);
        int quoteEnd = symbol == 'w' && !isLegacy ? findQuoteEnd(position + 1) : -1;
        if (quoteEnd > 0) {
            isParameter = getByte(position + 2) == '$' && findWordEnd(position + 3) == quoteEnd - 1;
            rawText = query.slice(position + (isParameter ? 3 : 2), quoteEnd - 1);
            position = quoteEnd;
            return TokenKind.WILDCARD;
        }
        if (symbol == '@' && findWordEnd(position + 1) > position + 1) {
            rawText = query.slice(position + 1, findWordEnd(position + 1));
            position += rawText.length() + 1;
            return TokenKind.FIELD;
        }
        boolean hasLeadingStar = symbol == '*';
        TokenKind value = readValue(hasLeadingStar ? position + 1 : position);
        if (value == null) {
            position++;
            return readPunctuation(symbol);
        }
        if (getByte(position) == '*') {
            position++;
            return hasLeadingStar ? TokenKind.INFIX : TokenKind.PREFIX;
        }
        return hasLeadingStar ? TokenKind.SUFFIX : value;
    }

    private @Nullable TokenKind readValue(int start) {
        int quoteEnd = findQuoteEnd(start);
        if (quoteEnd > 0) {
            rawText = query.slice(start + 1, quoteEnd - 1);
            position = quoteEnd;
            return TokenKind.QUOTED;
        }
        int wordStart = getByte(start) == '$' ? start + 1 : start;
        int wordEnd = findWordEnd(wordStart);
        int numberEnd = findNumberEnd(start);
        boolean isNumber = numberEnd > start && numberEnd >= wordEnd;
        // In "-1st" and "-info" the sign is a negation.
        if (isNumber && !isWordByte(getByte(start)) && findWordEnd(numberEnd) > numberEnd) {
            return null;
        }
        if (!isNumber && wordEnd == wordStart) {
            return null;
        }
        isParameter = wordStart > start;
        position = isNumber ? numberEnd : wordEnd;
        rawText = query.slice(wordStart, position);
        return isParameter ? TokenKind.PARAMETER : isNumber ? TokenKind.NUMBER : TokenKind.WORD;
    }

    private @Nullable TokenKind readPunctuation(int symbol) {
        if (symbol == '=' && getByte(position) == '>') {
            position++;
            return TokenKind.ARROW;
        }
        return switch (symbol) {
            case '(' -> TokenKind.LEFT_PARENTHESIS;
            case ')' -> TokenKind.RIGHT_PARENTHESIS;
            case '{' -> TokenKind.LEFT_BRACE;
            case '}' -> TokenKind.RIGHT_BRACE;
            case '[' -> TokenKind.LEFT_BRACKET;
            case ']' -> TokenKind.RIGHT_BRACKET;
            case ':' -> TokenKind.COLON;
            case ';' -> TokenKind.SEMICOLON;
            case '|' -> TokenKind.OR;
            case '*' -> TokenKind.STAR;
            case '"' -> TokenKind.QUOTE;
            case '-' -> TokenKind.MINUS;
            case '~' -> TokenKind.TILDE;
            case '%' -> TokenKind.PERCENT;
            default -> null;
        };
    }

    /** Returns the offset after the string that a quote at {@code start} opens, or -1. */
    private int findQuoteEnd(int start) {
        int quote = getByte(start);
        if (quote != '"' && (quote != '\'' || isLegacy)) {
            return -1;
        }
        for (int i = start + 1; i < query.length(); i++) {
            if (getByte(i) == quote) {
                return i + 1;
            }
            i += getByte(i) == '\\' ? 1 : 0;
        }
        return -1;
    }

    private int findWordEnd(int start) {
        int end = start;
        while (isWordByte(getByte(end))
                || (getByte(end) == '\\'
                        && end + 1 < query.length()
                        && isEscapable(query.byteAt(end + 1)))) {
            end += getByte(end) == '\\' ? 2 : 1;
        }
        return end;
    }

    /** Returns the offset after the number at {@code start}, or {@code start} if there is none. */
    private int findNumberEnd(int start) {
        int first = getByte(start) == '-' || getByte(start) == '+' ? start + 1 : start;
        if ((getByte(first) | 0x20) == 'i'
                && (getByte(first + 1) | 0x20) == 'n'
                && (getByte(first + 2) | 0x20) == 'f') {
            return first + 3;
        }
        int end = skipDigits(first);
        if (getByte(end) == '.' && skipDigits(end + 1) > end + 1) {
            end = skipDigits(end + 1);
        }
        if (end == first) {
            return start;
        }
        int exponent = getByte(end + 1) == '-' || getByte(end + 1) == '+' ? end + 2 : end + 1;
        return (getByte(end) | 0x20) == 'e' && skipDigits(exponent) > exponent
                ? skipDigits(exponent)
                : end;
    }

    private int skipDigits(int start) {
        int end = start;
        while (getByte(end) >= '0' && getByte(end) <= '9') {
            end++;
        }
        return end;
    }

    /** Returns the unsigned byte at {@code offset}, or 0 past the end. */
    private int getByte(int offset) {
        return offset < query.length() ? query.byteAt(offset) & 0xff : 0;
    }

    private static boolean isWordByte(int symbol) {
        return symbol != '\\' && !Tokenizer.isSeparator((byte) symbol);
    }

    private static boolean isEscapable(byte symbol) {
        return symbol == '_' || !isWordByte(symbol & 0xff);
    }
}
