package dev.aerie.redis.commands.geo;

/**
 * The geohash cells that cover a search shape: the cell of its center and those of the eight
 * neighbors that it intersects. Cells are selected and ordered as in Redis, since that determines
 * the order of an unsorted reply and the result of ANY.
 */
final class SearchCells {
    static final int MAX_CELLS = 9;

    /** The result of {@link #getMinScore} for a cell that need not be searched. */
    static final long SKIPPED_CELL = -1;

    private static final double HALF_EQUATOR_METERS = 20037726.37;

    /** The offset of each cell: the center, north, south, east, west, and then the corners. */
    private static final int[] COLUMN_OFFSETS = {0, 0, 0, 1, -1, 1, -1, 1, -1};

    private static final int[] ROW_OFFSETS = {0, 1, -1, 0, 0, 1, 1, -1, -1};

    /** The bounding interval of a shape along one axis, in degrees. */
    private record Extent(GeoAxis axis, double center, double min, double max) {
        long getCellIndex(int offset, int precision) {
            long cellIndex = axis.getCellIndex(center, precision);
            return offset == 0 ? cellIndex : (cellIndex + offset) & ((1L << precision) - 1);
        }

        boolean exceedsNeighbors(int precision) {
            return axis.getCellStart(getCellIndex(1, precision) + 1, precision) < max
                    || axis.getCellStart(getCellIndex(-1, precision), precision) > min;
        }

        /** As {@link #exceedsNeighbors}, for an interval that does not wrap around the axis. */
        boolean exceedsNeighborsWithoutWrapping(int precision) {
            long cellIndex = getCellIndex(0, precision);
            return axis.getCellStart(cellIndex + 2, precision) < max
                    || axis.getCellStart(cellIndex - 1, precision) > min;
        }

        boolean intersectsCell(int offset, int precision) {
            if (offset == 0 || precision == 1) {
                return true;
            }
            long cellIndex = getCellIndex(0, precision);
            boolean endsInCenterCell =
                    offset > 0
                            ? axis.getCellStart(cellIndex + 1, precision) > max
                            : axis.getCellStart(cellIndex, precision) < min;
            return !endsInCenterCell;
        }
    }

    private final Extent longitudeExtent;
    private final Extent latitudeExtent;
    private final int precision;

    SearchCells(GeoPoint center, GeoBounds bounds, GeoShape shape) {
        longitudeExtent =
                new Extent(
                        GeoAxis.LONGITUDE,
                        center.longitude(),
                        bounds.minLongitude(),
                        bounds.maxLongitude());
        latitudeExtent =
                new Extent(
                        GeoAxis.LATITUDE,
                        center.latitude(),
                        bounds.minLatitude(),
                        bounds.maxLatitude());
        int estimate = estimatePrecision(shape.radius(), Math.abs(center.latitude()));
        boolean tooFine =
                estimate > 1
                        && (longitudeExtent.exceedsNeighbors(estimate)
                                || latitudeExtent.exceedsNeighbors(estimate));
        int selected = tooFine ? estimate - 1 : estimate;
        // The centroid of a wide polygon may lie far from the center of its bounds.
        while (shape instanceof GeoPolygon
                && selected > 1
                && (longitudeExtent.exceedsNeighborsWithoutWrapping(selected)
                        || latitudeExtent.exceedsNeighborsWithoutWrapping(selected))) {
            selected--;
        }
        precision = selected;
    }

    /**
     * Returns a precision whose cells are slightly wider than the radius, corrected for high
     * latitudes.
     */
    private static int estimatePrecision(double radiusMeters, double latitude) {
        if (radiusMeters == 0) {
            return Geohash.MAX_PRECISION;
        }
        int doublings = 0;
        for (double meters = radiusMeters; meters < HALF_EQUATOR_METERS; meters *= 2) {
            doublings++;
        }
        int polarCorrection = latitude > 80 ? 2 : latitude > 66 ? 1 : 0;
        return Math.clamp(doublings - 1L - polarCorrection, 1, Geohash.MAX_PRECISION);
    }

    /** Returns the minimum score of one of the nine cells, or {@link #SKIPPED_CELL}. */
    long getMinScore(int cell) {
        int columnOffset = COLUMN_OFFSETS[cell];
        int rowOffset = ROW_OFFSETS[cell];
        // With two cells per axis, offsets -1 and +1 wrap around to the same cell.
        boolean isDuplicate = precision == 1 && (columnOffset < 0 || rowOffset < 0);
        if (isDuplicate
                || !longitudeExtent.intersectsCell(columnOffset, precision)
                || !latitudeExtent.intersectsCell(rowOffset, precision)) {
            return SKIPPED_CELL;
        }
        return Geohash.interleave(
                        longitudeExtent.getCellIndex(columnOffset, precision),
                        latitudeExtent.getCellIndex(rowOffset, precision))
                * getScoresPerCell();
    }

    long getScoresPerCell() {
        return 1L << (2 * (Geohash.MAX_PRECISION - precision));
    }
}
