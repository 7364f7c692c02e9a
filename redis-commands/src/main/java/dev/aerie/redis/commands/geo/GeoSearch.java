package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import java.util.ArrayList;
import java.util.List;

/** Finds the members of a sorted set that lie inside a shape. */
final class GeoSearch {
    record Match(Bytes member, double score, double meters) {}

    /** An upper bound on the rounding error of a latitude: about one meter. */
    private static final double TOLERANCE_DEGREES = 1e-5;

    /** The heap overhead of a match: the record, the copy of its member and its sort slots. */
    private static final int HEAP_BYTES_PER_MATCH = 112;

    private GeoSearch() {}

    /** Returns up to {@code limit} matches, in cell order. */
    static List<Match> findMatches(
            SortedSetValue sortedSet, GeoPoint center, GeoShape shape, long limit, Db db) {
        var matches = new ArrayList<Match>();
        GeoBounds bounds = shape.getBounds(center);
        var cells = new SearchCells(center, bounds, shape);
        double minLatitude = bounds.minLatitude() - TOLERANCE_DEGREES;
        double maxLatitude = bounds.maxLatitude() + TOLERANCE_DEGREES;
        for (int cell = 0; cell < SearchCells.MAX_CELLS && matches.size() < limit; cell++) {
            long minScore = cells.getMinScore(cell);
            if (minScore == SearchCells.SKIPPED_CELL) {
                continue;
            }
            double end = (double) (minScore + cells.getScoresPerCell());
            var cursor =
                    sortedSet.ascending(
                            sortedSet.countBelow((double) minScore, false), sortedSet.size());
            while (matches.size() < limit && cursor.next() && cursor.score() < end) {
                double score = cursor.score();
                // The latitude check rejects most members without trigonometry.
                double latitude = Geohash.decodeLatitude(score);
                if (latitude >= minLatitude && latitude <= maxLatitude) {
                    double meters = shape.metersIfInside(center, Geohash.decodePoint(score));
                    if (!Double.isNaN(meters)) {
                        db.reserveMemory((long) cursor.member().length() + HEAP_BYTES_PER_MATCH);
                        matches.add(new Match(cursor.memberBytes().copy(), score, meters));
                    }
                }
            }
        }
        return matches;
    }
}
