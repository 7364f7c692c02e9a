package dev.aerie.modules.probabilistic.tdigest;

import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * The layout of a t-digest, which is one block. Its nodes are sorted by mean, and have cumulative
 * weights, so that a query is a binary search. New values wait in a buffer until the next
 * compression.
 *
 * <pre>
 * root: header | nodes: mean (8), cumulative weight (8) | buffered values (8) | free space
 * </pre>
 *
 * Nodes that TDIGEST.MERGE has taken from a source wait for a compression too, so only some of the
 * nodes may count as merged.
 */
final class StoredDigest {
    /** The nodes of a digest with this compression fill most of the largest block. */
    static final int MAX_COMPRESSION = 100_000;

    /** Has a margin for the rounding of weights that are saved as doubles. */
    static final long MAX_WEIGHT = Long.MAX_VALUE - (Long.MAX_VALUE >>> 20);

    private static final int COMPRESSION = 0;
    private static final int MIN = 8;
    private static final int MAX = 16;
    private static final int TOTAL_WEIGHT = 24;
    private static final int NODE_COUNT = 32;
    private static final int BUFFERED_COUNT = 36;
    private static final int MERGED_WEIGHT = 40;
    private static final int COMPRESSION_COUNT = 48;
    private static final int MERGED_COUNT = 56;
    private static final int HEADER_BYTES = 64;
    private static final int NODE_BYTES = 16;

    private static final int MIN_GROWTH_BYTES = 64;

    private StoredDigest() {}

    /** Returns how many nodes and buffered values a digest holds at most. */
    static int getCapacity(double compression) {
        return 6 * (int) compression + 10;
    }

    static double getCompression(Blocks blocks) {
        return blocks.getDouble(ROOT, COMPRESSION);
    }

    static double getMin(Blocks blocks) {
        return blocks.getDouble(ROOT, MIN);
    }

    static double getMax(Blocks blocks) {
        return blocks.getDouble(ROOT, MAX);
    }

    static long getTotalWeight(Blocks blocks) {
        return blocks.getLong(ROOT, TOTAL_WEIGHT);
    }

    static int getNodeCount(Blocks blocks) {
        return blocks.getInt(ROOT, NODE_COUNT);
    }

    static int getBufferedCount(Blocks blocks) {
        return blocks.getInt(ROOT, BUFFERED_COUNT);
    }

    static int getMergedCount(Blocks blocks) {
        return blocks.getInt(ROOT, MERGED_COUNT);
    }

    static long getMergedWeight(Blocks blocks) {
        return blocks.getLong(ROOT, MERGED_WEIGHT);
    }

    static long getCompressionCount(Blocks blocks) {
        return blocks.getLong(ROOT, COMPRESSION_COUNT);
    }

    static boolean isCompressed(Blocks blocks) {
        return getMergedWeight(blocks) == getTotalWeight(blocks);
    }

    static double getMean(Blocks blocks, int node) {
        return blocks.getDouble(ROOT, HEADER_BYTES + node * NODE_BYTES);
    }

    /** Returns the total weight of the nodes below {@code node}, which may be the node count. */
    static long getWeightBefore(Blocks blocks, int node) {
        return node == 0 ? 0 : blocks.getLong(ROOT, HEADER_BYTES + node * NODE_BYTES - Long.BYTES);
    }

    static long getWeight(Blocks blocks, int node) {
        return getWeightBefore(blocks, node + 1) - getWeightBefore(blocks, node);
    }

    static void readBuffer(Blocks blocks, double[] target) {
        int offset = HEADER_BYTES + getNodeCount(blocks) * NODE_BYTES;
        for (int i = 0, count = getBufferedCount(blocks); i < count; i++) {
            target[i] = blocks.getDouble(ROOT, offset + i * Double.BYTES);
        }
    }

    /** Appends {@code value} to the buffer, or returns false if a compression must come first. */
    static boolean tryAdd(MutableBlocks blocks, double value) {
        int nodeCount = getNodeCount(blocks);
        int bufferedCount = getBufferedCount(blocks);
        int freeCount = getCapacity(getCompression(blocks)) - 1 - nodeCount - bufferedCount;
        if (freeCount <= 0 && !isCompressed(blocks)) {
            return false;
        }
        int offset = HEADER_BYTES + nodeCount * NODE_BYTES + bufferedCount * Double.BYTES;
        if (offset + Double.BYTES > blocks.getSize(ROOT)) {
            int growthBytes =
                    Math.min(
                            Math.max(offset / 2, MIN_GROWTH_BYTES),
                            Math.max(freeCount, 1) * Double.BYTES);
            blocks.resize(ROOT, offset + growthBytes);
        }
        blocks.putDouble(ROOT, offset, value);
        blocks.putInt(ROOT, BUFFERED_COUNT, bufferedCount + 1);
        blocks.putLong(ROOT, TOTAL_WEIGHT, getTotalWeight(blocks) + 1);
        if (value < getMin(blocks)) {
            blocks.putDouble(ROOT, MIN, value);
        }
        if (value > getMax(blocks)) {
            blocks.putDouble(ROOT, MAX, value);
        }
        return true;
    }

    /** Replaces the content of the root with {@code digest}, and keeps any free space. */
    static void write(MutableBlocks blocks, DigestBuilder digest) {
        int size = HEADER_BYTES + digest.getNodeCount() * NODE_BYTES;
        if (size > blocks.getSize(ROOT)) {
            blocks.resize(ROOT, size);
        }
        long weight = 0;
        for (int node = 0; node < digest.getNodeCount(); node++) {
            weight += digest.getWeight(node);
            blocks.putDouble(ROOT, HEADER_BYTES + node * NODE_BYTES, digest.getMean(node));
            blocks.putLong(ROOT, HEADER_BYTES + node * NODE_BYTES + Double.BYTES, weight);
        }
        DigestBuilder.Summary summary = digest.getSummary();
        blocks.putDouble(ROOT, COMPRESSION, summary.compression);
        blocks.putDouble(ROOT, MIN, summary.min);
        blocks.putDouble(ROOT, MAX, summary.max);
        blocks.putLong(ROOT, TOTAL_WEIGHT, weight);
        blocks.putInt(ROOT, NODE_COUNT, digest.getNodeCount());
        blocks.putInt(ROOT, BUFFERED_COUNT, 0);
        blocks.putLong(ROOT, MERGED_WEIGHT, summary.mergedWeight);
        blocks.putLong(ROOT, COMPRESSION_COUNT, summary.compressionCount);
        blocks.putInt(ROOT, MERGED_COUNT, summary.mergedCount);
    }
}
