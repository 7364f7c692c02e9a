package dev.aerie.lua.syntax;

import dev.aerie.lua.code.Op;
import dev.aerie.lua.syntax.Expr.Constant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses expressions, by precedence climbing. */
final class ExpressionParser {
    private static final int UNARY_PRECEDENCE = 7;

    private final Lexer lexer;
    private final Parser parser;

    ExpressionParser(Lexer lexer, Parser parser) {
        this.lexer = lexer;
        this.parser = parser;
    }

    List<Expr> parseExpressionList() {
        List<Expr> values = new ArrayList<>();
        do {
            values.add(parseExpression());
        } while (lexer.accept(Token.COMMA));
        return values;
    }

    Expr parseExpression() {
        return parseSubexpression(0);
    }

    /**
     * Parses an expression whose binary operators all have a precedence above {@code
     * minPrecedence}.
     */
    private Expr parseSubexpression(int minPrecedence) {
        parser.enterLevel();
        Expr left = parseUnary();
        while (getPrecedence(lexer.getToken()) > minPrecedence) {
            Token operator = lexer.getToken();
            boolean isRightAssociative = operator == Token.CONCAT || operator == Token.CARET;
            lexer.advance();
            left =
                    createBinary(
                            operator,
                            left,
                            parseSubexpression(
                                    getPrecedence(operator) - (isRightAssociative ? 1 : 0)));
        }
        parser.exitLevel();
        return left;
    }

    private static int getPrecedence(Token operator) {
        return switch (operator) {
            case OR -> 1;
            case AND -> 2;
            case EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL -> 3;
            case CONCAT -> 4;
            case PLUS, MINUS -> 5;
            case STAR, SLASH, PERCENT -> 6;
            case CARET -> UNARY_PRECEDENCE + 1;
            default -> 0;
        };
    }

    private Expr createBinary(Token operator, Expr left, Expr right) {
        int line = lexer.getPreviousLine();
        return switch (operator) {
            case OR, AND -> createLogical(operator == Token.OR, left, right);
            case EQUAL -> new Expr.Comparison(Op.IF_EQUAL, left, right, false, line);
            case NOT_EQUAL -> new Expr.Comparison(Op.IF_NOT_EQUAL, left, right, false, line);
            case LESS, GREATER ->
                    new Expr.Comparison(Op.IF_LESS, left, right, operator == Token.GREATER, line);
            case LESS_EQUAL, GREATER_EQUAL ->
                    new Expr.Comparison(
                            Op.IF_LESS_EQUAL, left, right, operator == Token.GREATER_EQUAL, line);
            case CONCAT -> createConcat(left, right, line);
            case PLUS -> new Expr.Arithmetic(Op.ADD, left, right, line);
            case MINUS -> new Expr.Arithmetic(Op.SUBTRACT, left, right, line);
            case STAR -> new Expr.Arithmetic(Op.MULTIPLY, left, right, line);
            case SLASH -> new Expr.Arithmetic(Op.DIVIDE, left, right, line);
            case PERCENT -> new Expr.Arithmetic(Op.MODULO, left, right, line);
            default -> new Expr.Arithmetic(Op.POWER, left, right, line);
        };
    }

    private static Expr createLogical(boolean isOr, Expr left, Expr right) {
        if (left instanceof Expr.Logical chain && chain.isOr() == isOr) {
            chain.operands().add(right);
            return chain;
        }
        return new Expr.Logical(isOr, new ArrayList<>(List.of(left, right)));
    }

    private static Expr createConcat(Expr left, Expr right, int line) {
        if (right instanceof Expr.Concat chain) {
            chain.operands().addFirst(left);
            return chain;
        }
        return new Expr.Concat(new ArrayList<>(List.of(left, right)), line);
    }

    private Expr parseUnary() {
        Op op =
                switch (lexer.getToken()) {
                    case NOT -> Op.NOT;
                    case MINUS -> Op.NEGATE;
                    case HASH -> Op.LENGTH;
                    default -> null;
                };
        if (op == null) {
            return parseSimple();
        }
        lexer.advance();
        Expr operand = parseSubexpression(UNARY_PRECEDENCE);
        if (op == Op.NEGATE
                && operand instanceof Constant constant
                && constant.value() instanceof Double number) {
            return new Constant(-number);
        }
        return new Expr.Unary(op, operand, lexer.getPreviousLine());
    }

