package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.HeapValue;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Selector.Condition;
import dev.aerie.modules.json.path.Selector.Expression;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Parses RedisJSON's dialect of JSONPath by recursive descent. The text has one character for each
 * byte, and spaces may separate any two tokens.
 *
 * <pre>
 * sum       = product {("+" | "-") product}
 * product   = factor {("*" | "/" | "%") factor}
 * factor    = ["+" | "-"] ("(" sum ")" | term ["~" | {"." function "(" sums ")"}])
 * term      = ("$" | "@") selectors | function "(" terms ")" | literal
 * condition = test {("&amp;&amp;" | "||") test}
 * test      = "!" test | "(" condition ")" | sum [relation sum]
 * </pre>
 */
final class PathParser {
    static final int MAX_NESTING = 128;

    private static final String SELECTORS = "<string>, '*', '..', '['";
    private static final boolean[] NAME_SYMBOLS = new boolean[128];

    static {
        for (int symbol = 0; symbol < NAME_SYMBOLS.length; symbol++) {
            NAME_SYMBOLS[symbol] = isWordSymbol(symbol) || "-`+#%$^/:".indexOf(symbol) >= 0;
        }
    }

    private final String text;
    private int position;
    private int nesting;

    private PathParser(String text) {
        this.text = text;
    }

    static Expression parse(String text) {
        var parser = new PathParser(text);
        Expression expression = parser.parseSum();
        parser.expect(parser.peek() < 0, "EOI, " + SELECTORS);
        return expression;
    }

    /** Returns whether a name may have {@code symbol} without being quoted. */
    static boolean isNameSymbol(int symbol) {
        return symbol >= 0 && symbol < NAME_SYMBOLS.length && NAME_SYMBOLS[symbol];
    }

    static boolean isWordSymbol(int symbol) {
        return isLetter(symbol) || isDigit(symbol) || symbol == '_';
    }

    private static boolean isLetter(int symbol) {
        return (symbol | 0x20) >= 'a' && (symbol | 0x20) <= 'z';
    }

    private static boolean isDigit(int symbol) {
        return symbol >= '0' && symbol <= '9';
    }

    private Expression parseSum() {
        return parseOperations("+-", () -> parseOperations("*/%", this::parseFactor));
    }

    private Expression parseOperations(String operators, Supplier<Expression> operandParser) {
        Expression left = operandParser.get();
        while (operators.indexOf(peek()) >= 0) {
            left = new Selector.Application(read(1), List.of(left, operandParser.get()));
        }
        return left;
    }

    private Expression parseFactor() {
        String sign = peek() == '-' || peek() == '+' ? read(1) : "";
        Expression operand =
                peek() == '(' ? parseEnclosed(')', this::parseSum) : parseMethods(parseTerm());
        return sign.isEmpty() ? operand : new Selector.Application(sign, List.of(operand));
    }

    private Expression parseMethods(Expression receiver) {
        if (accept("~")) {
            return new Selector.Application("keys", List.of(receiver));
        }
        Expression result = receiver;
        while (accept(".")) {
            expect(isAtFunction(), SELECTORS);
            String name = readWhile(PathParser::isWordSymbol);
            List<Expression> arguments = parseList(')', this::parseSum);
            arguments.addFirst(result);
            result = new Selector.Application(name, arguments);
        }
        return result;
    }

    private Expression parseTerm() {
        if (peek() == '$' || peek() == '@') {
            return new Selector.Query(read(1).equals("$"), parseSelectors());
        }
        if (isAtFunction()) {
            return new Selector.Application(
                    readWhile(PathParser::isWordSymbol), parseList(')', this::parseTerm));
        }
        return new Selector.Literal(Operand.of(parseLiteral()));
    }

