package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.api.bytes.BitScanner;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.StringValue;

/** A string as a sequence of bits. */
final class StringBits implements BitSequence {
    private final BitScanner scanner;

    @SuppressWarnings("NullAway.Init") // set by wrap
    private StringValue string;

    StringBits(BitScanner scanner) {
        this.scanner = scanner;
    }

    StringBits wrap(StringValue value) {
        if (string != value) { // skips the collector's write barrier in the usual case
            string = value;
        }
        return this;
    }

    @Override
    public long getByteLength() {
        return string.length();
    }

    @Override
    public void growTo(long byteLength) {
        string.padTo(byteLength); // a field may end past the limit on offsets, as in Redis
    }

    @Override
    public boolean getBit(long offset) {
        return (getByteOrZero(offset >>> 3) & getBitMask(offset)) != 0;
    }

    @Override
    public boolean setBit(long offset, boolean bit) {
        long index = offset >>> 3;
        int oldByte = getByteOrZero(index);
        int newByte = bit ? oldByte | getBitMask(offset) : oldByte & ~getBitMask(offset);
        if (newByte != oldByte || index >= string.length()) {
            string.writeByte(index, (byte) newByte);
        }
        return (oldByte & getBitMask(offset)) != 0;
    }

    @Override
    public long getField(long offset, int width) {
        long number = 0;
        for (long index = offset >>> 3; index <= (offset + width - 1) >>> 3; index++) {
            number |= shiftLeft(getByteOrZero(index), countBitsAfter(index, offset + width));
        }
        return number & (-1L >>> -width);
    }

    @Override
    public void setField(long offset, int width, long number) {
        long mask = -1L >>> -width;
        for (long index = offset >>> 3; index <= (offset + width - 1) >>> 3; index++) {
            int distance = -countBitsAfter(index, offset + width);
            long preservedBits = getByteOrZero(index) & ~shiftLeft(mask, distance);
            string.writeByte(index, (byte) (preservedBits | shiftLeft(number & mask, distance)));
        }
    }

    @Override
    public long countOnes(long first, long last) {
        return scanner.countOnes(string, first, last);
    }

    @Override
    public int findBits(boolean bit, long first, long last, long[] offsets) {
        return scanner.findBits(string, bit, first, last, 0, offsets, 0);
    }

    @Override
    public long findChunk(long index) {
        return countChunkBytes(index) > 0 ? index : NO_CHUNK;
    }

    @Override
    public void readChunk(long index, BitmapChunk target) {
        target.load(string, (int) (index * BitmapChunk.BYTES), countChunkBytes(index));
    }

    @Override
    public void writeChunk(long index, BitmapChunk source) {
        string.write(index * BitmapChunk.BYTES, source.getContent(countChunkBytes(index)));
    }

    private int countChunkBytes(long index) {
        return Math.clamp(string.length() - index * BitmapChunk.BYTES, 0, BitmapChunk.BYTES);
    }

    private int getByteOrZero(long index) {
        return index < string.length() ? string.byteAt((int) index) & 0xff : 0;
    }

    private static int getBitMask(long offset) {
        return 0x80 >>> (offset & 7);
    }

    /**
     * Returns the bits between byte {@code index} and {@code endOffset}; negative inside the byte.
     */
    private static int countBitsAfter(long index, long endOffset) {
        return (int) (endOffset - (index + 1) * Byte.SIZE);
    }

    private static long shiftLeft(long word, int distance) {
        return distance >= 0 ? word << distance : word >>> -distance;
    }
}
