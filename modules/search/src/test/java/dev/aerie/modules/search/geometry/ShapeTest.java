package dev.aerie.modules.search.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapeTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    FLAT; POINT(1 1); POLYGON((0 0, 4 0, 4 4, 0 4, 0 0)); WITHIN INTERSECTS
                    FLAT; POINT(0 1); POLYGON((0 0, 4 0, 4 4, 0 4)); INTERSECTS
                    FLAT; point (2 2); POLYGON((0 0, 4 0, 4 4, 0 4), (1 1, 3 1, 3 3, 1 3)); DISJOINT
                    FLAT; POINT(1 1); POINT(1 1); INTERSECTS
                    FLAT; POLYGON((0 0, 4 0, 4 4, 0 4)); POLYGON((0 0, 0 2, 2 2)); CONTAINS INTERSECTS
                    FLAT; POINT(0 62); POLYGON((-40 50, 40 50, 40 60, -40 60)); DISJOINT
                    SPHERICAL; POINT(0 62); POLYGON((-40 50, 40 50, 40 60, -40 60)); WITHIN INTERSECTS
                    SPHERICAL; POINT(0 52); POLYGON((-40 50, 40 50, 40 60, -40 60)); DISJOINT
                    SPHERICAL; POINT(-175 0); POLYGON((170 -5, -170 -5, -170 5, 170 5)); WITHIN INTERSECTS
                    SPHERICAL; POINT(0 0); POLYGON((170 -5, -170 -5, -170 5, 170 5)); DISJOINT
                    SPHERICAL; POLYGON((-179 1, 179 1, 179 2)); POLYGON((170 -5, -170 -5, -170 5, 170 5)); WITHIN INTERSECTS
                    SPHERICAL; POLYGON((0 10, 30 10, 30 40)); POLYGON((30 40, 30 10, 0 10)); WITHIN CONTAINS INTERSECTS
                    """)
    void relatesShapes(CoordinateSystem system, String indexed, String query, String expected) {
        assertThat(
                        Arrays.stream(ShapeRelation.values())
                                .filter(relation ->
                                        relation.test(
                                                Shape.parse(Bytes.of(indexed), system),
                                                Shape.parse(Bytes.of(query), system)))
                                .map(ShapeRelation::name)
                                .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            textBlock =
                    """
                    LINESTRING(0 0, 1 1); Should start with 'POLYGON'
                    POLYGON(1 1, 2 2)); Expected '(' at '1'
                    POINT(1, 1); Expected a coordinate at ','
                    POINT(1 inf); Expected a coordinate at 'inf'
                    POINT(1 1) x; Expected the end of the text
                    POINT(1 91); Longitude 1.0 or latitude 91.0 is out of range
                    POLYGON((0 0, 1 1, 0 0)); invalid geometry: Geometry has too few points
                    POLYGON((0 0, 2 2, 2 0, 0 2)); invalid geometry: Geometry has invalid self-intersections
                    POLYGON((0 80, 120 80, -120 80)); Geometry encloses a pole
                    """)
    void rejectsInvalidShape(String wkt, String expectedStart) {
        String reason =
                catchThrowableOfType(
                                InvalidShapeException.class,
                                () -> Shape.parse(Bytes.of(wkt), CoordinateSystem.SPHERICAL))
                        .getReason();
        assertThat(reason).startsWith(expectedStart);
    }
}
