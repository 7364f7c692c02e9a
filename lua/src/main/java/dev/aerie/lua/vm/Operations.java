package dev.aerie.lua.vm;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.LuaUserdata;
import dev.aerie.lua.Values;
import dev.aerie.lua.code.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The semantics of Lua's operators, shared by the interpreter and compiled code. Overloads for
 * {@code double} and {@code String} are fast paths for operands of known type.
 */
public final class Operations {
    /** The maximum length of an {@code __index} or {@code __newindex} chain. */
    private static final int MAX_METAMETHOD_CHAIN = 100;

    private static final int NO_OPERAND = -1;

    private final VirtualMachine vm;

    Operations(VirtualMachine vm) {
        this.vm = vm;
    }

    public @Nullable LuaTable getMetatable(@Nullable Object value) {
        return value instanceof LuaTable table
                ? table.getMetatable()
                : value instanceof String
                        ? vm.getStringMetatable()
                        : value instanceof LuaUserdata userdata ? userdata.getMetatable() : null;
    }

    public @Nullable Object getMetamethod(@Nullable Object value, String event) {
        LuaTable metatable = getMetatable(value);
        return metatable == null ? null : metatable.get(event);
    }

    /**
     * Returns the {@code __call} metamethod of a non-function {@code value}, or raises an error.
     */
    LuaFunction getCallHandler(@Nullable Object value) {
        if (getMetamethod(value, "__call") instanceof LuaFunction handler) {
            return handler;
        }
        throw LuaError.notCallable(value);
    }

    public @Nullable Object getTable(@Nullable Object target, @Nullable Object key) {
        if (target instanceof LuaTable table) {
            Object value = table.get(key);
            if (value != null || table.getMetatable() == null) {
                return value;
            }
        }
        return getThroughMetamethod(target, key);
    }

    public @Nullable Object getTable(@Nullable Object target, String key) {
        if (target instanceof LuaTable table) {
            Object value = table.get(key);
            if (value != null || table.getMetatable() == null) {
                return value;
            }
        }
        return getThroughMetamethod(target, key);
    }

    public @Nullable Object getTable(@Nullable Object target, double key) {
        if (target instanceof LuaTable table) {
            Object value = table.get(key);
            if (value != null || table.getMetatable() == null) {
                return value;
            }
        }
        return getThroughMetamethod(target, key);
    }

    /** Resolves {@code key} through {@code __index}, after a raw access has found nothing. */
    private @Nullable Object getThroughMetamethod(@Nullable Object first, @Nullable Object key) {
        Object target = first;
        for (int step = 0; step < MAX_METAMETHOD_CHAIN; step++) {
            Object handler = getMetamethod(target, "__index");
            if (handler == null) {
                requireTable(target, step);
                return null;
            }
            if (handler instanceof LuaTable table) {
                Object value = table.get(key);
                if (value != null) {
                    return value;
                }
            } else if (handler instanceof LuaFunction) {
                return Values.getFirstResult(vm.callNested(handler, target, key));
            }
            target = handler;
        }
        throw LuaError.atCurrentLevel("loop in gettable");
    }

    public void setTable(@Nullable Object target, String key, @Nullable Object value) {
        if (target instanceof LuaTable table && allowsRawSet(table)) {
            table.set(key, value);
        } else {
            setThroughMetamethod(target, key, value);
        }
    }

    public void setTable(@Nullable Object target, double key, @Nullable Object value) {
        if (target instanceof LuaTable table && allowsRawSet(table) && !Double.isNaN(key)) {
            table.set(key, value);
        } else {
            setThroughMetamethod(target, key, value);
        }
    }

    public void setTable(@Nullable Object target, @Nullable Object key, @Nullable Object value) {
        if (key instanceof String name) {
            setTable(target, name, value);
        } else if (key instanceof Double number) {
            setTable(target, number.doubleValue(), value);
        } else {
            setThroughMetamethod(target, key, value);
        }
    }

    private static boolean allowsRawSet(LuaTable table) {
        return table.getMetatable() == null && !table.isFrozen();
    }

