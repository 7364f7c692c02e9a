package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.Ascii;
import dev.aerie.lua.text.NumberParser;
import java.util.ArrayList;
import java.util.List;

/** The {@code struct} library, which converts between Lua values and C struct layouts. */
final class StructLibrary {
    private final LuaState lua;

    StructLibrary(LuaState lua) {
        this.lua = lua;
    }

    LuaTable createTable() {
        Builtin.Body pack = this::pack;
        var table = new LuaTable();
        // Append nil, so that the first missing argument is reported as nil rather than "no value".
        table.set(
                "pack",
                new Builtin(arguments ->
                        pack.call(
                                null,
                                arguments.getCount() == 0
                                        ? Values.NONE
                                        : Values.appendResults(arguments.getAllFrom(1), null))));
        table.set("unpack", new Builtin(this::unpack));
        table.set("size", new Builtin(this::computeSize));
        return table;
    }

    private StructFormat parseFormat(Arguments arguments) {
        String text = arguments.checkString(1);
        lua.chargeSteps(text.length());
        return new StructFormat(text);
    }

    private String pack(Arguments arguments) {
        StructFormat field = parseFormat(arguments);
        var out = new ByteStringBuilder(lua);
        for (int position = 2; field.nextField(); ) {
            out.appendInteger(0, field.getPadding(out.length()), false);
            switch (field.getCode()) {
                case 'x' -> out.append(0);
                case 's' -> out.append(arguments.checkString(position++)).append(0);
                case 'c' -> {
                    String text = arguments.checkString(position++);
                    if (text.length() < field.getSize()) {
                        throw LuaError.badArgument(position, "string too short");
                    }
                    out.append(text, 0, field.getSize() == 0 ? text.length() : field.getSize());
                }
                default ->
                        out.appendInteger(
                                toBits(field.getCode(), arguments.checkNumber(position++)),
                                field.getSize(),
                                field.isBigEndian());
            }
        }
        return out.toString();
    }

    private static long toBits(char code, double number) {
        return switch (code) {
            case 'f' -> Float.floatToRawIntBits((float) number);
            case 'd' -> Double.doubleToRawLongBits(number);
            default -> NumberParser.toLongBits(number);
        };
    }

    private static double fromBits(StructFormat field, long bits) {
        return switch (field.getCode()) {
            case 'f' -> Float.intBitsToFloat((int) bits);
            case 'd' -> Double.longBitsToDouble(bits);
            default ->
                    Ascii.isLower(field.getCode())
                            ? (double) ByteStringBuilder.signExtend(bits, field.getSize())
                            : NumberParser.unsignedToDouble(bits);
        };
    }

    private Object unpack(Arguments arguments) {
        StructFormat field = parseFormat(arguments);
        String data = arguments.checkString(2);
        long offset = arguments.optLong(3, 1) - 1;
        if (offset == -1) {
            throw LuaError.badArgument(3, "offset must be 1 or greater");
        }
        List<Object> values = new ArrayList<>();
        while (field.nextField()) {
            offset += field.getPadding(offset);
            long size = field.getSize();
            requireBytes(data, offset, size);
            int from = (int) offset;
            switch (field.getCode()) {
                case 'x' -> {}
                case 's' -> {
                    int zero = data.indexOf(0, from);
                    if (zero < 0) {
                        throw LuaError.atCurrentLevel("unfinished string in data");
                    }
                    values.add(data.substring(from, zero));
                    size = zero + 1L - from;
                }
                case 'c' -> {
                    size = size > 0 ? size : popSize(values);
                    requireBytes(data, offset, size);
                    values.add(data.substring(from, from + (int) size));
                }
                default ->
                        values.add(
                                fromBits(
                                        field,
                                        ByteStringBuilder.readInteger(
                                                data, from, field.getSize(), field.isBigEndian())));
            }
            lua.reserveMemory(size);
            offset += size;
            if (values.size() + arguments.getCount() >= StandardLibraries.MAX_VALUES) {
                throw LuaError.atCurrentLevel("stack overflow (too many results)");
            }
        }
        values.add(offset + 1.0);
        return values.toArray();
    }

    private static long popSize(List<Object> values) {
        Double size = values.isEmpty() ? null : Values.coerceToNumber(values.removeLast());
        if (size == null) {
            throw LuaError.atCurrentLevel("format 'c0' needs a previous size");
        }
        return size.longValue();
    }

    private static void requireBytes(String data, long offset, long size) {
        if (offset < 0 || size < 0 || size > data.length() - offset) {
            throw LuaError.badArgument(2, "data string too short");
        }
    }

    private Object computeSize(Arguments arguments) {
        StructFormat field = parseFormat(arguments);
        long size = 0;
        while (field.nextField()) {
            if (field.getCode() == 's' || (field.getCode() == 'c' && field.getSize() == 0)) {
                throw LuaError.badArgument(
                        1,
                        "option '" + (field.getCode() == 's' ? "s" : "c0") + "' has no fixed size");
            }
            size += field.getPadding(size) + (long) field.getSize();
        }
        return (double) size;
    }
}
