package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** String commands on 1M keys of 16 bytes, with values of 32 bytes unless the name gives a size. */
public final class StringWorkloads {
    public static final int KEY_COUNT = 1_000_000;

    private static final int MGET_KEY_COUNT = 10;

    private StringWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        int keyCount = scale.applyTo(KEY_COUNT);
        var strings = new Dataset(keyCount, DataGenerator.forStrings(DataGenerator.VALUE_BYTES));
        var counters =
                new Dataset(
                        keyCount,
                        DataGenerator.perItem((out, i) -> out.add("SET", formatKey(i), 1_000_000)));
        var stringsWithTtl = new Dataset(keyCount, DataGenerator.forStringsWithTtl());

        var workloads = new ArrayList<Workload>();
        for (int depth : new int[] {1, 16, 64}) {
            workloads.add(
                    new Workload("strings/get-" + depth, strings, createGetStep(keyCount))
                            .withDepth(depth));
            workloads.add(
                    new Workload(
                                    "strings/set-" + depth,
                                    strings,
                                    createSetStep(keyCount, DataGenerator.VALUE_BYTES))
                            .withDepth(depth));
        }
        workloads.add(
                new Workload(
                                "strings/get-miss",
                                strings,
                                (out, sampler) ->
                                        out.add(
                                                "GET",
                                                formatKey(
                                                        keyCount + sampler.nextShuffled(keyCount))))
                        .withExpectedReplies(Workload.ExpectedReplies.MISSES));
        workloads.add(
                new Workload("strings/mget", strings, createMgetStep(keyCount))
                        .withStepCount(Math.ceilDiv(keyCount, 2)));
        workloads.add(
                new Workload(
                        "strings/get-zipf",
                        strings,
                        (out, sampler) -> out.add("GET", formatKey(sampler.nextZipf(keyCount)))));
        workloads.add(
                new Workload(
                        "strings/set-zipf",
                        strings,
                        (out, sampler) ->
                                out.add(
                                        "SET",
                                        formatKey(sampler.nextZipf(keyCount)),
                                        generateValue(
                                                sampler.getStepIndex(),
                                                DataGenerator.VALUE_BYTES))));
        workloads.add(createConnectionsWorkload(strings, 1, 1));
        workloads.add(createConnectionsWorkload(strings, 1, 16));
        workloads.add(createConnectionsWorkload(strings, 500, 16));
        workloads.add(createConnectionsWorkload(strings, 5000, 1));
        workloads.add(createConnectionsWorkload(strings, 5000, 16));
        workloads.add(
                new Workload(
                        "strings/incr",
                        counters,
                        (out, sampler) ->
                                out.add("INCR", formatKey(sampler.nextShuffled(keyCount)))));
        workloads.add(new Workload("strings/get-ex", stringsWithTtl, createGetStep(keyCount)));
        workloads.add(
                new Workload(
                        "strings/set-ex", stringsWithTtl, createOverwriteStep(stringsWithTtl)));
        workloads.add(createChurnWorkload(Math.ceilDiv(keyCount, 2)));
        workloads.addAll(createValueSizeWorkloads("8b", Math.ceilDiv(keyCount, 2), 8, 16));
        workloads.addAll(createValueSizeWorkloads("256b", scale.applyTo(250_000), 256, 16));
        workloads.addAll(createValueSizeWorkloads("4kb", scale.applyTo(50_000), 4096, 16));
        workloads.addAll(createValueSizeWorkloads("64kb", scale.applyTo(3000), 1 << 16, 1));
        workloads.addAll(createValueSizeWorkloads("1mb", scale.applyTo(200), 1 << 20, 1));
        return workloads;
    }

    /** Returns GET and SET at pipeline depths 1 and 16. */
    public static List<Workload> createGetAndSet(Scale scale) {
        return createAll(scale).stream()
                .filter(workload -> workload.name().matches("strings/(get|set)-(1|16)"))
                .toList();
    }

    static RenderedWorkload.StepRenderer createGetStep(int keyCount) {
        return (out, sampler) -> out.add("GET", formatKey(sampler.nextShuffled(keyCount)));
    }

    public static RenderedWorkload.StepRenderer createSetStep(int keyCount, int valueBytes) {
        return (out, sampler) ->
                out.add(
                        "SET",
                        formatKey(sampler.nextShuffled(keyCount)),
                        generateValue(sampler.getStepIndex(), valueBytes));
    }

    private static RenderedWorkload.StepRenderer createMgetStep(int keyCount) {
        return (out, sampler) -> {
            var arguments = new Object[1 + MGET_KEY_COUNT];
            Arrays.setAll(
                    arguments, i -> i == 0 ? "MGET" : formatKey(sampler.nextUniform(keyCount)));
            out.add(arguments);
        };
    }

    private static Workload createConnectionsWorkload(
            Dataset strings, int connectionCount, int depth) {
        return new Workload(
                        "connections/%d-get-%d".formatted(connectionCount, depth),
                        strings,
                        createGetStep(strings.itemCount()))
                .withConnectionCount(connectionCount)
                .withDepth(depth);
    }

    /** Each step creates a key, with a value of 16 to 127 bytes, and deletes the oldest. */
    private static Workload createChurnWorkload(int keyCount) {
        DataGenerator.ItemRenderer create =
                (out, index) ->
                        out.add(
                                "SET",
                                formatKey(index),
                                generateValue(index, 16 + index * 37 % 112));
        return new Workload(
                        "strings/churn",
                        new Dataset(keyCount, DataGenerator.perItem(create)),
                        (out, sampler) -> {
                            create.render(
                                    out, (sampler.getStepIndex() + keyCount) % (2 * keyCount));
                            out.add("DEL", formatKey(sampler.getStepIndex()));
                        })
                .withStepCount(2 * keyCount);
    }

    /** Returns a step that overwrites one item of {@code dataset}. */
    private static RenderedWorkload.StepRenderer createOverwriteStep(Dataset dataset) {
        return (out, sampler) -> {
            int item = sampler.nextShuffled(dataset.itemCount());
            dataset.generator().render(out, item, item + 1);
        };
    }

    private static List<Workload> createValueSizeWorkloads(
            String sizeLabel, int keyCount, int valueBytes, int depth) {
        var dataset = new Dataset(keyCount, DataGenerator.forStrings(valueBytes));
        return List.of(
                new Workload("strings/get-" + sizeLabel, dataset, createGetStep(keyCount))
                        .withStepCount(keyCount)
                        .withDepth(depth),
                new Workload(
                                "strings/set-" + sizeLabel,
                                dataset,
                                createSetStep(keyCount, valueBytes))
                        .withStepCount(keyCount)
                        .withDepth(depth));
    }
}
