package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;

import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.JsonData;
import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Reads and writes by path, in many documents of 200 bytes and 4 KB, and in one of 10 MB. */
final class JsonWorkloads {
    private static final int STEP_COUNT = 400_000;
    private static final int MEDIUM_USER_COUNT = 20;

    private JsonWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        int smallCount = scale.applyTo(200_000);
        int mediumCount = scale.applyTo(10_000);
        int userCount = scale.applyTo(50_000);
        return Stream.of(
                        createAll("200b", smallCount, JsonData::generateUser, _ -> "$"),
                        createAll(
                                "4kb",
                                mediumCount,
                                _ -> JsonData.generateUserArray(MEDIUM_USER_COUNT),
                                sampler ->
                                        "$.users[" + sampler.nextUniform(MEDIUM_USER_COUNT) + "]"),
                        createAll(
                                "10mb-array",
                                1,
                                _ -> JsonData.generateUserArray(userCount),
                                sampler -> "$.users[" + sampler.nextUniform(userCount) + "]"),
                        createAll(
                                "10mb-object",
                                1,
                                _ -> JsonData.generateUserObject(userCount),
                                sampler -> "$.user" + sampler.nextUniform(userCount)))
                .flatMap(List::stream)
                .toList();
    }

    /** {@code recordPath} chooses one record of a document. */
    private static List<Workload> createAll(
            String size,
            int keyCount,
            IntFunction<String> document,
            Function<IndexSampler, String> recordPath) {
        var dataset =
                new Dataset(keyCount, JsonData.createGenerator(document), JsonData.MODULE_FLAG);
        return Stream.of(
                        new Workload(
                                "json/get-field-" + size,
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                "JSON.GET",
                                                formatKey(sampler.nextUniform(keyCount)),
                                                recordPath.apply(sampler) + ".address.city")),
                        new Workload(
                                "json/set-field-" + size,
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                "JSON.SET",
                                                formatKey(sampler.nextUniform(keyCount)),
                                                recordPath.apply(sampler) + ".address.city",
                                                '"'
                                                        + JsonData.generateName(
                                                                sampler.getStepIndex())
                                                        + '"')),
                        new Workload(
                                "json/get-record-" + size,
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                "JSON.GET",
                                                formatKey(sampler.nextUniform(keyCount)),
                                                recordPath.apply(sampler))),
                        new Workload(
                                "json/set-record-" + size,
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                "JSON.SET",
                                                formatKey(sampler.nextUniform(keyCount)),
                                                recordPath.apply(sampler),
                                                JsonData.generateUser(sampler.getStepIndex()))))
                .map(workload -> workload.withStepCount(STEP_COUNT))
                .toList();
    }
}
