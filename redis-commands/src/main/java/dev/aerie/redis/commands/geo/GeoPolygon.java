package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * The shape of Valkey's BYPOLYGON. Its edges are straight lines in longitude and latitude, so it
 * cannot cross the antimeridian. Distances are in meters from the centroid of its vertices.
 */
final class GeoPolygon implements GeoShape {
    private static final int MIN_VERTICES = 3;

    /** A longitude of exactly 180 lies beyond the last geohash cell. */
    private static final double MAX_CENTROID_LONGITUDE = 180 - 1e-9;

    private final List<GeoPoint> vertices;
    private final GeoBounds bounds;
    private final GeoPoint centroid;

    private GeoPolygon(List<GeoPoint> vertices) {
        this.vertices = vertices;
        var longitudes = new DoubleSummaryStatistics();
        var latitudes = new DoubleSummaryStatistics();
        for (GeoPoint vertex : vertices) {
            longitudes.accept(vertex.longitude());
            latitudes.accept(vertex.latitude());
        }
        bounds =
                new GeoBounds(
                        longitudes.getMin(),
                        longitudes.getMax(),
                        latitudes.getMin(),
                        latitudes.getMax());
        centroid = computeCentroid(vertices, bounds);
    }

    /** Parses the vertex count at {@code index} and the coordinates that follow it. */
    static GeoPolygon parse(Args args, int index) {
        long count =
                args.asLong(
                        index, Integer.MIN_VALUE, Integer.MAX_VALUE, "invalid number of vertices");
        if (count < MIN_VERTICES || count > (args.count() - index - 1) / 2) {
            throw Errors.of("GEOSEARCH BYPOLYGON must have at least 3 vertices");
        }
        var vertices = new ArrayList<GeoPoint>();
        for (int i = 0; i < count; i++) {
            vertices.add(GeoPoint.parse(args, index + 1 + 2 * i));
        }
        return new GeoPolygon(vertices);
    }

    /**
     * Returns the direction of the sum of the vertices' unit vectors, or the center of {@code
     * bounds} if that is too near a pole to have a geohash.
     */
    private static GeoPoint computeCentroid(List<GeoPoint> vertices, GeoBounds bounds) {
        double x = 0;
        double y = 0;
        double z = 0;
        for (GeoPoint vertex : vertices) {
            double longitude = Math.toRadians(vertex.longitude());
            double latitude = Math.toRadians(vertex.latitude());
            x += Math.cos(latitude) * Math.cos(longitude);
            y += Math.cos(latitude) * Math.sin(longitude);
            z += Math.sin(latitude);
        }
        double latitude = Math.toDegrees(Math.atan2(z, Math.sqrt(x * x + y * y)));
        return Math.abs(latitude) <= GeoPoint.MAX_LATITUDE
                ? new GeoPoint(
                        Math.min(Math.toDegrees(Math.atan2(y, x)), MAX_CENTROID_LONGITUDE),
                        latitude)
                : new GeoPoint(
                        (bounds.minLongitude() + bounds.maxLongitude()) / 2,
                        (bounds.minLatitude() + bounds.maxLatitude()) / 2);
    }

    int getVertexCount() {
        return vertices.size();
    }

    GeoPoint getCentroid() {
        return centroid;
    }

    @Override
    public double unit() {
        return 1;
    }

    @Override
    public GeoBounds getBounds(GeoPoint center) {
        return bounds;
    }

    /** The distance from the centroid to the farthest corner of the bounding box. */
    @Override
    public double radius() {
        return Math.max(
                computeMetersToCorners(bounds.minLongitude()),
                computeMetersToCorners(bounds.maxLongitude()));
    }

    private double computeMetersToCorners(double longitude) {
        return Math.max(
                centroid.metersTo(new GeoPoint(longitude, bounds.minLatitude())),
                centroid.metersTo(new GeoPoint(longitude, bounds.maxLatitude())));
    }

    @Override
    public double metersIfInside(GeoPoint center, GeoPoint point) {
        return contains(point) ? center.metersTo(point) : Double.NaN;
    }

    /** The even-odd rule: a ray east from an interior point crosses an odd number of edges. */
    private boolean contains(GeoPoint point) {
        int crossingCount = 0;
        GeoPoint previous = vertices.getLast();
        for (int i = 0; i < vertices.size(); i++) {
            GeoPoint vertex = vertices.get(i);
            crossingCount += isCrossedEastOf(point, vertex, previous) ? 1 : 0;
            previous = vertex;
        }
        return crossingCount % 2 == 1;
    }

    private static boolean isCrossedEastOf(GeoPoint point, GeoPoint start, GeoPoint end) {
        if ((start.latitude() > point.latitude()) == (end.latitude() > point.latitude())) {
            return false;
        }
        double longitudeOffset =
                (end.longitude() - start.longitude())
                        * (point.latitude() - start.latitude())
                        / (end.latitude() - start.latitude());
        return point.longitude() < start.longitude() + longitudeOffset;
    }
}
