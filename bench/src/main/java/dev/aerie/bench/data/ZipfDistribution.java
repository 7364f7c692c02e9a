package dev.aerie.bench.data;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Samples zero-based ranks with probability proportional to 1 / (rank + 1)^exponent. */
public final class ZipfDistribution {
    private final double[] cumulativeWeights;
    private final SplittableRandom random = new SplittableRandom(1);

    public ZipfDistribution(int rankCount, double exponent) {
        cumulativeWeights = new double[rankCount];
        double total = 0;
        for (int rank = 0; rank < rankCount; rank++) {
            total += Math.pow(rank + 1, -exponent);
            cumulativeWeights[rank] = total;
        }
    }

    public int nextRank() {
        double weight = random.nextDouble(cumulativeWeights[cumulativeWeights.length - 1]);
        int searchResult = Arrays.binarySearch(cumulativeWeights, weight);
        return searchResult >= 0 ? searchResult : -searchResult - 1;
    }
}
