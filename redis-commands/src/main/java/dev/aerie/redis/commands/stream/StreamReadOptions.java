package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Timeouts;

/** The options of XREAD and XREADGROUP. One instance is reused across calls. */
final class StreamReadOptions {
    static final long NO_BLOCKING = -1;
    static final long UNLIMITED = Long.MAX_VALUE;

    private static final long NO_CLAIM = -1;

    long timeoutMillis;
    long count;
    long maxCount;
    long maxBytes;
    long minIdleMillis;
    boolean noAck;

    /** The index of the group's name, which the consumer's follows, or 0 for XREAD. */
    int groupIndex;

    int firstKey;
    int keyCount;

    void parse(Args args, boolean grouped, long now) {
        timeoutMillis = NO_BLOCKING;
        count = 0;
        maxCount = UNLIMITED;
        maxBytes = UNLIMITED;
        minIdleMillis = NO_CLAIM;
        noAck = false;
        groupIndex = 0;
        int index = 1;
        while (!(args.is(index, "STREAMS") && index + 1 < args.count())) {
            index = parseOption(args, index, grouped, now);
        }
        firstKey = index + 1;
        keyCount = (args.count() - firstKey) / 2;
        if ((args.count() - firstKey) % 2 != 0) {
            throw Errors.of(
                    "Unbalanced '%s' list of streams: for each stream key an %s must be specified."
                            .formatted(
                                    grouped ? "xreadgroup" : "xread",
                                    grouped ? "ID or '>'" : "ID, '+', or '$'"));
        }
        if (grouped && groupIndex == 0) {
            throw Errors.of("Missing GROUP option for XREADGROUP");
        }
        if (maxCount < count) {
            throw Errors.of("MAXCOUNT must be greater than or equal to COUNT");
        }
        count = count > 0 ? count : UNLIMITED;
    }

    boolean claims() {
        return minIdleMillis != NO_CLAIM;
    }

    private int parseOption(Args args, int index, boolean grouped, long now) {
        int remainingCount = args.count() - index - 1;
        if (remainingCount >= 1 && args.is(index, "BLOCK")) {
            timeoutMillis = Timeouts.fromMillis(args, index + 1, now);
            return index + 2;
        }
        if (remainingCount >= 1 && args.is(index, "COUNT")) {
            count = args.asLong(index + 1);
            return index + 2;
        }
        if (remainingCount >= 1 && args.is(index, "MAXCOUNT")) {
            maxCount = requirePositive(args.asLong(index + 1), "MAXCOUNT");
            return index + 2;
        }
        if (remainingCount >= 1 && args.is(index, "MAXSIZE")) {
            maxBytes = requirePositive(args.asLong(index + 1), "MAXSIZE");
            return index + 2;
        }
        if (remainingCount >= 1 && args.is(index, "CLAIM")) {
            requireGrouped(grouped, "CLAIM");
            minIdleMillis =
                    args.asLong(index + 1, "min-idle-time is not an integer or out of range");
            if (minIdleMillis < 0) {
                throw Errors.of("min-idle-time must be a positive integer");
            }
            return index + 2;
        }
        if (remainingCount >= 2 && args.is(index, "GROUP")) {
            requireGrouped(grouped, "GROUP");
            groupIndex = index + 1;
            return index + 3;
        }
        if (args.is(index, "NOACK")) {
            requireGrouped(grouped, "NOACK");
            noAck = true;
            return index + 1;
        }
        throw Errors.syntax();
    }

    private static long requirePositive(long value, String option) {
        if (value <= 0) {
            throw Errors.of(option + " must be a positive integer");
        }
        return value;
    }

    private static void requireGrouped(boolean grouped, String option) {
        if (!grouped) {
            throw Errors.of(
                    "The "
                            + option
                            + " option is only supported by XREADGROUP. You called XREAD instead.");
        }
    }
}
