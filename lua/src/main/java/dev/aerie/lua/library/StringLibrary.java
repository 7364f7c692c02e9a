package dev.aerie.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.Ascii;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** The {@code string} library. */
final class StringLibrary {
    /**
     * The signature of a binary chunk. Binary chunks cannot be loaded, so {@code dump} returns only
     * this.
     */
    private static final String BINARY_SIGNATURE = "\033LuaQ";

    private final LuaState lua;

    StringLibrary(LuaState lua) {
        this.lua = lua;
    }

    LuaTable createTable() {
        var patterns = new PatternFunctions(lua);
        var gmatch = new Builtin(patterns::gmatch);
        var table = new LuaTable();
        table.set("byte", new Builtin(StringLibrary::toByteCodes));
        table.set("char", new Builtin(this::fromByteCodes));
        table.set("dump", new Builtin(StringLibrary::dump));
        table.set("find", new Builtin(patterns::find));
        table.set(
                "format",
                new Builtin(arguments -> new StringFormatter(lua, arguments).formatAll()));
        table.set("gfind", gmatch);
        table.set("gmatch", gmatch);
        table.set("gsub", new Builtin(patterns::gsub));
        table.set("len", new Builtin(arguments -> (double) arguments.checkString(1).length()));
        table.set(
                "lower",
                new Builtin(arguments -> mapBytes(arguments.checkString(1), Ascii::toLower)));
        table.set("match", new Builtin(patterns::match));
        table.set("rep", new Builtin(this::repeat));
        table.set("reverse", new Builtin(this::reverse));
        table.set("sub", new Builtin(this::substring));
        table.set(
                "upper",
                new Builtin(arguments -> mapBytes(arguments.checkString(1), Ascii::toUpper)));
        return table;
    }

    /**
     * Converts a 1-based {@code position}, negative if relative to the end, to a 0-based start
     * offset.
     */
    static int toStartOffset(long position, String text) {
        return Math.clamp(position < 0 ? position + text.length() : position - 1, 0, text.length());
    }

    private static int toEndOffset(long position, String text) {
        return Math.clamp(position < 0 ? position + text.length() + 1 : position, 0, text.length());
    }

    private static Object toByteCodes(Arguments arguments) {
        String text = arguments.checkString(1);
        long position = arguments.optLong(2, 1);
        int from = toStartOffset(position, text);
        int count = toEndOffset(arguments.optLong(3, position), text) - from;
        if (count == 1) {
            return (double) text.charAt(from);
        }
        if (count > StandardLibraries.MAX_VALUES - arguments.getCount()) {
            throw LuaError.atCurrentLevel("stack overflow (string slice too long)");
        }
        var codes = new Object[Math.max(0, count)];
        Arrays.setAll(codes, i -> (double) text.charAt(from + i));
        return codes;
    }

    private String fromByteCodes(Arguments arguments) {
        var text = new ByteStringBuilder(lua);
        for (int i = 1; i <= arguments.getCount(); i++) {
            int code = arguments.checkInt(i);
            if (code < 0 || code > 255) {
                throw LuaError.badArgument(i, "invalid value");
            }
            text.append(code);
        }
        return text.toString();
    }

    private static String dump(Arguments arguments) {
        if (arguments.checkFunction(1) instanceof Builtin) {
            throw LuaError.atCurrentLevel("unable to dump given function");
        }
        return BINARY_SIGNATURE;
    }

    private String mapBytes(String text, IntUnaryOperator mapping) {
        lua.reserveMemory(2L * text.length());
        byte[] bytes = text.getBytes(ISO_8859_1);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) mapping.applyAsInt(bytes[i]);
        }
        return new String(bytes, ISO_8859_1);
    }

    private String repeat(Arguments arguments) {
        String text = arguments.checkString(1);
        int count = Math.max(0, arguments.checkInt(2));
        lua.reserveMemory((long) text.length() * count);
        return text.repeat(count);
    }

    private String reverse(Arguments arguments) {
        String text = arguments.checkString(1);
        lua.reserveMemory(2L * text.length());
        return new StringBuilder(text).reverse().toString();
    }

    private String substring(Arguments arguments) {
        String text = arguments.checkString(1);
        int from = toStartOffset(arguments.checkLong(2), text);
        int to = Math.max(from, toEndOffset(arguments.optLong(3, -1), text));
        lua.reserveMemory(to - from);
        return text.substring(from, to);
    }
}
