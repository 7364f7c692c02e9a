package dev.aerie.bench.workload;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.server.ServerProcess;
import java.util.List;

/** Workloads for server features: transactions, TLS, eviction, pub/sub and the AOF. */
final class ServerWorkloads {
    private static final int EVICTION_KEY_COUNT = 1_000_000;
    private static final int EVICTION_VALUE_BYTES = 100;

    private ServerWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        int keyCount = scale.applyTo(StringWorkloads.KEY_COUNT);
        var strings = new Dataset(keyCount, DataGenerator.forStrings(DataGenerator.VALUE_BYTES));
        var stringsOverTls = new Dataset(keyCount, strings.generator(), ServerProcess.TLS_FLAG);
        return List.of(
                createTransactionWorkload(strings),
                new Workload("server/info", strings, (out, _) -> out.add("INFO"))
                        .withStepCount(1024)
                        .withDepth(1),
                createPublishWorkload(strings, 1),
                createPublishWorkload(strings, 100),
                new Workload("tls/get-1", stringsOverTls, StringWorkloads.createGetStep(keyCount))
                        .withDepth(1),
                new Workload("tls/get-16", stringsOverTls, StringWorkloads.createGetStep(keyCount)),
                new Workload(
                        "tls/set-16",
                        stringsOverTls,
                        StringWorkloads.createSetStep(keyCount, DataGenerator.VALUE_BYTES)),
                createEvictionWorkload(),
                createDefaultPersistenceWorkload(strings),
                createAofWorkload(strings, "everysec"),
                createAofWorkload(strings, "always"));
    }

    private static Workload createTransactionWorkload(Dataset strings) {
        return new Workload(
                "server/multi-exec",
                strings,
                (out, sampler) -> {
                    out.add("MULTI");
                    StringWorkloads.createSetStep(strings.itemCount(), DataGenerator.VALUE_BYTES)
                            .render(out, sampler);
                    StringWorkloads.createGetStep(strings.itemCount()).render(out, sampler);
                    out.add("EXEC");
                });
    }

    private static Workload createPublishWorkload(Dataset dataset, int subscriberCount) {
        return new Workload(
                        "server/publish-" + subscriberCount,
                        dataset,
                        (out, _) -> out.add("PUBLISH", PubSubChannel.NAME, PubSubChannel.MESSAGE))
                .withStepCount(1024)
                .withSubscriberCount(subscriberCount)
                .withExpectedReplies(Workload.ExpectedReplies.NONZERO);
    }

    /**
     * At most a quarter of the keys fit in maxmemory, so each is evicted before it is written
     * again.
     */
    private static Workload createEvictionWorkload() {
        var dataset =
                new Dataset(
                        EVICTION_KEY_COUNT / 3,
                        DataGenerator.forStrings(EVICTION_VALUE_BYTES),
                        "--maxmemory",
                        "32mb",
                        "--maxmemory-policy",
                        "allkeys-lru");
        return new Workload(
                        "server/set-evicting",
                        dataset,
                        StringWorkloads.createSetStep(EVICTION_KEY_COUNT, EVICTION_VALUE_BYTES))
                .withStepCount(EVICTION_KEY_COUNT);
    }

    /**
     * SET with the default save points, and so with Aerie's crash journal. Only rounds of several
     * seconds include its saves.
     */
    private static Workload createDefaultPersistenceWorkload(Dataset strings) {
        return new Workload(
                "persistence/default",
                new Dataset(
                        strings.itemCount(),
                        strings.generator(),
                        "--save",
                        "3600 1 300 100 60 10000"),
                StringWorkloads.createSetStep(strings.itemCount(), DataGenerator.VALUE_BYTES));
    }

    /** Automatic AOF rewrites are disabled, since they would affect only some rounds. */
    private static Workload createAofWorkload(Dataset strings, String fsyncPolicy) {
        var dataset =
                new Dataset(
                        strings.itemCount(),
                        strings.generator(),
                        "--appendonly",
                        "yes",
                        "--appendfsync",
                        fsyncPolicy,
                        "--auto-aof-rewrite-percentage",
                        "0");
        return new Workload(
                "persistence/aof-" + fsyncPolicy,
                dataset,
                StringWorkloads.createSetStep(strings.itemCount(), DataGenerator.VALUE_BYTES));
    }
}
