package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import org.jspecify.annotations.Nullable;

/**
 * The binary form of a value: a tag byte and what follows it. No header is longer than the quotes,
 * brackets and separators that it replaces, and any value can be skipped from its header alone.
 *
 * <pre>
 * 00-37  string of 0 to 55 bytes that needs no escapes
 * 38-3F  string in {@link PackedAscii}, never a name; its header is that of the next four
 * 40-47  string that needs no escapes  | the tag's low 3 bits and the next byte are the length
 * 48-4F  string that needs escapes     | of the content. An object's content is its names and
 * 50-57  array                         | values in turn. The header has a fixed size, so an edit
 * 58-5F  object                        | only patches the lengths of the enclosing containers
 * 60-67  integer of 1 to 8 bytes
 * 68-6F  decimal: exponent (1) | significand of 1 to 8 bytes, with at most 15 digits
 * 70-72  null, false, true
 * 73-74  unsigned integer, double (8)
 * 75-77  external string, array, object: the block (4) of its {@link Directory}
 * 80-FF  integer from 0 to 127
 * </pre>
 *
 * A number with a short decimal form keeps it, which is smaller than a double and is printed
 * without a conversion. Every array that holds values is {@linkplain Buffer#PADDING padded}.
 */
public final class Encoding {
    /** The longest content of a string or container that is not external. */
    public static final int MAX_INLINE_BYTES = 2047;

    /** The deepest nesting of containers that a command may create. */
    public static final int MAX_DEPTH = 127;

    public static final int PACKED_STRING = 0x38;
    public static final int PLAIN_STRING = 0x40;
    public static final int ESCAPED_STRING = 0x48;
    public static final int ARRAY = 0x50;
    public static final int OBJECT = 0x58;
    public static final int INTEGER = 0x60;
    public static final int DECIMAL = 0x68;
    public static final int NULL = 0x70;
    public static final int FALSE = 0x71;
    public static final int TRUE = 0x72;
    public static final int UNSIGNED = 0x73;
    public static final int DOUBLE = 0x74;
    public static final int EXTERNAL_STRING = 0x75;
    public static final int EXTERNAL_ARRAY = 0x76;
    public static final int EXTERNAL_OBJECT = 0x77;
    public static final int SMALL_INTEGER = 0x80;

    public static final int HEADER_BYTES = 2;
    static final int REFERENCE_BYTES = 1 + Integer.BYTES;
    private static final int LOW_BITS = 7;
    private static final int MAX_NUMBER_BYTES = 2 + Long.BYTES;

    /** For each tag, the size of its value, less the length byte's value if it has one. */
    private static final short[] SIZES = new short[256];

    private static final Kind[] KINDS = new Kind[256];

    static {
        for (int tag = 0; tag < SIZES.length; tag++) {
            SIZES[tag] = (short) computeSize(tag);
            KINDS[tag] = computeKind(tag);
        }
    }

    private Encoding() {}

    private static int computeSize(int tag) {
        if (tag < INTEGER) {
            return tag < PACKED_STRING ? 1 + tag : HEADER_BYTES + ((tag & LOW_BITS) << Byte.SIZE);
        }
        if (tag < NULL) {
            return (tag < DECIMAL ? 2 : 3) + (tag & LOW_BITS);
        }
        return tag == UNSIGNED || tag == DOUBLE
                ? 1 + Long.BYTES
                : isExternal(tag) ? REFERENCE_BYTES : 1;
    }

    private static Kind computeKind(int tag) {
        return tag < ARRAY
                ? Kind.STRING
                : switch (tag < NULL ? tag & ~LOW_BITS : tag) {
                    case EXTERNAL_STRING -> Kind.STRING;
                    case ARRAY, EXTERNAL_ARRAY -> Kind.ARRAY;
                    case OBJECT, EXTERNAL_OBJECT -> Kind.OBJECT;
                    case DECIMAL, DOUBLE -> Kind.DOUBLE;
                    case NULL -> Kind.NULL;
                    case FALSE, TRUE -> Kind.BOOLEAN;
                    case UNSIGNED -> Kind.UNSIGNED;
                    default -> Kind.INTEGER;
                };
    }

    public static int getTag(byte[] bytes, int offset) {
        return bytes[offset] & 0xFF;
    }

