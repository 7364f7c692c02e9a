package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** The EX, PX, EXAT and PXAT options, with conversions to and from Unix time in milliseconds. */
public enum ExpireUnit {
    EX(1_000, true),
    PX(1, true),
    EXAT(1_000, false),
    PXAT(1, false);

    /** The four options, for a command's syntax. */
    public static final String SYNTAX =
            "EX seconds:integer|PX milliseconds:integer|EXAT unix-time-seconds:unix-time"
                    + "|PXAT unix-time-milliseconds:unix-time";

    private static final ExpireUnit[] ALL = values();

    private final long millisPerUnit;
    private final boolean relative;

    ExpireUnit(long millisPerUnit, boolean relative) {
        this.millisPerUnit = millisPerUnit;
        this.relative = relative;
    }

    /** Returns the unit that {@code option} names, or null. */
    public static @Nullable ExpireUnit fromKeyword(Bytes option) {
        for (ExpireUnit unit : ALL) {
            if (option.is(unit.name())) {
                return unit;
            }
        }
        return null;
    }

    /**
     * Parses the positive time argument at {@code index}, as SET does, and returns the expiration
     * time.
     */
    public long parsePositiveTime(Call call, int index, long now) {
        long amount = call.asLong(index);
        if (amount <= 0) {
            throw createInvalidTimeError(call);
        }
        return toExpirationTime(call, amount, now, Long.MAX_VALUE);
    }

    /**
     * Converts {@code amount}, of any sign, and rejects a result above {@code maxExpirationTime}.
     */
    public long toExpirationTime(Call call, long amount, long now, long maxExpirationTime) {
        long base = relative ? now : 0;
        long scaled = amount * millisPerUnit;
        boolean overflows = Math.multiplyHigh(amount, millisPerUnit) != scaled >> 63;
        if (overflows || scaled > maxExpirationTime - base) {
            throw createInvalidTimeError(call);
        }
        return scaled + base;
    }

    /** Converts {@code expirationTime} to this unit, rounded to nearest, as TTL does. */
    public long convertRounded(long expirationTime, long now) {
        long amount = toMillis(expirationTime, now);
        return amount / millisPerUnit + 2 * (amount % millisPerUnit) / millisPerUnit;
    }

    /** Converts {@code expirationTime} to this unit, rounded up, as HTTL does. */
    public long convertRoundedUp(long expirationTime, long now) {
        return Math.ceilDiv(toMillis(expirationTime, now), millisPerUnit);
    }

    private long toMillis(long expirationTime, long now) {
        return Math.max(0, relative ? expirationTime - now : expirationTime);
    }

    private static CommandException createInvalidTimeError(Call call) {
        return Errors.of("invalid expire time in '" + call.command().name() + "' command");
    }
}
