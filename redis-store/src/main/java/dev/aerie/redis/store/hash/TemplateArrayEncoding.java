package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import java.util.function.IntFunction;

/**
 * The layout for many or long values, in which any value is found in O(1).
 *
 * <pre>
 * template id (4) | for each value, the offset of its end (4) | the values
 * </pre>
 */
final class TemplateArrayEncoding extends TemplateEncoding {
    private static final int ENDS = Integer.BYTES;

    TemplateArrayEncoding(StoreContext context, TemplateRegistry registry) {
        super(context, registry, "template-array");
    }

    @Override
    long computeLength(int fieldCount, IntFunction<Bytes> values, int maxValueBytes) {
        long length = getEndOffset(fieldCount);
        for (int index = 0; index < fieldCount; index++) {
            int valueLength = values.apply(index).length();
            if (valueLength > maxValueBytes) {
                return Long.MAX_VALUE;
            }
            length += valueLength;
        }
        return length;
    }

    @Override
    void fillValues(long address, int fieldCount, IntFunction<Bytes> values) {
        int end = getEndOffset(fieldCount);
        for (int index = 0; index < fieldCount; index++) {
            Bytes value = values.apply(index);
            memory.write(address + end, value);
            end += value.length();
            memory.putInt(address + getEndOffset(index), end);
        }
    }

    @Override
    ByteSource getValue(long address, int fieldCount, int index, ValueCursor cursor) {
        int start = getStart(address, fieldCount, index);
        return cursor.window.wrap(address + start, getEnd(address, index) - start);
    }

    @Override
    void replaceValue(KeyHandle handle, int fieldCount, int index, Bytes value) {
        int start = getStart(handle.address(), fieldCount, index);
        int oldLength = getEnd(handle.address(), index) - start;
        long address = handle.splice(start, oldLength, value.length());
        memory.write(address + start, value);
        for (int i = index; value.length() != oldLength && i < fieldCount; i++) {
            memory.addInt(address + getEndOffset(i), value.length() - oldLength);
        }
    }

    private int getStart(long address, int fieldCount, int index) {
        return index == 0 ? getEndOffset(fieldCount) : getEnd(address, index - 1);
    }

    private int getEnd(long address, int index) {
        return memory.getInt(address + getEndOffset(index));
    }

    /** Returns where the end of the value at {@code index} is stored. */
    private static int getEndOffset(int index) {
        return ENDS + index * Integer.BYTES;
    }
}
