package dev.aerie.modules.search.geometry;

import org.locationtech.jts.operation.relateng.RelatePredicate;

/** The predicate of a GEOSHAPE query. */
public enum ShapeRelation {
    WITHIN,
    CONTAINS,
    DISJOINT,
    INTERSECTS;

    /**
     * Tests {@code indexed} against {@code query}. As in Redis, nothing is within a point.
     *
     * @throws InvalidShapeException if that would take too long
     */
    public boolean test(Shape indexed, Shape query) {
        return switch (this) {
            case WITHIN -> !query.isPoint() && query.relate(indexed, RelatePredicate.contains());
            case CONTAINS -> !indexed.isPoint() && query.relate(indexed, RelatePredicate.within());
            case DISJOINT -> !INTERSECTS.test(indexed, query);
            case INTERSECTS -> query.relate(indexed, RelatePredicate.intersects());
        };
    }
}
