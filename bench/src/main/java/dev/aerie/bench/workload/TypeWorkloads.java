package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.DataStrings;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Workloads for each data type, on many small values and on one large value. A step that adds an
 * element also removes one, so the dataset's size is the same in every round.
 */
final class TypeWorkloads {
    private static final String LARGE_KEY = "large";
    private static final int SMALL_ELEMENTS = 10;
    private static final int RANGE_ELEMENTS = 10;

    /**
     * The step count of multi-command steps, which keeps their request buffers comparable in size.
     */
    private static final int MULTI_COMMAND_STEP_COUNT = 500_000;

    private final Scale scale;
    private final int smallKeyCount;
    private final int largeElementCount;

    TypeWorkloads(Scale scale) {
        this.scale = scale;
        smallKeyCount = scale.applyTo(100_000);
        largeElementCount = scale.applyTo(1_000_000);
    }

    List<Workload> createAll() {
        return Stream.of(
                        createHashWorkloads(),
                        createListWorkloads(),
                        createSetWorkloads(),
                        createSortedSetWorkloads(),
                        createStreamWorkloads(),
                        createBitmapWorkloads(),
                        createHyperLogLogWorkloads(),
                        createGeoWorkloads())
                .flatMap(List::stream)
                .toList();
    }

    private List<Workload> createHashWorkloads() {
        Dataset small = createSmallDataset(CollectionType.HASH);
        return List.of(
                createMultiCommand(
                        "hash-small",
                        small,
                        (out, sampler) -> {
                            out.add(
                                    "HSET",
                                    sampleSmallKey(sampler),
                                    sampleSmallMember(sampler),
                                    generateElement(sampler));
                            out.add("HGET", sampleSmallKey(sampler), sampleSmallMember(sampler));
                        }),
                createSingleCommand(
                        "hash-small-getall",
                        small,
                        (out, sampler) -> out.add("HGETALL", sampleSmallKey(sampler))),
                createMultiCommand(
                        "hash-large",
                        createLargeDataset(CollectionType.HASH),
                        (out, sampler) -> {
                            out.add(
                                    "HSET",
                                    LARGE_KEY,
                                    sampleLargeMember(sampler),
                                    generateElement(sampler));
                            out.add("HGET", LARGE_KEY, sampleLargeMember(sampler));
                        }));
    }

    private List<Workload> createListWorkloads() {
        Dataset large = createLargeDataset(CollectionType.LIST);
        return List.of(
                createMultiCommand(
                        "list-small",
                        createSmallDataset(CollectionType.LIST),
                        (out, sampler) -> renderPushAndPop(out, sampleSmallKey(sampler), sampler)),
                createMultiCommand(
                        "list-large",
                        large,
                        (out, sampler) -> renderPushAndPop(out, LARGE_KEY, sampler)),
                createSingleCommand(
                                "list-large-range",
                                large,
                                (out, _) -> out.add("LRANGE", LARGE_KEY, 0, 99))
                        .withStepCount(1024));
    }

    private List<Workload> createSetWorkloads() {
        return List.of(
                createMultiCommand(
                                "set-small",
                                createSmallDataset(CollectionType.SET),
                                (out, sampler) -> {
                                    renderAddAndRemove(out, sampleSmallKey(sampler), sampler);
                                    out.add(
                                            "SISMEMBER",
                                            sampleSmallKey(sampler),
                                            sampleSmallMember(sampler));
                                    out.add(
                                            "SISMEMBER",
                                            sampleSmallKey(sampler),
                                            sampleSmallMember(sampler));
                                })
                        .withExpectedReplies(Workload.ExpectedReplies.NONZERO),
                createMultiCommand(
                                "set-large",
                                createLargeDataset(CollectionType.SET),
                                (out, sampler) -> {
                                    renderAddAndRemove(out, LARGE_KEY, sampler);
                                    out.add("SISMEMBER", LARGE_KEY, sampleLargeMember(sampler));
                                    out.add("SISMEMBER", LARGE_KEY, sampleLargeMember(sampler));
                                })
                        .withExpectedReplies(Workload.ExpectedReplies.NONZERO),
                createIntersectionWorkload("set-inter-small", 40, DataStrings::formatMember),
                createIntersectionWorkload("set-inter-integers", 200, Integer::toString),
                createIntersectionWorkload("set-inter-large", 600, DataStrings::formatMember));
    }

