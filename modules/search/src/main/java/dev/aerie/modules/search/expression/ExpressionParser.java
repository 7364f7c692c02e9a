package dev.aerie.modules.search.expression;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A recursive-descent parser for one {@link Expression}. */
final class ExpressionParser {
    static final int MAX_BYTES = 256 << 10;
    static final int MAX_DEPTH = 128;

    private static final List<String> COMPARISON_OPERATORS =
            List.of("==", "!=", "<=", ">=", "<", ">");
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:inf\\b|\\d++(?:\\.\\d++)?(?:[eE][+-]?\\d++)?)");
    private static final Pattern SYMBOL = Pattern.compile("[A-Za-z]\\w*+");

    /** Each character is one byte. */
    private final String text;

    private final Map<Bytes, Integer> propertyIndexes = new LinkedHashMap<>();
    private boolean readsMatchedTerms;
    private int position;
    private int depth;

    ExpressionParser(Bytes source) {
        if (source.length() > MAX_BYTES) {
            throw SearchError.LIMIT_OVER.create(
                    "Expression is longer than " + MAX_BYTES + " bytes");
        }
        text = source.toLatin1();
    }

    Expression parse() {
        Node root = parseDisjunction();
        if (skipWhitespace()) {
            throw createSyntaxError();
        }
        return new Expression(
                root, List.copyOf(propertyIndexes.keySet()), readsMatchedTerms, text.length());
    }

    private Node parseNested(Supplier<Node> parser) {
        if (++depth > MAX_DEPTH) {
            throw SearchError.LIMIT_OVER.create(
                    "Expression is nested deeper than " + MAX_DEPTH + " levels");
        }
        Node node = parser.get();
        depth--;
        return node;
    }

    private Node parseDisjunction() {
        return parseLogical("||", () -> parseLogical("&&", this::parseComparison));
    }

    private Node parseLogical(String operator, Supplier<Node> operandParser) {
        var operands = new ArrayList<Node>();
        do {
            operands.add(operandParser.get());
        } while (accept(operator));
        return operands.size() == 1
                ? operands.getFirst()
                : new Node.Logical(operands, operator.equals("&&"));
    }

    private Node parseComparison() {
        Node left = parseSum();
        for (String operator : COMPARISON_OPERATORS) {
            if (accept(operator)) {
                return new Node.Comparison(left, operator, parseSum());
            }
        }
        return left;
    }

    private Node parseSum() {
        return parseArithmetic("+-", () -> parseArithmetic("*/%", this::parsePower));
    }

    private Node parseArithmetic(String acceptedOperators, Supplier<Node> operandParser) {
        var operands = new ArrayList<Node>();
        var operators = new StringBuilder();
        operands.add(operandParser.get());
        while (skipWhitespace() && acceptedOperators.indexOf(text.charAt(position)) >= 0) {
            operators.append(text.charAt(position++));
            operands.add(operandParser.get());
        }
        return operators.isEmpty()
                ? operands.getFirst()
                : new Node.Arithmetic(operands, operators.toString());
    }

    private Node parsePower() {
        Node base = parsePrimary();
        return accept("^")
                ? new Node.Arithmetic(List.of(base, parseNested(this::parsePower)), "^")
                : base;
    }

    private Node parsePrimary() {
        if (accept("(")) {
            Node inner = parseNested(this::parseDisjunction);
            expect(")");
            return inner;
        }
        if (accept("!")) { // binds more loosely than a comparison
            return new Node.Negation(parseNested(this::parseComparison));
        }
        if (accept("@")) {
            return parseProperty();
        }
        if (accept("\"") || accept("'")) {
            return parseString(text.charAt(position - 1));
        }
        String number = acceptPattern(NUMBER);
        if (number != null) {
            return new Node.Literal(
                    PropertyValue.of(Doubles.parseLeniently(Bytes.ofLatin1(number))));
        }
        String symbol = acceptPattern(SYMBOL);
        if (symbol == null) {
            throw createSyntaxError();
        }
        if (accept("(")) {
            return parseCall(symbol);
        }
        if (!symbol.equals("NULL")) {
            throw SearchError.EXPR.create("Unknown symbol '" + symbol + "'");
        }
        return new Node.Literal(PropertyValue.Null.INSTANCE);
    }

    private Node parseProperty() {
        var name = new StringBuilder();
        while (position < text.length()
                && (acceptEscape() || isNameCharacter(text.charAt(position)))) {
            name.append(text.charAt(position++));
        }
        if (name.isEmpty()) {
            throw createSyntaxError();
        }
        Bytes bytes = Bytes.ofLatin1(name.toString());
        return new Node.Property(
                bytes, propertyIndexes.computeIfAbsent(bytes, _ -> propertyIndexes.size()));
    }

    private Node parseString(char quote) {
        var content = new StringBuilder();
        while (position < text.length() && (acceptEscape() || text.charAt(position) != quote)) {
            content.append(text.charAt(position++));
        }
        expect(String.valueOf(quote));
        return new Node.Literal(PropertyValue.of(Bytes.ofLatin1(content.toString())));
    }

    private Node parseCall(String name) {
        var arguments = new ArrayList<Node>();
        if (!accept(")")) {
            do {
                arguments.add(parseNested(this::parseDisjunction));
            } while (accept(","));
            expect(")");
        }
        BuiltinFunction function = BuiltinFunction.find(name, arguments.size());
        readsMatchedTerms |= function == BuiltinFunction.MATCHED_TERMS;
        return new Node.FunctionCall(function, arguments);
    }

    /** Consumes a backslash that precedes punctuation or whitespace. */
    private boolean acceptEscape() {
        boolean isEscape =
                text.charAt(position) == '\\'
                        && position + 1 < text.length()
                        && (text.charAt(position + 1) == '_'
                                || !isNameCharacter(text.charAt(position + 1)));
        if (isEscape) {
            position++;
        }
        return isEscape;
    }

    private static boolean isNameCharacter(char character) {
        return character > 127 || character == '_' || Character.isLetterOrDigit(character);
    }

    private @Nullable String acceptPattern(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(position, text.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        position = matcher.end();
        return matcher.group();
    }

    private boolean accept(String token) {
        boolean isMatch = skipWhitespace() && text.startsWith(token, position);
        if (isMatch) {
            position += token.length();
        }
        return isMatch;
    }

    private void expect(String token) {
        if (!accept(token)) {
            throw createSyntaxError();
        }
    }

    /** Returns whether any text remains. */
    private boolean skipWhitespace() {
        while (position < text.length() && text.charAt(position) <= ' ') {
            position++;
        }
        return position < text.length();
    }

    private CommandException createSyntaxError() {
        return SearchError.EXPR.create(
                "Syntax error at offset %d near '%.32s'"
                        .formatted(position, text.substring(position)));
    }
}
