package dev.aerie.modules.search.query;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import org.jspecify.annotations.Nullable;

/** Parses the {@code { $name: value; ... }} after an arrow, and applies it to a node. */
final class AttributeParser {
    private final QueryLexer lexer;
    private QueryNode node;
    private double weight = 1;
    private @Nullable Integer slop;
    private @Nullable Boolean isInOrder;
    private @Nullable Boolean isPhonetic;

    AttributeParser(QueryLexer lexer, QueryNode node) {
        this.lexer = lexer;
        this.node = node;
        if (node instanceof QueryNode.Attributed earlier) {
            this.node = earlier.child();
            weight = earlier.weight();
            slop = earlier.slop();
            isInOrder = earlier.isInOrder();
            isPhonetic = earlier.isPhonetic();
        }
    }

    QueryNode parseAttributes() {
        var _ = lexer.expect(TokenKind.LEFT_BRACE);
        do {
            if (lexer.getKind() == TokenKind.PARAMETER) {
                Bytes name = lexer.expect(TokenKind.PARAMETER);
                var _ = lexer.expect(TokenKind.COLON);
                applyAttribute(name, lexer.expectValue());
            }
        } while (lexer.accept(TokenKind.SEMICOLON));
        var _ = lexer.expect(TokenKind.RIGHT_BRACE);
        if (weight == 1 && slop == null && isInOrder == null && isPhonetic == null) {
            return node;
        }
        return node instanceof QueryNode.Knn knn
                ? new QueryNode.Knn(knn.query(), knn.count(), attach(knn.filter()))
                : attach(node);
    }

    private QueryNode attach(QueryNode child) {
        return new QueryNode.Attributed(child, weight, slop, isInOrder, isPhonetic);
    }

    private void applyAttribute(Bytes name, Bytes value) {
        if (name.is("WEIGHT")) {
            weight = Doubles.parse(value);
            check(weight >= 0 && Double.isFinite(weight), name, value);
        } else if (name.is("SLOP")) {
            long number = Longs.parse(value);
            check(Longs.isValid(value, number) && number >= -1, name, value);
            slop = (int) Math.min(number, Integer.MAX_VALUE);
        } else if (name.is("INORDER")) {
            isInOrder = parseBoolean(name, value);
        } else if (name.is("PHONETIC")) {
            isPhonetic = parseBoolean(name, value);
        } else {
            var attribute = new VectorQuery.Attribute(name, value);
            node =
                    switch (node) {
                        case QueryNode.Knn knn ->
                                new QueryNode.Knn(
                                        knn.query().with(attribute), knn.count(), knn.filter());
                        case QueryNode.VectorRange range ->
                                new QueryNode.VectorRange(
                                        range.query().with(attribute), range.radius());
                        default ->
                                throw SearchError.OPTION_INVALID.create(
                                        "Invalid attribute %.128s".formatted(name.toLatin1()));
                    };
        }
    }

    private static boolean parseBoolean(Bytes name, Bytes value) {
        boolean isTrue = value.is("TRUE") || value.is("1");
        check(isTrue || value.is("FALSE") || value.is("0"), name, value);
        return isTrue;
    }

    private static void check(boolean isValid, Bytes name, Bytes value) {
        if (!isValid) {
            throw SearchError.SYNTAX.create(
                    "Invalid value (%.128s) for `%s`".formatted(value.toLatin1(), name.toLatin1()));
        }
    }
}
