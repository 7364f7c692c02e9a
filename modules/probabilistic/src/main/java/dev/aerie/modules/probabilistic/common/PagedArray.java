package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbSaver;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;

/**
 * A reusable view of a fixed-length, initially zero byte array inside a value.
 *
 * <p>A short array is embedded in its owner's block. For a longer one, that block holds a page
 * table: the block index of each page, or 0 until the page is first written. So creating an array
 * writes only its page table, and a write during a snapshot copies only one page. Unwritten pages
 * are {@linkplain MutableBlocks#addReservedBytes reserved}, and so count against {@code maxmemory}.
 *
 * <p>The position of a number must be a multiple of its width, so that it lies in one page.
 */
public final class PagedArray {
    /** The maximum length, whose page table takes half of the largest block. */
    public static final long MAX_BYTES = 32L << 30;

    private static final int PAGE_SHIFT = 14;
    public static final int PAGE_BYTES = 1 << PAGE_SHIFT;

    private static final int MAX_EMBEDDED_BYTES = 15 * 1024;

    /** A longer power of two fills a size class exactly, so a header beside it would waste 6%. */
    private static final int MAX_EMBEDDED_POWER_OF_TWO = 2 * 1024;

    private static final int MAX_COMPRESSED_BYTES = 256 * 1024;
    private static final int UNWRITTEN = -1;

    private int ownerBlock;
    private int ownerOffset;
    private long length;
    private boolean isEmbedded;

    private static boolean isEmbedded(long length) {
        return length
                <= ((length & (length - 1)) == 0 ? MAX_EMBEDDED_POWER_OF_TWO : MAX_EMBEDDED_BYTES);
    }

    /** Returns the bytes that an array of {@code length} takes in its owner's block. */
    public static int getFootprint(long length) {
        return (int)
                (isEmbedded(length) ? length : Math.ceilDiv(length, PAGE_BYTES) * Integer.BYTES);
    }

    /** Points this view at the array whose footprint starts at {@code offset} of {@code block}. */
    public PagedArray wrap(int block, int offset, long arrayLength) {
        ownerBlock = block;
        ownerOffset = offset;
        length = arrayLength;
        isEmbedded = isEmbedded(arrayLength);
        return this;
    }

    public long length() {
        return length;
    }

    /** Reserves the pages of a new array. */
    public void reserve(MutableBlocks blocks) {
        if (!isEmbedded) {
            blocks.addReservedBytes(length);
        }
    }

    /** Frees the pages and their reservations. */
    void free(MutableBlocks blocks) {
        for (long position = 0; !isEmbedded && position < length; position += PAGE_BYTES) {
            int block = findBlock(blocks, position);
            if (block == UNWRITTEN) {
                blocks.addReservedBytes(-getBytesToPageEnd(position));
            } else {
                blocks.free(block);
            }
        }
    }

    private int findBlock(Blocks blocks, long position) {
        if (isEmbedded) {
            return ownerBlock;
        }
        int block = blocks.getInt(ownerBlock, getPageTableOffset(position));
        return block == 0 ? UNWRITTEN : block;
    }

    private int getWritableBlock(MutableBlocks blocks, long position) {
        int block = findBlock(blocks, position);
        return block != UNWRITTEN ? block : allocatePage(blocks, position);
    }

    private int allocatePage(MutableBlocks blocks, long position) {
        int size = getBytesToPageEnd(position & -PAGE_BYTES);
        int block = blocks.allocate(size);
        blocks.addReservedBytes(-size);
        blocks.putInt(ownerBlock, getPageTableOffset(position), block);
        return block;
    }

    private int getPageTableOffset(long position) {
        return ownerOffset + (int) (position >>> PAGE_SHIFT) * Integer.BYTES;
    }

    private int getOffset(long position) {
        return isEmbedded ? ownerOffset + (int) position : (int) position & (PAGE_BYTES - 1);
    }

    /** Returns how many bytes from {@code position} on lie in its page. */
    public int getBytesToPageEnd(long position) {
        return (int) (Math.min((position | (PAGE_BYTES - 1)) + 1, length) - position);
    }

    /** Returns whether the page of {@code position} is known to hold only zeros. */
    public boolean isUnwritten(Blocks blocks, long position) {
        return findBlock(blocks, position) == UNWRITTEN;
    }

    public void prefetch(Blocks blocks, long position, MemberLocator.Sink sink) {
        int block = findBlock(blocks, position);
        if (block != UNWRITTEN) {
            sink.add(block, getOffset(position));
        }
    }

    /** Returns an unsigned byte. */
    public int getByte(Blocks blocks, long position) {
        int block = findBlock(blocks, position);
        return block == UNWRITTEN
                ? 0
                : Byte.toUnsignedInt(blocks.getByte(block, getOffset(position)));
    }

    public void putByte(MutableBlocks blocks, long position, int value) {
        blocks.putByte(getWritableBlock(blocks, position), getOffset(position), (byte) value);
    }

    /** Sets the bits of {@code mask} in a byte. */
    public void orByte(MutableBlocks blocks, long position, int mask) {
        int block = getWritableBlock(blocks, position);
        int offset = getOffset(position);
        blocks.putByte(block, offset, (byte) (blocks.getByte(block, offset) | mask));
    }

