package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;

import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.data.SketchType;
import java.util.List;
import java.util.stream.Stream;

/**
 * Workloads on the probabilistic types: many small values, and one large one. Steps are replayed,
 * so Bloom filters are deleted in each pass, and each cuckoo addition has its deletion.
 */
final class ProbabilisticWorkloads {
    private static final int STEP_COUNT = 500_000;
    private static final int SMALL_CAPACITY = 100;
    private static final int SMALL_ITEM_COUNT = 50;

    /**
     * The dimensions of a dataset. {@code itemCount} items of each value are there from the start.
     */
    private record Shape(String name, int keyCount, int capacity, int itemCount) {}

    private ProbabilisticWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        List<Shape> shapes =
                List.of(
                        new Shape(
                                "small",
                                scale.applyTo(STEP_COUNT / SMALL_ITEM_COUNT),
                                SMALL_CAPACITY,
                                SMALL_ITEM_COUNT),
                        new Shape(
                                "large", 1, scale.applyTo(30_000_000), scale.applyTo(STEP_COUNT)));
        return Stream.of(SketchType.values())
                .flatMap(type -> shapes.stream().flatMap(shape -> createAll(type, shape)))
                .toList();
    }

    private static Stream<Workload> createAll(SketchType type, Shape shape) {
        var dataset =
                new Dataset(
                        shape.keyCount,
                        type.createKeyGenerator(shape.capacity, shape.itemCount),
                        SketchType.PEER_MODULE_FLAG);
        String format = "probabilistic/" + type.getLabel() + "-%s-" + shape.name;
        return Stream.of(
                        new Workload(
                                format.formatted("query"),
                                dataset,
                                (out, sampler) -> renderQuery(out, sampler, type, shape)),
                        new Workload(
                                format.formatted("add"),
                                dataset,
                                (out, sampler) -> renderAddition(out, sampler, type, shape)))
                .map(workload ->
                        workload.withStepCount(shape.keyCount * shape.itemCount)
                                .withExpectedReplies(Workload.ExpectedReplies.ANY));
    }

    /** Half of the items are present. */
    private static void renderQuery(
            RequestBuffer out, IndexSampler sampler, SketchType type, Shape shape) {
        String key = formatKey(sampler.nextUniform(shape.keyCount));
        String item = type.formatItem(sampler.nextUniform(2 * shape.itemCount));
        switch (type) {
            case BF, CF -> out.add(type + ".EXISTS", key, item);
            case CMS, TOPK -> out.add(type + ".QUERY", key, item);
            case TDIGEST -> out.add("TDIGEST.QUANTILE", key, sampler.nextUniform(1_000) / 1000.0);
        }
    }

    private static void renderAddition(
            RequestBuffer out, IndexSampler sampler, SketchType type, Shape shape) {
        int step = sampler.getStepIndex();
        String key = formatKey(sampler.nextUniform(shape.keyCount));
        String item = type.formatItem(step);
        switch (type) {
            case BF -> {
                boolean isLarge = shape.capacity != SMALL_CAPACITY;
                if (isLarge ? step == 0 : step % SMALL_ITEM_COUNT == 0) {
                    out.add("DEL", isLarge ? key : formatKey(step / SMALL_ITEM_COUNT));
                } else if (isLarge && step == 1) {
                    type.renderValue(out, key, shape.capacity, 0);
                } else {
                    out.add("BF.ADD", key, item);
                }
            }
            case CF -> out.add("CF.ADD", key, item).add("CF.DEL", key, item);
            case CMS -> out.add("CMS.INCRBY", key, item, 1);
            case TOPK ->
                    out.add(
                            "TOPK.ADD",
                            key,
                            type.formatItem(sampler.nextZipf(2 * shape.itemCount)));
            case TDIGEST -> out.add("TDIGEST.ADD", key, item);
        }
    }
}
