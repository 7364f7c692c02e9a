package dev.aerie.modules.search.query;

import dev.aerie.modules.search.query.QueryNode.All;
import dev.aerie.modules.search.query.QueryNode.Intersection;
import dev.aerie.modules.search.query.QueryNode.Not;
import dev.aerie.modules.search.query.QueryNode.Nothing;
import dev.aerie.modules.search.query.QueryNode.Term;
import dev.aerie.modules.search.query.QueryNode.Union;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.CaseFolding;
import dev.aerie.modules.search.text.StopWords;
import dev.aerie.modules.search.text.Tokenizer;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Parses a query by precedence climbing. The dialects differ mostly in their precedences. A stop
 * word parses to null, which every operator drops.
 */
public final class QueryParser {
    /**
     * The limit on the terms and conditions of a query, including those that patterns expand to.
     */
    public static final int MAX_CLAUSES = 65_536;

    private static final int MAX_DEPTH = 256;
    private static final int MAX_QUERY_BYTES = 4 << 20;
    private static final int MAX_FUZZY_DISTANCE = 3;

    /** An operator's operand continues over the tokens with a higher precedence. */
    private record Precedences(int or, int and, int not, int optional, int field, int arrow) {
        static final Precedences DIALECT_1 =
                new Precedences(7, 6, TokenKind.MINUS.precedence, TokenKind.TILDE.precedence, 5, 8);
        static final Precedences DIALECT_2 = new Precedences(1, 3, 3, 3, 5, 4);

        /** The precedence of every operand's first token in dialect 2. */
        static final int OPERAND = 2;
    }

    private final QueryLexer lexer;
    private final ConditionParser conditions;
    private final StopWords stopWords;
    private final boolean isLegacy;
    private final Precedences precedences;
    private int depth;

    private QueryParser(Bytes text, IndexDefinition definition, QueryOptions options) {
        lexer = new QueryLexer(text, options);
        isLegacy = options.getDialect() == 1;
        conditions = new ConditionParser(lexer, definition, isLegacy);
        stopWords = options.getStopWords(definition);
        precedences = isLegacy ? Precedences.DIALECT_1 : Precedences.DIALECT_2;
    }

    /** Parses {@code text}, which may be a view, or throws a {@link CommandException}. */
    public static QueryNode parse(Bytes text, IndexDefinition definition, QueryOptions options) {
        if (text.length() > MAX_QUERY_BYTES) {
            throw SearchError.LIMIT_OVER.create(
                    "Query is longer than " + MAX_QUERY_BYTES + " bytes");
        }
        return options.applyRestrictions(
                new QueryParser(text.copy(), definition, options).parseQuery(), definition);
    }

    public static CommandException createClauseLimitError() {
        return SearchError.LIMIT_OVER.create("Query has more than " + MAX_CLAUSES + " clauses");
    }

    private QueryNode parseQuery() {
        if (lexer.getKind() == TokenKind.END) {
            return new Nothing();
        }
        QueryNode query = parseExpression(0);
        if (!isLegacy && lexer.accept(TokenKind.ARROW)) {
            query =
                    applyAttributes(
                            conditions.parseKnn(Objects.requireNonNullElseGet(query, All::new)));
        }
        var _ = lexer.expect(TokenKind.END);
        return Objects.requireNonNullElseGet(query, Nothing::new);
    }

    private @Nullable QueryNode parseExpression(int minPrecedence) {
        if (++depth > MAX_DEPTH) {
            throw createDepthError();
        }
        int outerDepth = depth - 1;
        QueryNode left = parseOperand();
        while (true) {
            if (lexer.getKind() == TokenKind.OR && precedences.or() > minPrecedence) {
                List<QueryNode> children = startList(left, Union.class);
                while (lexer.accept(TokenKind.OR)) {
                    addChild(children, parseExpression(precedences.or()), Union.class);
                }
                left = children.size() > 1 ? new Union(children) : getOnlyChild(children);
            } else if (isAtOperand(minPrecedence)) {
                List<QueryNode> children = startList(left, Intersection.class);
                while (isAtOperand(minPrecedence)) {
                    addChild(children, parseExpression(precedences.and()), Intersection.class);
                }
                left = children.size() > 1 ? new Intersection(children) : getOnlyChild(children);
            } else if (lexer.getKind() == TokenKind.ARROW
                    && lexer.isFollowedBy('{')
                    && precedences.arrow() > minPrecedence) {
                if (++depth > MAX_DEPTH) {
                    throw createDepthError();
                }
                QueryNode attributed =
                        applyAttributes(Objects.requireNonNullElseGet(left, Nothing::new));
                left = left == null ? null : attributed;
            } else {
                depth = outerDepth;
                return left;
            }
        }
    }

    private boolean isAtOperand(int minPrecedence) {
        int precedence = lexer.getKind().precedence;
        return precedence > 0 && (isLegacy ? precedence : Precedences.OPERAND) > minPrecedence;
    }

