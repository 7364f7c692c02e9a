package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.vm.Operations;

/** The {@code math} library. Its random number generator is POSIX's {@code lrand48}. */
final class MathLibrary {
    private static final double RADIANS_PER_DEGREE = Math.PI / 180;
    private static final long MULTIPLIER = 0x5DEECE66DL;
    private static final long INCREMENT = 0xB;
    private static final long SEED_LOW_BITS = 0x330E;
    private static final long STATE_MASK = (1L << 48) - 1;

    private long state = 0x1234ABCD330EL;

    LuaTable createTable() {
        var table = new LuaTable();
        var remainder = Builtin.ofBinary((x, y) -> x % y);
        table.set("abs", Builtin.ofUnary(Math::abs));
        table.set("acos", Builtin.ofUnary(Math::acos));
        table.set("asin", Builtin.ofUnary(Math::asin));
        table.set("atan", Builtin.ofUnary(Math::atan));
        table.set("atan2", Builtin.ofBinary(Math::atan2));
        table.set("ceil", Builtin.ofUnary(Math::ceil));
        table.set("cos", Builtin.ofUnary(Math::cos));
        table.set("cosh", Builtin.ofUnary(Math::cosh));
        table.set("deg", Builtin.ofUnary(x -> x / RADIANS_PER_DEGREE));
        table.set("exp", Builtin.ofUnary(Math::exp));
        table.set("floor", Builtin.ofUnary(Math::floor));
        table.set("fmod", remainder);
        table.set("frexp", new Builtin(arguments -> splitExponent(arguments.checkNumber(1))));
        table.set("huge", Double.POSITIVE_INFINITY);
        table.set("ldexp", Builtin.ofBinary((x, exponent) -> Math.scalb(x, (int) (long) exponent)));
        table.set("log", Builtin.ofUnary(Math::log));
        table.set("log10", Builtin.ofUnary(Math::log10));
        table.set("max", Builtin.ofFold(x -> x, (x, y) -> y > x ? y : x));
        table.set("min", Builtin.ofFold(x -> x, (x, y) -> y < x ? y : x));
        table.set("mod", remainder);
        table.set("modf", new Builtin(arguments -> splitFraction(arguments.checkNumber(1))));
        table.set("pi", Math.PI);
        table.set("pow", Builtin.ofBinary(Operations::power));
        table.set("rad", Builtin.ofUnary(x -> x * RADIANS_PER_DEGREE));
        table.set("random", new Builtin(this::random));
        table.set("randomseed", new Builtin(this::setSeed));
        table.set("sin", Builtin.ofUnary(Math::sin));
        table.set("sinh", Builtin.ofUnary(Math::sinh));
        table.set("sqrt", Builtin.ofUnary(Math::sqrt));
        table.set("tan", Builtin.ofUnary(Math::tan));
        table.set("tanh", Builtin.ofUnary(Math::tanh));
        return table;
    }

    private static Object splitExponent(double x) {
        if (x == 0 || !Double.isFinite(x)) {
            return Values.of(x, 0.0);
        }
        int shift = Math.abs(x) < Double.MIN_NORMAL ? Double.PRECISION : 0;
        int exponent = Math.getExponent(Math.scalb(x, shift)) - shift + 1;
        return Values.of(Math.scalb(x, -exponent), (double) exponent);
    }

    private static Object splitFraction(double x) {
        double integerPart = x < 0 ? Math.ceil(x) : Math.floor(x);
        return Values.of(integerPart, Math.copySign(Double.isInfinite(x) ? 0 : x - integerPart, x));
    }

    private Object random(Arguments arguments) {
        state = (state * MULTIPLIER + INCREMENT) & STATE_MASK;
        double fraction = (double) ((state >>> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
        if (arguments.getCount() == 0) {
            return fraction;
        }
        if (arguments.getCount() > 2) {
            throw LuaError.atCurrentLevel("wrong number of arguments");
        }
        int low = arguments.getCount() == 1 ? 1 : arguments.checkInt(1);
        int high = arguments.checkInt(arguments.getCount());
        if (low > high) {
            throw LuaError.badArgument(arguments.getCount(), "interval is empty");
        }
        return Math.floor(fraction * ((double) high - low + 1)) + low;
    }

    private Object setSeed(Arguments arguments) {
        state = Integer.toUnsignedLong(arguments.checkInt(1)) << 16 | SEED_LOW_BITS;
        return Values.NONE;
    }
}
