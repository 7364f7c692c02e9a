package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.MemberData;
import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.stream.Stream;

/**
 * Set member expiration, template hashes and compressed lists, each at two sizes a factor of 10
 * apart. The number in a name is the element count of one value.
 */
final class MemberWorkloads {
    private static final String LARGE_KEY = "large";
    private static final int STEP_COUNT = 200_000;

    /** The number of elements in all values of a dataset. */
    private final int elementCount;

    private MemberWorkloads(Scale scale) {
        elementCount = scale.applyTo(1_000_000);
    }

    static List<Workload> createAll(Scale scale) {
        var workloads = new MemberWorkloads(scale);
        return Stream.of(
                        workloads.createSetWorkloads(10),
                        workloads.createSetWorkloads(100),
                        workloads.createSetWorkloads(10_000),
                        workloads.createSetWorkloads(100_000),
                        workloads.createHashWorkloads(10),
                        workloads.createHashWorkloads(100),
                        createListWorkloads(10_000),
                        createListWorkloads(100_000))
                .flatMap(List::stream)
                .toList();
    }

    private List<Workload> createSetWorkloads(int memberCount) {
        int keyCount = Math.max(elementCount / memberCount, 1);
        var dataset = new Dataset(keyCount, MemberData.createExpiringSets(memberCount));
        String suffix = "-" + memberCount;
        return List.of(
                createWorkload(
                        "set-ttl/saddex" + suffix,
                        dataset,
                        (out, sampler) ->
                                out.add(
                                        "SADDEX",
                                        formatKey(sampler.nextUniform(keyCount)),
                                        "EX",
                                        MemberData.TTL_SECONDS,
                                        "MEMBERS",
                                        1,
                                        formatMember(sampler.nextUniform(memberCount)))),
                createWorkload(
                        "set-ttl/sexpire" + suffix,
                        dataset,
                        (out, sampler) ->
                                out.add(
                                        "SEXPIRE",
                                        formatKey(sampler.nextUniform(keyCount)),
                                        MemberData.TTL_SECONDS,
                                        "MEMBERS",
                                        1,
                                        formatMember(sampler.nextUniform(memberCount)))),
                createWorkload(
                        "set-ttl/sttl" + suffix,
                        dataset,
                        (out, sampler) ->
                                out.add(
                                        "STTL",
                                        formatKey(sampler.nextUniform(keyCount)),
                                        "MEMBERS",
                                        1,
                                        formatMember(sampler.nextUniform(memberCount)))));
    }

    private List<Workload> createHashWorkloads(int fieldCount) {
        int keyCount = Math.max(elementCount / fieldCount, 1);
        var dataset = new Dataset(keyCount, MemberData.createTemplateHashes(fieldCount));
        String suffix = "-" + fieldCount;
        return List.of(
                createWorkload(
                                "templates/himport" + suffix,
                                dataset,
                                (out, sampler) ->
                                        MemberData.renderImport(
                                                out, sampler.nextUniform(keyCount), fieldCount))
                        .withStepCount(Math.max(keyCount, 16)),
                createWorkload(
                        "templates/hset-hget" + suffix,
                        dataset,
                        (out, sampler) -> {
                            out.add(
                                    "HSET",
                                    formatKey(sampler.nextUniform(keyCount)),
                                    formatMember(sampler.nextUniform(fieldCount)),
                                    generateValue(
                                            sampler.getStepIndex(), CollectionType.ELEMENT_BYTES));
                            out.add(
                                    "HGET",
                                    formatKey(sampler.nextUniform(keyCount)),
                                    formatMember(sampler.nextUniform(fieldCount)));
                        }),
                createWorkload(
                        "templates/hgetall" + suffix,
                        dataset,
                        (out, sampler) ->
                                out.add("HGETALL", formatKey(sampler.nextUniform(keyCount)))));
    }

    private static List<Workload> createListWorkloads(int length) {
        var dataset =
                new Dataset(
                        length,
                        CollectionType.LIST.createElementGenerator(LARGE_KEY),
                        MemberData.LIST_COMPRESSION_FLAGS);
        return List.of(
                createWorkload(
                        "compressed-lists/queue-" + length,
                        dataset,
                        (out, sampler) ->
                                out.add("RPUSH", LARGE_KEY, formatMember(sampler.getStepIndex()))
                                        .add("LPOP", LARGE_KEY)),
                createWorkload(
                        "compressed-lists/lindex-" + length,
                        dataset,
                        (out, sampler) ->
                                out.add("LINDEX", LARGE_KEY, sampler.nextUniform(length))));
    }

    private static Workload createWorkload(
            String name, Dataset dataset, RenderedWorkload.StepRenderer stepRenderer) {
        return new Workload(name, dataset, stepRenderer).withStepCount(STEP_COUNT);
    }
}
