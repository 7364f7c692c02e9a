package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Splits an expression into tokens. */
final class FilterLexer {
    /** A symbol precedes those that are its prefixes. */
    private static final List<Map.Entry<String, Token>> SYMBOLS =
            List.of(
                    Map.entry("(", Token.Parenthesis.OPENING),
                    Map.entry(")", Token.Parenthesis.CLOSING),
                    Map.entry("==", Operator.EQUAL),
                    Map.entry("!=", Operator.NOT_EQUAL),
                    Map.entry(">=", Operator.GREATER_OR_EQUAL),
                    Map.entry(">", Operator.GREATER),
                    Map.entry("<=", Operator.LESS_OR_EQUAL),
                    Map.entry("<", Operator.LESS),
                    Map.entry("and", Operator.AND),
                    Map.entry("&&", Operator.AND),
                    Map.entry("or", Operator.OR),
                    Map.entry("||", Operator.OR),
                    Map.entry("not", Operator.NOT),
                    Map.entry("!", Operator.NOT),
                    Map.entry("in", Operator.IN),
                    Map.entry("**", Operator.POWER),
                    Map.entry("*", Operator.MULTIPLY),
                    Map.entry("/", Operator.DIVIDE),
                    Map.entry("%", Operator.REMAINDER),
                    Map.entry("+", Operator.ADD),
                    Map.entry("-", Operator.SUBTRACT),
                    Map.entry("null", new Token.Literal(new FilterValue.Null())));

    private final Bytes text;
    private final TextCursor cursor;

    FilterLexer(Bytes text) {
        this.text = text;
        cursor = new TextCursor(text);
    }

    /** Returns the error that quotes {@code text} from {@code position}, or whole from its end. */
    static CommandException createSyntaxError(Bytes text, int position) {
        return Errors.of(
                "syntax error in FILTER expression near: "
                        + text.slice(position < text.length() ? position : 0, text.length())
                                .toLatin1());
    }

    List<Token> readAll() {
        var tokens = new ArrayList<Token>();
        while (cursor.peekToken() != TextCursor.END) {
            tokens.add(
                    readToken(
                            tokens.isEmpty()
                                    || tokens.getLast() instanceof Operator
                                    || tokens.getLast() == Token.Parenthesis.OPENING));
        }
        return tokens;
    }

    private Token readToken(boolean expectsOperand) {
        int first = cursor.peek(0);
        if (first == '"'
                || first == '\''
                || TextCursor.isDigit(first)
                || (first == '-' && expectsOperand && TextCursor.isDigit(cursor.peek(1)))) {
            return new Token.Literal(readScalar());
        }
        if (cursor.accept("[")) {
            return new Token.Literal(readTupleItems());
        }
        if (first == '.' && isFieldCharacter(cursor.peek(1))) {
            cursor.skipByte();
            return new Token.Selector(cursor.readWhile(FilterLexer::isFieldCharacter));
        }
        for (Map.Entry<String, Token> symbol : SYMBOLS) {
            if (cursor.accept(symbol.getKey())) {
                return symbol.getValue();
            }
        }
        // Redis reports the position after an unknown word or operator.
        var _ =
                cursor.readWhile(
                        symbol -> isLetter(symbol) || "+-*%/!()<>=|&".indexOf(symbol) >= 0);
        throw createSyntaxError(text, cursor.getPosition());
    }

    private FilterValue readScalar() {
        int first = cursor.peekToken();
        FilterValue value = null;
        if (first == '"' || first == '\'') {
            Bytes string = cursor.readString();
            value = string == null ? null : new FilterValue.Text(string);
        } else if (first == '-' || TextCursor.isDigit(first)) {
            value = cursor.readNumber();
        }
        if (value == null) {
            throw createSyntaxError(text, cursor.getPosition());
        }
        return value;
    }

    private FilterValue readTupleItems() {
        var items = new ArrayList<FilterValue>();
        while (!cursor.accept("]")) {
            items.add(readScalar());
            if (!cursor.accept(",") && cursor.peek(0) != ']') {
                throw createSyntaxError(text, cursor.getPosition());
            }
        }
        return new FilterValue.Tuple(items);
    }

    private static boolean isLetter(int symbol) {
        return (symbol | 0x20) >= 'a' && (symbol | 0x20) <= 'z';
    }

    private static boolean isFieldCharacter(int symbol) {
        return isLetter(symbol) || TextCursor.isDigit(symbol) || symbol == '_' || symbol == '-';
    }
}
