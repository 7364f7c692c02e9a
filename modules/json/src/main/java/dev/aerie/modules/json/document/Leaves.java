package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.function.IntUnaryOperator;

/**
 * Edits the sequence of values of an external container. Leaves are cut only after an even number
 * of values, which keeps each name with its value. A leaf is filled to the target size, and is
 * split when it has grown to twice that.
 */
final class Leaves {
    static final int TARGET_BYTES = 768;

    /** Bounds the scan for a position or a name. */
    static final int TARGET_VALUES = 64;

    private Leaves() {}

    /** Adds the values in a range of {@code bytes} as new leaves at the end. */
    static void append(MutableBlocks blocks, int directory, byte[] bytes, int from, int to) {
        replace(blocks, directory, Directory.getLeafCount(blocks, directory), 0, bytes, from, to);
    }

    /**
     * Replaces {@code oldLeafCount} entries of the directory, and leaves the later totals as they
     * are.
     */
    private static int replace(
            MutableBlocks blocks,
            int directory,
            int firstLeafIndex,
            int oldLeafCount,
            byte[] bytes,
            int from,
            int to) {
        int newLeafCount = 0;
        for (int offset = from; offset < to; offset = findLeafEnd(bytes, offset, to)) {
            newLeafCount++;
        }
        Directory.spliceEntries(blocks, directory, firstLeafIndex, oldLeafCount, newLeafCount);
        int total = Directory.getStart(blocks, directory, firstLeafIndex);
        for (int i = 0, offset = from; i < newLeafCount; i++) {
            int end = i == newLeafCount - 1 ? to : findLeafEnd(bytes, offset, to);
            total += Encoding.countValues(bytes, offset, end);
            int leaf = Directory.allocateWith(blocks, Bytes.of(bytes).slice(offset, end));
            Directory.setEntry(blocks, directory, firstLeafIndex + i, leaf, total);
            offset = end;
        }
        return newLeafCount;
    }

    private static int findLeafEnd(byte[] bytes, int from, int to) {
        int end = from;
        for (int count = 0;
                end < to && end - from < TARGET_BYTES && count < TARGET_VALUES;
                count += 2) {
            end = Encoding.skipValues(bytes, end, to, 2);
        }
        return end;
    }

    /** Writes an edited leaf back, and splits or removes it as needed. */
    static void store(
            MutableBlocks blocks, int directory, int leafIndex, Page page, int countChange) {
        int count =
                Directory.getStart(blocks, directory, leafIndex + 1)
                        - Directory.getStart(blocks, directory, leafIndex)
                        + countChange;
        if (count > 0
                && count < 2 * TARGET_VALUES
                && (page.length() < 2 * TARGET_BYTES || count <= 2)) {
            page.overwriteBlock(blocks);
            Directory.shiftEnds(blocks, directory, leafIndex, countChange);
        } else {
            int leafCount =
                    replace(blocks, directory, leafIndex, 1, page.array(), 0, page.length());
            blocks.free(page.getBlock());
            Directory.shiftEnds(blocks, directory, leafIndex + leafCount, countChange);
        }
    }

    /** Returns a copy of {@code count} values at {@code position}, which lie in one leaf. */
    static Bytes read(Blocks blocks, int directory, int position, int count) {
        var page = new Page();
        int offset = page.loadValue(blocks, directory, position);
        return page.slice(offset, Encoding.skipValues(page.array(), offset, page.length(), count));
    }

    /**
     * Overwrites {@code count} values at {@code position}, which lie in one leaf, and frees
     * nothing.
     */
    static void overwrite(
            MutableBlocks blocks, int directory, int position, int count, Bytes values) {
        var page = new Page();
        int offset = page.loadValue(blocks, directory, position);
        page.splice(
                offset,
                Encoding.skipValues(page.array(), offset, page.length(), count) - offset,
                values);
        page.store(blocks, 0);
    }

    /** Inserts {@code values} before {@code position}, with {@code page} as working memory. */
    static void insert(
            MutableBlocks blocks, int directory, int position, Buffer values, Page page) {
        int leafCount = Directory.getLeafCount(blocks, directory);
        if (leafCount == 0) {
            append(blocks, directory, values.array(), 0, values.length());
            return;
        }
        int offset;
        if (position == Directory.getTotal(blocks, directory)) {
            page.loadLeaf(blocks, directory, leafCount - 1);
            offset = page.length();
        } else {
            offset = page.loadValue(blocks, directory, position);
        }
        page.splice(offset, 0, values);
        page.store(blocks, Encoding.countValues(values.array(), 0, values.length()));
    }

    /**
     * Removes and frees values in one pass.
     *
     * @param findRemoved returns the first position to remove at or after its argument, or -1
     */
    static void remove(MutableBlocks blocks, int directory, IntUnaryOperator findRemoved) {
        int firstRemoved = findRemoved.applyAsInt(0);
        if (firstRemoved < 0) {
            return;
        }
        int leafCount = Directory.getLeafCount(blocks, directory);
        int readIndex = Directory.findLeaf(blocks, directory, firstRemoved);
        int writeIndex = readIndex;
        int oldStart = Directory.getStart(blocks, directory, readIndex);
        int newEnd = oldStart;
        var page = new Page();
        for (int nextRemoved = firstRemoved;
                nextRemoved >= 0 && readIndex < leafCount;
                readIndex++) {
            int leaf = Directory.getLeaf(blocks, directory, readIndex);
            int oldEnd = Directory.getStart(blocks, directory, readIndex + 1);
            int count = oldEnd - oldStart;
            if (nextRemoved < oldEnd) {
                page.loadLeaf(blocks, directory, readIndex);
                page.setLength(compact(blocks, page.array(), page.length(), oldStart, findRemoved));
                page.overwriteBlock(blocks);
                count = Encoding.countValues(page.array(), 0, page.length());
                nextRemoved = findRemoved.applyAsInt(oldEnd);
            }
            if (count == 0) {
                blocks.free(leaf);
            } else {
                newEnd += count;
                Directory.setEntry(blocks, directory, writeIndex++, leaf, newEnd);
            }
            oldStart = oldEnd;
        }
        Directory.spliceEntries(blocks, directory, writeIndex, readIndex - writeIndex, 0);
        Directory.shiftEnds(blocks, directory, writeIndex, newEnd - oldStart);
    }

    /** Removes and frees values of the first {@code length} bytes, and returns the new length. */
    static int compact(
            MutableBlocks blocks,
            byte[] bytes,
            int length,
            int firstPosition,
            IntUnaryOperator findRemoved) {
        int newLength = 0;
        int nextRemoved = findRemoved.applyAsInt(firstPosition);
        for (int offset = 0, position = firstPosition; offset < length; position++) {
            int end = Encoding.getEnd(bytes, offset);
            if (position == nextRemoved) {
                ExternalValues.free(blocks, bytes, offset, end);
                nextRemoved = findRemoved.applyAsInt(position + 1);
            } else {
                System.arraycopy(bytes, offset, bytes, newLength, end - offset);
                newLength += end - offset;
            }
            offset = end;
        }
        return newLength;
    }
}
