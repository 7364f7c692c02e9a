package dev.aerie.modules.probabilistic.tdigest;

import dev.aerie.redis.api.type.Blocks;
import java.util.Arrays;

/**
 * A t-digest on the heap, for compressing and merging (Dunning and Ertl, 2019). Its nodes are
 * always sorted by mean, so adding a sorted run is one merge pass. An instance is reused.
 */
final class DigestBuilder {
    /** What a digest has besides its nodes. */
    static final class Summary {
        double compression;
        double min;
        double max;
        int mergedCount;
        long mergedWeight;
        long compressionCount;
    }

    /** Longer arrays are dropped by {@link #release}. */
    private static final int MAX_RETAINED_NODES = 16_384;

    private final Summary summary = new Summary();
    private double[] means = {};
    private long[] weights = {};
    private double[] buffer = {};
    private int nodeCount;
    private long totalWeight;

    /** Returns the heap that a digest with {@code compression} may take here. */
    static long getHeapBytes(double compression) {
        return 3L * Long.BYTES * StoredDigest.getCapacity(compression);
    }

    Summary getSummary() {
        return summary;
    }

    int getNodeCount() {
        return nodeCount;
    }

    double getMean(int node) {
        return means[node];
    }

    long getWeight(int node) {
        return weights[node];
    }

    /** Makes this an empty digest. */
    DigestBuilder reset(double compression) {
        summary.compression = compression;
        summary.min = Double.MAX_VALUE;
        summary.max = -Double.MAX_VALUE;
        summary.mergedCount = 0;
        summary.mergedWeight = 0;
        summary.compressionCount = 0;
        nodeCount = 0;
        totalWeight = 0;
        return this;
    }

    void release() {
        if (means.length > MAX_RETAINED_NODES) {
            means = new double[0];
            weights = new long[0];
            buffer = new double[0];
        }
    }

    private void ensureCapacity(int count) {
        if (count > means.length) {
            int length =
                    Math.max(
                            count,
                            Math.min(
                                    2 * means.length,
                                    StoredDigest.getCapacity(summary.compression)));
            means = Arrays.copyOf(means, length);
            weights = Arrays.copyOf(weights, length);
        }
    }

    /** Appends a merged node, whose mean must be no lower than the last. */
    void appendMergedNode(double mean, long weight) {
        ensureCapacity(nodeCount + 1);
        means[nodeCount] = mean;
        weights[nodeCount++] = weight;
        totalWeight = Math.addExact(totalWeight, weight);
        summary.mergedCount = nodeCount;
        summary.mergedWeight = totalWeight;
    }

    /** Makes this the compressed form of a stored digest. */
    DigestBuilder readCompressed(Blocks blocks) {
        reset(StoredDigest.getCompression(blocks));
        summary.min = StoredDigest.getMin(blocks);
        summary.max = StoredDigest.getMax(blocks);
        summary.mergedCount = StoredDigest.getMergedCount(blocks);
        summary.mergedWeight = StoredDigest.getMergedWeight(blocks);
        summary.compressionCount = StoredDigest.getCompressionCount(blocks);
        int bufferedCount = StoredDigest.getBufferedCount(blocks);
        ensureCapacity(StoredDigest.getNodeCount(blocks) + bufferedCount);
        if (buffer.length < bufferedCount) {
            buffer = new double[means.length];
        }
        StoredDigest.readBuffer(blocks, buffer);
        Arrays.sort(buffer, 0, bufferedCount);
        insertNodes(blocks, 0, StoredDigest.getNodeCount(blocks));
        insertBuffer(bufferedCount);
        compress();
        return this;
    }

