package dev.aerie.redis.commands.common;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The NX, XX, GT and LT options of the EXPIRE and HEXPIRE families. No TTL counts as an infinite
 * TTL.
 */
public enum ExpireCondition {
    NX,
    XX,
    GT,
    LT;

    private static final ExpireCondition[] ALL = values();

    /** Returns the condition that {@code option} names, or null. */
    public static @Nullable ExpireCondition fromKeyword(Bytes option) {
        for (ExpireCondition condition : ALL) {
            if (option.is(condition.name())) {
                return condition;
            }
        }
        return null;
    }

    public boolean allows(long current, long requested) {
        return switch (this) {
            case NX -> current == NO_DEADLINE;
            case XX -> current != NO_DEADLINE;
            case GT -> current != NO_DEADLINE && requested > current;
            case LT -> current == NO_DEADLINE || requested < current;
        };
    }
}