    private @Nullable QueryNode parseOperand() {
        conditions.countClause();
        return switch (lexer.getKind()) {
            case LEFT_PARENTHESIS -> {
                lexer.advance();
                QueryNode inner = parseExpression(0);
                var _ = lexer.expect(TokenKind.RIGHT_PARENTHESIS);
                yield inner;
            }
            case MINUS -> {
                lexer.advance();
                QueryNode child = parseExpression(precedences.not());
                yield child == null
                        ? null
                        : child instanceof Not(QueryNode positive) ? positive : new Not(child);
            }
            case TILDE -> {
                lexer.advance();
                QueryNode child = parseExpression(precedences.optional());
                yield child == null ? null : new QueryNode.Optional(child);
            }
            case STAR -> parseStar();
            case FIELD -> parseFieldClause();
            case QUOTED -> parsePhrase();
            case PERCENT -> parseFuzzy();
            case PREFIX, SUFFIX, INFIX, WILDCARD -> conditions.parsePattern(true);
            case WORD, NUMBER, PARAMETER -> parseWords();
            default -> throw lexer.createSyntaxError();
        };
    }

    /** A star is a whole query, or the filter of KNN. */
    private QueryNode parseStar() {
        if (conditions.getClauseCount() > depth) {
            throw lexer.createSyntaxError();
        }
        lexer.advance();
        if (lexer.getKind() == TokenKind.OR || lexer.getKind().precedence > 0) {
            throw lexer.createSyntaxError();
        }
        return new All();
    }

    /** In dialect 1, consecutive words bind more tightly than any operator. */
    private @Nullable QueryNode parseWords() {
        if (!isLegacy
                && lexer.getKind() == TokenKind.WORD
                && lexer.getText().is("ISMISSING")
                && lexer.isFollowedBy('(')) {
            return conditions.parseMissing();
        }
        List<QueryNode> words = new ArrayList<>(1);
        while (true) {
            Bytes word = CaseFolding.toLowerCase(lexer.takeValue());
            if (!stopWords.contains(word)) {
                words.add(new Term(word));
            }
            if (!isLegacy
                    || (lexer.getKind() != TokenKind.WORD && lexer.getKind() != TokenKind.NUMBER)) {
                return words.size() > 1 ? new Intersection(words) : getOnlyChild(words);
            }
            conditions.countClause();
        }
    }

    private @Nullable QueryNode parsePhrase() {
        if (lexer.getRawText().isEmpty()) {
            lexer.advance();
            return new Term(Bytes.EMPTY);
        }
        List<Bytes> words = new ArrayList<>();
        var tokenizer = new Tokenizer();
        for (tokenizer.reset(lexer.getRawText()); tokenizer.next(); ) {
            if (!stopWords.contains(tokenizer.getTerm())) {
                conditions.countClause();
                words.add(tokenizer.getTerm().copy());
            }
        }
        lexer.advance();
        return words.isEmpty() ? null : new QueryNode.Phrase(words);
    }

    private QueryNode parseFuzzy() {
        int distance = 0;
        while (distance < MAX_FUZZY_DISTANCE && lexer.accept(TokenKind.PERCENT)) {
            distance++;
        }
        Bytes word =
                CaseFolding.toLowerCase(ConditionParser.checkPatternLength(lexer.expectValue()));
        for (int i = 0; i < distance; i++) {
            var _ = lexer.expect(TokenKind.PERCENT);
        }
        return new QueryNode.Fuzzy(word, distance);
    }

    private @Nullable QueryNode parseFieldClause() {
        List<ConditionParser.FieldName> names = new ArrayList<>(1);
        names.add(conditions.parseFieldName(TokenKind.FIELD));
        while (lexer.accept(TokenKind.OR)) {
            conditions.countClause();
            names.add(
                    conditions.parseFieldName(
                            lexer.getKind() == TokenKind.NUMBER
                                    ? TokenKind.NUMBER
                                    : TokenKind.WORD));
        }
        if (names.size() == 1 && lexer.getKind() == TokenKind.COMPARISON) {
            return conditions.parseComparison(names.getFirst());
        }
        var _ = lexer.expect(TokenKind.COLON);
        if (names.size() == 1 && lexer.accept(TokenKind.LEFT_BRACE)) {
            return conditions.parseTags(names.getFirst());
        }
        if (names.size() == 1 && lexer.accept(TokenKind.LEFT_BRACKET)) {
            return conditions.parseRange(names.getFirst());
        }
        QueryNode child = parseExpression(precedences.field());
        List<Field> fields =
                names.stream()
                        .map(name -> conditions.resolve(name, "TEXT"))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
        return child == null ? null : new QueryNode.InFields(fields, child);
    }

    private QueryNode applyAttributes(QueryNode node) {
        return lexer.accept(TokenKind.ARROW)
                ? new AttributeParser(lexer, node).parseAttributes()
                : node;
    }

    private static List<QueryNode> startList(
            @Nullable QueryNode first, Class<? extends QueryNode> operator) {
        List<QueryNode> children = new ArrayList<>();
        addChild(children, first, operator);
        return children;
    }

    /** Adds {@code child}, or its own children if it has the same {@code operator}. */
    private static void addChild(
            List<QueryNode> children,
            @Nullable QueryNode child,
            Class<? extends QueryNode> operator) {
        switch (child) {
            case null -> {}
            case Union union when operator == Union.class -> children.addAll(union.children());
            case Intersection intersection when operator == Intersection.class ->
                    children.addAll(intersection.children());
            default -> children.add(child);
        }
    }

    private static @Nullable QueryNode getOnlyChild(List<QueryNode> children) {
        return children.isEmpty() ? null : children.getFirst();
    }

    private static CommandException createDepthError() {
        return SearchError.SYNTAX.create(
                "Parser stack overflow. Query is nested deeper than " + MAX_DEPTH + " levels");
    }
}