    /**
     * Adds the nodes of a compressed digest, or returns false if the weight or the node count would
     * overflow.
     */
    boolean merge(Blocks source) {
        if (StoredDigest.getTotalWeight(source) > StoredDigest.MAX_WEIGHT - totalWeight) {
            return false;
        }
        int sourceCount = StoredDigest.getNodeCount(source);
        if (sourceCount > 0) {
            summary.min = Math.min(summary.min, StoredDigest.getMin(source));
            summary.max = Math.max(summary.max, StoredDigest.getMax(source));
        }
        int from = 0;
        do {
            compress();
            if (nodeCount >= StoredDigest.getCapacity(summary.compression)) {
                return false;
            }
            int freeCount =
                    Math.max(StoredDigest.getCapacity(summary.compression) - 1 - nodeCount, 1);
            int to = Math.min(sourceCount, from + freeCount);
            insertNodes(source, from, to);
            from = to;
        } while (from < sourceCount);
        return true;
    }

    /** Merges from the end, so no second array is needed. Of equal means, the older comes first. */
    private void insertNodes(Blocks source, int from, int to) {
        ensureCapacity(nodeCount + to - from);
        int remainingCount = nodeCount;
        for (int node = to - 1; node >= from; node--) {
            remainingCount =
                    insertAbove(
                            remainingCount,
                            node - from,
                            StoredDigest.getMean(source, node),
                            StoredDigest.getWeight(source, node));
        }
        nodeCount += to - from;
        totalWeight +=
                StoredDigest.getWeightBefore(source, to)
                        - StoredDigest.getWeightBefore(source, from);
    }

    private void insertBuffer(int count) {
        int remainingCount = nodeCount;
        for (int i = count - 1; i >= 0; i--) {
            remainingCount = insertAbove(remainingCount, i, buffer[i], 1);
        }
        nodeCount += count;
        totalWeight += count;
    }

    /**
     * Stores a node at its final index, after moving up those of the first {@code oldCount} that
     * follow it. {@code newCount} new nodes precede it. Returns how many old nodes have not moved.
     */
    private int insertAbove(int oldCount, int newCount, double mean, long weight) {
        int index = oldCount;
        for (; index > 0 && means[index - 1] > mean; index--) {
            means[index + newCount] = means[index - 1];
            weights[index + newCount] = weights[index - 1];
        }
        means[index + newCount] = mean;
        weights[index + newCount] = weight;
        return index;
    }

    /**
     * Joins neighbours while the result is small enough for the quantiles at both of its ends. The
     * bound is proportional to {@code q * (1 - q)}, so the tails keep single values.
     */
    private void compress() {
        if (summary.mergedWeight == totalWeight) {
            return;
        }
        double total = (double) totalWeight;
        double normalizer = summary.compression / (2 * Math.PI * total * StrictMath.log(total));
        int last = 0;
        double weightBefore = 0;
        double lowerBound = 0;
        for (int node = 1; node < nodeCount; node++) {
            double joinedWeight = (double) weights[last] + (double) weights[node];
            double size = joinedWeight * normalizer;
            if (size <= lowerBound && size <= getSizeBound((weightBefore + joinedWeight) / total)) {
                weights[last] += weights[node];
                means[last] =
                        moveMean(
                                means[last],
                                means[node],
                                (double) weights[node],
                                (double) weights[last]);
            } else {
                weightBefore += (double) weights[last++];
                lowerBound = getSizeBound(weightBefore / total);
                means[last] = means[node];
                weights[last] = weights[node];
            }
        }
        nodeCount = last + 1;
        summary.mergedCount = nodeCount;
        summary.mergedWeight = totalWeight;
        summary.compressionCount = Math.min(summary.compressionCount + 1, Long.MAX_VALUE - 1);
    }

    private static double getSizeBound(double quantile) {
        return quantile * (1 - quantile);
    }

    /**
     * Returns the mean after {@code addedMean}, which is no lower, has joined. It is always finite.
     */
    private static double moveMean(
            double mean, double addedMean, double addedWeight, double joinedWeight) {
        double moved = mean + (addedMean - mean) * addedWeight / joinedWeight;
        if (moved <= addedMean) {
            return moved;
        }
        double share = addedWeight / joinedWeight;
        return Math.clamp(
                mean * (1 - share) + addedMean * share, Math.min(mean, addedMean), addedMean);
    }
}
