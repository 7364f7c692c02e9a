package dev.aerie.redis.store.listpack;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.store.rdb.LittleEndian;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.snapshot.CommandOutput;

/**
 * Iterates over the elements that are packed in one untrusted string. Every step is validated, so
 * reaching the end proves that the whole string is valid.
 */
public abstract class PackedElementReader {
    private final BytesView view = new BytesView();
    private final BytesBuilder digits = new BytesBuilder();
    private final String errorMessage;
    private boolean isInteger;
    private long integer;

    protected byte[] array = {};
    protected int position;
    protected int end;

    protected PackedElementReader(String layoutName) {
        errorMessage = layoutName + " integrity check failed";
    }

    /** Starts before the first element. */
    public final PackedElementReader open(Bytes listpack) {
        array = listpack.array();
        position = listpack.offset();
        end = position + listpack.length();
        readHeader(listpack.length());
        return this;
    }

    /** Steps to the next element, and returns false at the end. */
    public abstract boolean next();

    protected abstract void readHeader(int length);

    /** Validates all of {@code packed}, and returns how many elements it has. */
    public final int countElements(Bytes packed) {
        int count = 0;
        for (open(packed); next(); ) {
            count++;
        }
        return count;
    }

    /** Writes every {@code stride} elements of {@code packed} as one item of {@code command}. */
    public final void writeItems(ByteSource packed, String command, int stride, CommandOutput out) {
        Bytes copy = Bytes.copyOf(packed);
        out.expectItems(countElements(copy) / stride);
        open(copy);
        for (int index = 0; next(); index++) {
            if (index % stride == 0) {
                out.beginItem(command, stride);
            }
            out.writeArgument(text());
        }
    }

    /** The element as text, valid until the next step. */
    public final Bytes text() {
        return isInteger ? digits.clear().appendLong(integer) : view;
    }

    /** Steps to an element that must be there. */
    public final Bytes nextText() {
        check(next());
        return text();
    }

    /** Steps to an element that must be there, and stored as an integer. */
    public final long nextInteger() {
        check(next() && isInteger);
        return integer;
    }

    /** Steps to an element that must be there, and be a number. */
    public final double nextScore() {
        check(next());
        double score = isInteger ? (double) integer : Doubles.parse(view);
        check(!Double.isNaN(score));
        return score;
    }

    protected final void setInteger(long number) {
        isInteger = true;
        integer = number;
    }

    protected final Bytes readText(long length) {
        isInteger = false;
        return view.wrap(array, advance(length), (int) length);
    }

    protected final int readByte() {
        return array[advance(1)] & 0xff;
    }

    protected final long readSigned(int width) {
        return LittleEndian.signed(array, advance(width), width);
    }

    protected final long readUnsigned(int width) {
        return LittleEndian.unsigned(array, advance(width), width);
    }

    protected final int advance(long count) {
        check(count <= end - position);
        position += (int) count;
        return position - (int) count;
    }

    protected final void check(boolean condition) {
        RdbException.check(condition, errorMessage);
    }
}
