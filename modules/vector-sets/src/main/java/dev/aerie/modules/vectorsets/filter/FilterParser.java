package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Orders an expression's tokens as a postfix program, by precedence climbing. */
final class FilterParser {
    private final Bytes text;
    private final ArrayDeque<Token> tokens;
    private final List<Token> program = new ArrayList<>();

    FilterParser(Bytes text) {
        this.text = text;
        tokens = new ArrayDeque<>(new FilterLexer(text).readAll());
    }

    List<Token> parse() {
        parseExpression(0, 0);
        checkSyntax(tokens.isEmpty());
        return program;
    }

    private void parseExpression(int minPrecedence, int depth) {
        if (depth > Filter.MAX_DEPTH) {
            throw Errors.of(
                    "FILTER expression is nested more than " + Filter.MAX_DEPTH + " levels deep");
        }
        parseOperand(depth);
        while (tokens.peek() instanceof Operator operator
                && operator != Operator.NOT
                && operator.precedence >= minPrecedence) {
            tokens.pop();
            parseExpression(
                    operator == Operator.POWER ? operator.precedence : operator.precedence + 1,
                    depth + 1);
            program.add(operator);
        }
    }

    private void parseOperand(int depth) {
        checkSyntax(!tokens.isEmpty());
        Token token = tokens.pop();
        if (token == Token.Parenthesis.OPENING) {
            parseExpression(0, depth + 1);
            checkSyntax(tokens.poll() == Token.Parenthesis.CLOSING);
            return;
        }
        if (token == Operator.NOT) {
            parseExpression(Operator.NOT.precedence, depth + 1);
        } else {
            checkSyntax(token instanceof Token.Literal || token instanceof Token.Selector);
        }
        program.add(token);
    }

    private void checkSyntax(boolean isValid) {
        if (!isValid) {
            throw FilterLexer.createSyntaxError(text, 0);
        }
    }
}
