package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;

/** The search area around a center point. Dimensions are in meters. */
sealed interface GeoShape permits GeoShape.Circle, GeoShape.Box, GeoPolygon {
    /** The length in meters of the command's unit, in which distances are also returned. */
    double unit();

    GeoBounds getBounds(GeoPoint center);

    /** The radius of the circumscribed circle. */
    double radius();

    /** The distance from the center to a point, or NaN if the point lies outside. */
    double metersIfInside(GeoPoint center, GeoPoint point);

    record Circle(double radius, double unit) implements GeoShape {
        /** Parses a radius and its unit. */
        static Circle parse(Args args, int index) {
            double radius = args.asDouble(index, "need numeric radius");
            if (radius < 0) {
                throw Errors.of("radius cannot be negative");
            }
            double unit = Distances.parseUnit(args, index + 1);
            return new Circle(radius * unit, unit);
        }

        @Override
        public GeoBounds getBounds(GeoPoint center) {
            return GeoBounds.around(center, radius, radius);
        }

        @Override
        public double metersIfInside(GeoPoint center, GeoPoint point) {
            double meters = center.metersTo(point);
            return meters > radius ? Double.NaN : meters;
        }
    }

    record Box(double halfWidth, double halfHeight, double unit) implements GeoShape {
        /** Parses a width, a height and their unit. */
        static Box parse(Args args, int index) {
            double width = args.asDouble(index, "need numeric width");
            double height = args.asDouble(index + 1, "need numeric height");
            if (width < 0 || height < 0) {
                throw Errors.of("height or width cannot be negative");
            }
            double unit = Distances.parseUnit(args, index + 2);
            return new Box(width / 2 * unit, height / 2 * unit, unit);
        }

        @Override
        public GeoBounds getBounds(GeoPoint center) {
            return GeoBounds.around(center, halfWidth, halfHeight);
        }

        @Override
        public double radius() {
            return Math.hypot(halfWidth, halfHeight);
        }

        @Override
        public double metersIfInside(GeoPoint center, GeoPoint point) {
            boolean outside =
                    point.metersToLatitude(center.latitude()) > halfHeight
                            || point.metersTo(new GeoPoint(center.longitude(), point.latitude()))
                                    > halfWidth;
            return outside ? Double.NaN : center.metersTo(point);
        }
    }
}