    public static Kind getKind(byte[] bytes, int offset) {
        return KINDS[getTag(bytes, offset)];
    }

    public static boolean isExternal(int tag) {
        return tag >= EXTERNAL_STRING && tag <= EXTERNAL_OBJECT;
    }

    public static boolean isInlineContainer(int tag) {
        return tag >= ARRAY && tag < INTEGER;
    }

    /** Returns the offset after the value at {@code offset}. */
    public static int getEnd(byte[] bytes, int offset) {
        int tag = getTag(bytes, offset);
        if (tag < PACKED_STRING) {
            return offset + 1 + tag;
        }
        return offset + SIZES[tag] + (tag < INTEGER ? bytes[offset + 1] & 0xFF : 0);
    }

    /** Returns the offset of the content of an inline string or container. */
    public static int getContentOffset(byte[] bytes, int offset) {
        return offset + (getTag(bytes, offset) < PACKED_STRING ? 1 : HEADER_BYTES);
    }

    /** Returns the offset after {@code count} values, or {@code to} if there are no more. */
    static int skipValues(byte[] bytes, int from, int to, int count) {
        int offset = from;
        for (int i = 0; i < count && offset < to; i++) {
            offset = getEnd(bytes, offset);
        }
        return offset;
    }

    static int countValues(byte[] bytes, int from, int to) {
        int count = 0;
        for (int offset = from; offset < to; offset = getEnd(bytes, offset)) {
            count++;
        }
        return count;
    }

    /** Returns the offset of the next external value at any depth, or {@code to}. */
    static int findExternal(byte[] bytes, int from, int to) {
        int offset = from;
        while (offset < to && !isExternal(getTag(bytes, offset))) {
            offset =
                    isInlineContainer(getTag(bytes, offset))
                            ? offset + HEADER_BYTES
                            : getEnd(bytes, offset);
        }
        return offset;
    }

    /** Returns the offset of the value of the member {@code name} in a range of members, or -1. */
    static int findMember(@Nullable Blocks blocks, byte[] bytes, int from, int to, Bytes name) {
        int length = name.length();
        for (int offset = from; offset < to; ) {
            int tag = getTag(bytes, offset);
            int valueOffset = getEnd(bytes, offset);
            if (tag < PACKED_STRING
                    ? tag == length && hasBytesAt(bytes, offset + 1, name)
                    : new Node(blocks, bytes, offset).equalsString(name)) {
                return valueOffset;
            }
            offset = getEnd(bytes, valueOffset);
        }
        return -1;
    }

    /** Compares backwards, since similar names tend to share their start. */
    private static boolean hasBytesAt(byte[] bytes, int offset, Bytes expected) {
        byte[] other = expected.array();
        int otherOffset = expected.offset();
        int index = expected.length() - 1;
        while (index >= 0 && bytes[offset + index] == other[otherOffset + index]) {
            index--;
        }
        return index < 0;
    }

    /** Returns the directory block of an external value. */
    public static int getDirectory(byte[] bytes, int offset) {
        return (int) Buffer.getLong(bytes, offset + 1);
    }

    static void setDirectory(byte[] bytes, int offset, int directory) {
        long following = Buffer.getLong(bytes, offset + 1) & (-1L << Integer.SIZE);
        Buffer.putLong(bytes, offset + 1, following | directory);
    }

    /** Returns an integer, the significand of a decimal, or the bits of another number. */
    public static long getLong(byte[] bytes, int offset) {
        int tag = getTag(bytes, offset);
        if (tag >= NULL) {
            return tag >= SMALL_INTEGER ? tag - SMALL_INTEGER : Buffer.getLong(bytes, offset + 1);
        }
        int unusedBits = (LOW_BITS - (tag & LOW_BITS)) * Byte.SIZE;
        return Buffer.getLong(bytes, offset + (tag < DECIMAL ? 1 : 2)) << unusedBits >> unusedBits;
    }

    public static int getExponent(byte[] bytes, int offset) {
        return bytes[offset + 1];
    }

