package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import java.util.function.IntFunction;

/**
 * The layout for short values. It takes a byte less for each text than a listpack, and its lengths
 * are adjacent, so finding a value reads no other value.
 *
 * <pre>
 * template id (4) | for each value: whether it is an integer, and its length (1) | the values
 * </pre>
 *
 * Text that spells an integer is stored as one, little-endian, in as few bytes as it needs.
 */
final class TemplateCompactEncoding extends TemplateEncoding {
    static final int MAX_VALUE_BYTES = 0x7f;

    private static final int HEADS = Integer.BYTES;
    private static final int IS_INTEGER = 0x80;

    /** The lengths in every second head of eight, each in a 16-bit lane. */
    private static final long EVEN_LENGTHS = 0x007f_007f_007f_007fL;

    /** Multiplying by this sums the 16-bit lanes in the highest one. */
    private static final long LANE_SUM = 0x0001_0001_0001_0001L;

    TemplateCompactEncoding(StoreContext context, TemplateRegistry registry) {
        super(context, registry, "template-listpack");
    }

    @Override
    long computeLength(int fieldCount, IntFunction<Bytes> values, int maxValueBytes) {
        long length = (long) HEADS + fieldCount;
        for (int index = 0; index < fieldCount; index++) {
            Bytes value = values.apply(index);
            if (value.length() > maxValueBytes) {
                return Long.MAX_VALUE;
            }
            length += getStoredLength(value, Longs.parse(value));
        }
        return length;
    }

    @Override
    void fillValues(long address, int fieldCount, IntFunction<Bytes> values) {
        long content = address + HEADS + fieldCount;
        for (int index = 0; index < fieldCount; index++) {
            content += putValue(address + HEADS + index, content, values.apply(index));
        }
    }

    /** Writes a value and its head, and returns its stored length. */
    private int putValue(long head, long content, Bytes value) {
        long number = Longs.parse(value);
        int length = getStoredLength(value, number);
        if (number == Longs.INVALID) {
            memory.putByte(head, length);
            memory.write(content, value);
        } else {
            memory.putByte(head, IS_INTEGER | length);
            for (int i = 0; i < length; i++) {
                memory.putByte(content + i, (int) (number >> (Byte.SIZE * i)));
            }
        }
        return length;
    }

    private static int getStoredLength(Bytes value, long number) {
        return number == Longs.INVALID
                ? value.length()
                : (Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number)) / Byte.SIZE
                        + 1;
    }

    @Override
    ByteSource getValue(long address, int fieldCount, int index, ValueCursor cursor) {
        int offset =
                index == cursor.nextIndex
                        ? cursor.nextOffset
                        : findOffset(address, fieldCount, index);
        int head = memory.getByte(address + HEADS + index);
        int length = head & MAX_VALUE_BYTES;
        cursor.nextIndex = index + 1;
        cursor.nextOffset = offset + length;
        return (head & IS_INTEGER) == 0
                ? cursor.window.wrap(address + offset, length)
                : cursor.digits.clear().appendLong(readInteger(address + offset, length));
    }

    private long readInteger(long content, int length) {
        long number = memory.getByte(content + length - 1);
        for (int i = length - 2; i >= 0; i--) {
            number = number << Byte.SIZE | Byte.toUnsignedInt(memory.getByte(content + i));
        }
        return number;
    }

    /** Sums the lengths before {@code index}, eight at a time. */
    private int findOffset(long address, int fieldCount, int index) {
        int offset = HEADS + fieldCount;
        int summed = 0;
        for (; summed + Long.BYTES <= index; summed += Long.BYTES) {
            long heads = memory.getLong(address + HEADS + summed);
            long pairs = (heads & EVEN_LENGTHS) + (heads >>> Byte.SIZE & EVEN_LENGTHS);
            offset += (int) ((pairs * LANE_SUM) >>> (Long.SIZE - Short.SIZE));
        }
        for (; summed != index; summed++) {
            offset += memory.getByte(address + HEADS + summed) & MAX_VALUE_BYTES;
        }
        return offset;
    }

    @Override
    void replaceValue(KeyHandle handle, int fieldCount, int index, Bytes value) {
        int offset = findOffset(handle.address(), fieldCount, index);
        int oldLength = memory.getByte(handle.address() + HEADS + index) & MAX_VALUE_BYTES;
        long address = handle.splice(offset, oldLength, getStoredLength(value, Longs.parse(value)));
        putValue(address + HEADS + index, address + offset, value);
    }
}