    private void setThroughMetamethod(
            @Nullable Object first, @Nullable Object key, @Nullable Object value) {
        Object target = first;
        for (int step = 0; step < MAX_METAMETHOD_CHAIN; step++) {
            Object handler = getMetamethod(target, "__newindex");
            if (handler == null || target instanceof LuaTable) {
                LuaTable table = requireTable(target, step);
                String error =
                        table.isFrozen() ? LuaTable.READ_ONLY_MESSAGE : LuaTable.getKeyError(key);
                if (error != null) {
                    throw LuaError.atCurrentLevel(error);
                }
                if (handler == null || table.get(key) != null) {
                    table.set(key, value);
                    return;
                }
            }
            if (handler instanceof LuaFunction) {
                vm.callNested(handler, target, key, value);
                return;
            }
            target = handler;
        }
        throw LuaError.atCurrentLevel("loop in settable");
    }

    private static LuaTable requireTable(@Nullable Object target, int step) {
        if (target instanceof LuaTable table) {
            return table;
        }
        throw LuaError.badOperand("index", target, step == 0 ? 0 : NO_OPERAND);
    }

    /**
     * Applies {@code #}. Only userdata can have {@code __len}, and compiled code never sees any.
     */
    @Nullable Object applyLength(@Nullable Object value) {
        Object handler = value instanceof LuaUserdata ? getMetamethod(value, "__len") : null;
        return handler == null
                ? (Object) getLength(value)
                : Values.getFirstResult(vm.callNested(handler, value, null));
    }

    /** Applies one of the operators from {@link Op#ADD} to {@link Op#NEGATE}. */
    public @Nullable Object applyArithmetic(Op op, @Nullable Object left, @Nullable Object right) {
        Double x = Values.coerceToNumber(left);
        Double y = Values.coerceToNumber(right);
        if (x != null && y != null) {
            return applyToNumbers(op, x, y);
        }
        Object handler = getBinaryHandler(left, right, getEventName(op));
        if (handler == null) {
            throw LuaError.badOperand(
                    "perform arithmetic on", x == null ? left : right, x == null ? 0 : 1);
        }
        return Values.getFirstResult(vm.callNested(handler, left, right));
    }

    static double applyToNumbers(Op op, double x, double y) {
        return switch (op) {
            case ADD -> x + y;
            case SUBTRACT -> x - y;
            case MULTIPLY -> x * y;
            case DIVIDE -> x / y;
            case MODULO -> modulo(x, y);
            case POWER -> power(x, y);
            default -> -x;
        };
    }

    private static String getEventName(Op op) {
        return switch (op) {
            case ADD -> "__add";
            case SUBTRACT -> "__sub";
            case MULTIPLY -> "__mul";
            case DIVIDE -> "__div";
            case MODULO -> "__mod";
            case POWER -> "__pow";
            default -> "__unm";
        };
    }

    public static double modulo(double x, double y) {
        return x - Math.floor(x / y) * y;
    }

    /**
     * As C's {@code pow}, which returns 1 for a base of 1 or -1 where {@link Math#pow} returns NaN.
     */
    public static double power(double x, double y) {
        return x == 1 || (x == -1 && Double.isInfinite(y)) ? 1 : Math.pow(x, y);
    }

    private @Nullable Object getBinaryHandler(
            @Nullable Object left, @Nullable Object right, String event) {
        Object handler = getMetamethod(left, event);
        return handler != null ? handler : getMetamethod(right, event);
    }

    public static double getLength(@Nullable Object value) {
        if (value instanceof LuaTable table) {
            return table.length();
        }
        if (value instanceof String text) {
            return text.length();
        }
        throw LuaError.badOperand("get length of", value, 0);
    }

    /** Concatenates {@code operands}, and may overwrite the array. */
    public @Nullable Object concat(@Nullable Object[] operands) {
        int last = operands.length - 1;
        while (last > 0) {
            int first = last + 1;
            while (first > 0 && isStringOrNumber(operands[first - 1])) {
                first--;
            }
            if (first < last) {
                operands[first] = joinStrings(operands, first, last);
                last = first;
            } else {
                last--;
                operands[last] = concatByMetamethod(operands[last], operands[last + 1], last);
            }
        }
        return operands[0];
    }

    private static boolean isStringOrNumber(@Nullable Object value) {
        return value instanceof String || value instanceof Double;
    }