    /** Returns any number as a double. */
    static double getDouble(byte[] bytes, int offset) {
        int tag = getTag(bytes, offset);
        long number = getLong(bytes, offset);
        if (tag >= DECIMAL && tag < NULL) {
            return Decimal.toDouble(number, getExponent(bytes, offset));
        }
        return switch (tag) {
            case DOUBLE -> Double.longBitsToDouble(number);
            case UNSIGNED -> convertUnsigned(number);
            default -> (double) number;
        };
    }

    /** The low bit is kept for rounding, and halving brings the number into the signed range. */
    static double convertUnsigned(long number) {
        return (double) ((number >>> 1) | (number & 1)) * 2;
    }

    /** Writes the header of an inline string or container of the same group as {@code tag}. */
    static void putHeader(byte[] bytes, int offset, int tag, int contentBytes) {
        bytes[offset] = (byte) ((tag & ~LOW_BITS) | (contentBytes >> Byte.SIZE));
        bytes[offset + 1] = (byte) contentBytes;
    }

    public static boolean isPacked(int tag) {
        return (tag & ~LOW_BITS) == PACKED_STRING;
    }

    /**
     * Appends a string of at most {@link #MAX_INLINE_BYTES}. Names are compared in place, so they
     * are not packed.
     */
    static void appendString(
            Buffer out, byte[] source, int offset, int length, boolean isPlain, boolean isName) {
        byte[] bytes = out.reserve(HEADER_BYTES + length);
        int end = out.length();
        if (length >= PackedAscii.MIN_LENGTH && !isName) {
            int packedEnd = PackedAscii.tryPack(source, offset, length, bytes, end + HEADER_BYTES);
            if (packedEnd >= 0) {
                putHeader(bytes, end, PACKED_STRING, packedEnd - end - HEADER_BYTES);
                out.setLength(packedEnd);
                return;
            }
        }
        if (isPlain && length < PACKED_STRING) {
            bytes[end++] = (byte) length;
        } else {
            putHeader(bytes, end, isPlain ? PLAIN_STRING : ESCAPED_STRING, length);
            end += HEADER_BYTES;
        }
        Buffer.copyPadded(source, offset, bytes, end, length);
        out.setLength(end + length);
    }

    static void appendInteger(Buffer out, long number) {
        byte[] bytes = out.reserve(MAX_NUMBER_BYTES);
        int offset = out.length();
        if (number >= 0 && number < SMALL_INTEGER) {
            bytes[offset] = (byte) (SMALL_INTEGER + number);
            out.setLength(offset + 1);
        } else {
            int extraBytes = countExtraBytes(number);
            bytes[offset] = (byte) (INTEGER + extraBytes);
            Buffer.putLong(bytes, offset + 1, number);
            out.setLength(offset + 2 + extraBytes);
        }
    }

    /** Appends a number for which {@link Decimal#isStorable} holds. */
    static void appendDecimal(Buffer out, long significand, int exponent) {
        byte[] bytes = out.reserve(MAX_NUMBER_BYTES);
        int offset = out.length();
        int extraBytes = countExtraBytes(significand);
        bytes[offset] = (byte) (DECIMAL + extraBytes);
        bytes[offset + 1] = (byte) exponent;
        Buffer.putLong(bytes, offset + 2, significand);
        out.setLength(offset + 3 + extraBytes);
    }

    /** Appends a finite double, as a decimal if that has few enough digits. */
    static void appendShortestDouble(Buffer out, double number) {
        Decimal decimal = Decimal.of(number);
        if (Decimal.isStorable(decimal.significand(), decimal.exponent())
                && Double.compare(number, -0.0) != 0) {
            appendDecimal(out, decimal.significand(), decimal.exponent());
        } else {
            appendWord(out, DOUBLE, Double.doubleToRawLongBits(number));
        }
    }

    /**
     * Appends an unsigned integer, a double or an external value, from the bits that follow its
     * tag.
     */
    static void appendWord(Buffer out, int tag, long bits) {
        byte[] bytes = out.reserve(MAX_NUMBER_BYTES);
        int offset = out.length();
        bytes[offset] = (byte) tag;
        Buffer.putLong(bytes, offset + 1, bits);
        out.setLength(offset + SIZES[tag]);
    }

    private static int countExtraBytes(long number) {
        return (Long.SIZE - Long.numberOfLeadingZeros(number ^ (number >> 63))) / Byte.SIZE;
    }
}
