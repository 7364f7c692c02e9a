package dev.aerie.modules.search.query;

import dev.aerie.modules.search.geometry.InvalidShapeException;
import dev.aerie.modules.search.geometry.Shape;
import dev.aerie.modules.search.geometry.ShapeRelation;
import dev.aerie.modules.search.query.QueryNode.Bound;
import dev.aerie.modules.search.query.QueryNode.Nothing;
import dev.aerie.modules.search.query.QueryNode.NumericRange;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.CaseFolding;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the parts of a query that concern tags, numbers, locations and vectors. */
final class ConditionParser {
    private static final int MAX_PATTERN_BYTES = 1_024;
    private static final long MAX_KNN_COUNT = 1L << 58;
    private static final Bound LOWEST = new Bound(Double.NEGATIVE_INFINITY, true);
    private static final Bound HIGHEST = new Bound(Double.POSITIVE_INFINITY, true);

    /** A field as the query names it. Only in dialect 1 may it be unknown. */
    record FieldName(Bytes name, int offset, @Nullable Field field) {}

    private final QueryLexer lexer;
    private final IndexDefinition definition;
    private final boolean isLegacy;
    private int clauseCount;

    ConditionParser(QueryLexer lexer, IndexDefinition definition, boolean isLegacy) {
        this.lexer = lexer;
        this.definition = definition;
        this.isLegacy = isLegacy;
    }

    int getClauseCount() {
        return clauseCount;
    }

    void countClause() {
        if (++clauseCount > QueryParser.MAX_CLAUSES) {
            throw QueryParser.createClauseLimitError();
        }
    }

    FieldName parseFieldName(TokenKind kind) {
        int offset = lexer.getOffset();
        Bytes name = lexer.expect(kind);
        Field field = definition.findField(name);
        if (field == null && !isLegacy) {
            throw QueryLexer.createError("Unknown field", offset, name);
        }
        return new FieldName(name, offset, field);
    }

    /** Returns the field if it has the type {@code typeName}. In dialect 1 another gives null. */
    @Nullable Field resolve(FieldName name, String typeName) {
        Field field = name.field();
        if (field != null && field.type().getName().equals(typeName)) {
            return field;
        }
        if (isLegacy) {
            return null;
        }
        throw QueryLexer.createError(
                "Expected a " + typeName + " field", name.offset(), name.name());
    }

    static Bytes checkPatternLength(Bytes pattern) {
        if (pattern.length() > MAX_PATTERN_BYTES) {
            throw SearchError.LIMIT_OVER.create(
                    "Pattern is longer than " + MAX_PATTERN_BYTES + " bytes");
        }
        return pattern;
    }

    QueryNode parsePattern(boolean foldsCase) {
        PatternKind kind = PatternKind.valueOf(lexer.getKind().name());
        Bytes text = checkPatternLength(lexer.takeValue());
        return new QueryNode.Pattern(kind, foldsCase ? CaseFolding.toLowerCase(text) : text);
    }

    QueryNode parseMissing() {
        lexer.advance();
        var _ = lexer.expect(TokenKind.LEFT_PARENTHESIS);
        FieldName name = parseFieldName(TokenKind.FIELD);
        var _ = lexer.expect(TokenKind.RIGHT_PARENTHESIS);
        Field field = name.field();
        if (field == null || !field.has(FieldOption.INDEXMISSING)) {
            throw QueryLexer.createError(
                    "'ismissing' requires defining the field with 'INDEXMISSING'",
                    name.offset(),
                    name.name());
        }
        return new QueryNode.Missing(field);
    }

    /** Parses what follows the opening brace. */
    QueryNode parseTags(FieldName name) {
        List<QueryNode> values = new ArrayList<>(1);
        do {
            countClause();
            values.add(
                    switch (lexer.getKind()) {
                        case PREFIX, SUFFIX, INFIX, WILDCARD -> parsePattern(false);
                        default -> parseTag();
                    });
        } while (lexer.accept(TokenKind.OR));
        var _ = lexer.expect(TokenKind.RIGHT_BRACE);
        Field field = resolve(name, "TAG");
        return field == null ? new Nothing() : new QueryNode.Tags(field, values);
    }

    /** Several words are one tag, with a space between each two. */
    private QueryNode parseTag() {
        Bytes tag = lexer.expectValue();
        if (lexer.isAtValue()) {
            var words = new BytesBuilder().append(tag);
            while (lexer.isAtValue()) {
                countClause();
                words.append((byte) ' ').append(lexer.takeValue());
                checkPatternLength(words);
            }
            tag = words;
        }
        return new QueryNode.Term(tag);
    }

    QueryNode parseComparison(FieldName name) {
        String operator = lexer.expect(TokenKind.COMPARISON).toLatin1();
        var bound = new Bound(parseNumber(), operator.endsWith("="));
        Field field = Objects.requireNonNull(resolve(name, "NUMERIC"));
        return switch (operator.charAt(0)) {
            case '<' -> new NumericRange(field, LOWEST, bound);
            case '>' -> new NumericRange(field, bound, HIGHEST);
            case '=' -> new NumericRange(field, bound, bound);
            default -> new QueryNode.Not(new NumericRange(field, bound, bound));
        };
    }

    /** Parses what follows the opening bracket. */
    QueryNode parseRange(FieldName name) {
        QueryNode range;
        if (lexer.getKind() != TokenKind.WORD || isLegacy) {
            range = parseNumbers(name);
        } else if (lexer.getText().is("VECTOR_RANGE")) {
            lexer.advance();
            double radius = parseNumber();
            range = new QueryNode.VectorRange(parseVector(name), radius);
        } else {
            range = parseShape(name);
        }
        var _ = lexer.expect(TokenKind.RIGHT_BRACKET);
        return range;
    }

