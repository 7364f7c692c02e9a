package dev.aerie.modules.probabilistic.tdigest;

import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getMax;
import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getMean;
import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getMin;
import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getNodeCount;
import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getTotalWeight;
import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getWeight;
import static dev.aerie.modules.probabilistic.tdigest.StoredDigest.getWeightBefore;

import dev.aerie.redis.api.type.Blocks;

/**
 * The queries of a compressed digest, which return NaN if it is empty. Half of a node's weight lies
 * on each side of its mean, and is spread evenly up to the neighbour's; a node of weight 1 is an
 * exact value.
 */
final class Estimators {
    private Estimators() {}

    /** Returns the value below which the fraction {@code quantile} of the weight lies. */
    static double estimateQuantile(Blocks digest, double quantile) {
        int nodeCount = getNodeCount(digest);
        if (nodeCount <= 1) {
            return nodeCount == 0 ? Double.NaN : getMean(digest, 0);
        }
        double total = (double) getTotalWeight(digest);
        double rank = quantile * total;
        if (rank < 1) {
            return getMin(digest);
        }
        if (rank > total - 1) {
            return getMax(digest);
        }
        int right = findFirstCenterAbove(digest, rank);
        if (right == 0) {
            return interpolate(
                    getMin(digest), getCenter(digest, 0) - rank, getMean(digest, 0), rank - 1);
        }
        int left = right - 1;
        double leftDistance = rank - getCenter(digest, left);
        if (right == nodeCount) {
            return interpolate(
                    getMean(digest, left), total - 1 - rank, getMax(digest), leftDistance);
        }
        double rightDistance = getCenter(digest, right) - rank;
        double leftExact = getExactHalfWeight(digest, left);
        double rightExact = getExactHalfWeight(digest, right);
        if (leftDistance < leftExact) {
            return getMean(digest, left);
        }
        if (rightDistance <= rightExact) {
            return getMean(digest, right);
        }
        return interpolate(
                getMean(digest, left),
                rightDistance - rightExact,
                getMean(digest, right),
                leftDistance - leftExact);
    }

    /** Returns the fraction of the weight below {@code value}, plus half of that equal to it. */
    static double estimateCdf(Blocks digest, double value) {
        int nodeCount = getNodeCount(digest);
        if (nodeCount == 0) {
            return Double.NaN;
        }
        double min = getMin(digest);
        double max = getMax(digest);
        if (value < min || value > max) {
            return value < min ? 0 : 1;
        }
        if (nodeCount == 1) {
            return 0.5;
        }
        double total = (double) getTotalWeight(digest);
        int right = findFirstMeanAbove(digest, Math.nextDown(value));
        if (right == 0 && value < getMean(digest, 0)) {
            return getTailWeight(value, min, getMean(digest, 0), getWeight(digest, 0)) / total;
        }
        if (right == nodeCount) {
            return 1
                    - getTailWeight(
                                    value,
                                    max,
                                    getMean(digest, right - 1),
                                    getWeight(digest, right - 1))
                            / total;
        }
        double rightMean = getMean(digest, right);
        if (rightMean == value) {
            if (right == nodeCount - 1) {
                return 1 - 0.5 / total;
            }
            return ((double) getWeightBefore(digest, right)
                            + (double) getWeightBefore(digest, findFirstMeanAbove(digest, value)))
                    / 2
                    / total;
        }
        double leftMean = getMean(digest, right - 1);
        double leftRank = getCenter(digest, right - 1) + getExactHalfWeight(digest, right - 1);
        double spreadWeight =
                getCenter(digest, right) - getExactHalfWeight(digest, right) - leftRank;
        double weightBelow = spreadWeight * (value - leftMean) / (rightMean - leftMean);
        if (!Double.isFinite(weightBelow) || !Double.isFinite(rightMean - leftMean)) {
            weightBelow = spreadWeight * getFraction(value, leftMean, rightMean);
        }
        return (leftRank + weightBelow) / total;
    }

    /** Returns the mean of the weight between two quantiles. */
    static double estimateTrimmedMean(Blocks digest, double lowQuantile, double highQuantile) {
        int nodeCount = getNodeCount(digest);
        if (nodeCount <= 1) {
            return nodeCount == 0 ? Double.NaN : getMean(digest, 0);
        }
        double total = (double) getTotalWeight(digest);
        double lowRank = Math.floor(total * lowQuantile);
        double highRank = Math.ceil(total * highQuantile);
        double sum = 0;
        double includedWeight = 0;
        int node = Math.max(findFirstCenterAbove(digest, lowRank) - 1, 0);
        for (double start = (double) getWeightBefore(digest, node);
                node < nodeCount && start < highRank;
                node++) {
            double end = (double) getWeightBefore(digest, node + 1);
            // As in Redis, each cut is applied to the node's whole range.
            double weight = Math.clamp(end - Math.max(start, lowRank), 0, highRank - start);
            sum += getMean(digest, node) * weight;
            includedWeight += weight;
            start = end;
        }
        return sum / includedWeight;
    }

    /** Returns the rank of a node's mean. */
    private static double getCenter(Blocks digest, int node) {
        return ((double) getWeightBefore(digest, node) + (double) getWeightBefore(digest, node + 1))
                / 2;
    }

    /** Returns the weight on each side of a node's center that lies exactly at its mean. */
    private static double getExactHalfWeight(Blocks digest, int node) {
        return getWeight(digest, node) == 1 ? 0.5 : 0;
    }

    /**
     * Returns the weight from the {@code extreme} value to {@code value}, inside the outermost
     * node.
     */
    private static double getTailWeight(double value, double extreme, double mean, long weight) {
        return value == extreme ? 0.5 : 1 + getFraction(value, extreme, mean) * (weight / 2.0 - 1);
    }

    /** Halving keeps the differences finite. */
    private static double getFraction(double value, double from, double to) {
        return (value / 2 - from / 2) / (to / 2 - from / 2);
    }

    /**
     * Returns a weighted average that rounding and overflow cannot move outside {@code [low,
     * high]}.
     */
    private static double interpolate(
            double low, double lowWeight, double high, double highWeight) {
        double average = (low * lowWeight + high * highWeight) / (lowWeight + highWeight);
        return average < high ? (average > low ? average : low) : high;
    }

    private static int findFirstCenterAbove(Blocks digest, double rank) {
        int low = 0;
        for (int high = getNodeCount(digest); low < high; ) {
            int middle = (low + high) >>> 1;
            if (getCenter(digest, middle) > rank) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private static int findFirstMeanAbove(Blocks digest, double value) {
        int low = 0;
        for (int high = getNodeCount(digest); low < high; ) {
            int middle = (low + high) >>> 1;
            if (getMean(digest, middle) > value) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
