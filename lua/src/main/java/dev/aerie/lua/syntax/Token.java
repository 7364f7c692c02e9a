package dev.aerie.lua.syntax;

import java.util.EnumSet;
import java.util.Map;
import java.util.stream.Collectors;

/** The token types. */
enum Token {
    AND("and"),
    BREAK("break"),
    DO("do"),
    ELSE("else"),
    ELSEIF("elseif"),
    END("end"),
    FALSE("false"),
    FOR("for"),
    FUNCTION("function"),
    IF("if"),
    IN("in"),
    LOCAL("local"),
    NIL("nil"),
    NOT("not"),
    OR("or"),
    REPEAT("repeat"),
    RETURN("return"),
    THEN("then"),
    TRUE("true"),
    UNTIL("until"),
    WHILE("while"),
    PLUS("+"),
    MINUS("-"),
    STAR("*"),
    SLASH("/"),
    PERCENT("%"),
    CARET("^"),
    HASH("#"),
    EQUAL("=="),
    NOT_EQUAL("~="),
    LESS("<"),
    LESS_EQUAL("<="),
    GREATER(">"),
    GREATER_EQUAL(">="),
    ASSIGN("="),
    OPEN_PAREN("("),
    CLOSE_PAREN(")"),
    OPEN_BRACE("{"),
    CLOSE_BRACE("}"),
    OPEN_BRACKET("["),
    CLOSE_BRACKET("]"),
    SEMICOLON(";"),
    COLON(":"),
    COMMA(","),
    DOT("."),
    CONCAT(".."),
    ELLIPSIS("..."),
    NAME("<name>"),
    NUMBER("<number>"),
    STRING("<string>"),
    INVALID("<symbol>"),
    EOF("<eof>");

    private static final Map<String, Token> KEYWORDS =
            EnumSet.range(AND, WHILE).stream()
                    .collect(Collectors.toUnmodifiableMap(Token::getText, token -> token));

    private final String text;

    Token(String text) {
        this.text = text;
    }

    /** Returns the keyword token for {@code name}, or {@link #NAME} if it is not reserved. */
    static Token ofName(String name) {
        return KEYWORDS.getOrDefault(name, NAME);
    }

    String getText() {
        return text;
    }

    boolean endsBlock() {
        return this == END || this == ELSE || this == ELSEIF || this == UNTIL || this == EOF;
    }
}
