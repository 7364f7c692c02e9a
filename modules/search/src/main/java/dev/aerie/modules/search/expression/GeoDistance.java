package dev.aerie.modules.search.expression;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.regex.Pattern;

/** Distances on the Earth, and the function {@code geodistance}. */
public final class GeoDistance {
    /** The radius that Redis's GEO commands use. */
    public static final double EARTH_RADIUS_METERS = 6_372_797.560856;

    private static final Pattern SEPARATOR = Pattern.compile("\\s*+,\\s*+|\\s++");
    private static final int MAX_POINT_BYTES = 128;

    private GeoDistance() {}

    /** Returns the haversine distance between two points, which are in degrees. */
    public static double computeMeters(
            double firstLongitude,
            double firstLatitude,
            double secondLongitude,
            double secondLatitude) {
        double longitudeSine = Math.sin(Math.toRadians(secondLongitude - firstLongitude) / 2);
        double latitudeSine = Math.sin(Math.toRadians(secondLatitude - firstLatitude) / 2);
        double haversine =
                latitudeSine * latitudeSine
                        + Math.cos(Math.toRadians(firstLatitude))
                                * Math.cos(Math.toRadians(secondLatitude))
                                * longitudeSine
                                * longitudeSine;
        return 2 * EARTH_RADIUS_METERS * Math.asin(Math.sqrt(Math.min(haversine, 1)));
    }

    /**
     * Returns meters, rounded to centimeters, or NaN. Each point is a {@code "lon,lat"} string or
     * two numbers.
     */
    static PropertyValue compute(FunctionArguments arguments) {
        var degrees = new double[8];
        int count = 0;
        for (int i = 0; i < arguments.getCount(); i++) {
            PropertyValue value = arguments.evaluate(i);
            if (value.isNumeric()) {
                degrees[count++] = value.toNumber();
                continue;
            }
            Bytes point = value.toText();
            String[] parts =
                    point.length() > MAX_POINT_BYTES
                            ? new String[0]
                            : SEPARATOR.split(point.toLatin1().strip(), -1);
            if (parts.length != 2 || count % 2 != 0) {
                return PropertyValue.of(Double.NaN);
            }
            for (String part : parts) {
                degrees[count++] = Doubles.parse(Bytes.ofLatin1(part));
            }
        }
        if (count != 4) {
            return PropertyValue.of(Double.NaN);
        }
        double meters = computeMeters(degrees[0], degrees[1], degrees[2], degrees[3]);
        return PropertyValue.of(Math.rint(meters * 100) / 100);
    }
}