    /** SINTER of two sets that have about a fifth of their members in common. */
    private Workload createIntersectionWorkload(
            String name, int nominalSize, IntFunction<String> formatter) {
        int keyCount = scale.applyTo(1_000_000 / nominalSize);
        var dataset =
                new Dataset(
                        keyCount,
                        DataGenerator.perItem((out, i) ->
                                out.add(
                                        Stream.concat(
                                                        Stream.of("SADD", formatKey(i)),
                                                        new SplittableRandom(i)
                                                                .ints(
                                                                        nominalSize,
                                                                        0,
                                                                        5 * nominalSize)
                                                                .mapToObj(formatter))
                                                .toArray())));
        return createSingleCommand(
                        name,
                        dataset,
                        (out, sampler) ->
                                out.add(
                                        "SINTER",
                                        formatKey(sampler.nextShuffled(keyCount)),
                                        formatKey(sampler.nextUniform(keyCount))))
                .withStepCount(100_000)
                .withDepth(4)
                .withExpectedReplies(Workload.ExpectedReplies.ANY);
    }

    private List<Workload> createSortedSetWorkloads() {
        Dataset large = createLargeDataset(CollectionType.ZSET);
        int scoreLimit = CollectionType.SCORE_LIMIT;
        return List.of(
                createMultiCommand(
                        "zset-small",
                        createSmallDataset(CollectionType.ZSET),
                        (out, sampler) -> {
                            int element = sampler.getRecurring(smallKeyCount * SMALL_ELEMENTS);
                            out.add(
                                    "ZADD",
                                    formatKey(element % smallKeyCount),
                                    sampler.nextUniform(scoreLimit),
                                    formatMember(element / smallKeyCount));
                            out.add("ZSCORE", sampleSmallKey(sampler), sampleSmallMember(sampler));
                        }),
                createSingleCommand(
                        "zset-large-add",
                        large,
                        (out, sampler) ->
                                out.add(
                                        "ZADD",
                                        LARGE_KEY,
                                        sampler.nextUniform(scoreLimit),
                                        formatMember(sampler.getRecurring(largeElementCount)))),
                createSingleCommand(
                        "zset-large-rank",
                        large,
                        (out, sampler) -> out.add("ZRANK", LARGE_KEY, sampleLargeMember(sampler))),
                createSingleCommand(
                        "zset-large-range",
                        large,
                        (out, sampler) -> {
                            int rank = sampler.nextShuffled(largeElementCount);
                            out.add("ZRANGE", LARGE_KEY, rank, rank + RANGE_ELEMENTS - 1);
                        }),
                createSingleCommand(
                                "zset-large-byscore",
                                large,
                                (out, sampler) ->
                                        out.add(
                                                "ZRANGE",
                                                LARGE_KEY,
                                                sampler.nextUniform(scoreLimit / 10 * 9),
                                                "+inf",
                                                "BYSCORE",
                                                "LIMIT",
                                                0,
                                                RANGE_ELEMENTS))
                        .withStepCount(MULTI_COMMAND_STEP_COUNT),
                // It replaces the members that the other workloads name, so it has a dataset of its
                // own.
                createMultiCommand(
                                "zset-large-queue",
                                createLargeDataset(CollectionType.ZSET),
                                (out, sampler) -> {
                                    out.add(
                                            "ZADD",
                                            LARGE_KEY,
                                            sampler.nextUniform(scoreLimit),
                                            formatMember(
                                                    largeElementCount + sampler.getStepIndex()));
                                    out.add("ZPOPMIN", LARGE_KEY);
                                })
                        .withStepCount(4 * largeElementCount)
                        .withExpectedReplies(Workload.ExpectedReplies.ANY));
    }