    private String joinStrings(@Nullable Object[] operands, int first, int last) {
        var parts = new String[last - first + 1];
        long length = 0;
        for (int i = 0; i < parts.length; i++) {
            parts[i] = requireNonNull(Values.coerceToString(operands[first + i]));
            length += parts[i].length();
        }
        vm.getBudget().reserveMemory(length);
        return switch (parts.length) {
            case 2 -> parts[0].concat(parts[1]);
            case 3 -> parts[0] + parts[1] + parts[2];
            default -> String.join("", parts);
        };
    }

    private @Nullable Object concatByMetamethod(
            @Nullable Object left, @Nullable Object right, int leftOperand) {
        Object handler = getBinaryHandler(left, right, "__concat");
        if (handler == null) {
            throw isStringOrNumber(left)
                    ? LuaError.badOperand("concatenate", right, leftOperand + 1)
                    : LuaError.badOperand("concatenate", left, leftOperand);
        }
        return Values.getFirstResult(vm.callNested(handler, left, right));
    }

    public boolean isEqual(@Nullable Object left, @Nullable Object right) {
        if (left != right
                && (left instanceof LuaTable table
                        ? table.getMetatable() != null && right instanceof LuaTable
                        : left instanceof LuaUserdata && right instanceof LuaUserdata)) {
            Object handler = getComparisonHandler(left, right, "__eq");
            return handler != null && callComparisonHandler(handler, left, right);
        }
        return Values.rawEquals(left, right);
    }

    public static boolean isEqual(@Nullable Object left, double right) {
        return left instanceof Double x && x == right;
    }

    public boolean isLess(@Nullable Object left, @Nullable Object right) {
        return (left instanceof Double x && right instanceof Double y)
                ? x < y
                : compare(left, right, false);
    }

    public boolean isLessOrEqual(@Nullable Object left, @Nullable Object right) {
        return (left instanceof Double x && right instanceof Double y)
                ? x <= y
                : compare(left, right, true);
    }

    private boolean compare(@Nullable Object left, @Nullable Object right, boolean orEqual) {
        if (left instanceof String x && right instanceof String y) {
            return x.compareTo(y) < (orEqual ? 1 : 0);
        }
        String leftType = Values.getTypeName(left);
        String rightType = Values.getTypeName(right);
        if (!leftType.equals(rightType)) {
            throw LuaError.atCurrentLevel("attempt to compare " + leftType + " with " + rightType);
        }
        Object lessEqualHandler = orEqual ? getComparisonHandler(left, right, "__le") : null;
        if (lessEqualHandler != null) {
            return callComparisonHandler(lessEqualHandler, left, right);
        }
        Object lessHandler = getComparisonHandler(left, right, "__lt");
        if (lessHandler == null) {
            throw LuaError.atCurrentLevel("attempt to compare two " + leftType + " values");
        }
        return orEqual
                ? !callComparisonHandler(lessHandler, right, left)
                : callComparisonHandler(lessHandler, left, right);
    }

    private @Nullable Object getComparisonHandler(
            @Nullable Object left, @Nullable Object right, String event) {
        Object handler = getMetamethod(left, event);
        return Values.rawEquals(handler, getMetamethod(right, event)) ? handler : null;
    }

    private boolean callComparisonHandler(
            Object handler, @Nullable Object left, @Nullable Object right) {
        return Values.isTruthy(Values.getFirstResult(vm.callNested(handler, left, right)));
    }

    /**
     * Coerces a numeric for loop's initial value ({@code parameterIndex} 0), limit (1) or step (2)
     * to a number.
     */
    public static double toForParameter(@Nullable Object value, int parameterIndex) {
        Double number = Values.coerceToNumber(value);
        if (number == null) {
            throw LuaError.atCurrentLevel(
                    "'for' "
                            + List.of("initial value", "limit", "step").get(parameterIndex)
                            + " must be a number");
        }
        return number;
    }

    public static boolean isWithinForLimit(double counter, double limit, double step) {
        return step > 0 ? counter <= limit : counter >= limit;
    }

    /** Creates the implicit {@code arg} table of a vararg function. */
    public static LuaTable createArgTable(@Nullable Object[] varargs) {
        LuaTable table = LuaTable.of("n", (double) varargs.length);
        table.setList(1, varargs);
        return table;
    }
}
