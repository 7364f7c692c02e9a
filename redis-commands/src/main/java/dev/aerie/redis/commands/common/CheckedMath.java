package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Errors;

/** Counter arithmetic with overflow checks. */
public final class CheckedMath {
    private CheckedMath() {}

    /** Returns the sum, or throws an error if it overflows 64 bits. */
    public static long addOrFail(long current, long amount) {
        long sum = current + amount;
        if (overflows(current, amount, sum)) {
            throw Errors.of("increment or decrement would overflow");
        }
        return sum;
    }

    /** Returns the sum, clamped to the range of {@code long}. */
    public static long addSaturating(long augend, long addend) {
        long sum = augend + addend;
        if (overflows(augend, addend, sum)) {
            return addend < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        return sum;
    }

    /** Returns {@code count + 1}, or {@code count} if that would overflow. */
    public static long incrementSaturating(long count) {
        return addSaturating(count, 1);
    }

    private static boolean overflows(long augend, long addend, long sum) {
        return ((augend ^ sum) & (addend ^ sum)) < 0;
    }
}
