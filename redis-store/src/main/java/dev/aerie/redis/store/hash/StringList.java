package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.store.rdb.RdbOutput;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayList;

/** A reusable list of field names or values in one heap buffer, each encoded as an RDB string. */
final class StringList {
    private final RdbOutput buffer = new RdbOutput(0);
    private final IntArrayList starts = new IntArrayList();
    private final IntArrayList lengths = new IntArrayList();
    private final BytesView view = new BytesView();

    StringList clear() {
        buffer.clear();
        starts.clear();
        lengths.clear();
        return this;
    }

    void add(ByteSource string) {
        buffer.putLength(string.length());
        starts.addInt(buffer.size());
        lengths.addInt(string.length());
        buffer.putRaw(string);
    }

    int size() {
        return starts.size();
    }

    /** Returns the string at {@code index}, as a view that is valid until the next call. */
    Bytes get(int index) {
        return view.wrap(buffer.array(), getStart(index), getLength(index));
    }

    /** Returns the offset in {@link #getEncoded} of the content of the string at {@code index}. */
    int getStart(int index) {
        return starts.getInt(index);
    }

    int getLength(int index) {
        return lengths.getInt(index);
    }

    /** Returns all strings with their length prefixes, as a view like that of {@link #get}. */
    Bytes getEncoded() {
        return view.wrap(buffer.array(), 0, buffer.size());
    }

    int encodedBytes() {
        return buffer.size();
    }

    /** Compares two strings in the order of a template's names: by length, and then by bytes. */
    int compare(int first, int second) {
        int length = getLength(first);
        if (length != getLength(second)) {
            return length - getLength(second);
        }
        byte[] array = buffer.array();
        return Arrays.compareUnsigned(
                array,
                getStart(first),
                getStart(first) + length,
                array,
                getStart(second),
                getStart(second) + length);
    }

    /** Returns whether the last string must follow the one before it, if any. */
    boolean endsAscending() {
        return size() < 2 || compare(size() - 2, size() - 1) < 0;
    }

    /** Returns the indexes of the strings, sorted by {@link #compare}. */
    int[] sortIndexes() {
        return IntStream.range(0, size())
                .boxed()
                .sorted(this::compare)
                .mapToInt(Integer::intValue)
                .toArray();
    }
}
