package dev.aerie.redis.commands.geo;

/** A bounding box in degrees. Its longitudes are not wrapped, so they may exceed 180. */
record GeoBounds(double minLongitude, double maxLongitude, double minLatitude, double maxLatitude) {
    /** Returns the bounds of a shape that extends the given distances from {@code center}. */
    static GeoBounds around(GeoPoint center, double halfWidthMeters, double halfHeightMeters) {
        double height = Math.toDegrees(halfHeightMeters / GeoPoint.EARTH_RADIUS_METERS);
        double polewardEdge = Math.abs(center.latitude()) + height;
        double width =
                Math.toDegrees(
                        halfWidthMeters
                                / GeoPoint.EARTH_RADIUS_METERS
                                / Math.cos(Math.toRadians(polewardEdge)));
        return new GeoBounds(
                center.longitude() - width,
                center.longitude() + width,
                center.latitude() - height,
                center.latitude() + height);
    }
}