    private List<Workload> createStreamWorkloads() {
        // Trimmed entries remain in their node as tombstones. With few streams, the tombstone count
        // reaches a steady state during warm-up.
        int keyCount = scale.applyTo(2000);
        var small = new Dataset(keyCount, CollectionType.STREAM.createKeyGenerator(SMALL_ELEMENTS));
        Dataset large = createLargeDataset(CollectionType.STREAM);
        return List.of(
                createMultiCommand(
                                "stream-small",
                                small,
                                (out, sampler) -> {
                                    out.add(
                                            "XADD",
                                            formatKey(sampler.nextShuffled(keyCount)),
                                            "MAXLEN",
                                            SMALL_ELEMENTS,
                                            "*",
                                            "field",
                                            generateElement(sampler));
                                    out.add(
                                            "XREVRANGE",
                                            formatKey(sampler.nextShuffled(keyCount)),
                                            "+",
                                            "-",
                                            "COUNT",
                                            2);
                                })
                        .withStepCount(keyCount * 10),
                // Must precede stream-large-add, which trims the entries with known IDs.
                createSingleCommand(
                        "stream-large-range",
                        large,
                        (out, sampler) ->
                                out.add(
                                        "XRANGE",
                                        LARGE_KEY,
                                        sampler.nextShuffled(largeElementCount),
                                        "+",
                                        "COUNT",
                                        RANGE_ELEMENTS)),
                createSingleCommand(
                                "stream-large-add",
                                large,
                                (out, sampler) ->
                                        out.add(
                                                "XADD",
                                                LARGE_KEY,
                                                "MAXLEN",
                                                "~",
                                                largeElementCount,
                                                "*",
                                                "field",
                                                generateElement(sampler)))
                        .withStepCount(1024));
    }

    private List<Workload> createBitmapWorkloads() {
        int smallBytes = 128;
        int blockBytes = 1024;
        int blockCount = scale.applyTo(16 * 1024);
        int bitCount = Math.multiplyExact(blockCount, blockBytes * Byte.SIZE);
        var large =
                new Dataset(
                        blockCount,
                        DataGenerator.perItem((out, i) ->
                                out.add("APPEND", LARGE_KEY, generateValue(i, blockBytes))));
        return List.of(
                createMultiCommand(
                        "bitmap-small",
                        new Dataset(smallKeyCount, DataGenerator.forStrings(smallBytes)),
                        (out, sampler) -> {
                            out.add(
                                    "SETBIT",
                                    sampleSmallKey(sampler),
                                    sampler.nextUniform(smallBytes * Byte.SIZE),
                                    sampler.nextUniform(2));
                            out.add("BITCOUNT", sampleSmallKey(sampler));
                        }),
                createMultiCommand(
                                "bitmap-large",
                                large,
                                (out, sampler) -> {
                                    int start = sampler.nextUniform(blockCount) * blockBytes;
                                    out.add(
                                            "SETBIT",
                                            LARGE_KEY,
                                            sampler.nextUniform(bitCount),
                                            sampler.nextUniform(2));
                                    out.add("GETBIT", LARGE_KEY, sampler.nextUniform(bitCount));
                                    out.add("GETBIT", LARGE_KEY, sampler.nextUniform(bitCount));
                                    out.add("BITCOUNT", LARGE_KEY, start, start + blockBytes - 1);
                                })
                        .withStepCount(MULTI_COMMAND_STEP_COUNT / 2));
    }

    private List<Workload> createHyperLogLogWorkloads() {
        return List.of(
                createHyperLogLogWorkload("hll-small", scale.applyTo(10_000), 50),
                createHyperLogLogWorkload("hll-large", scale.applyTo(200), 4000));
    }

    /**
     * PFADD uses existing elements only, so that a sparse HyperLogLog is not converted to dense.
     */
    private static Workload createHyperLogLogWorkload(String name, int keyCount, int elementCount) {
        var dataset =
                new Dataset(
                        keyCount,
                        DataGenerator.perItem((out, i) ->
                                out.add(
                                        Stream.concat(
                                                        Stream.of("PFADD", formatKey(i)),
                                                        IntStream.range(0, elementCount)
                                                                .mapToObj(
                                                                        DataStrings::formatMember))
                                                .toArray())));
        return createMultiCommand(
                name,
                dataset,
                (out, sampler) -> {
                    out.add(
                            "PFADD",
                            formatKey(sampler.nextShuffled(keyCount)),
                            formatMember(sampler.nextUniform(elementCount)));
                    out.add("PFCOUNT", formatKey(sampler.nextShuffled(keyCount)));
                });
    }

