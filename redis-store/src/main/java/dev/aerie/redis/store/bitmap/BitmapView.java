package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.ValueView;
import java.util.Objects;

/** A handle on a compressed bitmap. */
final class BitmapView extends ValueView implements BitmapValue {
    private final RoaringBitmaps bitmaps;
    private final RoaringEncoding encoding;

    BitmapView(KeyHandle handle, RoaringBitmaps bitmaps, RoaringEncoding encoding) {
        super(handle, Type.BITMAP);
        this.bitmaps = bitmaps;
        this.encoding = encoding;
    }

    @Override
    public long getByteLength() {
        return checkedEncoding() == null ? 0 : bitmaps.getByteLength(handle.body());
    }

    @Override
    public long getChunkCount() {
        return checkedEncoding() == null ? 0 : bitmaps.trees.getSize(handle.body());
    }

    @Override
    public void convertString() {
        if (type() != Type.BITMAP) {
            StringValue string = as(Type.STRING);
            handle.reserve(string.length());
            handle.beforeWrite();
            handle.convert(encoding, bitmaps.createFrom(string));
        }
    }

    @Override
    public void growTo(long byteLength) {
        if (byteLength < 0 || byteLength > MAX_BYTE_LENGTH) {
            throw Errors.of("bit offset is out of range");
        }
        if (checkedEncoding() == null) {
            handle.convert(encoding, bitmaps.create());
        }
        if (byteLength > getByteLength()) {
            bitmaps.setByteLength(beginWrite(), byteLength);
        }
    }

    /** Returns the body. A bitmap changes once for each handle, however many bits are written. */
    private long beginWrite() {
        handle.beforeWrite();
        handle.countLastWriteAs(0);
        return handle.body();
    }

    @Override
    public boolean getBit(long offset) {
        return checkedEncoding() != null && bitmaps.getBit(handle.body(), offset);
    }

    @Override
    public boolean setBit(long offset, boolean bit) {
        growTo((offset >>> 3) + 1);
        boolean previous = bitmaps.getBit(handle.body(), offset);
        if (previous != bit) {
            bitmaps.flipBit(beginWrite(), offset, bit);
        }
        return previous;
    }

    @Override
    public long getField(long offset, int width) {
        if (checkedEncoding() == null) {
            return 0;
        }
        int skippedBits = (int) offset & (Long.SIZE - 1);
        long wordOffset = offset - skippedBits;
        long bits = bitmaps.getWord(handle.body(), wordOffset) << skippedBits;
        if (skippedBits + width > Long.SIZE) {
            bits |= bitmaps.getWord(handle.body(), wordOffset + Long.SIZE) >>> -skippedBits;
        }
        return bits >>> -width;
    }

    @Override
    public void setField(long offset, int width, long number) {
        Objects.checkIndex(width - 1, Long.SIZE);
        growTo(offset < 0 ? -1 : ((offset + width - 1) >>> 3) + 1);
        long flips = (getField(offset, width) ^ number) & (-1L >>> -width);
        for (long body = flips == 0 ? 0 : beginWrite(); flips != 0; flips &= flips - 1) {
            int shift = Long.numberOfTrailingZeros(flips);
            bitmaps.flipBit(body, offset + width - 1 - shift, (number >>> shift & 1) != 0);
        }
    }

    @Override
    public long countOnes(long first, long last) {
        checkRange(first, last);
        return bitmaps.countOnes(handle.body(), first, last);
    }

    @Override
    public int findBits(boolean bit, long first, long last, long[] offsets) {
        checkRange(first, last);
        return bitmaps.findBits(handle.body(), bit, first, last, offsets);
    }

    private void checkRange(long first, long last) {
        Objects.checkIndex(last, getByteLength() * Byte.SIZE);
        Objects.checkIndex(first, last + 1);
    }

    @Override
    public long findChunk(long index) {
        long entry =
                checkedEncoding() == null ? 0 : bitmaps.trees.findCeiling(handle.body(), index);
        return entry == 0 ? NO_CHUNK : bitmaps.trees.getKey(entry);
    }

    @Override
    public void readChunk(long index, BitmapChunk target) {
        long container =
                checkedEncoding() == null
                        ? Containers.NONE
                        : bitmaps.findContainer(handle.body(), index);
        bitmaps.containers.decode(container, target);
    }

    @Override
    public void writeChunk(long index, BitmapChunk source) {
        Objects.checkIndex(index, Math.ceilDiv(getByteLength(), BitmapChunk.BYTES));
        source.truncate(getByteLength() - index * BitmapChunk.BYTES);
        handle.reserve(0); // the allocator charges the container's pages
        bitmaps.writeChunk(beginWrite(), index, source);
    }
}
