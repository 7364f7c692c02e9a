package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaTable;
import java.util.HexFormat;
import java.util.Locale;

/** The {@code bit} library: 32-bit bitwise operations with signed results. */
final class BitLibrary {
    /**
     * Adding this rounds a double to an integer, which ends up in the low bits of the significand.
     */
    private static final double ROUNDING_BIAS = 0x1.8p52;

    private BitLibrary() {}

    static LuaTable createTable() {
        var table = new LuaTable();
        table.set("arshift", Builtin.ofBinary((x, n) -> toInt32(x) >> toInt32(n)));
        table.set("band", Builtin.ofFold(BitLibrary::toInt32, (x, y) -> toInt32(x) & toInt32(y)));
        table.set("bnot", Builtin.ofUnary(x -> ~toInt32(x)));
        table.set("bor", Builtin.ofFold(BitLibrary::toInt32, (x, y) -> toInt32(x) | toInt32(y)));
        table.set("bswap", Builtin.ofUnary(x -> Integer.reverseBytes(toInt32(x))));
        table.set("bxor", Builtin.ofFold(BitLibrary::toInt32, (x, y) -> toInt32(x) ^ toInt32(y)));
        table.set("lshift", Builtin.ofBinary((x, n) -> toInt32(x) << toInt32(n)));
        table.set("rol", Builtin.ofBinary((x, n) -> Integer.rotateLeft(toInt32(x), toInt32(n))));
        table.set("ror", Builtin.ofBinary((x, n) -> Integer.rotateRight(toInt32(x), toInt32(n))));
        table.set("rshift", Builtin.ofBinary((x, n) -> toInt32(x) >>> toInt32(n)));
        table.set("tobit", Builtin.ofUnary(BitLibrary::toInt32));
        table.set("tohex", new Builtin(BitLibrary::toHex));
        return table;
    }

    private static int toInt32(double number) {
        return (int) Double.doubleToRawLongBits(number + ROUNDING_BIAS);
    }

    /** A negative digit count selects upper case. */
    private static String toHex(Arguments arguments) {
        String hex = HexFormat.of().toHexDigits(toInt32(arguments.checkNumber(1)));
        long digitCount =
                arguments.getCount() < 2 ? hex.length() : toInt32(arguments.checkNumber(2));
        String truncated = hex.substring((int) Math.max(0, hex.length() - Math.abs(digitCount)));
        return digitCount < 0 ? truncated.toUpperCase(Locale.ROOT) : truncated;
    }
}