    public long getLong(Blocks blocks, long position) {
        int block = findBlock(blocks, position);
        return block == UNWRITTEN ? 0 : blocks.getLong(block, getOffset(position));
    }

    public void putLong(MutableBlocks blocks, long position, long value) {
        blocks.putLong(getWritableBlock(blocks, position), getOffset(position), value);
    }

    /** Returns an unsigned number of 1, 2, 4 or 8 bytes. */
    public long getNumber(Blocks blocks, long position, int width) {
        int block = findBlock(blocks, position);
        if (block == UNWRITTEN) {
            return 0;
        }
        int offset = getOffset(position);
        return switch (width) {
            case Byte.BYTES -> Byte.toUnsignedLong(blocks.getByte(block, offset));
            case Short.BYTES -> Short.toUnsignedLong(blocks.getShort(block, offset));
            case Integer.BYTES -> Integer.toUnsignedLong(blocks.getInt(block, offset));
            default -> blocks.getLong(block, offset);
        };
    }

    public void putNumber(MutableBlocks blocks, long position, int width, long value) {
        int block = getWritableBlock(blocks, position);
        int offset = getOffset(position);
        switch (width) {
            case Byte.BYTES -> blocks.putByte(block, offset, (byte) value);
            case Short.BYTES -> blocks.putShort(block, offset, (short) value);
            case Integer.BYTES -> blocks.putInt(block, offset, (int) value);
            default -> blocks.putLong(block, offset, value);
        }
    }

    /**
     * Returns the first position in {@code [from, to)} of the unsigned byte {@code value}, or -1.
     */
    public long indexOf(Blocks blocks, int value, long from, long to) {
        for (long position = from; position < to; ) {
            int count = (int) Math.min(getBytesToPageEnd(position), to - position);
            int block = findBlock(blocks, position);
            int index =
                    block == UNWRITTEN
                            ? (value == 0 ? 0 : -1)
                            : blocks.indexOf(block, getOffset(position), count, (byte) value);
            if (index >= 0) {
                return position + index;
            }
            position += count;
        }
        return -1;
    }

    public void read(Blocks blocks, long position, byte[] target, int targetOffset, int count) {
        for (int index = 0; index < count; ) {
            int pieceLength = Math.min(getBytesToPageEnd(position + index), count - index);
            int block = findBlock(blocks, position + index);
            if (block == UNWRITTEN) {
                Arrays.fill(
                        target, targetOffset + index, targetOffset + index + pieceLength, (byte) 0);
            } else {
                blocks.getBytes(
                        block,
                        getOffset(position + index),
                        target,
                        targetOffset + index,
                        pieceLength);
            }
            index += pieceLength;
        }
    }

    /** Stores {@code source}, which must fit. A page that would get only zeros stays unwritten. */
    public void write(MutableBlocks blocks, long position, Bytes source) {
        for (int index = 0; index < source.length(); ) {
            int end =
                    index + Math.min(getBytesToPageEnd(position + index), source.length() - index);
            Bytes piece = source.slice(index, end);
            if (!isUnwritten(blocks, position + index) || !isZero(piece)) {
                blocks.putBytes(
                        getWritableBlock(blocks, position + index),
                        getOffset(position + index),
                        piece);
            }
            index = end;
        }
    }

    /** All bytes equal the first if the range equals itself shifted by one. */
    private static boolean isZero(Bytes bytes) {
        int start = bytes.offset();
        int end = start + bytes.length();
        return bytes.byteAt(0) == 0
                && Arrays.equals(bytes.array(), start, end - 1, bytes.array(), start + 1, end);
    }

    /** Returns a view of a range, which is valid until this object is pointed elsewhere. */
    public ByteSource slice(Blocks blocks, long position, int count) {
        return new ByteSource() {
            @Override
            public int length() {
                return count;
            }

            @Override
            public void copyTo(int from, byte[] target, int targetOffset, int copiedCount) {
                read(blocks, position + from, target, targetOffset, copiedCount);
            }
        };
    }

    /** Starts to save the array as one string. Only a string of one piece can be compressed. */
    public RdbSaver createSaver(Blocks blocks) {
        if (length <= MAX_COMPRESSED_BYTES) {
            return Savers.ofFields(out -> out.writeString(slice(blocks, 0, (int) length)));
        }
        return Savers.concat(
                Savers.ofFields(out -> out.beginString(length)),
                Savers.forEachIndex(
                        Math.ceilDiv(length, PAGE_BYTES),
                        (out, page) ->
                                out.writeStringPiece(
                                        slice(
                                                blocks,
                                                page * PAGE_BYTES,
                                                getBytesToPageEnd(page * PAGE_BYTES)))));
    }

    /**
     * Starts to load a string. When its first piece has arrived, {@code creator} gets its length,
     * and must create an array of that length and point this view at it, or throw.
     */
    public BlockCodec.Loader createLoader(ObjLongConsumer<MutableBlocks> creator) {
        return (in, blocks) ->
                in.readStringInPieces(
                        PAGE_BYTES,
                        (piece, position, totalLength) -> {
                            if (position == 0) {
                                creator.accept(blocks, totalLength);
                            }
                            write(blocks, position, piece);
                        });
    }
}