    private JsonValue parseLiteral() {
        int symbol = peek();
        if (symbol == '"' || symbol == '\'') {
            return new HeapValue.HeapString(parseString());
        }
        if (symbol == '[') {
            return new HeapValue.HeapArray(parseList(']', this::parseLiteral));
        }
        if (symbol == '{') {
            SequencedMap<Bytes, JsonValue> members = new LinkedHashMap<>();
            parseList('}', this::parseMember)
                    .forEach(member -> members.put(member.getKey(), member.getValue()));
            return new HeapValue.HeapObject(members);
        }
        if (symbol == '-' || isDigit(symbol)) {
            return parseNumber();
        }
        Node keyword =
                accept("true")
                        ? Node.TRUE
                        : accept("false") ? Node.FALSE : accept("null") ? Node.NULL : null;
        if (keyword == null) {
            throw createError("'$', '@', '<number>', <string>, a function");
        }
        return keyword;
    }

    private Map.Entry<Bytes, JsonValue> parseMember() {
        Bytes name = parseString();
        expect(accept(":"), "':'");
        return Map.entry(name, parseLiteral());
    }

    private JsonValue parseNumber() {
        String digits = readInteger();
        if (getSymbol(position) == '.' && isDigit(getSymbol(position + 1))) {
            digits += read(1) + readWhile(PathParser::isDigit);
        }
        Bytes number = Bytes.of(digits.equals("-0") ? "0" : digits);
        if (Longs.isValid(number)) {
            return Node.of(Longs.parse(number));
        }
        double approximation = Doubles.parseLeniently(number);
        expect(Double.isFinite(approximation), "a finite number");
        return Node.of(approximation);
    }

    private String readInteger() {
        String sign = accept("-") ? "-" : "";
        expect(isDigit(getSymbol(position)), "'<number>'");
        return sign + (getSymbol(position) == '0' ? read(1) : readWhile(PathParser::isDigit));
    }

    /** Reads an index, and saturates it. */
    private int parseIndex() {
        return (int) Doubles.parseLeniently(Bytes.of(readInteger()));
    }

    /** A backslash escapes only itself and the string's own quote. */
    private Bytes parseString() {
        int quote = peek();
        expect(quote == '"' || quote == '\'', "<string>");
        var string = new StringBuilder();
        for (position++; getSymbol(position) != quote; position++) {
            expect(position < text.length(), "the closing quote");
            if (getSymbol(position) == '\\') {
                position++;
                expect(
                        getSymbol(position) == quote || getSymbol(position) == '\\',
                        "a quote, a backslash");
            }
            string.append(text.charAt(position));
        }
        position++;
        return Bytes.ofLatin1(string.toString());
    }

    private List<Selector> parseSelectors() {
        List<Selector> selectors = new ArrayList<>();
        if (peek() == '*' || (isNameSymbol(peek()) && findRelation() == null)) {
            selectors.add(parseSelector());
        }
        while (peek() == '.' || peek() == '[') {
            int start = position;
            if (accept("..")) {
                selectors.add(new Selector.Descendants());
            } else if (accept(".") && isAtFunction()) {
                position = start;
                break;
            }
            selectors.add(parseSelector());
        }
        return selectors;
    }

    private Selector parseSelector() {
        if (peek() == '[') {
            return parseEnclosed(']', this::parseBracketContent);
        }
        if (accept("*")) {
            return new Selector.Wildcard();
        }
        expect(isNameSymbol(peek()), SELECTORS);
        return new Selector.Names(List.of(Bytes.of(readWhile(PathParser::isNameSymbol))));
    }

    private Selector parseBracketContent() {
        if (accept("*")) {
            return new Selector.Wildcard();
        }
        if (accept("?")) {
            return new Selector.Filter(parseCondition());
        }
        if (peek() == '"' || peek() == '\'') {
            return new Selector.Names(parseSeparated(",", this::parseString));
        }
        List<Integer> indexes = peek() == ':' ? List.of(0) : parseSeparated(",", this::parseIndex);
        if (indexes.size() > 1 || !accept(":")) {
            return new Selector.Indexes(indexes);
        }
        int end = peek() == ':' || peek() == ']' ? Integer.MAX_VALUE : parseIndex();
        int step = accept(":") && peek() != ']' ? parseIndex() : 1;
        expect(step > 0, "a positive step");
        return new Selector.Slice(indexes.getFirst(), end, step);
    }

