package dev.aerie.lua.syntax;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.code.ChunkName;
import dev.aerie.lua.text.Ascii;
import dev.aerie.lua.text.CStrings;
import dev.aerie.lua.text.NumberParser;

/** Tokenizes source text on demand. */
final class Lexer {
    private static final int END_OF_INPUT = -1;
    private static final String BYTE_ORDER_MARK = "\357\273\277";

    private final String source;
    private final ChunkName chunkName;
    private final Runnable onToken;
    private int position;
    private int tokenStart;
    private int line = 1;
    private int previousLine = 1;
    private Token token = Token.EOF;
    private String text = "";
    private double number;

    Lexer(String source, ChunkName chunkName, Runnable onToken) {
        this.onToken = onToken;
        this.source = source;
        this.chunkName = chunkName;
        if (source.startsWith(BYTE_ORDER_MARK)) {
            throw createErrorWithoutToken("unexpected byte-order mark");
        }
        advance();
    }

    Token getToken() {
        return token;
    }

    /** Returns the value of the current name or string token. */
    String getText() {
        return text;
    }

    double getNumber() {
        return number;
    }

    /** Returns the line on which the current token ends. */
    int getLine() {
        return line;
    }

    /** Returns the line on which the last consumed token ended. */
    int getPreviousLine() {
        return previousLine;
    }

    void advance() {
        onToken.run();
        previousLine = line;
        token = scanToken();
    }

    boolean accept(Token expected) {
        if (token != expected) {
            return false;
        }
        advance();
        return true;
    }

    void expect(Token expected) {
        if (!accept(expected)) {
            throw createError("'" + expected.getText() + "' expected");
        }
    }

    void expectClosing(Token closing, Token opening, int openingLine) {
        if (token != closing && openingLine != line) {
            throw createError(
                    "'%s' expected (to close '%s' at line %s)"
                            .formatted(closing.getText(), opening.getText(), openingLine));
        }
        expect(closing);
    }

    String expectName() {
        String name = text;
        expect(Token.NAME);
        return name;
    }

    /** Returns whether the token after the current one is {@code =}. */
    boolean isFollowedByAssign() {
        int savedPosition = position;
        int savedLine = line;
        skipWhitespaceAndComments();
        boolean found = peek(0) == '=' && peek(1) != '=';
        position = savedPosition;
        line = savedLine;
        return found;
    }

    /** Creates a syntax error that quotes the current token. */
    LuaError createError(String message) {
        return createErrorNear(
                message,
                switch (token) {
                    case NAME, NUMBER -> source.substring(tokenStart, position);
                    case STRING ->
                            source.charAt(tokenStart) == '['
                                    ? source.substring(tokenStart, position)
                                    : source.charAt(tokenStart) + text + source.charAt(tokenStart);
                    case INVALID -> {
                        char character = source.charAt(tokenStart);
                        yield character < ' ' || character == 127
                                ? "char(" + (int) character + ")"
                                : String.valueOf(character);
                    }
                    default -> token.getText();
                });
    }

    LuaError createErrorWithoutToken(String message) {
        return LuaError.of(chunkName.formatSyntaxError(line, message));
    }

    private LuaError createErrorNear(String message, String near) {
        return createErrorWithoutToken(message + " near '" + CStrings.truncateAtNul(near) + "'");
    }

    private int peek(int lookahead) {
        return position + lookahead < source.length()
                ? source.charAt(position + lookahead)
                : END_OF_INPUT;
    }

    private boolean acceptChar(char expected) {
        if (peek(0) != expected) {
            return false;
        }
        position++;
        return true;
    }

    private Token scanToken() {
        skipWhitespaceAndComments();
        tokenStart = position;
        int first = peek(0);
        if (first == END_OF_INPUT) {
            return Token.EOF;
        }
        if (Ascii.isDigit(first) || (first == '.' && Ascii.isDigit(peek(1)))) {
            return scanNumeral();
        }
        if (isNamePart(first)) {
            return scanName();
        }
        position++;
        return switch (first) {
            case '+' -> Token.PLUS;
            case '-' -> Token.MINUS;
            case '*' -> Token.STAR;
            case '/' -> Token.SLASH;
            case '%' -> Token.PERCENT;
            case '^' -> Token.CARET;
            case '#' -> Token.HASH;
            case '(' -> Token.OPEN_PAREN;
            case ')' -> Token.CLOSE_PAREN;
            case '{' -> Token.OPEN_BRACE;
            case '}' -> Token.CLOSE_BRACE;
            case ']' -> Token.CLOSE_BRACKET;
            case ';' -> Token.SEMICOLON;
            case ':' -> Token.COLON;
            case ',' -> Token.COMMA;
            case '=' -> acceptChar('=') ? Token.EQUAL : Token.ASSIGN;
            case '~' -> acceptChar('=') ? Token.NOT_EQUAL : Token.INVALID;
            case '<' -> acceptChar('=') ? Token.LESS_EQUAL : Token.LESS;
            case '>' -> acceptChar('=') ? Token.GREATER_EQUAL : Token.GREATER;
            case '.' ->
                    !acceptChar('.') ? Token.DOT : acceptChar('.') ? Token.ELLIPSIS : Token.CONCAT;
            case '"', '\'' -> scanQuotedString(first);
            case '[' -> scanBracket();
            default -> Token.INVALID;
        };
    }

