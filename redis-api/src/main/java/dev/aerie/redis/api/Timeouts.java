package dev.aerie.redis.api;

/** Parses the timeout of a blocking command into the milliseconds that {@link Call#block} takes. */
public final class Timeouts {
    private Timeouts() {}

    /** Parses fractional seconds, as BLPOP does, and rounds up to a millisecond. */
    public static long fromSeconds(Args args, int index, long now) {
        double seconds = args.asDouble(index, "timeout is not a float or out of range");
        return checkTimeout((long) Math.ceil(seconds * 1_000), now);
    }

    /** Parses integer milliseconds, as XREAD does. */
    public static long fromMillis(Args args, int index, long now) {
        return checkTimeout(args.asLong(index, "timeout is not an integer or out of range"), now);
    }

    private static long checkTimeout(long timeoutMillis, long now) {
        if (timeoutMillis < 0) {
            throw Errors.of("timeout is negative");
        }
        if (timeoutMillis >= Long.MAX_VALUE - now) {
            throw Errors.of("timeout is out of range");
        }
        return timeoutMillis;
    }
}
