package dev.aerie.modules.search.geometry;

import java.util.ArrayList;
import java.util.List;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.util.AffineTransformation;
import org.locationtech.jts.geom.util.PolygonExtracter;
import org.locationtech.jts.operation.overlayng.OverlayNG;
import org.locationtech.jts.operation.overlayng.OverlayNGRobust;

/**
 * Maps spherical shapes to the longitude-latitude plane, where the planar predicates apply. Each
 * edge is bisected until it follows its great circle, so meridians and short edges stay exact.
 */
final class SphericalProjection {
    /** About 11 cm. */
    private static final double MIN_TOLERANCE_DEGREES = 1e-6;

    /** The permitted deviation from a great circle, as a fraction of the edge's length. */
    private static final double RELATIVE_TOLERANCE = 1e-4;

    private static final int MAX_BISECTION_DEPTH = 12;
    private static final int MAX_PROJECTED_POINTS = 4 * WktParser.MAX_POINTS;

    private int pointCount;

    private SphericalProjection() {}

    static Coordinate normalizePoint(Coordinate point) {
        if (Math.abs(point.y) > 90 || Math.abs(point.x) > 360) {
            throw new InvalidShapeException(
                    "Longitude %s or latitude %s is out of range".formatted(point.x, point.y));
        }
        return new Coordinate(Math.IEEEremainder(point.x, 360), point.y);
    }

    /** Returns rings with continuous longitudes, which pass 180 degrees at the antimeridian. */
    static List<List<Coordinate>> projectRings(List<List<Coordinate>> rings) {
        var projection = new SphericalProjection();
        List<Coordinate> shell = projection.projectRing(rings.getFirst(), 0);
        var envelope = new Envelope();
        shell.forEach(envelope::expandToInclude);
        var projected = new ArrayList<>(List.of(shell));
        for (List<Coordinate> hole : rings.subList(1, rings.size())) {
            projected.add(projection.projectRing(hole, envelope.centre().x));
        }
        return projected;
    }

    /** Moves the parts of {@code polygon} beyond 180 degrees east or west to the other side. */
    static Geometry splitAtAntimeridian(Geometry polygon) {
        var world = new Envelope(-180, 180, -90, 90);
        if (world.covers(polygon.getEnvelopeInternal())) {
            return polygon;
        }
        if (polygon.getEnvelopeInternal().getWidth() > 360) {
            throw new InvalidShapeException("Geometry spans more than 360 degrees of longitude");
        }
        var parts = new ArrayList<Geometry>();
        for (int shift = -360; shift <= 360; shift += 360) {
            Geometry shifted =
                    AffineTransformation.translationInstance(shift, 0).transform(polygon);
            PolygonExtracter.getPolygons(
                    OverlayNGRobust.overlay(
                            shifted,
                            polygon.getFactory().toGeometry(world),
                            OverlayNG.INTERSECTION),
                    parts);
        }
        return polygon.getFactory().buildGeometry(parts);
    }

    private List<Coordinate> projectRing(List<Coordinate> ring, double referenceLongitude) {
        var projected = new ArrayList<Coordinate>();
        projected.add(unwrap(normalizePoint(ring.getFirst()), referenceLongitude));
        for (Coordinate vertex : ring.subList(1, ring.size())) {
            Coordinate from = projected.getLast();
            Coordinate to = unwrap(normalizePoint(vertex), from.x);
            if (Math.abs(to.x - from.x) >= 180) {
                throw new InvalidShapeException(
                        "Geometry has an edge that spans 180 degrees of longitude");
            }
            appendArc(
                    projected,
                    to,
                    Math.max(MIN_TOLERANCE_DEGREES, from.distance(to) * RELATIVE_TOLERANCE),
                    0);
        }
        if (!projected.getFirst().equals2D(projected.getLast())) {
            throw new InvalidShapeException("Geometry encloses a pole, which is not supported");
        }
        return projected;
    }

    /** Appends the arc from the last point of {@code ring} to {@code to}. */
    private void appendArc(List<Coordinate> ring, Coordinate to, double tolerance, int depth) {
        Coordinate from = ring.getLast();
        double latitude = getMiddleLatitude(from, to);
        if (from.x != to.x
                && depth < MAX_BISECTION_DEPTH
                && Math.abs(latitude - (from.y + to.y) / 2) > tolerance) {
            appendArc(ring, new Coordinate((from.x + to.x) / 2, latitude), tolerance, depth + 1);
            appendArc(ring, to, tolerance, depth + 1);
        } else if (++pointCount > MAX_PROJECTED_POINTS) {
            throw new InvalidShapeException(
                    "Geometry needs more than "
                            + MAX_PROJECTED_POINTS
                            + " points to follow its great circles");
        } else {
            ring.add(to);
        }
    }

    /**
     * Returns the latitude of the great circle at the mean longitude, the same in both directions.
     */
    private static double getMiddleLatitude(Coordinate from, Coordinate to) {
        double tangentSum = Math.tan(Math.toRadians(from.y)) + Math.tan(Math.toRadians(to.y));
        return Math.toDegrees(
                Math.atan(
                        tangentSum / (2 * Math.cos(Math.toRadians(Math.abs(to.x - from.x)) / 2))));
    }

    /** Shifts {@code point} by whole turns to within 180 degrees of {@code referenceLongitude}. */
    private static Coordinate unwrap(Coordinate point, double referenceLongitude) {
        return new Coordinate(
                point.x + 360 * Math.rint((referenceLongitude - point.x) / 360), point.y);
    }
}
