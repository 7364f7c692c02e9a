package dev.aerie.modules.search.geometry;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.operation.relateng.RelateNG;
import org.locationtech.jts.operation.relateng.TopologyPredicate;
import org.locationtech.jts.operation.valid.IsValidOp;
import org.locationtech.jts.operation.valid.TopologyValidationError;

/** A valid point or polygon. It is not thread-safe. */
public final class Shape {
    private static final GeometryFactory FACTORY = new GeometryFactory();

    /** A bounding box. That of a shape across the antimeridian spans all longitudes. */
    public record Bounds(double minX, double minY, double maxX, double maxY) {
        public boolean intersects(Bounds other) {
            return minX <= other.maxX
                    && other.minX <= maxX
                    && minY <= other.maxY
                    && other.minY <= maxY;
        }
    }

    private final Geometry geometry;

    /** The edge index of a query shape, built at its first use. */
    private @Nullable RelateNG prepared;

    private @Nullable EdgeIndex edges;

    private Shape(Geometry geometry) {
        this.geometry = geometry;
    }

    /**
     * Parses a WKT {@code POINT} or {@code POLYGON}.
     *
     * @throws InvalidShapeException if {@code wkt} is malformed, invalid or too large
     */
    public static Shape parse(Bytes wkt, CoordinateSystem system) {
        return parse(wkt, system, Shape::validate);
    }

    /** Parses a {@code wkt} that {@link #parse(Bytes, CoordinateSystem)} has accepted before. */
    public static Shape parseValidated(Bytes wkt, CoordinateSystem system) {
        return parse(wkt, system, _ -> {});
    }

    private static Shape parse(Bytes wkt, CoordinateSystem system, Consumer<Geometry> validator) {
        var parser = new WktParser(wkt);
        boolean isSpherical = system == CoordinateSystem.SPHERICAL;
        if (parser.acceptKeyword("POINT")) {
            Coordinate point = parser.parsePoint();
            return new Shape(
                    FACTORY.createPoint(
                            isSpherical ? SphericalProjection.normalizePoint(point) : point));
        }
        List<List<Coordinate>> rings = parser.parsePolygon();
        List<LinearRing> linearRings =
                (isSpherical ? SphericalProjection.projectRings(rings) : rings)
                        .stream()
                                .map(ring ->
                                        FACTORY.createLinearRing(ring.toArray(Coordinate[]::new)))
                                .toList();
        Geometry polygon =
                FACTORY.createPolygon(
                        linearRings.getFirst(),
                        linearRings.stream().skip(1).toArray(LinearRing[]::new));
        validator.accept(polygon);
        return new Shape(isSpherical ? SphericalProjection.splitAtAntimeridian(polygon) : polygon);
    }

    private static void validate(Geometry polygon) {
        new Shape(polygon).checkOverlaps(polygon);
        TopologyValidationError error = new IsValidOp(polygon).getValidationError();
        if (error != null) {
            throw new InvalidShapeException("invalid geometry: Geometry has " + describe(error));
        }
    }

    private void checkOverlaps(Geometry other) {
        if ((long) geometry.getNumPoints() * other.getNumPoints() > EdgeIndex.MAX_PAIRS) {
            if (edges == null) {
                edges = new EdgeIndex(geometry);
            }
            edges.checkOverlaps(other);
        }
    }

    public Bounds getBounds() {
        Envelope envelope = geometry.getEnvelopeInternal();
        return new Bounds(
                envelope.getMinX(), envelope.getMinY(), envelope.getMaxX(), envelope.getMaxY());
    }

    boolean isPoint() {
        return geometry instanceof Point;
    }

    boolean relate(Shape other, TopologyPredicate predicate) {
        checkOverlaps(other.geometry);
        if (prepared == null) {
            prepared = RelateNG.prepare(geometry);
        }
        return prepared.evaluate(other.geometry, predicate);
    }

    private static String describe(TopologyValidationError error) {
        return switch (error.getErrorType()) {
            case TopologyValidationError.TOO_FEW_POINTS -> "too few points";
            case TopologyValidationError.HOLE_OUTSIDE_SHELL ->
                    "interior rings defined outside the outer boundary";
            case TopologyValidationError.NESTED_HOLES -> "nested interior rings";
            case TopologyValidationError.DISCONNECTED_INTERIOR -> "a disconnected interior";
            default -> "invalid self-intersections";
        };
    }
}
