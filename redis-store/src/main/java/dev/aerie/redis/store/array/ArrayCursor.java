package dev.aerie.redis.store.array;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.store.chunk.ChunkCursor;
import java.io.Reader;

/** Iterates over the elements of a range of an array, in either direction. */
final class ArrayCursor implements ArrayValue.Cursor {
    private final SlicedArrays arrays;
    private final ArraySlices slices;
    private final ChunkCursor chunks;
    private final ElementWords.Reader reader;
    private boolean hasMoreSlices;
    private int sliceBits;
    private long first;
    private long last;
    private int step;
    private long slice;
    private long sliceBase;
    private int position;

    /** The last position to visit in the current slice. */
    private int lastPosition;

    private long word;

    ArrayCursor(SlicedArrays arrays) {
        this.arrays = arrays;
        slices = arrays.slices;
        chunks = new ChunkCursor(arrays.trees);
        reader = arrays.words.new Reader();
    }

    /** As {@link ArrayValue#scan}. A {@code body} of 0 stands for a missing key. */
    ArrayCursor open(long body, long start, long end) {
        boolean isDescending = Long.compareUnsigned(start, end) > 0;
        first = isDescending ? end : start;
        last = isDescending ? start : end;
        step = isDescending ? -1 : 1;
        position = lastPosition;
        word = ElementWords.EMPTY;
        hasMoreSlices = body != 0;
        if (hasMoreSlices) {
            sliceBits = arrays.getSliceBits(body);
            chunks.open(body, start >>> sliceBits, isDescending);
        }
        return this;
    }

    @Override
    public boolean next() {
        do {
            while (position != lastPosition) {
                position += step;
                word = slices.getWord(slice, position);
                if (word != ElementWords.EMPTY) {
                    return true;
                }
            }
        } while (nextSlice());
        word = ElementWords.EMPTY;
        return false;
    }

    /** Returns the number of elements in the range of a newly opened, ascending cursor. */
    long countElements() {
        long count = 0;
        while (nextSlice()) {
            int slotCount = lastPosition - position;
            if (slotCount == slices.getEndPosition(slice)) {
                count += slices.getCount(slice);
            } else if (slices.getCount(slice) == slices.getEndPosition(slice)) {
                count += slotCount;
            } else {
                for (int i = position + 1; i <= lastPosition; i++) {
                    count += slices.getWord(slice, i) == ElementWords.EMPTY ? 0 : 1;
                }
            }
        }
        position = lastPosition;
        return count;
    }

    private boolean nextSlice() {
        hasMoreSlices =
                hasMoreSlices
                        && chunks.next()
                        && chunks.getKey() >= first >>> sliceBits
                        && chunks.getKey() <= last >>> sliceBits;
        if (hasMoreSlices) {
            long key = chunks.getKey();
            slice = chunks.getValue();
            sliceBase = key << sliceBits;
            int from = arrays.findStartPosition(slice, key, sliceBits, first);
            int to = arrays.findEndPosition(slice, key, sliceBits, last);
            position = step > 0 ? from - 1 : to;
            lastPosition = step > 0 ? to - 1 : from;
        }
        return hasMoreSlices;
    }

    long getWord() {
        return word;
    }

    @Override
    public long index() {
        requireElement();
        return sliceBase | slices.getOffset(slice, position);
    }

    @Override
    public ByteSource element() {
        requireElement();
        return reader.read(word);
    }

    @Override
    public int getScale() {
        return ElementWords.getScale(word);
    }

    @Override
    public long getUnscaledValue() {
        return getScale() == NOT_A_NUMBER ? 0 : ElementWords.getUnscaledValue(word);
    }

    private void requireElement() {
        if (word == ElementWords.EMPTY) {
            throw new IllegalStateException("The cursor is not at an element");
        }
    }
}
