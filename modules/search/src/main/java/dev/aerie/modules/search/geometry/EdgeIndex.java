package dev.aerie.modules.search.geometry;

import java.util.function.Consumer;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryComponentFilter;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.index.strtree.STRtree;

/**
 * The bounding boxes of a shape's edges. Validating and relating shapes cannot pause, and compare
 * each pair of edges whose boxes overlap, so those pairs are counted first.
 */
final class EdgeIndex {
    /** Takes about 0.1 s. An outline of real terrain has a few pairs for each edge. */
    static final long MAX_PAIRS = 4_000_000;

    private final STRtree boxes = new STRtree();
    private long pairCount;

    EdgeIndex(Geometry geometry) {
        forEachEdge(geometry, box -> boxes.insert(box, box));
    }

    /**
     * Throws {@link InvalidShapeException} if too many edges overlap with those of {@code other}.
     */
    void checkOverlaps(Geometry other) {
        pairCount = 0;
        forEachEdge(
                other,
                box -> {
                    boxes.query(box, _ -> pairCount++);
                    if (pairCount > MAX_PAIRS) {
                        throw new InvalidShapeException(
                                "More than "
                                        + MAX_PAIRS
                                        + " pairs of edges have overlapping bounding boxes");
                    }
                });
    }

    private static void forEachEdge(Geometry geometry, Consumer<Envelope> visitor) {
        geometry.apply(
                (GeometryComponentFilter)
                        component -> {
                            if (component instanceof LinearRing ring) {
                                Coordinate[] points = ring.getCoordinates();
                                for (int i = 1; i < points.length; i++) {
                                    visitor.accept(new Envelope(points[i - 1], points[i]));
                                }
                            }
                        });
    }
}
