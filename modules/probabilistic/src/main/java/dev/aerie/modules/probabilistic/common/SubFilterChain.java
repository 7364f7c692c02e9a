package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbSaver;
import java.util.function.Supplier;

/**
 * A reusable cursor over the sub-filters of a scalable filter, which form a doubly linked list. The
 * first lies in the root block, so a small filter is stored inline in its key's record.
 *
 * <pre>
 * root:       sub-filter count (4) | last block (4) | the type's header | first sub-filter
 * sub-filter: previous block (4) | next block (4) | array length (8) | the type's fields | array
 * </pre>
 */
public final class SubFilterChain {
    /** The offset of the type's header in the root block. */
    public static final int HEADER_START = 8;

    private static final int COUNT = 0;
    private static final int LAST_BLOCK = 4;
    private static final int PREVIOUS_BLOCK = 0;
    private static final int NEXT_BLOCK = 4;
    private static final int ARRAY_LENGTH = 8;
    private static final int FIELDS_START = 16;

    private final int headerEnd;
    private final int fieldBytes;
    private final PagedArray array = new PagedArray();
    private int block;
    private int offset;

    public SubFilterChain(int headerEnd, int fieldBytes) {
        this.headerEnd = headerEnd;
        this.fieldBytes = fieldBytes;
    }

    public static int getCount(Blocks blocks) {
        return blocks.getInt(Blocks.ROOT, COUNT);
    }

    /** Returns the array of the current sub-filter. The view follows this cursor. */
    public PagedArray getArray() {
        return array;
    }

    /** Returns the block of the current sub-filter. */
    public int getBlock() {
        return block;
    }

    /** Returns the offset of the type's fields in {@link #getBlock}. */
    public int getFieldsOffset() {
        return offset + FIELDS_START;
    }

    public boolean isFirst() {
        return block == Blocks.ROOT;
    }

    public void moveToFirst(Blocks blocks) {
        moveTo(blocks, Blocks.ROOT);
    }

    public void moveToLast(Blocks blocks) {
        moveTo(blocks, blocks.getInt(Blocks.ROOT, LAST_BLOCK));
    }

    /** Returns false, and stays, at the first sub-filter. */
    public boolean moveToPrevious(Blocks blocks) {
        if (isFirst()) {
            return false;
        }
        moveTo(blocks, blocks.getInt(block, offset + PREVIOUS_BLOCK));
        return true;
    }

    /** Returns false, and stays, at the last sub-filter. */
    public boolean moveToNext(Blocks blocks) {
        int nextBlock = blocks.getInt(block, offset + NEXT_BLOCK);
        if (nextBlock == Blocks.ROOT) {
            return false;
        }
        moveTo(blocks, nextBlock);
        return true;
    }

    private void moveTo(Blocks blocks, int newBlock) {
        block = newBlock;
        offset = newBlock == Blocks.ROOT ? headerEnd : 0;
        array.wrap(
                block,
                offset + FIELDS_START + fieldBytes,
                blocks.getLong(block, offset + ARRAY_LENGTH));
    }

    /**
     * Moves to the sub-filter that holds {@code position} of the concatenated arrays, and returns
     * the position in its array, or -1 if there is none.
     */
    long seek(Blocks blocks, long position) {
        if (position < 0) {
            return -1;
        }
        moveToFirst(blocks);
        long remaining = position;
        while (remaining >= array.length()) {
            remaining -= array.length();
            if (!moveToNext(blocks)) {
                return -1;
            }
        }
        return remaining;
    }

    /**
     * Appends a zero-filled sub-filter, and moves to it. The root must hold at least the header.
     */
    public void append(MutableBlocks blocks, long arrayLength) {
        int size = FIELDS_START + fieldBytes + PagedArray.getFootprint(arrayLength);
        int count = getCount(blocks);
        array.wrap(Blocks.ROOT, 0, arrayLength)
                .reserve(blocks); // first, since it may abort the command
        if (count == 0) {
            blocks.resize(Blocks.ROOT, headerEnd + size);
            blocks.putLong(Blocks.ROOT, headerEnd + ARRAY_LENGTH, arrayLength);
        } else {
            int newBlock = blocks.allocate(size);
            moveToLast(blocks);
            blocks.putInt(block, offset + NEXT_BLOCK, newBlock);
            blocks.putInt(newBlock, PREVIOUS_BLOCK, block);
            blocks.putLong(newBlock, ARRAY_LENGTH, arrayLength);
            blocks.putInt(Blocks.ROOT, LAST_BLOCK, newBlock);
        }
        blocks.putInt(Blocks.ROOT, COUNT, count + 1);
        moveToLast(blocks);
    }

    /** Frees the last of several sub-filters, and moves to the new last one. */
    public void removeLast(MutableBlocks blocks) {
        moveToLast(blocks);
        int removedBlock = block;
        array.free(blocks);
        moveToPrevious(blocks);
        blocks.putInt(block, offset + NEXT_BLOCK, Blocks.ROOT);
        blocks.putInt(Blocks.ROOT, LAST_BLOCK, block);
        blocks.putInt(Blocks.ROOT, COUNT, getCount(blocks) - 1);
        blocks.free(removedBlock);
    }

    /** Starts to run, for each sub-filter, the step that {@code stepFactory} creates there. */
    public RdbSaver createSaver(Blocks blocks, Supplier<RdbSaver> stepFactory) {
        return Savers.concat(
                getCount(blocks),
                index -> {
                    if (index == 0) {
                        moveToFirst(blocks);
                    } else {
                        moveToNext(blocks);
                    }
                    return stepFactory.get();
                });
    }
}