    private QueryNode parseNumbers(FieldName name) {
        Bound min = parseBound();
        Bound max =
                !isLegacy && min.isInclusive() && lexer.getKind() == TokenKind.RIGHT_BRACKET
                        ? min
                        : parseBound();
        if (lexer.getKind() == TokenKind.RIGHT_BRACKET) {
            Field field = resolve(name, "NUMERIC");
            return field == null ? new Nothing() : new NumericRange(field, min, max);
        }
        double radius = parseNumber();
        if (!isLegacy && !(min.isInclusive() && max.isInclusive())) {
            throw lexer.createSyntaxError();
        }
        Bytes unit = lexer.expectValue();
        Field field = resolve(name, "GEO");
        return field == null
                ? new Nothing()
                : Filters.createGeoRadius(field, min.value(), max.value(), radius, unit);
    }

    /** As in ZRANGEBYSCORE, the value of a parameter may start with a parenthesis. */
    private Bound parseBound() {
        boolean isExclusive = lexer.accept(TokenKind.LEFT_PARENTHESIS);
        if (lexer.getKind() != TokenKind.PARAMETER || isExclusive) {
            return new Bound(parseNumber(), !isExclusive);
        }
        Bytes name = lexer.getText();
        Bytes value = lexer.takeValue();
        boolean isInclusive = value.indexOf('(', 0) != 0;
        return new Bound(
                toNumber(isInclusive ? value : value.slice(1, value.length()), name), isInclusive);
    }

    private double parseNumber() {
        double sign = 1;
        while (lexer.accept(TokenKind.MINUS)) {
            sign = -sign;
        }
        if (lexer.getKind() != TokenKind.PARAMETER) {
            return sign * Doubles.parseLeniently(lexer.expect(TokenKind.NUMBER));
        }
        Bytes name = lexer.getText();
        return sign * toNumber(lexer.takeValue(), name);
    }

    private static double toNumber(Bytes value, Bytes parameterName) {
        double number = Doubles.parse(value);
        if (Double.isNaN(number)) {
            throw createNumberError(value, parameterName);
        }
        return number;
    }

    private static CommandException createNumberError(Bytes value, Bytes parameterName) {
        return SearchError.NUMERIC_VALUE_INVALID.create(
                "Invalid numeric value (%.128s) for parameter `%.128s`"
                        .formatted(value.toLatin1(), parameterName.toLatin1()));
    }

    private QueryNode parseShape(FieldName name) {
        Bytes predicate = lexer.expect(TokenKind.WORD);
        if (lexer.getKind() != TokenKind.PARAMETER) {
            throw lexer.createSyntaxError();
        }
        ShapeRelation relation =
                Stream.of(ShapeRelation.values())
                        .filter(candidate -> predicate.is(candidate.name()))
                        .findAny()
                        .orElseThrow(() ->
                                QueryLexer.createError(
                                        "Syntax error: Expecting a geoshape predicate",
                                        lexer.getOffset(),
                                        lexer.getText()));
        Bytes wkt = lexer.takeValue();
        Field field = Objects.requireNonNull(resolve(name, "GEOSHAPE"));
        // Parsing takes time in proportion to the text, and a parameter can be used many times.
        clauseCount += wkt.length() / 64;
        countClause();
        try {
            return new QueryNode.GeoShape(
                    field,
                    relation,
                    Shape.parse(wkt, ((FieldType.GeoShape) field.type()).system()),
                    wkt);
        } catch (InvalidShapeException e) {
            throw SearchError.VALUE_BAD.create("Error querying geoshape index: " + e.getReason());
        }
    }

    /** Parses the {@code [KNN ...]} after an arrow. */
    QueryNode parseKnn(QueryNode filter) {
        var _ = lexer.expect(TokenKind.LEFT_BRACKET);
        int offset = lexer.getOffset();
        Bytes keyword = lexer.expect(TokenKind.WORD);
        if (!keyword.is("KNN")) {
            throw QueryLexer.createError(
                    "Syntax error: Expecting Vector Similarity command", offset, keyword);
        }
        long count = parseCount();
        VectorQuery query = parseVector(parseFieldName(TokenKind.FIELD));
        while (lexer.getKind() == TokenKind.WORD) {
            Bytes name = lexer.expect(TokenKind.WORD);
            query =
                    query.with(
                            new VectorQuery.Attribute(
                                    name.is("AS") ? Bytes.of("YIELD_DISTANCE_AS") : name,
                                    lexer.expectValue()));
        }
        var _ = lexer.expect(TokenKind.RIGHT_BRACKET);
        return new QueryNode.Knn(query, count, filter);
    }

    private long parseCount() {
        Bytes name = lexer.getText();
        boolean isParameter = lexer.getKind() == TokenKind.PARAMETER;
        int offset = lexer.getOffset();
        Bytes text = lexer.expectValue();
        long count = Longs.parse(text);
        if (!Longs.isValid(text, count) || count < 0) {
            throw isParameter
                    ? createNumberError(text, name)
                    : QueryLexer.createError("Syntax error", offset, name);
        }
        if (count > MAX_KNN_COUNT) {
            throw SearchError.QUERY_BAD.create(
                    "Error parsing vector similarity query: query KNN K parameter is too large, must not exceed "
                            + MAX_KNN_COUNT);
        }
        return count;
    }

    private VectorQuery parseVector(FieldName name) {
        if (lexer.getKind() != TokenKind.PARAMETER) {
            throw lexer.createSyntaxError();
        }
        Field field = Objects.requireNonNull(resolve(name, "VECTOR"));
        Bytes parameterName = lexer.getText();
        return new VectorQuery(field, lexer.takeValue(), parameterName, List.of(), null);
    }
}