    private void skipWhitespaceAndComments() {
        while (true) {
            if (peek(0) == '-' && peek(1) == '-') {
                position += 2;
                skipComment();
            } else if (!Ascii.isSpace(peek(0))) {
                return;
            } else if (!skipLineBreak()) {
                position++;
            }
        }
    }

    private void skipComment() {
        if (acceptChar('[')) {
            int level = skipEqualSigns();
            if (acceptChar('[')) {
                scanLongBracketText(level, "comment");
                return;
            }
        }
        while (peek(0) != END_OF_INPUT && !isLineBreak(peek(0))) {
            position++;
        }
    }

    /** Skips LF, CR, CR LF or LF CR. */
    private boolean skipLineBreak() {
        int first = peek(0);
        if (!isLineBreak(first)) {
            return false;
        }
        position += isLineBreak(peek(1)) && peek(1) != first ? 2 : 1;
        line++;
        return true;
    }

    private int skipEqualSigns() {
        int count = 0;
        while (acceptChar('=')) {
            count++;
        }
        return count;
    }

    private Token scanName() {
        while (isNamePart(peek(0))) {
            position++;
        }
        text = StringInterner.intern(source, tokenStart, position);
        return Token.ofName(text);
    }

    /** Consumes trailing name characters too, so that {@code 3x} is one malformed number. */
    private Token scanNumeral() {
        while (Ascii.isDigit(peek(0)) || peek(0) == '.') {
            position++;
        }
        if (Ascii.toLower(peek(0)) == 'e' && (peek(1) == '+' || peek(1) == '-')) {
            position += 2;
        }
        while (isNamePart(peek(0))) {
            position++;
        }
        String numeral = source.substring(tokenStart, position);
        Double parsed = NumberParser.parse(numeral);
        if (parsed == null) {
            throw createErrorNear("malformed number", numeral);
        }
        number = parsed;
        return Token.NUMBER;
    }

    private Token scanBracket() {
        int level = skipEqualSigns();
        if (acceptChar('[')) {
            text = StringInterner.intern(scanLongBracketText(level, "string"));
            return Token.STRING;
        }
        if (level > 0) {
            throw createErrorNear(
                    "invalid long string delimiter", source.substring(tokenStart, position));
        }
        return Token.OPEN_BRACKET;
    }

    private String scanLongBracketText(int level, String kind) {
        String closing = "]" + "=".repeat(level) + "]";
        var content = new StringBuilder();
        skipLineBreak();
        while (!source.startsWith(closing, position)) {
            if (peek(0) == END_OF_INPUT) {
                throw createErrorNear("unfinished long " + kind, Token.EOF.getText());
            }
            content.append(skipLineBreak() ? '\n' : source.charAt(position++));
        }
        position += closing.length();
        return content.toString();
    }

    private Token scanQuotedString(int quote) {
        var content = new StringBuilder().append((char) quote);
        for (int character; (character = peek(0)) != quote; ) {
            if (character == END_OF_INPUT || isLineBreak(character)) {
                throw createErrorNear(
                        "unfinished string",
                        character == END_OF_INPUT ? Token.EOF.getText() : content.toString());
            }
            position++;
            content.append(
                    character == '\\' && peek(0) != END_OF_INPUT
                            ? scanEscape(content)
                            : (char) character);
        }
        position++;
        text = StringInterner.intern(content.substring(1));
        return Token.STRING;
    }

    private char scanEscape(CharSequence scannedText) {
        if (skipLineBreak()) {
            return '\n';
        }
        if (!Ascii.isDigit(peek(0))) {
            char letter = source.charAt(position++);
            int escapeIndex = "abfnrtv".indexOf(letter);
            return escapeIndex < 0 ? letter : "\007\b\f\n\r\t\013".charAt(escapeIndex);
        }
        int code = 0;
        for (int digits = 0; digits < 3 && Ascii.isDigit(peek(0)); digits++) {
            code = 10 * code + source.charAt(position++) - '0';
        }
        if (code > 255) {
            throw createErrorNear("escape sequence too large", scannedText.toString());
        }
        return (char) code;
    }

    private static boolean isLineBreak(int character) {
        return character == '\n' || character == '\r';
    }

    private static boolean isNamePart(int character) {
        return Ascii.isLetter(character) || Ascii.isDigit(character) || character == '_';
    }
}
