package dev.aerie.redis.api.value;

/**
 * The operations of the bitmap commands, whatever stores the bits. Offset 0 is the most significant
 * bit of the first byte, and every bit past the end reads as 0. Ranges are inclusive.
 */
public interface BitSequence {
    /** What {@link #findChunk} returns if no bit is set from there on. */
    long NO_CHUNK = Long.MAX_VALUE;

    long getByteLength();

    /** Pads the sequence with zeros to at least {@code byteLength}, creating the key if need be. */
    void growTo(long byteLength);

    boolean getBit(long offset);

    /** Sets a bit, growing the sequence as needed, and returns its previous value. */
    boolean setBit(long offset, boolean bit);

    /** Returns {@code width} bits, 1 to 64, as an unsigned number. The last is its lowest bit. */
    long getField(long offset, int width);

    /** Stores the lowest {@code width} bits of {@code number}, growing the sequence as needed. */
    void setField(long offset, int width, long number);

    /** Counts the set bits in a range, which must lie within the length. */
    long countOnes(long first, long last);

    /**
     * Fills {@code offsets} with the lowest offsets in a range whose bits equal {@code bit}, and
     * returns how many it found. The range must lie within the length.
     */
    int findBits(boolean bit, long first, long last, long[] offsets);

    /**
     * Returns the first chunk from {@code index} on that may have a set bit, or {@link #NO_CHUNK}.
     */
    long findChunk(long index);

    /** Replaces the content of {@code target} with the chunk at {@code index}. */
    void readChunk(long index, BitmapChunk target);

    /**
     * Replaces the chunk at {@code index} with {@code source}, as far as it lies within the length.
     * The bits of {@code source} beyond that may be cleared.
     */
    void writeChunk(long index, BitmapChunk source);
}
