package dev.aerie.lua.library;

import static dev.aerie.lua.library.MessagePackLibrary.DOUBLE;
import static dev.aerie.lua.library.MessagePackLibrary.FALSE;
import static dev.aerie.lua.library.MessagePackLibrary.FLOAT;
import static dev.aerie.lua.library.MessagePackLibrary.MIN_FIXED_INTEGER;
import static dev.aerie.lua.library.MessagePackLibrary.NIL;
import static dev.aerie.lua.library.MessagePackLibrary.SIGNED;
import static dev.aerie.lua.library.MessagePackLibrary.STRING8;
import static dev.aerie.lua.library.MessagePackLibrary.TRUE;
import static dev.aerie.lua.library.MessagePackLibrary.UNSIGNED;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.library.MessagePackLibrary.FormatFamily;
import dev.aerie.lua.state.LuaState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads MessagePack values from a string. */
final class MessagePackReader {
    private static final List<FormatFamily> FORMAT_FAMILIES = List.of(FormatFamily.values());

    /**
     * The limit on preallocation, since a declared size is untrusted until the elements are read.
     */
    private static final int MAX_INITIAL_CAPACITY = 16;

    private final LuaState lua;
    private final String data;
    private int position;

    MessagePackReader(LuaState lua, String data, int offset) {
        this.lua = lua;
        this.data = data;
        position = offset;
    }

    int getOffset() {
        return position;
    }

    @Nullable Object readValue(int depth) {
        lua.chargeSteps(1);
        int format = (int) readInteger(1);
        if ((byte) format >= MIN_FIXED_INTEGER) {
            return (double) (byte) format;
        }
        if (format >= UNSIGNED && format < SIGNED + 4) {
            int size = 1 << ((format - UNSIGNED) % 4);
            return (double)
                    (format < SIGNED
                            ? readInteger(size)
                            : ByteStringBuilder.signExtend(readInteger(size), size));
        }
        return switch (format) {
            case NIL -> null;
            case FALSE -> false;
            case TRUE -> true;
            case FLOAT -> (double) Float.intBitsToFloat((int) readInteger(Float.BYTES));
            case DOUBLE -> Double.longBitsToDouble(readInteger(Double.BYTES));
            case STRING8 -> readString(readInteger(1));
            default -> readSizedValue(format, depth);
        };
    }

    private Object readSizedValue(int format, int depth) {
        for (FormatFamily family : FORMAT_FAMILIES) {
            boolean isFixFormat =
                    format >= family.firstFixFormat
                            && format < family.firstFixFormat + family.fixFormatCount;
            if (isFixFormat || format == family.format16 || format == family.format16 + 1) {
                long size =
                        isFixFormat
                                ? format - family.firstFixFormat
                                : readInteger(format == family.format16 ? 2 : 4);
                return family == FormatFamily.STRING
                        ? readString(size)
                        : readTable(family, size, depth + 1);
            }
        }
        throw LuaError.atCurrentLevel("Bad data format in input.");
    }

    private LuaTable readTable(FormatFamily family, long size, int depth) {
        if (depth > StandardLibraries.MAX_NESTING) {
            throw LuaError.atCurrentLevel("stack overflow (in function mp_decode_to_lua_array)");
        }
        var table =
                new LuaTable(
                        0,
                        family == FormatFamily.MAP
                                ? (int) Math.min(size, MAX_INITIAL_CAPACITY)
                                : 0);
        for (long i = 1; i <= size; i++) {
            table.set(
                    family == FormatFamily.MAP ? readValue(depth) : (Object) (double) i,
                    readValue(depth));
        }
        return table;
    }

    private String readString(long size) {
        int from = consumeBytes(size);
        lua.reserveMemory(size);
        return data.substring(from, position);
    }

    private long readInteger(int size) {
        return ByteStringBuilder.readInteger(data, consumeBytes(size), size, true);
    }

    /** Consumes {@code size} bytes, and returns their start offset. */
    private int consumeBytes(long size) {
        if (size > data.length() - position) {
            throw LuaError.atCurrentLevel("Missing bytes in input.");
        }
        position += (int) size;
        return position - (int) size;
    }
}
