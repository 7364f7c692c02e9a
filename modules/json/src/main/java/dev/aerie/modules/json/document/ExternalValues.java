package dev.aerie.modules.json.document;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.function.IntConsumer;

/** Frees, copies and measures the external values that a range of encoded values refers to. */
final class ExternalValues {
    private ExternalValues() {}

    static void free(MutableBlocks blocks, byte[] bytes, int from, int to) {
        forEachBlock(blocks, bytes, from, to, blocks::free);
    }

    /** Returns the size of a range, with that of all the blocks that it refers to. */
    static long measure(Blocks blocks, byte[] bytes, int from, int to) {
        long[] size = {to - from};
        forEachBlock(blocks, bytes, from, to, block -> size[0] += blocks.getSize(block));
        return size[0];
    }

    /** Visits each block after its last read, so {@code visitor} may free it. */
    private static void forEachBlock(
            Blocks blocks, byte[] bytes, int from, int to, IntConsumer visitor) {
        for (int offset = Encoding.findExternal(bytes, from, to);
                offset < to;
                offset = Encoding.findExternal(bytes, offset + Encoding.REFERENCE_BYTES, to)) {
            int directory = Encoding.getDirectory(bytes, offset);
            var page = new Page();
            for (int i = 0; i < Directory.getLeafCount(blocks, directory); i++) {
                if (Encoding.getTag(bytes, offset) != Encoding.EXTERNAL_STRING) {
                    page.loadLeaf(blocks, directory, i);
                    forEachBlock(blocks, page.array(), 0, page.length(), visitor);
                }
                visitor.accept(Directory.getLeaf(blocks, directory, i));
            }
            MemberIndex.forEachBlock(blocks, directory, visitor);
            visitor.accept(directory);
        }
    }

    /**
     * Copies what a range refers to from {@code source} to {@code target}, and points the range at
     * the copies.
     */
    static void copy(Blocks source, MutableBlocks target, byte[] bytes, int from, int to) {
        for (int offset = Encoding.findExternal(bytes, from, to);
                offset < to;
                offset = Encoding.findExternal(bytes, offset + Encoding.REFERENCE_BYTES, to)) {
            int tag = Encoding.getTag(bytes, offset);
            int directory = Encoding.getDirectory(bytes, offset);
            int copy = Directory.create(target);
            int leafCount = Directory.getLeafCount(source, directory);
            Directory.spliceEntries(target, copy, 0, 0, leafCount);
            var page = new Page();
            for (int i = 0; i < leafCount; i++) {
                page.loadLeaf(source, directory, i);
                if (tag != Encoding.EXTERNAL_STRING) {
                    copy(source, target, page.array(), 0, page.length());
                }
                Directory.setEntry(
                        target,
                        copy,
                        i,
                        Directory.allocateWith(target, page),
                        Directory.getStart(source, directory, i + 1));
            }
            if (tag == Encoding.EXTERNAL_OBJECT) {
                MemberIndex.build(target, copy);
            }
            Encoding.setDirectory(bytes, offset, copy);
        }
    }

    /**
     * Completes the external container at {@code directory}, whose names may repeat, and appends a
     * reference to it.
     */
    static void finishContainer(MutableBlocks blocks, int directory, boolean isObject, Buffer out) {
        if (isObject) {
            MemberIndex.buildWithoutDuplicates(blocks, directory);
        }
        Encoding.appendWord(
                out, isObject ? Encoding.EXTERNAL_OBJECT : Encoding.EXTERNAL_ARRAY, directory);
    }
}
