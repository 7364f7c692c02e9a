package dev.aerie.modules.search.index;

import dev.aerie.modules.search.expression.GeoDistance;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.Locale;

/**
 * The locations of one field, with 26 bits for each coordinate. Points are ordered by bands of
 * latitude about 5 km high, and by longitude within a band, so a circle is one range in each band.
 */
public final class GeoFieldIndex extends PointFieldIndex {
    private static final double MAX_LATITUDE = 85.05112878;
    private static final double MAX_LONGITUDE = 180;

    private static final int COORDINATE_BITS = 26;
    private static final int IN_BAND_BITS = 14;
    private static final long MAX_CELL = (1L << COORDINATE_BITS) - 1;
    private static final long IN_BAND_MASK = (1L << IN_BAND_BITS) - 1;

    GeoFieldIndex(Field field, BlockHeap heap) {
        super(field, heap);
    }

    private static boolean isValid(double longitude, double latitude) {
        return Math.abs(longitude) <= MAX_LONGITUDE && Math.abs(latitude) <= MAX_LATITUDE;
    }

    /** Returns pairs of a first and a last point that together cover a circle. */
    public static LongList findRanges(double longitude, double latitude, double radiusMeters) {
        double angle = radiusMeters / GeoDistance.EARTH_RADIUS_METERS;
        double height = Math.toDegrees(angle);
        double width =
                Math.abs(latitude) + height >= 90
                        ? 2 * MAX_LONGITUDE
                        : Math.toDegrees(
                                Math.asin(
                                        Math.min(
                                                1,
                                                Math.sin(angle)
                                                        / Math.cos(Math.toRadians(latitude)))));
        var ranges = new LongList();
        long lastBand = toCell(latitude + height, MAX_LATITUDE) >>> IN_BAND_BITS;
        for (long band = toCell(latitude - height, MAX_LATITUDE) >>> IN_BAND_BITS;
                band <= lastBand;
                band++) {
            // The shifted copies cover a circle that crosses the antimeridian.
            for (int turn = width > MAX_LONGITUDE ? 0 : -1;
                    turn <= (width > MAX_LONGITUDE ? 0 : 1);
                    turn++) {
                double center = longitude + turn * 2 * MAX_LONGITUDE;
                if (Math.abs(center) - width <= MAX_LONGITUDE) {
                    ranges.add(
                            toPoint(toCell(center - width, MAX_LONGITUDE), band << IN_BAND_BITS));
                    ranges.add(
                            toPoint(
                                    toCell(center + width, MAX_LONGITUDE),
                                    (band << IN_BAND_BITS) | IN_BAND_MASK));
                }
            }
        }
        return ranges;
    }

    /** Returns whether {@code document} has a location in a circle. */
    public boolean isWithin(int document, double longitude, double latitude, double radiusMeters) {
        for (int i = getPoints().getCount(document) - 1; i >= 0; i--) {
            long point = getPoints().get(document, i);
            double pointLongitude = toDegrees((point >>> IN_BAND_BITS) & MAX_CELL, MAX_LONGITUDE);
            double pointLatitude =
                    toDegrees(
                            ((point >>> (COORDINATE_BITS + IN_BAND_BITS)) << IN_BAND_BITS)
                                    | (point & IN_BAND_MASK),
                            MAX_LATITUDE);
            if (GeoDistance.computeMeters(longitude, latitude, pointLongitude, pointLatitude)
                    <= radiusMeters) {
                return true;
            }
        }
        return false;
    }

    @Override
    void addValue(Bytes value) {
        String[] parts = value.toLatin1().strip().split(" *[ ,] *", 3);
        double longitude = Doubles.parse(Bytes.ofLatin1(parts[0]));
        double latitude = parts.length == 2 ? Doubles.parse(Bytes.ofLatin1(parts[1])) : Double.NaN;
        if (Double.isNaN(longitude) || Double.isNaN(latitude)) {
            throw SearchError.PARSE_ARGS.create("Invalid geo string");
        }
        if (!isValid(longitude, latitude)) {
            throw SearchError.GEO_COORDINATES_INVALID.create(
                    String.format(
                            Locale.ROOT, "Invalid geo coordinates: %f, %f", longitude, latitude));
        }
        addPoint(toPoint(toCell(longitude, MAX_LONGITUDE), toCell(latitude, MAX_LATITUDE)));
    }

    private static long toPoint(long longitudeCell, long latitudeCell) {
        return ((((latitudeCell >>> IN_BAND_BITS) << COORDINATE_BITS) | longitudeCell)
                        << IN_BAND_BITS)
                | (latitudeCell & IN_BAND_MASK);
    }

    private static long toCell(double degrees, double maxDegrees) {
        return Math.clamp(
                (long) ((degrees + maxDegrees) / (2 * maxDegrees) * (MAX_CELL + 1)), 0, MAX_CELL);
    }

    private static double toDegrees(long cell, double maxDegrees) {
        return ((double) cell + 0.5) / (MAX_CELL + 1) * 2 * maxDegrees - maxDegrees;
    }
}
