package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.modules.json.document.FloatType;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.modules.json.text.IncrementalParser;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses encoding version 4, of RedisJSON 8: CBOR (RFC 8949) with definite lengths, in which an
 * array of numbers of one type is a little-endian typed array (RFC 8746).
 */
final class CborParser implements IncrementalParser {
    private static final int UNSIGNED = 0;
    private static final int NEGATIVE = 1;
    private static final int BYTE_STRING = 2;
    private static final int TEXT_STRING = 3;
    private static final int ARRAY = 4;
    private static final int MAP = 5;
    private static final int TAG = 6;

    // The low five bits of a simple value's first byte.
    private static final int FALSE = 20;
    private static final int TRUE = 21;
    private static final int NULL = 22;
    private static final int ONE_BYTE_ARGUMENT = 24;
    private static final int HALF = 25;
    private static final int SINGLE = 26;
    private static final int DOUBLE = 27;

    /** The element types of typed arrays. RedisJSON has a tag of its own for bfloat16. */
    private enum ElementType {
        UINT8(64, 1),
        UINT16(69, 2),
        UINT32(70, 4),
        UINT64(71, 8),
        INT8(72, 1),
        INT16(77, 2),
        INT32(78, 4),
        INT64(79, 8),
        FLOAT16(84, 2),
        FLOAT32(85, 4),
        FLOAT64(86, 8),
        BFLOAT16(0x10000, 2);

        private final int tag;
        private final int size;

        ElementType(int tag, int size) {
            this.tag = tag;
            this.size = size;
        }
    }

    private final DocumentBuilder builder;
    private final CountedContainers containers;

    /** The type of the typed array that is being read, whose tag has been. */
    private @Nullable ElementType elementType;

    /** How many elements it has left, or 0 before its length. */
    private long remainingElements;

    CborParser(DocumentBuilder builder) {
        this.builder = builder;
        containers = new CountedContainers(builder);
    }

    @Override
    public int parse(byte[] input, int from, int to, boolean isLast) {
        int offset = from;
        while (offset < to) {
            check(!containers.isComplete(), "bytes follow the value");
            int next =
                    elementType != null && remainingElements > 0
                            ? parseElement(elementType, input, offset, to)
                            : parseItem(input, offset, to);
            if (next == offset) {
                break;
            }
            offset = next;
        }
        check(!isLast || containers.isComplete(), "the input ends within a value");
        return offset;
    }

    /**
     * Returns the offset after the item's head and text, or {@code offset} if they are incomplete.
     */
    private int parseItem(byte[] input, int offset, int to) {
        int majorType = (input[offset] & 0xFF) >> 5;
        int info = input[offset] & 0x1F;
        check(info <= DOUBLE, "a length is indefinite");
        check(
                majorType == TEXT_STRING || !builder.expectsName(),
                "a map's key is not a text string");
        check(
                (majorType == BYTE_STRING) == (elementType != null),
                "a byte string and a typed array's tag are not paired");
        int argumentBytes = info < ONE_BYTE_ARGUMENT ? 0 : 1 << (info - ONE_BYTE_ARGUMENT);
        if (argumentBytes >= to - offset) {
            return offset;
        }
        long argument =
                argumentBytes == 0
                        ? info
                        : Long.reverseBytes(readLittleEndian(input, offset + 1, argumentBytes))
                                >>> (Long.SIZE - Byte.SIZE * argumentBytes);
        int end = offset + 1 + argumentBytes;
        switch (majorType) {
            case ARRAY, MAP -> containers.begin(majorType == MAP, argument);
            case TAG -> elementType = findElementType(argument);
            case BYTE_STRING -> beginTypedArray(Objects.requireNonNull(elementType), argument);
            case TEXT_STRING -> {
                if (argument < 0 || argument > to - end) {
                    return offset;
                }
                Bytes string = Bytes.of(input).slice(end, end + (int) argument);
                check(Strings.isValidUtf8(string), "a text string is not UTF-8");
                builder.addString(string);
                containers.countValue();
                return end + string.length();
            }
            default -> {
                addScalar(majorType, info, argument);
                containers.countValue();
            }
        }
        return end;
    }

    private void addScalar(int majorType, int info, long argument) {
        if (majorType == UNSIGNED) {
            builder.addUnsigned(argument);
        } else if (majorType == NEGATIVE) {
            check(argument >= 0, "an integer is below -2^63");
            builder.addInteger(-1 - argument);
        } else {
            switch (info) {
                case FALSE, TRUE -> builder.addBoolean(info == TRUE);
                case NULL -> builder.addNull();
                case HALF -> addDouble(Float.float16ToFloat((short) argument));
                case SINGLE -> addDouble(Float.intBitsToFloat((int) argument));
                case DOUBLE -> addDouble(Double.longBitsToDouble(argument));
                default -> check(false, "a simple value has no JSON equivalent");
            }
        }
    }

    private static ElementType findElementType(long tag) {
        return Stream.of(ElementType.values())
                .filter(type -> type.tag == tag)
                .findFirst()
                .orElseThrow(() -> Errors.of("invalid CBOR: unknown tag " + tag));
    }

    private void beginTypedArray(ElementType type, long byteCount) {
        check(byteCount % type.size == 0, "a typed array ends within an element");
        remainingElements = byteCount / type.size;
        elementType = remainingElements == 0 ? null : type;
        containers.begin(false, remainingElements);
    }

    /** A narrow float becomes the number that RedisJSON prints for it in its array. */
    private int parseElement(ElementType type, byte[] input, int offset, int to) {
        if (type.size > to - offset) {
            return offset;
        }
        long bits = readLittleEndian(input, offset, type.size);
        int unusedBits = Long.SIZE - Byte.SIZE * type.size;
        switch (type) {
            case UINT8, UINT16, UINT32, UINT64 -> builder.addUnsigned(bits);
            case INT8, INT16, INT32, INT64 -> builder.addInteger(bits << unusedBits >> unusedBits);
            case FLOAT16 -> addDouble(FloatType.FP16.round(Float.float16ToFloat((short) bits)));
            case BFLOAT16 ->
                    addDouble(FloatType.BF16.round(Float.intBitsToFloat((int) bits << Short.SIZE)));
            case FLOAT32 -> addDouble(FloatType.FP32.round(Float.intBitsToFloat((int) bits)));
            case FLOAT64 -> addDouble(Double.longBitsToDouble(bits));
        }
        elementType = --remainingElements == 0 ? null : type;
        containers.countValue();
        return offset + type.size;
    }

    private void addDouble(double number) {
        if (Double.isFinite(number)) {
            builder.addShortestDouble(number);
        } else {
            builder.addNull();
        }
    }

    private static long readLittleEndian(byte[] input, int offset, int count) {
        long bits = 0;
        for (int i = 0; i < count; i++) {
            bits |= (input[offset + i] & 0xFFL) << (Byte.SIZE * i);
        }
        return bits;
    }

    private static void check(boolean condition, String problem) {
        if (!condition) {
            throw Errors.of("invalid CBOR: " + problem);
        }
    }
}
