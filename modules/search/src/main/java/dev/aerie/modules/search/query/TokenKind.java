package dev.aerie.modules.search.query;

/**
 * The tokens of a query. Those that start an operand have their precedence in dialect 1, where it
 * decides whether they extend the operand of a preceding {@code -}, {@code ~} or field name.
 */
enum TokenKind {
    END,
    TILDE(1),
    QUOTED(2),
    MINUS(3),
    NUMBER(4),
    WORD(4),
    PARAMETER(4),
    PREFIX(4),
    SUFFIX(4),
    INFIX(4),
    WILDCARD(4),
    PERCENT(4),
    LEFT_PARENTHESIS(4),
    FIELD(4),
    RIGHT_PARENTHESIS,
    LEFT_BRACE,
    RIGHT_BRACE,
    LEFT_BRACKET,
    RIGHT_BRACKET,
    COLON,
    SEMICOLON,
    OR,
    ARROW,
    STAR,
    QUOTE,

    /** One of {@code == != < <= > >=}, after a field's name. */
    COMPARISON;

    /** 0 unless the token starts an operand. */
    final int precedence;

    TokenKind() {
        this(0);
    }

    TokenKind(int precedence) {
        this.precedence = precedence;
    }
}
