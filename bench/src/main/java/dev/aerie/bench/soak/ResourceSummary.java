package dev.aerie.bench.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The resource usage of a process over an interval. Resident memory fluctuates with garbage
 * collections and full syncs, so it has a 10th and a 90th percentile. The counts are medians.
 */
record ResourceSummary(
        long p10ResidentBytes, long p90ResidentBytes, long descriptorCount, long threadCount) {
    private static final double P10_TOLERANCE = 1.05;
    private static final double P90_TOLERANCE = 1.15;
    private static final int COUNT_TOLERANCE = 2;

    static ResourceSummary of(List<ResourceSample> samples) {
        return new ResourceSummary(
                computePercentile(samples, ResourceSample::residentBytes, 10),
                computePercentile(samples, ResourceSample::residentBytes, 90),
                computePercentile(samples, ResourceSample::descriptorCount, 50),
                computePercentile(samples, ResourceSample::threadCount, 50));
    }

    /**
     * Returns the names of the metrics that exceed those of {@code earlier} by more than their
     * tolerance.
     */
    List<String> findIncreasesSince(ResourceSummary earlier) {
        var increases = new ArrayList<String>();
        if (p10ResidentBytes > P10_TOLERANCE * earlier.p10ResidentBytes
                || p90ResidentBytes > P90_TOLERANCE * earlier.p90ResidentBytes) {
            increases.add("resident memory");
        }
        if (descriptorCount > earlier.descriptorCount + COUNT_TOLERANCE) {
            increases.add("descriptors");
        }
        if (threadCount > earlier.threadCount + COUNT_TOLERANCE) {
            increases.add("threads");
        }
        return increases;
    }

    @Override
    public String toString() {
        return "%d to %d MB, %d descriptors, %d threads"
                .formatted(
                        p10ResidentBytes >> 20,
                        p90ResidentBytes >> 20,
                        descriptorCount,
                        threadCount);
    }

    private static long computePercentile(
            List<ResourceSample> samples, ToLongFunction<ResourceSample> metric, int percent) {
        long[] sorted = samples.stream().mapToLong(metric).sorted().toArray();
        return sorted[(int) ((long) sorted.length * percent / 100)];
    }
}