    private Expr parseSimple() {
        return switch (lexer.getToken()) {
            case NIL -> consumeLiteral(null);
            case TRUE -> consumeLiteral(true);
            case FALSE -> consumeLiteral(false);
            case NUMBER -> consumeLiteral(lexer.getNumber());
            case STRING -> consumeLiteral(lexer.getText());
            case ELLIPSIS -> parseVarargs();
            case OPEN_BRACE -> parseTableConstructor();
            case FUNCTION -> {
                lexer.advance();
                yield parser.parseFunctionBody(false, lexer.getLine());
            }
            default -> parseSuffixed();
        };
    }

    private Expr consumeLiteral(@Nullable Object value) {
        lexer.advance();
        return new Constant(value);
    }

    private Expr parseVarargs() {
        if (!parser.getScope().isVararg) {
            throw lexer.createError("cannot use '...' outside a vararg function");
        }
        parser.getScope().usesVarargs = true;
        lexer.advance();
        return new Expr.Varargs();
    }

    Expr parseName() {
        String name = lexer.expectName();
        Expr variable = parser.getScope().resolveName(name);
        return variable != null ? variable : new Expr.Global(name, lexer.getPreviousLine());
    }

    /** Parses the name after a dot. */
    Expr parseFieldAccess(Expr table) {
        return new Expr.Index(table, new Constant(lexer.expectName()), lexer.getPreviousLine());
    }

    /** Parses a name or parenthesized expression, with its index and call suffixes. */
    Expr parseSuffixed() {
        Expr value = parsePrefix();
        while (true) {
            switch (lexer.getToken()) {
                case DOT -> {
                    lexer.advance();
                    value = parseFieldAccess(value);
                }
                case OPEN_BRACKET ->
                        value = new Expr.Index(value, parseBracketedKey(), lexer.getPreviousLine());
                case COLON -> {
                    lexer.advance();
                    value = parseCall(value, lexer.expectName());
                }
                case OPEN_PAREN, OPEN_BRACE, STRING -> value = parseCall(value, null);
                default -> {
                    return value;
                }
            }
        }
    }

    private Expr parsePrefix() {
        int line = lexer.getLine();
        if (lexer.getToken() == Token.NAME) {
            return parseName();
        }
        if (!lexer.accept(Token.OPEN_PAREN)) {
            throw lexer.createError("unexpected symbol");
        }
        Expr inner = parseExpression();
        lexer.expectClosing(Token.CLOSE_PAREN, Token.OPEN_PAREN, line);
        return new Expr.Parenthesized(inner);
    }

    private Expr parseBracketedKey() {
        lexer.advance();
        Expr key = parseExpression();
        lexer.expect(Token.CLOSE_BRACKET);
        return key;
    }

    private Expr parseCall(Expr target, @Nullable String method) {
        int line = lexer.getLine();
        List<Expr> arguments =
                switch (lexer.getToken()) {
                    case STRING -> List.of(consumeLiteral(lexer.getText()));
                    case OPEN_BRACE -> List.of(parseTableConstructor());
                    case OPEN_PAREN -> parseArgumentList(line);
                    default -> throw lexer.createError("function arguments expected");
                };
        return new Expr.Call(target, method, arguments, line);
    }

    private List<Expr> parseArgumentList(int line) {
        if (line != lexer.getPreviousLine()) {
            throw lexer.createError("ambiguous syntax (function call x new statement)");
        }
        lexer.advance();
        List<Expr> arguments =
                lexer.getToken() == Token.CLOSE_PAREN ? List.of() : parseExpressionList();
        lexer.expectClosing(Token.CLOSE_PAREN, Token.OPEN_PAREN, line);
        return arguments;
    }

    private Expr parseTableConstructor() {
        int line = lexer.getLine();
        lexer.advance();
        List<Expr.Field> fields = new ArrayList<>();
        while (lexer.getToken() != Token.CLOSE_BRACE) {
            Expr key = parseFieldKey();
            if (key != null) {
                lexer.expect(Token.ASSIGN);
            }
            fields.add(new Expr.Field(key, parseExpression(), lexer.getPreviousLine()));
            if (!lexer.accept(Token.COMMA) && !lexer.accept(Token.SEMICOLON)) {
                break;
            }
        }
        lexer.expectClosing(Token.CLOSE_BRACE, Token.OPEN_BRACE, line);
        return new Expr.TableConstructor(fields);
    }

    private @Nullable Expr parseFieldKey() {
        if (lexer.getToken() == Token.NAME && lexer.isFollowedByAssign()) {
            return new Constant(lexer.expectName());
        }
        return lexer.getToken() == Token.OPEN_BRACKET ? parseBracketedKey() : null;
    }
}
