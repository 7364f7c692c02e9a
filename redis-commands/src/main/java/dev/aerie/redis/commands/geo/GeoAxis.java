package dev.aerie.redis.commands.geo;

/**
 * A coordinate axis from {@code -limit} to {@code limit} degrees, divided into 2^precision cells.
 */
record GeoAxis(double limit) {
    static final GeoAxis LONGITUDE = new GeoAxis(GeoPoint.MAX_LONGITUDE);
    static final GeoAxis LATITUDE = new GeoAxis(GeoPoint.MAX_LATITUDE);

    /** The latitude of standard geohashes, which reach the poles. */
    static final GeoAxis FULL_LATITUDE = new GeoAxis(90);

    /**
     * C compilers for Arm emit fused multiply-add, which changes a coordinate's last digits. Using
     * FMA there too gives the same output as Redis on the same machine.
     */
    private static final boolean USES_FMA = System.getProperty("os.arch").equals("aarch64");

    /**
     * Returns the index of the cell that contains {@code degrees}. The upper limit itself maps to
     * one past the last cell.
     */
    long getCellIndex(double degrees, int precision) {
        return (long) ((degrees + limit) / (2 * limit) * (1L << precision));
    }

    /** Returns the lower bound of a cell in degrees. */
    double getCellStart(long cellIndex, int precision) {
        double fraction = (double) cellIndex / (1L << precision);
        return USES_FMA ? Math.fma(fraction, 2 * limit, -limit) : fraction * (2 * limit) - limit;
    }

    double getCellCenter(long cellIndex, int precision) {
        return Math.min(
                (getCellStart(cellIndex, precision) + getCellStart(cellIndex + 1, precision)) / 2,
                limit);
    }
}
