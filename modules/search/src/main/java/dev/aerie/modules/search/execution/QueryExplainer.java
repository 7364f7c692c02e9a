package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.expression.Numbers;
import dev.aerie.modules.search.geometry.ShapeRelation;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TextFieldIndex;
import dev.aerie.modules.search.query.PatternKind;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.VectorQuery;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a query's plan in the format of FT.EXPLAIN. Each character stands for one byte. */
public final class QueryExplainer {
    private static final int MAX_LENGTH = 16 << 20;

    private final SearchIndex index;
    private final QueryOptions options;
    private final StringBuilder text = new StringBuilder();

    private QueryExplainer(SearchIndex index, QueryOptions options) {
        this.index = index;
        this.options = options;
    }

    public static String explain(SearchIndex index, QueryNode query, QueryOptions options) {
        var explainer = new QueryExplainer(index, options);
        explainer.writeNode(query, TextScope.create(options), 0, "");
        return explainer.text.toString();
    }

    /** {@code suffix} holds the attributes that follow the node. */
    private void writeNode(QueryNode node, TextScope scope, int depth, String suffix) {
        String fields = formatFields(scope.fields());
        switch (node) {
            case QueryNode.InFields inFields ->
                    writeNode(
                            inFields.child(),
                            scope.restrictTo(inFields.fields(), index),
                            depth,
                            suffix);
            case QueryNode.Attributed attributed ->
                    writeNode(
                            attributed.child(),
                            scope.apply(attributed),
                            depth,
                            formatAttributes(attributed));
            case QueryNode.Term(Bytes word) -> writeWord(word, scope, depth, suffix);
            case QueryNode.Phrase(List<Bytes> words)
                    when words.size() == 1 && options.getDialect() == 1 ->
                    writeLine(depth, fields + words.getFirst().toLatin1());
            case QueryNode.Phrase(List<Bytes> words) ->
                    writeBlock(
                            fields + "EXACT {",
                            depth,
                            "}" + suffix,
                            () ->
                                    words.forEach(word ->
                                            writeLine(depth + 1, fields + word.toLatin1())));
            case QueryNode.Intersection _ ->
                    writeOperator(fields + "INTERSECT {", node, scope, depth, "}" + suffix);
            case QueryNode.Union _ ->
                    writeOperator(fields + "UNION {", node, scope, depth, "}" + suffix);
            case QueryNode.Not _ ->
                    writeOperator(fields + "NOT{", node, scope, depth, "}" + suffix);
            case QueryNode.Optional _ ->
                    writeOperator(fields + "OPTIONAL{", node, scope, depth, "}" + suffix);
            case QueryNode.Tags(Field field, List<QueryNode> values) ->
                    writeBlock(
                            "TAG:@" + getName(field) + " {",
                            depth,
                            "}" + suffix,
                            () -> values.forEach(value -> writeLine(depth + 1, formatLeaf(value))));
            case QueryNode.Knn knn when !(knn.filter() instanceof QueryNode.All) ->
                    writeOperator(
                            "VECTOR {",
                            node,
                            scope,
                            depth,
                            "} => {" + formatKnn(knn) + "}" + suffix);
            case QueryNode.Pattern _, QueryNode.Fuzzy _ ->
                    writeLine(depth, fields + formatLeaf(node) + suffix);
            default -> writeLine(depth, formatLeaf(node) + suffix);
        }
    }

    private void writeOperator(
            String start, QueryNode node, TextScope scope, int depth, String end) {
        writeBlock(
                start,
                depth,
                end,
                () -> node.getChildren().forEach(child -> writeNode(child, scope, depth + 1, "")));
    }

    private void writeWord(Bytes word, TextScope scope, int depth, String suffix) {
        List<WordExpander.Variant> variants = new WordExpander(index, options).expand(word, scope);
        String fields = formatFields(scope.fields());
        if (variants.size() == 1) {
            writeLine(
                    depth,
                    fields + formatTerm(word) + suffix.replace("{ ", "{").replace(" }", "}"));
            return;
        }
        writeBlock(
                fields + "UNION {",
                depth,
                "}" + suffix,
                () -> {
                    writeLine(depth + 1, fields + formatTerm(word));
                    for (WordExpander.Variant variant : variants.subList(1, variants.size())) {
                        String marker =
                                switch (variant.kind()) {
                                    case WORD -> "";
                                    case STEM -> "+";
                                    case PHONETIC_CODE -> "<";
                                };
                        writeLine(
                                depth + 1,
                                formatFields(variant.fields())
                                        + marker
                                        + variant.text().toLatin1()
                                        + "(expanded)");
                    }
                });
    }

    private void writeBlock(String start, int depth, String end, Runnable body) {
        writeLine(depth, start);
        body.run();
        writeLine(depth, end);
    }

    private void writeLine(int depth, String line) {
        if (text.repeat("  ", depth).append(line).append('\n').length() > MAX_LENGTH) {
            throw SearchError.LIMIT_OVER.create(
                    "The query's plan is longer than " + MAX_LENGTH + " bytes");
        }
    }

