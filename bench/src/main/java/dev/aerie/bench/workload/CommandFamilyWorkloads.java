package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.data.StreamGenerators;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The commands and options that Redis added to its older types after 8.0, each at two sizes a
 * factor of 10 apart. They need Redis 8.12 as the peer.
 */
final class CommandFamilyWorkloads {
    private static final int BATCH_ELEMENTS = 10;
    private static final int STEP_COUNT = 200_000;

    /** The step count of workloads whose steps are all equal. */
    private static final int CONSTANT_STEP_COUNT = 1024;

    /** Longer than any run, so that CLAIM takes only NACKed entries. */
    private static final long CLAIM_MILLIS = 86_400_000;

    private CommandFamilyWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        var workloads = new ArrayList<Workload>();
        for (int factor : List.of(1, 10)) {
            String suffix = factor == 1 ? "-small" : "-large";
            int size = scale.applyTo(10_000 * factor);
            Stream.of(
                            List.of(createIncrex(10 * size), createListMove(size)),
                            createSortedSetMoves(size),
                            createSetOperations(100 * factor),
                            createIdempotentAdds(100 * factor),
                            createStreamReads(size))
                    .flatMap(List::stream)
                    .map(unnamed ->
                            new Workload(
                                            "families/" + unnamed.name() + suffix,
                                            unnamed.dataset(),
                                            unnamed.stepRenderer())
                                    .withStepCount(unnamed.stepCount()))
                    .forEach(workloads::add);
        }
        return workloads;
    }

    private static Workload createIncrex(int keyCount) {
        return new Workload(
                "increx",
                new Dataset(
                        keyCount,
                        DataGenerator.perItem(
                                (out, i) -> out.add("SET", formatKey(i), 0, "EX", 90_000))),
                (out, sampler) ->
                        out.add(
                                "INCREX",
                                formatKey(sampler.nextShuffled(keyCount)),
                                "UBOUND",
                                Integer.MAX_VALUE,
                                "EX",
                                90_000,
                                "ENX"));
    }

    private static Workload createListMove(int size) {
        return new Workload(
                        "lmovem",
                        new Dataset(
                                size,
                                DataGenerator.perItem((out, i) ->
                                        out.add("RPUSH", "a", formatMember(i))
                                                .add("RPUSH", "b", formatMember(i)))),
                        (out, _) ->
                                out.add(
                                                "LMOVEM",
                                                "a",
                                                "b",
                                                "LEFT",
                                                "RIGHT",
                                                "COUNT",
                                                BATCH_ELEMENTS,
                                                "BULK")
                                        .add(
                                                "LMOVEM",
                                                "b",
                                                "a",
                                                "LEFT",
                                                "RIGHT",
                                                "COUNT",
                                                BATCH_ELEMENTS,
                                                "BULK"))
                .withStepCount(CONSTANT_STEP_COUNT);
    }

    /**
     * All scores of "a" are below those of "b", so the second command of a step undoes the first.
     */
    private static List<Workload> createSortedSetMoves(int size) {
        var dataset =
                new Dataset(
                        size,
                        DataGenerator.perItem((out, i) ->
                                out.add("ZADD", "a", i, formatMember(i))
                                        .add("ZADD", "b", size + i, formatMember(size + i))));
        return List.of(
                new Workload(
                                "zmove",
                                dataset,
                                (out, _) ->
                                        out.add("ZMOVE", "a", "b", "MIN", "COUNT", BATCH_ELEMENTS)
                                                .add(
                                                        "ZMOVE",
                                                        "b",
                                                        "a",
                                                        "MIN",
                                                        "COUNT",
                                                        BATCH_ELEMENTS))
                        .withStepCount(CONSTANT_STEP_COUNT),
                new Workload(
                                "zmovemember",
                                dataset,
                                (out, sampler) -> {
                                    String member = formatMember(sampler.nextShuffled(size));
                                    out.add("ZMOVEMEMBER", "a", "b", "MEMBERS", 1, member)
                                            .add("ZMOVEMEMBER", "b", "a", "MEMBERS", 1, member);
                                })
                        .withStepCount(STEP_COUNT));
    }

    /** The two operands share half of their members. */
    private static List<Workload> createSetOperations(int size) {
        var dataset =
                new Dataset(
                        size,
                        DataGenerator.perItem((out, i) ->
                                out.add("SADD", "a", formatMember(i))
                                        .add("SADD", "b", formatMember(2 * i))
                                        .add("ZADD", "y", i, formatMember(i))
                                        .add("ZADD", "z", i, formatMember(2 * i))));
        return Stream.of(
                        new Workload(
                                "sunioncard",
                                dataset,
                                (out, _) -> out.add("SUNIONCARD", 2, "a", "b")),
                        new Workload(
                                "sdiffcard",
                                dataset,
                                (out, _) -> out.add("SDIFFCARD", 2, "a", "b")),
                        new Workload(
                                "aggregate-count",
                                dataset,
                                (out, _) ->
                                        out.add(
                                                "ZUNIONSTORE",
                                                "result",
                                                2,
                                                "y",
                                                "z",
                                                "AGGREGATE",
                                                "COUNT")))
                .map(workload -> workload.withStepCount(CONSTANT_STEP_COUNT))
                .toList();
    }

    /** A producer has evicted an idempotent ID before the replay repeats it. */
    private static List<Workload> createIdempotentAdds(int producerCount) {
        var dataset =
                new Dataset(
                        1,
                        DataGenerator.perItem(
                                (out, _) -> out.add("XADD", "stream", "*", "field", "value")));
        return List.of(
                new Workload(
                        "xadd-idmp",
                        dataset,
                        (out, sampler) ->
                                out.add(
                                        "XADD",
                                        "stream",
                                        "IDMP",
                                        formatKey(sampler.nextUniform(producerCount)),
                                        formatMember(sampler.nextUniform(Integer.MAX_VALUE)),
                                        "MAXLEN",
                                        "~",
                                        10_000,
                                        "*",
                                        "field",
                                        "value")),
                new Workload(
                        "xadd-idmpauto",
                        dataset,
                        (out, sampler) ->
                                out.add(
                                        "XADD",
                                        "stream",
                                        "IDMPAUTO",
                                        formatKey(sampler.nextUniform(producerCount)),
                                        "MAXLEN",
                                        "~",
                                        10_000,
                                        "*",
                                        "field",
                                        formatMember(sampler.nextUniform(Integer.MAX_VALUE)))));
    }

    private static List<Workload> createStreamReads(int size) {
        var dataset = new Dataset(size, StreamGenerators.forPendingEntries());
        return Stream.of(
                        new Workload(
                                "xnack-claim",
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                        "XNACK",
                                                        "pending",
                                                        "readers",
                                                        "FAIL",
                                                        "IDS",
                                                        1,
                                                        1 + sampler.nextShuffled(size))
                                                .add(
                                                        "XREADGROUP",
                                                        "GROUP",
                                                        "readers",
                                                        "other",
                                                        "COUNT",
                                                        1,
                                                        "CLAIM",
                                                        CLAIM_MILLIS,
                                                        "STREAMS",
                                                        "pending",
                                                        ">")),
                        new Workload(
                                "xread-limits",
                                dataset,
                                (out, sampler) ->
                                        out.add(
                                                "XREAD",
                                                "MAXCOUNT",
                                                BATCH_ELEMENTS,
                                                "MAXSIZE",
                                                4096,
                                                "STREAMS",
                                                "pending",
                                                sampler.nextShuffled(size))))
                .map(workload -> workload.withStepCount(STEP_COUNT))
                .toList();
    }
}
