package dev.aerie.bench.workload;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Workloads on compressed bitmaps, at two sizes ten times apart. They need Redis 8.12 as the peer.
 */
final class CompressedBitmapWorkloads {
    private static final String KEY = "bitmap";
    private static final String OTHER_KEY = "other";
    private static final int STEP_COUNT = 250_000;
    private static final int BITOP_STEP_COUNT = 64;

    /** The mean distance between set bits: 65 in a container, or 16,384, which is a bitset. */
    private static final int SPARSE_STRIDE = 1_000;

    private static final int DENSE_STRIDE = 4;

    private CompressedBitmapWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        return Stream.of("sparse", "dense")
                .flatMap(density ->
                        Stream.concat(
                                createAll(density, "100k", Math.max(scale.applyTo(100_000), 100)),
                                createAll(density, "1m", Math.max(scale.applyTo(1_000_000), 100))))
                .toList();
    }

    private static Stream<Workload> createAll(String density, String sizeName, int oneCount) {
        int stride = density.equals("dense") ? DENSE_STRIDE : SPARSE_STRIDE;
        var dataset =
                new Dataset(
                        oneCount,
                        DataGenerator.perItem((out, i) ->
                                out.add("SETBIT", KEY, getOffset(i, stride, 0), 1)
                                        .add(
                                                "SETBIT",
                                                OTHER_KEY,
                                                getOffset(i, stride, oneCount),
                                                1)),
                        "--bitmap-default-roaring",
                        "yes");
        String format = "roaring/" + density + "-%s-" + sizeName;
        return Stream.of(
                new Workload(
                                format.formatted("bits"),
                                dataset,
                                (out, sampler) -> {
                                    long offset =
                                            getOffset(sampler.nextUniform(oneCount), stride, 0);
                                    out.add("SETBIT", KEY, offset, 0).add("SETBIT", KEY, offset, 1);
                                    out.add(
                                            "GETBIT",
                                            KEY,
                                            (long) sampler.nextUniform(oneCount) * stride);
                                    out.add(
                                            "BITFIELD_RO",
                                            KEY,
                                            "GET",
                                            "u8",
                                            (long) sampler.nextUniform(oneCount) * stride);
                                })
                        .withStepCount(STEP_COUNT),
                new Workload(
                                format.formatted("ranges"),
                                dataset,
                                (out, sampler) -> {
                                    long first = (long) sampler.nextUniform(oneCount - 20) * stride;
                                    switch (sampler.getStepIndex() % 3) {
                                        case 0 ->
                                                out.add(
                                                        "BITCOUNT",
                                                        KEY,
                                                        first,
                                                        first + 1_000L * stride,
                                                        "BIT");
                                        case 1 -> out.add("BITPOS", KEY, 1, first, -1, "BIT");
                                        default ->
                                                out.add(
                                                        "BITRANGEINTARRAY",
                                                        KEY,
                                                        first,
                                                        -1,
                                                        "BIT",
                                                        "LIMIT",
                                                        10);
                                    }
                                })
                        .withStepCount(STEP_COUNT),
                new Workload(
                                format.formatted("bitop"),
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                "BITOP",
                                                List.of("AND", "OR", "XOR", "DIFF")
                                                        .get(sampler.getStepIndex() % 4),
                                                "result",
                                                KEY,
                                                OTHER_KEY))
                        .withStepCount(BITOP_STEP_COUNT)
                        .withConnectionCount(2));
    }

    /** Returns a random offset in the {@code index}th interval of {@code stride} bits. */
    private static long getOffset(int index, int stride, long seed) {
        return (long) index * stride + new SplittableRandom(seed + index).nextInt(stride);
    }
}
