package dev.aerie.bench.workload;

import static dev.aerie.bench.data.TimeSeriesData.formatKey;
import static dev.aerie.bench.data.TimeSeriesData.getTimestamp;

import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.data.TimeSeriesData;
import java.util.List;
import java.util.stream.Stream;

/**
 * Workloads on series within one chunk, and on series of many. Steps are replayed, so additions use
 * the server's clock, and go round the series so that nearly all of them append.
 */
final class TimeSeriesWorkloads {
    private static final int STEP_COUNT = 200_000;
    private static final int SHORT_SAMPLE_COUNT = 20;
    private static final int LONG_SAMPLE_COUNT = 1_200;

    private TimeSeriesWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        Dataset small = createDataset(scale.applyTo(50_000), SHORT_SAMPLE_COUNT);
        Dataset large = createDataset(scale.applyTo(5_000), LONG_SAMPLE_COUNT);
        return Stream.of(
                        createRange("range-10-small", small, SHORT_SAMPLE_COUNT, 10),
                        createAddition("add-small", small),
                        createRange("range-100-large", large, LONG_SAMPLE_COUNT, 100),
                        createRange(
                                "range-1000-avg-large",
                                large,
                                LONG_SAMPLE_COUNT,
                                1_000,
                                "AGGREGATION",
                                "avg",
                                60_000),
                        createAddition("add-large", large))
                .map(workload -> workload.withStepCount(scale.applyTo(STEP_COUNT)))
                .toList();
    }

    private static Dataset createDataset(int keyCount, int sampleCount) {
        return new Dataset(
                keyCount, TimeSeriesData.createGenerator(sampleCount), TimeSeriesData.MODULE_FLAG);
    }

    private static Workload createAddition(String name, Dataset dataset) {
        return new Workload(
                "timeseries/" + name,
                dataset,
                (out, sampler) ->
                        out.add(
                                "TS.ADD",
                                formatKey(sampler.nextShuffled(dataset.itemCount())),
                                "*",
                                TimeSeriesData.generateValue(sampler.getStepIndex())));
    }

    private static Workload createRange(
            String name, Dataset dataset, int sampleCount, int length, Object... options) {
        return new Workload(
                "timeseries/" + name,
                dataset,
                (out, sampler) -> {
                    String key = formatKey(sampler.nextUniform(dataset.itemCount()));
                    int first = sampler.nextUniform(sampleCount - length + 1);
                    out.add(
                            Stream.concat(
                                            Stream.of(
                                                    "TS.RANGE",
                                                    key,
                                                    getTimestamp(first),
                                                    getTimestamp(first + length - 1)),
                                            Stream.of(options))
                                    .toArray());
                });
    }
}
