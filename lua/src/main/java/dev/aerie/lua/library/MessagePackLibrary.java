package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.state.LuaState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code cmsgpack} library. It supports all MessagePack formats except bin and ext. */
final class MessagePackLibrary {
    /**
     * A format family with a size prefix: in the format byte for a fix format, and after it
     * otherwise.
     */
    enum FormatFamily {
        STRING(0xa0, 32, 0xda),
        ARRAY(0x90, 16, 0xdc),
        MAP(0x80, 16, 0xde);

        final int firstFixFormat;
        final int fixFormatCount;

        /** The format byte for a 16-bit size. That for a 32-bit size is one higher. */
        final int format16;

        FormatFamily(int firstFixFormat, int fixFormatCount, int format16) {
            this.firstFixFormat = firstFixFormat;
            this.fixFormatCount = fixFormatCount;
            this.format16 = format16;
        }
    }

    static final int NIL = 0xc0;
    static final int FALSE = 0xc2;
    static final int TRUE = 0xc3;
    static final int FLOAT = 0xca;
    static final int DOUBLE = 0xcb;
    static final int STRING8 = 0xd9;

    /** The first of four formats, for 1, 2, 4 and 8 bytes. */
    static final int UNSIGNED = 0xcc;

    static final int SIGNED = 0xd0;
    static final int MIN_FIXED_INTEGER = -32;

    /** Tables nested deeper are encoded as nil, which also terminates reference cycles. */
    private static final int MAX_PACKED_DEPTH = 16;

    private final LuaState lua;

    MessagePackLibrary(LuaState lua) {
        this.lua = lua;
    }

    LuaTable createTable() {
        var table = new LuaTable();
        table.set("_NAME", "cmsgpack");
        table.set("_VERSION", "lua-cmsgpack 0.4.0");
        table.set("pack", new Builtin(this::pack));
        table.set("unpack", new Builtin(arguments -> unpack(arguments, 0, 0)));
        table.set(
                "unpack_one",
                new Builtin(arguments -> unpack(arguments, 1, arguments.optInt(2, 0))));
        table.set(
                "unpack_limit",
                new Builtin(arguments ->
                        unpack(arguments, arguments.checkInt(2), arguments.optInt(3, 0))));
        return table;
    }

    /**
     * Returns all values if {@code limit} and {@code offset} are 0; otherwise the next offset, then
     * the values.
     */
    private Object unpack(Arguments arguments, int limit, int offset) {
        String data = arguments.checkString(1);
        if (limit < 0 || offset < 0) {
            throw LuaError.atCurrentLevel(
                    "Invalid request to unpack with offset of "
                            + offset
                            + " and limit of "
                            + data.length()
                            + ".");
        }
        if (offset > data.length()) {
            throw LuaError.atCurrentLevel(
                    "Start offset " + offset + " greater than input length " + data.length() + ".");
        }
        boolean unpacksAll = limit == 0 && offset == 0;
        var reader = new MessagePackReader(lua, data, offset);
        List<@Nullable Object> values = new ArrayList<>();
        while (reader.getOffset() < data.length() && (unpacksAll || values.size() < limit)) {
            if (values.size() + 1 >= StandardLibraries.MAX_VALUES) {
                throw LuaError.atCurrentLevel(
                        "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)");
            }
            values.add(reader.readValue(0));
        }
        if (!unpacksAll) {
            values.addFirst(reader.getOffset() == data.length() ? -1.0 : reader.getOffset());
        }
        return values.toArray();
    }

    private String pack(Arguments arguments) {
        if (arguments.getCount() == 0) {
            throw LuaError.badArgument(0, "MessagePack pack needs input.");
        }
        var out = new ByteStringBuilder(lua);
        for (int i = 1; i <= arguments.getCount(); i++) {
            writeValue(out, arguments.get(i), 0);
        }
        return out.toString();
    }

    private void writeValue(ByteStringBuilder out, @Nullable Object value, int depth) {
        lua.chargeSteps(1);
        switch (value) {
            case String text -> writeSize(out, FormatFamily.STRING, text.length()).append(text);
            case Double number -> writeNumber(out, number);
            case Boolean booleanValue -> out.append(booleanValue ? TRUE : FALSE);
            case LuaTable table when depth < MAX_PACKED_DEPTH -> writeTable(out, table, depth + 1);
            case null, default -> out.append(NIL);
        }
    }

    private static ByteStringBuilder writeSize(
            ByteStringBuilder out, FormatFamily family, int size) {
        if (size < family.fixFormatCount) {
            return out.append(family.firstFixFormat + size);
        }
        if (family == FormatFamily.STRING && size <= 0xFF) {
            return out.append(STRING8).append(size);
        }
        return size <= 0xFFFF
                ? out.append(family.format16).appendInteger(size, 2, true)
                : out.append(family.format16 + 1).appendInteger(size, 4, true);
    }

    private static void writeNumber(ByteStringBuilder out, double number) {
        long integerValue = (long) number;
        if ((double) integerValue == number && integerValue != Long.MAX_VALUE) {
            writeInteger(out, integerValue);
        } else if ((float) number == number) {
            out.append(FLOAT)
                    .appendInteger(Float.floatToRawIntBits((float) number), Float.BYTES, true);
        } else {
            out.append(DOUBLE)
                    .appendInteger(Double.doubleToRawLongBits(number), Double.BYTES, true);
        }
    }

    private static void writeInteger(ByteStringBuilder out, long number) {
        if (number >= MIN_FIXED_INTEGER && number <= Byte.MAX_VALUE) {
            out.append((int) number);
            return;
        }
        int bits =
                number < 0
                        ? Long.SIZE + 1 - Long.numberOfLeadingZeros(~number)
                        : Long.SIZE - Long.numberOfLeadingZeros(number);
        int format = 0;
        while (Byte.SIZE << format < bits) {
            format++;
        }
        out.append((number < 0 ? SIGNED : UNSIGNED) + format)
                .appendInteger(number, 1 << format, true);
    }

    private void writeTable(ByteStringBuilder out, LuaTable table, int depth) {
        ArrayKeys keys = ArrayKeys.scanTable(table);
        if (keys != null && keys.count() == keys.maxKey()) {
            writeSize(out, FormatFamily.ARRAY, keys.count());
            for (int i = 1; i <= keys.count(); i++) {
                writeValue(out, table.get(i), depth);
            }
            return;
        }
        writeSize(out, FormatFamily.MAP, table.countFields());
        for (int cursor = table.next(0); cursor != LuaTable.END; cursor = table.next(cursor)) {
            writeValue(out, table.getKeyAt(cursor), depth);
            writeValue(out, table.getValueAt(cursor), depth);
        }
    }
}
