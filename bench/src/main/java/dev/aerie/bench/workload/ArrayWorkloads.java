package dev.aerie.bench.workload;

import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.DataStrings;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.stream.Stream;

/** Workloads on one array, at two sizes ten times apart. They need Redis 8.8 as the peer. */
final class ArrayWorkloads {
    private static final String KEY = "array";
    private static final int STEP_COUNT = 500_000;
    private static final int RANGE_STEP_COUNT = 100_000;
    private static final int SHORT_RANGE = 10;
    private static final int LONG_RANGE = 100;

    /** The distance between the indexes of a sparse array, which has four in a slice. */
    private static final long SPARSE_STRIDE = 1_000;

    private ArrayWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        return Stream.concat(
                        createAll("100k", Math.max(scale.applyTo(100_000), 2 * LONG_RANGE)),
                        createAll("1m", Math.max(scale.applyTo(1_000_000), 2 * LONG_RANGE)))
                .toList();
    }

    private static Stream<Workload> createAll(String sizeName, int count) {
        var strings =
                new Dataset(
                        count,
                        DataGenerator.perItem(
                                (out, i) -> out.add("ARSET", KEY, i, generateElement(i))));
        var numbers =
                new Dataset(
                        count,
                        DataGenerator.perItem((out, i) -> out.add("ARSET", KEY, i, i % 9973)));
        var sparse =
                new Dataset(
                        count,
                        DataGenerator.perItem(
                                (out, i) -> out.add("ARSET", KEY, i * SPARSE_STRIDE, i)));
        return Stream.of(
                new Workload(
                                "arrays/dense-" + sizeName,
                                strings,
                                (out, sampler) -> {
                                    out.add(
                                            "ARSET",
                                            KEY,
                                            sampler.nextUniform(count),
                                            generateElement(sampler.getStepIndex()));
                                    out.add("ARGET", KEY, sampler.nextUniform(count));
                                })
                        .withStepCount(STEP_COUNT),
                new Workload(
                                "arrays/range-" + sizeName,
                                strings,
                                (out, sampler) -> {
                                    int first = sampler.nextUniform(count - SHORT_RANGE);
                                    out.add(
                                            sampler.getStepIndex() % 2 == 0
                                                    ? "ARGETRANGE"
                                                    : "ARSCAN",
                                            KEY,
                                            first,
                                            first + SHORT_RANGE - 1);
                                })
                        .withStepCount(RANGE_STEP_COUNT),
                new Workload(
                                "arrays/grep-" + sizeName,
                                strings,
                                (out, sampler) -> {
                                    int first = sampler.nextUniform(count - LONG_RANGE);
                                    boolean isRegex = sampler.getStepIndex() % 2 == 0;
                                    out.add(
                                            "ARGREP",
                                            KEY,
                                            first,
                                            first + LONG_RANGE - 1,
                                            isRegex ? "RE" : "MATCH",
                                            isRegex ? "a[0-9]+b" : "a1");
                                })
                        .withStepCount(RANGE_STEP_COUNT)
                        .withExpectedReplies(Workload.ExpectedReplies.ANY),
                new Workload(
                                "arrays/ring-" + sizeName,
                                strings,
                                (out, sampler) -> {
                                    out.add(
                                            "ARRING",
                                            KEY,
                                            count,
                                            generateElement(sampler.getStepIndex()));
                                    out.add("ARLASTITEMS", KEY, 2);
                                })
                        .withStepCount(RANGE_STEP_COUNT),
                new Workload(
                                "arrays/aggregate-" + sizeName,
                                numbers,
                                (out, sampler) -> {
                                    int first = sampler.nextUniform(count - LONG_RANGE);
                                    out.add(
                                            "AROP",
                                            KEY,
                                            first,
                                            first + LONG_RANGE - 1,
                                            List.of("SUM", "MAX", "XOR")
                                                    .get(sampler.getStepIndex() % 3));
                                })
                        .withStepCount(RANGE_STEP_COUNT),
                new Workload(
                                "arrays/sparse-" + sizeName,
                                sparse,
                                (out, sampler) -> {
                                    long newIndex = sampler.nextUniform(count) * SPARSE_STRIDE + 1;
                                    out.add("ARSET", KEY, newIndex, sampler.getStepIndex())
                                            .add("ARDEL", KEY, newIndex);
                                    out.add(
                                            "ARGET",
                                            KEY,
                                            sampler.nextUniform(count) * SPARSE_STRIDE);
                                    out.add(
                                            "ARGET",
                                            KEY,
                                            sampler.nextUniform(count) * SPARSE_STRIDE);
                                })
                        .withStepCount(STEP_COUNT / 2));
    }

    private static String generateElement(int seed) {
        return DataStrings.generateValue(seed, CollectionType.ELEMENT_BYTES);
    }
}
