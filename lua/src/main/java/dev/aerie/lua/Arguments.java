package dev.aerie.lua;

import org.jspecify.annotations.Nullable;

/**
 * The arguments of a builtin, with 1-based positions. As in Lua's auxiliary library, the {@code
 * check} methods raise a "bad argument" error on a type mismatch, and the {@code opt} methods
 * return a default for nil.
 */
public final class Arguments {
    private final @Nullable Object[] values;

    Arguments(@Nullable Object[] values) {
        this.values = values;
    }

    public int getCount() {
        return values.length;
    }

    /** Returns the argument at {@code position}, or nil if it is absent. */
    public @Nullable Object get(int position) {
        return position <= values.length ? values[position - 1] : null;
    }

    /** Returns the arguments from {@code position} to the last. */
    public @Nullable Object[] getAllFrom(int position) {
        return Values.dropFirst(values, position - 1);
    }

    /** Returns an argument of any type, including nil; raises an error if it is absent. */
    public @Nullable Object checkAny(int position) {
        if (position > values.length) {
            throw LuaError.badArgument(position, "value expected");
        }
        return values[position - 1];
    }

    public double checkNumber(int position) {
        return get(position) instanceof Double number ? number : coerceToNumber(position);
    }

    private double coerceToNumber(int position) {
        Double number = Values.coerceToNumber(get(position));
        if (number == null) {
            throw createTypeError(position, "number");
        }
        return number;
    }

    /** Returns a number argument, truncated toward zero. */
    public long checkLong(int position) {
        return (long) checkNumber(position);
    }

    public long optLong(int position, long defaultValue) {
        return get(position) == null ? defaultValue : checkLong(position);
    }

    /** Returns the low 32 bits of {@link #checkLong}. */
    public int checkInt(int position) {
        return (int) checkLong(position);
    }

    public int optInt(int position, int defaultValue) {
        return (int) optLong(position, defaultValue);
    }

    public String checkString(int position) {
        String text = Values.coerceToString(get(position));
        if (text == null) {
            throw createTypeError(position, "string");
        }
        return text;
    }

    public String optString(int position, String defaultValue) {
        return get(position) == null ? defaultValue : checkString(position);
    }

    public LuaTable checkTable(int position) {
        if (get(position) instanceof LuaTable table) {
            return table;
        }
        throw createTypeError(position, "table");
    }

    public LuaFunction checkFunction(int position) {
        if (get(position) instanceof LuaFunction function) {
            return function;
        }
        throw createTypeError(position, "function");
    }

    private LuaError createTypeError(int position, String expected) {
        String actual = position > values.length ? "no value" : Values.getTypeName(get(position));
        return LuaError.badArgument(position, expected + " expected, got " + actual);
    }
}
