package dev.aerie.ae;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * The byte ranges of one gathering write, like an array of {@code struct iovec}. It references the
 * segments without copying them. A write removes the bytes that it has sent, so after a partial
 * write the same vector is passed again. Reusing a vector allocates nothing.
 *
 * {@snippet :
 * loop.write(handle, vector.clear().add(header, 0, headerLength).add(body).add(CRLF));
 * }
 */
public final class IoVector {
    private static final int INITIAL_CAPACITY = 4;

    private MemorySegment[] segments = new MemorySegment[INITIAL_CAPACITY];
    private long[] offsets = new long[INITIAL_CAPACITY];
    private int[] lengths = new int[INITIAL_CAPACITY];
    private int firstIndex;
    private int endIndex;
    private long remainingBytes;

    public IoVector() {}

    /** Appends a whole heap or native segment. */
    public IoVector add(MemorySegment segment) {
        return add(segment, 0, Math.toIntExact(segment.byteSize()));
    }

    /** Appends a range of a heap or native segment. An empty range is ignored. */
    public IoVector add(MemorySegment segment, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, segment.byteSize());
        if (length > 0) {
            if (endIndex == segments.length) {
                ensureFreeSlot();
            }
            segments[endIndex] = segment;
            offsets[endIndex] = offset;
            lengths[endIndex++] = length;
            remainingBytes += length;
        }
        return this;
    }

    /** Removes all ranges. */
    public IoVector clear() {
        skipBytes(remainingBytes);
        return this;
    }

    /** Removes the first {@code byteCount} bytes. */
    public void skipBytes(long byteCount) {
        Objects.checkFromToIndex(0, byteCount, remainingBytes);
        remainingBytes -= byteCount;
        for (long pendingBytes = byteCount; pendingBytes > 0; ) {
            int count = (int) Math.min(pendingBytes, lengths[firstIndex]);
            pendingBytes -= count;
            offsets[firstIndex] += count;
            lengths[firstIndex] -= count;
            if (lengths[firstIndex] == 0) {
                segments[firstIndex++] = MemorySegment.NULL;
            }
        }
        if (remainingBytes == 0) {
            firstIndex = 0;
            endIndex = 0;
        }
    }

    public boolean isEmpty() {
        return remainingBytes == 0;
    }

    public long getRemainingBytes() {
        return remainingBytes;
    }

    /** Returns the number of remaining ranges. None of them is empty. */
    public int getRangeCount() {
        return endIndex - firstIndex;
    }

    public MemorySegment getSegment(int index) {
        return segments[toArrayIndex(index)];
    }

    public long getOffset(int index) {
        return offsets[toArrayIndex(index)];
    }

    public int getLength(int index) {
        return lengths[toArrayIndex(index)];
    }

    private int toArrayIndex(int index) {
        return firstIndex + Objects.checkIndex(index, getRangeCount());
    }

    private void ensureFreeSlot() {
        int copyEnd = firstIndex + 2 * Math.max(getRangeCount(), INITIAL_CAPACITY);
        segments = Arrays.copyOfRange(segments, firstIndex, copyEnd);
        offsets = Arrays.copyOfRange(offsets, firstIndex, copyEnd);
        lengths = Arrays.copyOfRange(lengths, firstIndex, copyEnd);
        endIndex -= firstIndex;
        firstIndex = 0;
    }
}
