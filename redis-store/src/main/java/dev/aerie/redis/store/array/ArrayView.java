package dev.aerie.redis.store.array;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.chunk.ChunkCursor;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.ValueView;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** A handle on an array. */
final class ArrayView extends ValueView implements ArrayValue {
    private final SlicedArrays arrays;
    private final SlicedArrayEncoding encoding;
    private final ElementWords.Reader reader;
    private final ArrayCursor cursor;

    ArrayView(KeyHandle handle, SlicedArrays arrays, SlicedArrayEncoding encoding) {
        super(handle, Type.ARRAY);
        this.arrays = arrays;
        this.encoding = encoding;
        reader = arrays.words.new Reader();
        cursor = new ArrayCursor(arrays);
    }

    /** Returns the array's body, or 0 if the key is missing. */
    private long findBody() {
        return checkedEncoding() == null ? 0 : handle.body();
    }

    private long requireBody() {
        if (checkedEncoding() == null) {
            throw Errors.noSuchKey();
        }
        return handle.body();
    }

    @Override
    public long size() {
        return checkedEncoding() == null ? 0 : arrays.getCount(handle.body());
    }

    @Override
    public long length() {
        return checkedEncoding() == null ? 0 : arrays.getLength(handle.body());
    }

    @Override
    public @Nullable ByteSource get(long index) {
        long word =
                checkedEncoding() == null
                        ? ElementWords.EMPTY
                        : arrays.getWord(handle.body(), index);
        return word == ElementWords.EMPTY ? null : reader.read(word);
    }

    @Override
    public boolean set(long index, Bytes element) {
        if (index == MAX_INDEX + 1) {
            throw new IllegalArgumentException("index must be at most 2^64 - 2");
        }
        boolean exists = checkedEncoding() != null;
        handle.reserve(element.length());
        handle.beforeWrite();
        if (!exists) {
            handle.convert(encoding, arrays.create());
        }
        long body = handle.body();
        return arrays.setWord(body, index, arrays.words.encode(body, element));
    }

    @Override
    public long removeRange(long first, long last) {
        if (!hasElements(first, last)) {
            return 0;
        }
        handle.beforeWrite();
        long removedCount = size();
        if (Long.compareUnsigned(last, length() - 1) >= 0
                && (first == 0 || !hasElements(0, first - 1))) {
            handle.convert(encoding, arrays.create()); // frees the old body in slices
        } else {
            removedCount = arrays.removeRange(handle.body(), first, last);
        }
        handle.countLastWriteAs(removedCount);
        return removedCount;
    }

    private boolean hasElements(long first, long last) {
        return first == last
                ? checkedEncoding() != null
                        && arrays.getWord(handle.body(), first) != ElementWords.EMPTY
                : Long.compareUnsigned(first, last) < 0 && scan(first, last).next();
    }

    @Override
    public long countRange(long first, long last) {
        return Long.compareUnsigned(first, last) > 0
                ? 0
                : cursor.open(findBody(), first, last).countElements();
    }

    @Override
    public Cursor scan(long start, long end) {
        return cursor.open(findBody(), start, end);
    }

    @Override
    public void rotate(long first, long count) {
        long body = requireBody();
        long length = length();
        if (Long.compareUnsigned(first, length) >= 0 || Long.compareUnsigned(count, length) > 0) {
            throw new IllegalArgumentException(
                    "first and count must lie within the array's length");
        }
        long keptBytes = arrays.trees.getBytes(body) / size() * Math.clamp(count, 0, size());
        handle.reserve(keptBytes);
        handle.beforeWrite();
        handle.countLastWriteAs(0);
        long rotated = arrays.create();
        long tailCount = Long.compareUnsigned(count, length - first) < 0 ? count : length - first;
        copyRange(body, first, tailCount, rotated, 0);
        copyRange(body, 0, count - tailCount, rotated, tailCount);
        arrays.setInsertIndex(rotated, count);
        handle.convert(encoding, rotated);
    }

    private void copyRange(long source, long first, long count, long target, long targetIndex) {
        for (cursor.open(source, first, first + count - 1); count != 0 && cursor.next(); ) {
            long word = arrays.words.copy(target, cursor.getWord());
            arrays.setWord(target, targetIndex + cursor.index() - first, word);
        }
    }

    @Override
    public long getInsertIndex() {
        return checkedEncoding() == null ? 0 : arrays.getInsertIndex(handle.body());
    }

    @Override
    public void setInsertIndex(long index) {
        long body = requireBody();
        handle.beforeWrite();
        handle.countLastWriteAs(0); // a handle that has written counts as at least one change
        arrays.setInsertIndex(body, index);
    }

    @Override
    public Layout getLayout() {
        long body = requireBody();
        return new Layout(
                1 << arrays.getSliceBits(body),
                arrays.trees.getSize(body),
                arrays.trees.getRootCapacity(body));
    }

    @Override
    public SliceStats computeSliceStats() {
        long body = requireBody();
        long denseCount = 0;
        long denseCapacity = 0;
        long denseElementCount = 0;
        long sparseCapacity = 0;
        for (var chunks = new ChunkCursor(arrays.trees).open(body, 0, false); chunks.next(); ) {
            long slice = chunks.getValue();
            if (arrays.slices.isDense(slice)) {
                denseCount++;
                denseCapacity += arrays.slices.getCapacity(slice);
                denseElementCount += arrays.slices.getCount(slice);
            } else {
                sparseCapacity += arrays.slices.getCapacity(slice);
            }
        }
        long sparseCount = arrays.trees.getSize(body) - denseCount;
        return new SliceStats(
                denseCount, denseCapacity, denseElementCount, sparseCount, sparseCapacity);
    }
}
