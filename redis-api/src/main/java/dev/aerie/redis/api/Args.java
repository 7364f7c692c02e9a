package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;

/**
 * The arguments of a command, whose name is argument 0. The parsing methods throw Redis's errors.
 */
public interface Args {
    int count();

    /** Returns a view of the argument at {@code index}, valid until the command returns. */
    Bytes arg(int index);

    /**
     * Returns whether the argument exists and equals the upper-case {@code keyword}, ignoring case.
     */
    default boolean is(int index, String keyword) {
        return index < count() && arg(index).is(keyword);
    }

    default long asLong(int index) {
        Bytes text = arg(index);
        long number = Longs.parse(text);
        if (!Longs.isValid(text, number)) {
            throw Errors.notAnInteger();
        }
        return number;
    }

    default long asLong(int index, long min, long max) {
        long number = asLong(index);
        if (number < min || number > max) {
            throw Errors.of("value is out of range, value must between " + min + " and " + max);
        }
        return number;
    }

    /**
     * Throws an error with {@code message} unless the argument is an integer in {@code [min, max]}.
     */
    default long asLong(int index, long min, long max, String message) {
        Bytes text = arg(index);
        long number = Longs.parse(text);
        if (!Longs.isValid(text, number) || number < min || number > max) {
            throw Errors.of(message);
        }
        return number;
    }

    default long asLong(int index, String message) {
        return asLong(index, Long.MIN_VALUE, Long.MAX_VALUE, message);
    }

    default int asInt(int index) {
        return (int) asLong(index, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    /** Parses a non-negative integer. */
    default long asCount(int index) {
        return asLong(index, 0, Long.MAX_VALUE, "value is out of range, must be positive");
    }

    default double asDouble(int index) {
        return asDouble(index, "value is not a valid float");
    }

    default double asDouble(int index, String message) {
        double number = Doubles.parse(arg(index));
        if (Double.isNaN(number)) {
            throw Errors.of(message);
        }
        return number;
    }
}
