package dev.aerie.modules.json.document;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * The list of the leaf blocks of an external value, with running totals of what they hold: bytes
 * for a string, and values for a container, where a name counts as a value.
 *
 * <pre>
 * header block of the {@link MemberIndex}, or 0 (4) | for each leaf: block (4), total at its end (4)
 * </pre>
 *
 * The directory's block never changes, so no edit inside an external value reaches its parent. The
 * list is flat: it is under 1% of the value, and only edits that change a count or split a leaf
 * write to it.
 */
public final class Directory {
    private static final int HEADER_BYTES = Integer.BYTES;
    private static final int ENTRY_BYTES = 2 * Integer.BYTES;
    private static final int MAX_LEAF_COUNT = (Blocks.MAX_BLOCK_BYTES - HEADER_BYTES) / ENTRY_BYTES;
    private static final int INTERPOLATED_PROBES = 3;

    private Directory() {}

    static int create(MutableBlocks blocks) {
        return blocks.allocate(HEADER_BYTES);
    }

    static int getIndexBlock(Blocks blocks, int directory) {
        return blocks.getInt(directory, 0);
    }

    static void setIndexBlock(MutableBlocks blocks, int directory, int indexBlock) {
        blocks.putInt(directory, 0, indexBlock);
    }

    public static int getLeafCount(Blocks blocks, int directory) {
        return (blocks.getSize(directory) - HEADER_BYTES) / ENTRY_BYTES;
    }

    static int getLeaf(Blocks blocks, int directory, int leafIndex) {
        return blocks.getInt(directory, getEntryOffset(leafIndex));
    }

    /** Returns the total of the leaves before {@code leafIndex}, which may be the leaf count. */
    static int getStart(Blocks blocks, int directory, int leafIndex) {
        return leafIndex == 0
                ? 0
                : blocks.getInt(directory, getEntryOffset(leafIndex) - Integer.BYTES);
    }

    static int getTotal(Blocks blocks, int directory) {
        return getStart(blocks, directory, getLeafCount(blocks, directory));
    }

    /** Returns the index of the leaf that holds {@code position}, which is below the total. */
    static int findLeaf(Blocks blocks, int directory, int position) {
        int low = 0;
        int lowStart = 0;
        int high = getLeafCount(blocks, directory);
        int highStart = getStart(blocks, directory, high);
        // Leaves hold similar counts, so interpolation usually ends the search.
        for (int probe = 0; high - low > 1; probe++) {
            int middle =
                    probe < INTERPOLATED_PROBES
                            ? low
                                    + Math.max(
                                            1,
                                            (int)
                                                    ((long) (position - lowStart)
                                                            * (high - low)
                                                            / (highStart - lowStart)))
                            : (low + high) >>> 1;
            int start = getStart(blocks, directory, middle);
            if (start <= position) {
                low = middle;
                lowStart = start;
            } else {
                high = middle;
                highStart = start;
            }
        }
        return low;
    }

    static void setEntry(MutableBlocks blocks, int directory, int leafIndex, int leaf, int end) {
        blocks.putLong(directory, getEntryOffset(leafIndex), leaf | ((long) end << Integer.SIZE));
    }

    /** Adds {@code change} to the totals of the leaves from {@code firstLeafIndex} on. */
    static void shiftEnds(MutableBlocks blocks, int directory, int firstLeafIndex, int change) {
        int size = change == 0 ? 0 : blocks.getSize(directory);
        for (int offset = getEntryOffset(firstLeafIndex) + Integer.BYTES;
                offset < size;
                offset += ENTRY_BYTES) {
            blocks.putInt(directory, offset, blocks.getInt(directory, offset) + change);
        }
    }

    /** Replaces {@code oldCount} entries at {@code leafIndex} with {@code newCount} unset ones. */
    static void spliceEntries(
            MutableBlocks blocks, int directory, int leafIndex, int oldCount, int newCount) {
        int leafCount = getLeafCount(blocks, directory);
        if (leafCount + newCount - oldCount > MAX_LEAF_COUNT) {
            throw Errors.of("JSON array or object exceeds " + MAX_LEAF_COUNT + " blocks");
        }
        int newSize = getEntryOffset(leafCount + newCount - oldCount);
        if (newCount > oldCount) {
            blocks.resize(directory, newSize);
        }
        int tailOffset = getEntryOffset(leafIndex + newCount);
        blocks.copy(
                directory,
                getEntryOffset(leafIndex + oldCount),
                directory,
                tailOffset,
                newSize - tailOffset);
        blocks.resize(directory, newSize);
    }

    static void appendLeaf(MutableBlocks blocks, int directory, Bytes content, int count) {
        int leafCount = getLeafCount(blocks, directory);
        spliceEntries(blocks, directory, leafCount, 0, 1);
        setEntry(
                blocks,
                directory,
                leafCount,
                allocateWith(blocks, content),
                getStart(blocks, directory, leafCount) + count);
    }

    /** Allocates a block that holds {@code content}. */
    static int allocateWith(MutableBlocks blocks, Bytes content) {
        int block = blocks.allocate(content.length());
        blocks.putBytes(block, 0, content);
        return block;
    }

    private static int getEntryOffset(int leafIndex) {
        return HEADER_BYTES + leafIndex * ENTRY_BYTES;
    }
}
