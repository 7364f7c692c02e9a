package dev.aerie.lua.library;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.NumberFormatter;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Implements {@code cjson.encode}. An instance serves one call. */
final class JsonEncoder {
    /** The escape sequence of each byte, or null if it needs none. */
    private static final @Nullable String[] ESCAPES = new String[256];

    static {
        for (int code = 0; code < ' '; code++) {
            ESCAPES[code] = "\\u00" + HexFormat.of().toHexDigits((byte) code);
        }
        ESCAPES[127] = "\\u007f";
        for (int i = 0; i < JsonDecoder.ESCAPED_CHARACTERS.length(); i++) {
            ESCAPES[JsonDecoder.ESCAPED_CHARACTERS.charAt(i)] =
                    "\\" + JsonDecoder.ESCAPE_LETTERS.charAt(i);
        }
    }

    private final LuaState lua;
    private final JsonLibrary settings;
    private final ByteStringBuilder out;

    JsonEncoder(LuaState lua, JsonLibrary settings) {
        this.lua = lua;
        this.settings = settings;
        out = new ByteStringBuilder(lua);
    }

    String encode(@Nullable Object value) {
        encodeValue(value, 0);
        return out.toString();
    }

    private void encodeValue(@Nullable Object value, int depth) {
        if (value instanceof String text) {
            encodeString(text);
        } else if (value instanceof Double number) {
            encodeNumber(number);
        } else if (value instanceof LuaTable table) {
            encodeTable(table, depth + 1);
        } else if (value instanceof Boolean booleanValue) {
            out.append(booleanValue.toString());
        } else if (value == null || value == Values.NULL_POINTER) {
            out.append("null");
        } else {
            throw createEncodeError(value, "type not supported");
        }
    }

    private void encodeString(String text) {
        out.append('"');
        int copiedLength = 0;
        for (int i = 0; i < text.length(); i++) {
            String escape = ESCAPES[text.charAt(i) & 0xFF];
            if (escape != null) {
                out.append(text, copiedLength, i).append(escape);
                copiedLength = i + 1;
            }
        }
        out.append(text, copiedLength, text.length()).append('"');
    }

    private void encodeNumber(double number) {
        int invalidNumberMode = settings.encodeInvalid.getValue();
        if (Double.isFinite(number) || invalidNumberMode == JsonLibrary.ON) {
            out.append(
                    Double.isNaN(number)
                            ? "nan"
                            : NumberFormatter.formatNumber(number, settings.precision.getValue()));
        } else if (invalidNumberMode == JsonLibrary.OFF) {
            throw createEncodeError(number, "must not be NaN or Inf");
        } else {
            out.append("null");
        }
    }

    private void encodeTable(LuaTable table, int depth) {
        if (depth > Math.min(settings.encodeDepth.getValue(), StandardLibraries.MAX_NESTING)) {
            throw LuaError.atCurrentLevel("Cannot serialise, excessive nesting (" + depth + ")");
        }
        LuaTable metatable = table.getMetatable();
        boolean isMarkedArray =
                metatable != null
                        && Values.isTruthy(
                                lua.getVm()
                                        .getOperations()
                                        .getTable(metatable, JsonLibrary.ARRAY_MARKER));
        int length = isMarkedArray ? table.length() : getArrayLength(table);
        if (length == 0 && !isMarkedArray) {
            encodeObject(table, depth);
            return;
        }
        out.append('[');
        for (int i = 0; i < length; i++) {
            if (i > 0) {
                out.append(',');
            }
            encodeValue(table.get(i + 1), depth);
        }
        out.append(']');
    }

    /** Returns the array length of {@code table}, or 0 if it is encoded as an object. */
    private int getArrayLength(LuaTable table) {
        ArrayKeys keys = ArrayKeys.scanTable(table);
        if (keys == null) {
            return 0;
        }
        long ratio = settings.sparseRatio.getValue();
        if (ratio == 0
                || keys.maxKey()
                        <= Math.max(keys.count() * ratio, settings.sparseSafe.getValue())) {
            return keys.maxKey();
        }
        if (settings.convertSparse.getValue() == JsonLibrary.OFF) {
            throw createEncodeError(table, "excessively sparse array");
        }
        return 0;
    }

    private void encodeObject(LuaTable table, int depth) {
        out.append('{');
        for (int cursor = table.next(0); cursor != LuaTable.END; ) {
            lua.chargeSteps(1);
            Object key = table.getKeyAt(cursor);
            if (key instanceof String name) {
                encodeString(name);
            } else if (key instanceof Double number) {
                out.append('"');
                encodeNumber(number);
                out.append('"');
            } else {
                throw createEncodeError(key, "table key must be a number or string");
            }
            out.append(':');
            encodeValue(table.getValueAt(cursor), depth);
            cursor = table.next(cursor);
            if (cursor != LuaTable.END) {
                out.append(',');
            }
        }
        out.append('}');
    }

    private static LuaError createEncodeError(Object value, String reason) {
        return LuaError.atCurrentLevel(
                "Cannot serialise " + Values.getTypeName(value) + ": " + reason);
    }
}
