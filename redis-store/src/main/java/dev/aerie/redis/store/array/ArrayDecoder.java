package dev.aerie.redis.store.array;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;

/**
 * Decodes Redis's RDB type of an array.
 *
 * <pre>
 * element count | 0, or 1 and the last inserted index | (index | tag | element)...
 * </pre>
 */
final class ArrayDecoder implements ValueDecoder {
    static final int RDB_ARRAY = 28;
    static final int STRING_TAG = 0;
    static final int INTEGER_TAG = 1;
    static final int SHORT_STRING_TAG = 3;

    private static final int DOUBLE_TAG = 2;
    private static final int MAX_SHORT_STRING_BYTES = 7;

    /** Redis keeps its tag in these bits of a double. */
    private static final long DOUBLE_TAG_MASK = 3;

    private final RdbInput.StringHolder string = new RdbInput.StringHolder();
    private final BytesBuilder digits = new BytesBuilder();
    private long remainingCount;
    private long insertIndex;

    @Override
    public Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in) {
        remainingCount = in.readCount();
        RdbException.check(remainingCount > 0, "An array has no elements");
        long hasInsertIndex = in.readLength();
        RdbException.check(hasInsertIndex >>> 1 == 0, "An array's insert index flag is not 0 or 1");
        insertIndex = hasInsertIndex == 0 ? 0 : checkIndex(in.readLength()) + 1;
        return Type.ARRAY;
    }

    @Override
    public boolean decodeStep(RdbInput in, Value value) {
        var array = (ArrayValue) value;
        long index = checkIndex(in.readLength());
        array.set(index, readElement(in));
        if (--remainingCount > 0) {
            return false;
        }
        array.setInsertIndex(insertIndex);
        return true;
    }

    private static long checkIndex(long index) {
        RdbException.check(index != ArrayValue.MAX_INDEX + 1, "An array index is out of range");
        return index;
    }

    private Bytes readElement(RdbInput in) {
        long tag = in.readLength();
        if (tag == INTEGER_TAG) {
            return digits.clear().appendLong(in.readFixed(Long.BYTES));
        }
        if (tag == DOUBLE_TAG) {
            return formatDouble(
                    Double.longBitsToDouble(in.readFixed(Long.BYTES) & ~DOUBLE_TAG_MASK));
        }
        RdbException.check(
                tag == STRING_TAG || tag == SHORT_STRING_TAG,
                "An array element has an unknown tag");
        Bytes element = in.readString(string);
        RdbException.check(
                tag == STRING_TAG || element.length() <= MAX_SHORT_STRING_BYTES,
                "A short string in an array is longer than 7 bytes");
        return element;
    }

    /** Redis stores only text with a decimal point as a double, so a whole number ends in ".0". */
    private Bytes formatDouble(double number) {
        digits.clear().appendDouble(number);
        boolean isWhole = digits.indexOf('.', 0) < 0 && digits.indexOf('e', 0) < 0;
        return isWhole && Double.isFinite(number) ? digits.append(".0") : digits;
    }
}
