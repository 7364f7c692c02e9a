package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.bytes.Bytes;

/**
 * A lexical unit of an expression. Without parentheses and in postfix order, they are its program.
 */
sealed interface Token permits Token.Literal, Token.Selector, Token.Parenthesis, Operator {
    record Literal(FilterValue value) implements Token {}

    record Selector(Bytes field) implements Token {}

    enum Parenthesis implements Token {
        OPENING,
        CLOSING
    }
}
