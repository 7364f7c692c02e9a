package dev.aerie.bench.measurement;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.ServerTimeout;
import dev.aerie.bench.common.Sleeper;
import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.DataStrings;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.RedirectingWriter;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import picocli.CommandLine.Command;

/** Measures the duration, stalls and memory overhead of an atomic slot migration. */
@Command(
        name = "migration",
        description =
                "Moves half the slots of 5M keys of 100 bytes, with one key of 10M members, under paced writes. The target runs the same server program, on --load-cpus.")
public final class MigrationCommand extends MeasurementCommand {
    private static final int KEY_COUNT = 5_000_000;
    private static final int VALUE_BYTES = 100;
    private static final int SETS_PER_BATCH = 31;
    private static final String MOVED_SLOTS = "0 8191";

    /** It is in the slot 3300. */
    private static final String LARGE_KEY = "{b}large";

    private static final Duration STATUS_INTERVAL = Duration.ofMillis(10);
    private static final Duration MEMORY_INTERVAL = Duration.ofMillis(250);

    /**
     * The writes run this long before the migration, and after it while the source trims its keys.
     */
    private static final Duration MARGIN = Duration.ofSeconds(1);

    private record Run(CollectionType type, int keyCount, int memberCount, boolean readsMemory) {}

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        List<Measurement> measurements = new ArrayList<>();
        // Reading the PSS takes a lock that can stall the server, so memory has runs of its own.
        for (boolean readsMemory : List.of(false, true)) {
            for (CollectionType type : List.of(CollectionType.ZSET, CollectionType.SET)) {
                var run =
                        new Run(
                                type,
                                scale.applyTo(KEY_COUNT),
                                scale.applyTo(StallsCommand.ITEM_COUNT),
                                readsMemory);
                measurements.add(
                        new Measurement(
                                (readsMemory ? "memory/" : "time/") + type.getLabel(),
                                spec -> measure(spec, run)));
            }
        }
        return measurements;
    }

    private static List<Metric> measure(ServerSpec spec, Run run) throws IOException {
        int busPort = ServerProcess.findFreeAddress().getPort();
        try (ServerProcess source = startNode(spec, busPort)) {
            source.call("CLUSTER MIGRATION CANCEL ALL"); // fails early on a server without it
            source.call("CLUSTER SET-CONFIG-EPOCH 1");
            source.call("CLUSTER ADDSLOTSRANGE 0 16383");
            awaitCluster(source, 1);
            DataGenerator.forStrings(VALUE_BYTES).load(source.getAddress(), 0, run.keyCount);
            run.type
                    .createElementGenerator(LARGE_KEY)
                    .load(source.getAddress(), 0, run.memberCount);
            try (ServerProcess target =
                    startNode(
                            spec.withoutCpuPinning(), ServerProcess.findFreeAddress().getPort())) {
                target.call(
                        "CLUSTER MEET 127.0.0.1 " + source.getAddress().getPort() + " " + busPort);
                awaitCluster(source, 2);
                awaitCluster(target, 2);
                List<Metric> metrics = migrateUnderWrites(source, target, run);
                source.requireKeyCount(run.keyCount + 1 - Integer.parseInt(target.call("DBSIZE")));
                String count =
                        target.call(
                                (run.type == CollectionType.ZSET ? "ZCARD " : "SCARD ")
                                        + LARGE_KEY);
                if (Integer.parseInt(count) < run.memberCount) {
                    throw new BenchException(
                            "the large key has only " + count + " members on the target");
                }
                return metrics;
            }
        }
    }

    private static ServerProcess startNode(ServerSpec spec, int busPort) throws IOException {
        return spec.start(
                "--cluster-enabled",
                "yes",
                "--cluster-port",
                Integer.toString(busPort),
                "--cluster-bus-port-protected-mode",
                "no");
    }

    private static void awaitCluster(ServerProcess node, int nodeCount) throws IOException {
        long startNanos = System.nanoTime();
        while (!node.call("CLUSTER INFO")
                .matches("(?s)cluster_state:ok.*cluster_known_nodes:" + nodeCount + "\r.*")) {
            ServerTimeout.checkElapsed(startNanos);
            Sleeper.sleep(STATUS_INTERVAL);
        }
    }

    private static List<Metric> migrateUnderWrites(
            ServerProcess source, ServerProcess target, Run run) throws IOException {
        var random = new SplittableRandom(1);
        try (var writer = new RedirectingWriter(source, target, () -> createBatch(run, random));
                BlockingClient client = target.openClient()) {
            Sleeper.sleep(MARGIN);
            long beforeBytes = run.readsMemory ? source.getStats().readPssBytes() : 0;
            long peakBytes = beforeBytes;
            long maxTargetNanos = 0;
            writer.reset();
            long startNanos = System.nanoTime();
            client.call("CLUSTER MIGRATION IMPORT " + MOVED_SLOTS);
            for (boolean isRunning = true; isRunning; ) {
                Sleeper.sleep(run.readsMemory ? MEMORY_INTERVAL : STATUS_INTERVAL);
                peakBytes =
                        Math.max(peakBytes, run.readsMemory ? source.getStats().readPssBytes() : 0);
                long sentNanos = System.nanoTime();
                isRunning =
                        client.call("CLUSTER INFO")
                                .contains("cluster_slot_migration_active_tasks:1");
                maxTargetNanos = Math.max(maxTargetNanos, System.nanoTime() - sentNanos);
                ServerTimeout.checkElapsed(startNanos);
            }
            Duration duration = Duration.ofNanos(System.nanoTime() - startNanos);
            double writesPerSecond = writer.getWriteCount() * 1e9 / duration.toNanos();
            Sleeper.sleep(MARGIN);
            return run.readsMemory
                    ? List.of(
                            Metric.ofCost(
                                    "added memory on the source, %",
                                    100.0 * (peakBytes - beforeBytes) / beforeBytes))
                    : List.of(
                            Metric.ofMillis("migration", duration),
                            Metric.ofMillis("longest stall of a write", writer.getMaxLatency()),
                            Metric.ofMillis(
                                    "longest stall on the target",
                                    Duration.ofNanos(maxTargetNanos)),
                            Metric.ofRate("writes meanwhile", writesPerSecond));
        }
    }

    /** Returns SETs of random keys, and one addition to the large key. */
    private static List<String> createBatch(Run run, SplittableRandom random) {
        List<String> batch = new ArrayList<>();
        String value = "v".repeat(VALUE_BYTES);
        random.ints(SETS_PER_BATCH, 0, run.keyCount)
                .forEach(index -> batch.add("SET " + DataStrings.formatKey(index) + " " + value));
        int number = random.nextInt(CollectionType.SCORE_LIMIT);
        batch.add(
                run.type == CollectionType.ZSET
                        ? "ZADD " + LARGE_KEY + " " + number + " new" + number
                        : "SADD " + LARGE_KEY + " new" + number);
        return batch;
    }
}
