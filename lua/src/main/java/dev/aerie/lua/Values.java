package dev.aerie.lua;

import dev.aerie.lua.text.NumberFormatter;
import dev.aerie.lua.text.NumberParser;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The Java representation of Lua values. Nil is null, and the others are {@link Boolean}, {@link
 * Double}, {@link String} with one character per byte, {@link LuaTable}, {@link LuaFunction},
 * {@link LuaThread}, {@link LuaUserdata} and {@link #NULL_POINTER}.
 *
 * <p>A function's <i>results</i> are either one such value, or an {@code Object[]} of any number of
 * them.
 */
public final class Values {
    /** The empty list of results or arguments. */
    public static final @Nullable Object[] NONE = {};

    /** The userdata value that represents JSON's null. */
    public static final Object NULL_POINTER = new Object();

    private Values() {}

    public static boolean isTruthy(@Nullable Object value) {
        return value != null && value != Boolean.FALSE;
    }

    public static String getTypeName(@Nullable Object value) {
        return switch (value) {
            case null -> "nil";
            case String _ -> "string";
            case Double _ -> "number";
            case LuaTable _ -> "table";
            case Boolean _ -> "boolean";
            case LuaFunction _ -> "function";
            case LuaThread _ -> "thread";
            default -> "userdata";
        };
    }

    /**
     * Returns {@code value} if it is a number, its conversion if it is a numeric string, or null.
     */
    public static @Nullable Double coerceToNumber(@Nullable Object value) {
        return value instanceof Double number
                ? number
                : value instanceof String text ? NumberParser.parse(text) : null;
    }

    /** Returns {@code value} if it is a string, its conversion if it is a number, or null. */
    public static @Nullable String coerceToString(@Nullable Object value) {
        return value instanceof String text
                ? text
                : value instanceof Double number ? NumberFormatter.formatNumber(number) : null;
    }

    /** Returns the result of {@code tostring} for a value without a metatable. */
    public static String toDisplayString(@Nullable Object value) {
        String text = coerceToString(value);
        if (text != null) {
            return text;
        }
        if (value == null || value instanceof Boolean) {
            return value == null ? "nil" : value.toString();
        }
        return getTypeName(value) + ": <opaque>";
    }

    /** Returns whether the values are equal without invoking {@code __eq}. */
    public static boolean rawEquals(@Nullable Object left, @Nullable Object right) {
        if (left instanceof Double x) {
            return right instanceof Double y && x.doubleValue() == y.doubleValue();
        }
        return left == right || (left instanceof String text && text.equals(right));
    }

    /** Returns {@code results} as a list of multiple results. */
    public static @Nullable Object[] of(@Nullable Object... results) {
        return results;
    }

    /** Returns the first of {@code results}, or nil if there is none. */
    public static @Nullable Object getFirstResult(@Nullable Object results) {
        return results instanceof Object[] resultArray
                ? (resultArray.length == 0 ? null : resultArray[0])
                : results;
    }

    /** Returns the result at the 0-based {@code index}, or nil if there is none. */
    public static @Nullable Object getResult(@Nullable Object results, int index) {
        if (results instanceof Object[] resultArray) {
            return index < resultArray.length ? resultArray[index] : null;
        }
        return index == 0 ? results : null;
    }

    /**
     * Returns {@code values} followed by {@code results}. It may alias either input, so it must not
     * be modified.
     */
    public static @Nullable Object[] appendResults(
            @Nullable Object[] values, @Nullable Object results) {
        @Nullable Object[] rest =
                results instanceof Object[] resultArray ? resultArray : of(results);
        if (values.length == 0) {
            return rest;
        }
        @Nullable Object[] combined = Arrays.copyOf(values, values.length + rest.length);
        System.arraycopy(rest, 0, combined, values.length, rest.length);
        return combined;
    }

    /** Returns {@code values} without the first {@code count} elements. */
    public static @Nullable Object[] dropFirst(@Nullable Object[] values, int count) {
        return count == 0
                ? values
                : count >= values.length ? NONE : Arrays.copyOfRange(values, count, values.length);
    }
}