    private List<Workload> createGeoWorkloads() {
        int keyCount = scale.applyTo(20_000);
        var small =
                new Dataset(
                        keyCount * SMALL_ELEMENTS,
                        DataGenerator.perItem((out, i) ->
                                renderGeoAdd(out, formatKey(i % keyCount), i / keyCount, i)));
        int pointCount = scale.applyTo(250_000);
        var large =
                new Dataset(
                        pointCount,
                        DataGenerator.perItem((out, i) -> renderGeoAdd(out, LARGE_KEY, i, i)));
        return List.of(
                createMultiCommand(
                                "geo-small",
                                small,
                                (out, sampler) -> {
                                    int element = sampler.getRecurring(small.itemCount());
                                    renderGeoAdd(
                                            out,
                                            formatKey(element % keyCount),
                                            element / keyCount,
                                            small.itemCount() + sampler.getStepIndex());
                                    out.add(
                                            "GEODIST",
                                            formatKey(sampler.nextShuffled(keyCount)),
                                            sampleSmallMember(sampler),
                                            sampleSmallMember(sampler));
                                })
                        .withStepCount(MULTI_COMMAND_STEP_COUNT / 2),
                createMultiCommand(
                                "geo-large",
                                large,
                                (out, sampler) -> {
                                    renderGeoAdd(
                                            out,
                                            LARGE_KEY,
                                            sampler.getRecurring(pointCount),
                                            pointCount + sampler.getStepIndex());
                                    // About eight points lie within this radius.
                                    out.add(
                                            "GEOSEARCH",
                                            LARGE_KEY,
                                            "FROMMEMBER",
                                            formatMember(sampler.nextShuffled(pointCount)),
                                            "BYRADIUS",
                                            3,
                                            "km",
                                            "ASC");
                                })
                        .withStepCount(MULTI_COMMAND_STEP_COUNT / 2));
    }

    /** Renders a GEOADD of {@code member} at a random position in a 10 by 10 degree area. */
    private static void renderGeoAdd(RequestBuffer out, String key, int member, int seed) {
        var random = new SplittableRandom(seed);
        out.add(
                "GEOADD",
                key,
                (float) random.nextDouble(1, 11),
                (float) random.nextDouble(40, 50),
                formatMember(member));
    }

    private static void renderPushAndPop(RequestBuffer out, String key, IndexSampler sampler) {
        out.add("RPUSH", key, generateElement(sampler)).add("LPOP", key);
    }

    private void renderAddAndRemove(RequestBuffer out, String key, IndexSampler sampler) {
        String newMember =
                formatMember(largeElementCount + SMALL_ELEMENTS + sampler.getStepIndex());
        out.add("SADD", key, newMember).add("SREM", key, newMember);
    }

    private static Workload createSingleCommand(
            String name, Dataset dataset, RenderedWorkload.StepRenderer step) {
        return new Workload("types/" + name, dataset, step);
    }

    private static Workload createMultiCommand(
            String name, Dataset dataset, RenderedWorkload.StepRenderer step) {
        return createSingleCommand(name, dataset, step).withStepCount(MULTI_COMMAND_STEP_COUNT);
    }

    private Dataset createSmallDataset(CollectionType type) {
        return new Dataset(smallKeyCount, type.createKeyGenerator(SMALL_ELEMENTS));
    }

    private Dataset createLargeDataset(CollectionType type) {
        return new Dataset(largeElementCount, type.createElementGenerator(LARGE_KEY));
    }

    private String sampleSmallKey(IndexSampler sampler) {
        return formatKey(sampler.nextUniform(smallKeyCount));
    }

    private static String sampleSmallMember(IndexSampler sampler) {
        return formatMember(sampler.nextUniform(SMALL_ELEMENTS));
    }

    private String sampleLargeMember(IndexSampler sampler) {
        return formatMember(sampler.nextUniform(largeElementCount));
    }

    private static String generateElement(IndexSampler sampler) {
        return generateValue(sampler.getStepIndex(), CollectionType.ELEMENT_BYTES);
    }
}
