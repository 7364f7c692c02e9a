package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** A longitude and latitude in degrees. Distances treat the Earth as a sphere. */
record GeoPoint(double longitude, double latitude) {
    static final double MAX_LONGITUDE = 180;

    /** The latitude limit of the Web Mercator projection. */
    static final double MAX_LATITUDE = 85.05112878;

    static final double EARTH_RADIUS_METERS = 6372797.560856;

    /** Parses the longitude at {@code index} and the latitude that follows it. */
    static GeoPoint parse(Args args, int index) {
        double longitude = args.asDouble(index);
        double latitude = args.asDouble(index + 1);
        if (Math.abs(longitude) > MAX_LONGITUDE || Math.abs(latitude) > MAX_LATITUDE) {
            throw Errors.of(
                    "invalid longitude,latitude pair "
                            + formatCoordinate(longitude)
                            + ","
                            + formatCoordinate(latitude));
        }
        return new GeoPoint(longitude, latitude);
    }

    /** As C's {@code %f}, which unlike Java's shows the exact binary value. */
    private static String formatCoordinate(double number) {
        String sign = Math.copySign(1, number) < 0 ? "-" : "";
        return Double.isInfinite(number)
                ? sign + "inf"
                : sign
                        + new BigDecimal(Math.abs(number))
                                .setScale(6, RoundingMode.HALF_EVEN)
                                .toPlainString();
    }

    /** The distance along a meridian to another latitude. */
    double metersToLatitude(double other) {
        return EARTH_RADIUS_METERS * Math.abs(Math.toRadians(other) - Math.toRadians(latitude));
    }

    /** The distance along a great circle, by the haversine formula. */
    double metersTo(GeoPoint other) {
        double longitudeTerm =
                Math.sin((Math.toRadians(other.longitude) - Math.toRadians(longitude)) / 2);
        if (longitudeTerm == 0) {
            return metersToLatitude(other.latitude);
        }
        double from = Math.toRadians(latitude);
        double to = Math.toRadians(other.latitude);
        double latitudeTerm = Math.sin((to - from) / 2);
        double haversine =
                latitudeTerm * latitudeTerm
                        + Math.cos(from) * Math.cos(to) * longitudeTerm * longitudeTerm;
        return 2 * EARTH_RADIUS_METERS * Math.asin(Math.sqrt(Math.min(haversine, 1)));
    }

    void writeTo(Reply reply) {
        reply.array(2);
        reply.number(longitude);
        reply.number(latitude);
    }
}
