package dev.aerie.redis.store.unordered;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** The expiration times of set members and hash fields in Redis's RDB types and in an AOF. */
public final class SavedExpirationTimes {
    /** The latest time that Redis loads from an RDB file. */
    public static final long MAX_RDB_TIME = (1L << 48) - 1;

    /** The latest time that a command accepts. A loaded member may have a later one. */
    private static final long MAX_COMMAND_TIME = (1L << 46) - 1;

    /** The base that makes the saved offsets absolute times. */
    private static final long ABSOLUTE_BASE = 1;

    private SavedExpirationTimes() {}

    /** Writes the base of the {@linkplain #writeOffset offsets} that follow. */
    public static void writeBase(RdbValueOutput out) {
        out.writeFixed(ABSOLUTE_BASE, Long.BYTES);
    }

    public static void writeOffset(long expirationTime, RdbValueOutput out) {
        out.writeLength(Math.clamp(expirationTime, 0, MAX_RDB_TIME));
    }

    /** Decodes {@code offset}, where 0 means no TTL and 1 means the time {@code base}. */
    public static long decodeOffset(long base, long offset) {
        if (offset == 0) {
            return NO_DEADLINE;
        }
        return checkRange(checkRange(base) + checkRange(offset) - 1);
    }

    /** Decodes an absolute {@code time}, where 0 means no TTL. */
    public static long decodeAbsolute(long time) {
        return decodeOffset(ABSOLUTE_BASE, time);
    }

    private static long checkRange(long time) {
        RdbException.check(
                time >= 0 && time <= MAX_RDB_TIME, "A member's expiration time is out of range");
        return time;
    }

    public static void writeArgument(long expirationTime, CommandOutput out) {
        out.writeArgument(Math.min(expirationTime, MAX_COMMAND_TIME));
    }
}
