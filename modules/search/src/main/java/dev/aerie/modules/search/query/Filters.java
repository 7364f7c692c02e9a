package dev.aerie.modules.search.query;

import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;

/** The options FILTER and GEOFILTER of FT.SEARCH, which dialect 1 has beside its query syntax. */
public final class Filters {
    private Filters() {}

    /** Parses the field, minimum and maximum of FILTER. An unknown field matches nothing. */
    public static QueryNode parseNumericFilter(
            ArgumentCursor arguments, IndexDefinition definition) {
        if (arguments.getRemainingCount() < 3) {
            throw SearchError.PARSE_ARGS.create("FILTER requires 3 arguments");
        }
        Field field = definition.findField(arguments.nextBytes("FILTER"));
        QueryNode.Bound min = parseBound(arguments.nextBytes("FILTER"), "lower");
        QueryNode.Bound max = parseBound(arguments.nextBytes("FILTER"), "upper");
        return field != null && field.type() instanceof FieldType.Numeric
                ? new QueryNode.NumericRange(field, min, max)
                : new QueryNode.Nothing();
    }

    /** Parses the field, center, radius and unit of GEOFILTER. */
    public static QueryNode parseGeoFilter(ArgumentCursor arguments, IndexDefinition definition) {
        if (arguments.getRemainingCount() < 5) {
            throw SearchError.PARSE_ARGS.create("GEOFILTER requires 5 arguments");
        }
        Field field = definition.findField(arguments.nextBytes("GEOFILTER"));
        double longitude = arguments.nextDouble("<lon>");
        double latitude = arguments.nextDouble("<lat>");
        double radius = arguments.nextDouble("<radius>");
        Bytes unit = arguments.nextBytes("GEOFILTER");
        return field != null && field.type() instanceof FieldType.Geo
                ? createGeoRadius(field, longitude, latitude, radius, unit)
                : new QueryNode.Nothing();
    }

    static QueryNode createGeoRadius(
            Field field, double longitude, double latitude, double radius, Bytes unitName) {
        DistanceUnit unit = DistanceUnit.find(unitName);
        if (unit == null) {
            throw SearchError.SYNTAX.create("Invalid GeoFilter unit");
        }
        if (Math.abs(longitude) > 180 || Math.abs(latitude) > 90) {
            throw SearchError.SYNTAX.create("Invalid GeoFilter lat/lon");
        }
        if (radius <= 0) {
            throw SearchError.SYNTAX.create("Invalid GeoFilter radius");
        }
        return new QueryNode.GeoRadius(field, longitude, latitude, radius, unit);
    }

    private static QueryNode.Bound parseBound(Bytes text, String side) {
        boolean isInclusive = text.indexOf('(', 0) != 0;
        double value = Doubles.parse(isInclusive ? text : text.slice(1, text.length()));
        if (Double.isNaN(value)) {
            throw SearchError.PARSE_ARGS.create(
                    "Bad %s range: %.128s".formatted(side, text.toLatin1()));
        }
        return new QueryNode.Bound(value, isInclusive);
    }
}