    private Condition parseCondition() {
        List<Condition> alternatives =
                parseSeparated(
                        "||",
                        () -> {
                            List<Condition> tests = parseSeparated("&&", this::parseTest);
                            return tests.size() == 1 ? tests.getFirst() : new Selector.AllOf(tests);
                        });
        return alternatives.size() == 1
                ? alternatives.getFirst()
                : new Selector.AnyOf(alternatives);
    }

    private Condition parseTest() {
        boolean isNegated = false;
        while (accept("!")) {
            isNegated = !isNegated;
        }
        Condition test =
                peek() == '(' && !isAtParenthesizedOperand()
                        ? parseEnclosed(')', this::parseCondition)
                        : parseComparison();
        return isNegated ? new Selector.Not(test) : test;
    }

    private Condition parseComparison() {
        Expression left = parseSum();
        Relation relation = findRelation();
        if (relation == null) {
            return new Selector.Existence(left);
        }
        position += relation.getSymbol().length();
        return new Selector.Comparison(relation, left, parseSum());
    }

    /** Returns whether an operator follows the parenthesis that closes the one at the position. */
    private boolean isAtParenthesizedOperand() {
        int start = position;
        int depth = 0;
        do {
            if (peek() == '"' || peek() == '\'') {
                var _ = parseString();
            } else {
                depth += peek() == '(' ? 1 : peek() == ')' ? -1 : 0;
                position++;
            }
        } while (depth > 0 && position < text.length());
        boolean isOperand = "+-*/%".indexOf(peek()) >= 0 || findRelation() != null;
        position = start;
        return isOperand;
    }

    private @Nullable Relation findRelation() {
        skipSpaces();
        for (Relation relation : Relation.values()) {
            String symbol = relation.getSymbol();
            if (text.startsWith(symbol, position)
                    && !(relation.isWord()
                            && isWordSymbol(getSymbol(position + symbol.length())))) {
                return relation;
            }
        }
        return null;
    }

    private boolean isAtFunction() {
        skipSpaces();
        int end = position;
        while (isWordSymbol(getSymbol(end))) {
            end++;
        }
        while (getSymbol(end) == ' ') {
            end++;
        }
        return isLetter(getSymbol(position)) && getSymbol(end) == '(';
    }

    /** Parses what lies between the next symbol, which opens a group, and {@code closer}. */
    private <T> T parseEnclosed(char closer, Supplier<T> contentParser) {
        if (++nesting > MAX_NESTING) {
            throw new CommandException(
                    "Error occurred at position 0, JSONPath nesting too deep (max depth "
                            + MAX_NESTING
                            + ")");
        }
        skipSpaces();
        position++;
        T content = contentParser.get();
        expect(peek() == closer, "'" + closer + "'");
        position++;
        nesting--;
        return content;
    }

    private <T> List<T> parseList(char closer, Supplier<T> itemParser) {
        return parseEnclosed(
                closer,
                () -> peek() == closer ? new ArrayList<>() : parseSeparated(",", itemParser));
    }

    private <T> List<T> parseSeparated(String separator, Supplier<T> itemParser) {
        List<T> items = new ArrayList<>();
        do {
            items.add(itemParser.get());
        } while (accept(separator));
        return items;
    }

    /** Skips spaces, and returns the next symbol or -1. */
    private int peek() {
        skipSpaces();
        return getSymbol(position);
    }

    private void skipSpaces() {
        while (getSymbol(position) == ' ') {
            position++;
        }
    }

    private int getSymbol(int offset) {
        return offset < text.length() ? text.charAt(offset) : -1;
    }

    private boolean accept(String token) {
        skipSpaces();
        boolean isPresent = text.startsWith(token, position);
        position += isPresent ? token.length() : 0;
        return isPresent;
    }

    private String read(int length) {
        position += length;
        return text.substring(position - length, position);
    }

    private String readWhile(IntPredicate condition) {
        int length = 0;
        while (condition.test(getSymbol(position + length))) {
            length++;
        }
        return read(length);
    }

    private void expect(boolean condition, String expected) {
        if (!condition) {
            throw createError(expected);
        }
    }

    private CommandException createError(String expected) {
        return new CommandException(
                "Error occurred at position %1$d, Error at position %1$d: expected one of the following: %2$s"
                        .formatted(position, expected));
    }
}
