package dev.aerie.lua.library;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.text.Ascii;
import dev.aerie.lua.text.CStrings;

/** Iterates over the fields of a {@code struct} format string. Sizes follow C's LP64 data model. */
final class StructFormat {
    private static final int MAX_INTEGER_BYTES = 32;

    private final String format;
    private int position;
    private int alignment = 1;
    private boolean bigEndian;
    private char code;
    private int size;

    StructFormat(String format) {
        this.format = CStrings.truncateAtNul(format);
    }

    /** Advances to the next field, and returns whether there is one. */
    boolean nextField() {
        while (position < format.length()) {
            code = format.charAt(position++);
            switch (code) {
                case ' ' -> {}
                case '<', '>' -> bigEndian = code == '>';
                case '!' -> readAlignment();
                default -> {
                    size = readSize();
                    return true;
                }
            }
        }
        return false;
    }

    char getCode() {
        return code;
    }

    /** Returns the field's size in bytes, or 0 if it depends on the value. */
    int getSize() {
        return size;
    }

    boolean isBigEndian() {
        return bigEndian;
    }

    /** Returns the number of padding bytes that align this field at {@code offset}. */
    int getPadding(long offset) {
        int unit = code == 'c' || size == 0 ? 1 : Math.min(size, alignment);
        return (int) ((unit - (offset & (unit - 1))) & (unit - 1));
    }

    private void readAlignment() {
        alignment = readNumber(Long.BYTES);
        if (Integer.bitCount(alignment) != 1) {
            throw LuaError.atCurrentLevel("alignment " + alignment + " is not a power of 2");
        }
    }

    private int readSize() {
        return switch (code) {
            case 's' -> 0;
            case 'b', 'B', 'x' -> Byte.BYTES;
            case 'h', 'H' -> Short.BYTES;
            case 'f' -> Float.BYTES;
            case 'l', 'L', 'T', 'd' -> Long.BYTES;
            case 'c' -> readNumber(1);
            case 'i', 'I' -> {
                int bytes = readNumber(Integer.BYTES);
                if (bytes > MAX_INTEGER_BYTES) {
                    throw LuaError.atCurrentLevel(
                            "integral size "
                                    + bytes
                                    + " is larger than limit of "
                                    + MAX_INTEGER_BYTES);
                }
                yield bytes;
            }
            default -> throw LuaError.badArgument(1, "invalid format option '" + code + "'");
        };
    }

    private int readNumber(int defaultValue) {
        int start = position;
        while (position < format.length() && Ascii.isDigit(format.charAt(position))) {
            position++;
        }
        try {
            return position == start ? defaultValue : Integer.parseInt(format, start, position, 10);
        } catch (NumberFormatException _) {
            throw LuaError.atCurrentLevel("integral size overflow");
        }
    }
}
