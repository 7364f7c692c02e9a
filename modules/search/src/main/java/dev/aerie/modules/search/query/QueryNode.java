package dev.aerie.modules.search.query;

import dev.aerie.modules.search.geometry.Shape;
import dev.aerie.modules.search.geometry.ShapeRelation;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parsed query. Parameters have been replaced by their values, and no node holds a view. */
public sealed interface QueryNode {
    /** Every document: {@code *}. */
    record All() implements QueryNode {}

    /** No document. */
    record Nothing() implements QueryNode {}

    /** A lower-case word, or a tag as it was given. */
    record Term(Bytes text) implements QueryNode {}

    /** The terms or tags that a pattern matches. */
    record Pattern(PatternKind kind, Bytes text) implements QueryNode {}

    /** The words within the Levenshtein distance {@code maxDistance} of {@code text}. */
    record Fuzzy(Bytes text, int maxDistance) implements QueryNode {}

    /** Consecutive words, which are not expanded. */
    record Phrase(List<Bytes> words) implements QueryNode {}

    record Intersection(List<QueryNode> children) implements QueryNode {}

    record Union(List<QueryNode> children) implements QueryNode {}

    record Not(QueryNode child) implements QueryNode {}

    /** Every document, with the score of {@code child} where that matches. */
    record Optional(QueryNode child) implements QueryNode {}

    /** Restricts the words of {@code child} to some TEXT fields. */
    record InFields(List<Field> fields, QueryNode child) implements QueryNode {}

    /** A node with attributes, each of which is null if it is absent. A slop of -1 has no limit. */
    record Attributed(
            QueryNode child,
            double weight,
            @Nullable Integer slop,
            @Nullable Boolean isInOrder,
            @Nullable Boolean isPhonetic)
            implements QueryNode {}

    /** Any of {@code values}, each a {@link Term} or a {@link Pattern}. */
    record Tags(Field field, List<QueryNode> values) implements QueryNode {}

    record NumericRange(Field field, Bound min, Bound max) implements QueryNode {}

    record GeoRadius(
            Field field, double longitude, double latitude, double radius, DistanceUnit unit)
            implements QueryNode {}

    record GeoShape(Field field, ShapeRelation relation, Shape shape, Bytes wkt)
            implements QueryNode {}

    record Missing(Field field) implements QueryNode {}

    /** The documents of some keys, as for INKEYS. */
    record Keys(List<Bytes> keys) implements QueryNode {}

    record VectorRange(VectorQuery query, double radius) implements QueryNode {}

    /**
     * The {@code count} nearest vectors among the matches of {@code filter}. It is always the root.
     */
    record Knn(VectorQuery query, long count, QueryNode filter) implements QueryNode {}

    /** One end of a {@link NumericRange}. */
    record Bound(double value, boolean isInclusive) {}

    /** Returns the nodes that this one combines or modifies. */
    default List<QueryNode> getChildren() {
        return switch (this) {
            case Intersection(List<QueryNode> children) -> children;
            case Union(List<QueryNode> children) -> children;
            case Not(QueryNode child) -> List.of(child);
            case Optional(QueryNode child) -> List.of(child);
            case InFields inFields -> List.of(inFields.child());
            case Attributed attributed -> List.of(attributed.child());
            case Knn knn -> List.of(knn.filter());
            default -> List.of();
        };
    }

    /** Returns this query limited to the matches of {@code condition}, before any KNN applies. */
    default QueryNode restrictTo(QueryNode condition) {
        return switch (this) {
            case All _ -> condition;
            case Knn(VectorQuery query, long count, QueryNode filter) ->
                    new Knn(query, count, filter.restrictTo(condition));
            case Intersection(List<QueryNode> children) ->
                    new Intersection(
                            Stream.concat(children.stream(), Stream.of(condition)).toList());
            default -> new Intersection(List.of(this, condition));
        };
    }
}