    private String formatFields(@Nullable BitSet numbers) {
        if (numbers == null) {
            return "";
        }
        return numbers.isEmpty()
                ? "@NULL:"
                : index.getDefinition().fields().stream()
                        .filter(field ->
                                index.getFieldIndex(field) instanceof TextFieldIndex textField
                                        && numbers.get(textField.getNumber()))
                        .map(QueryExplainer::getName)
                        .collect(Collectors.joining("|", "@", ":"));
    }

    private String formatLeaf(QueryNode node) {
        return switch (node) {
            case QueryNode.All _ -> "<WILDCARD>";
            case QueryNode.Term(Bytes term) -> formatTerm(term);
            case QueryNode.Pattern(PatternKind kind, Bytes pattern) ->
                    "%s{%s%s%s}"
                            .formatted(
                                    kind,
                                    kind == PatternKind.SUFFIX || kind == PatternKind.INFIX
                                            ? "*"
                                            : "",
                                    pattern.toLatin1(),
                                    kind == PatternKind.PREFIX || kind == PatternKind.INFIX
                                            ? "*"
                                            : "");
            case QueryNode.Fuzzy fuzzy -> "FUZZY{" + fuzzy.text().toLatin1() + "}";
            case QueryNode.NumericRange(Field field, QueryNode.Bound min, QueryNode.Bound max) ->
                    "NUMERIC {%s %s @%s %s %s}"
                            .formatted(
                                    formatFixed(min.value()),
                                    min.isInclusive() ? "<=" : "<",
                                    getName(field),
                                    max.isInclusive() ? "<=" : "<",
                                    formatFixed(max.value()));
            case QueryNode.GeoRadius circle ->
                    "GEO %s:{%s,%s --> %s %s}"
                            .formatted(
                                    getName(circle.field()),
                                    formatFixed(circle.longitude()),
                                    formatFixed(circle.latitude()),
                                    formatFixed(circle.radius()),
                                    circle.unit().name().toLowerCase(Locale.ROOT));
            case QueryNode.GeoShape shape ->
                    "GEOSHAPE{"
                            + getRelationCode(shape.relation())
                            + " "
                            + shape.wkt().toLatin1()
                            + "}";
            case QueryNode.Missing(Field field) -> "ISMISSING{" + getName(field) + "}";
            case QueryNode.Keys(List<Bytes> keys) ->
                    keys.stream()
                            .map(index.getDocuments()::find)
                            .filter(document -> document >= 0)
                            .map(document -> (document + 1) + ",")
                            .collect(Collectors.joining("", "IDS {", "}"));
            case QueryNode.VectorRange(VectorQuery query, double radius) ->
                    "VECTOR {Vectors that are within "
                            + Numbers.format(radius)
                            + " distance radius from "
                            + formatVector(query, query.distanceName())
                            + "}";
            case QueryNode.Knn knn -> "VECTOR {" + formatKnn(knn) + "}";
            default -> "<empty>";
        };
    }

    private static int getRelationCode(ShapeRelation relation) {
        return switch (relation) {
            case CONTAINS -> 1;
            case WITHIN -> 2;
            case DISJOINT -> 4;
            case INTERSECTS -> 5;
        };
    }

    private static String formatKnn(QueryNode.Knn knn) {
        return "K="
                + knn.count()
                + " nearest vectors to "
                + formatVector(knn.query(), knn.query().getKnnDistanceName());
    }

    private static String formatVector(VectorQuery query, @Nullable Bytes distanceName) {
        return "`$"
                + query.parameterName().toLatin1()
                + "` in vector index associated with field @"
                + getName(query.field())
                + query.attributes().stream()
                        .map(attribute ->
                                ", "
                                        + attribute.name().toLatin1()
                                        + " = "
                                        + attribute.value().toLatin1())
                        .collect(Collectors.joining())
                + (distanceName == null
                        ? ""
                        : ", yields distance as `" + distanceName.toLatin1() + "`");
    }

    private static String formatAttributes(QueryNode.Attributed node) {
        boolean hasSlop = node.slop() != null && node.slop() != -1;
        boolean isInOrder = Boolean.TRUE.equals(node.isInOrder());
        String attributes =
                (node.weight() == 1 ? "" : " $weight: " + Numbers.format(node.weight()) + ";")
                        + (hasSlop ? " $slop: " + node.slop() + ";" : "")
                        + (hasSlop || isInOrder ? " $inorder: " + isInOrder + ";" : "");
        return attributes.isEmpty() ? "" : " => {" + attributes + " }";
    }

    private static String formatTerm(Bytes term) {
        return term.isEmpty() ? "\"\"" : term.toLatin1();
    }

    private static String formatFixed(double number) {
        return Double.isInfinite(number)
                ? (number > 0 ? "inf" : "-inf")
                : String.format(Locale.ROOT, "%f", number);
    }

    private static String getName(Field field) {
        return field.name().toLatin1();
    }
}
