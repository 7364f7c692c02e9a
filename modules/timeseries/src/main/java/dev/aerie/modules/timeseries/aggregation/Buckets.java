package dev.aerie.modules.timeseries.aggregation;

/** Finds the bucket of a timestamp, clipped to the range of timestamps. No argument is negative. */
public final class Buckets {
    private Buckets() {}

    /** Returns the first timestamp of the bucket of {@code timestamp}. */
    public static long getStart(long timestamp, long duration, long alignment) {
        return Math.max(timestamp - Math.floorMod(timestamp - alignment, duration), 0);
    }

    /** Returns the last timestamp of the bucket of {@code timestamp}. */
    public static long getLast(long timestamp, long duration, long alignment) {
        return addSaturating(
                timestamp, duration - 1 - Math.floorMod(timestamp - alignment, duration));
    }

    public static long addSaturating(long timestamp, long millis) {
        long sum = timestamp + millis;
        return sum < 0 ? Long.MAX_VALUE : sum;
    }
}
