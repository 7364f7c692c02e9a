package dev.aerie.bench.measurement;

import static dev.aerie.bench.data.DataStrings.formatKey;

import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.common.IoAction;
import dev.aerie.bench.common.Sleeper;
import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.JsonData;
import dev.aerie.bench.data.MemberData;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.data.SketchType;
import dev.aerie.bench.data.StreamGenerators;
import dev.aerie.bench.data.TimeSeriesData;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ProcessStats;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/**
 * Measures resident memory as the kernel reports it, independent of the servers' own accounting.
 */
@Command(
        name = "memory",
        description =
                "Resident bytes per key, element and connection, and the memory and CPU use of an idle server.")
public final class MemoryCommand extends MeasurementCommand {
    private static final int ITEM_COUNT = 5_000_000;
    private static final int SMALL_HASH_FIELDS = 10;
    private static final int CONNECTION_COUNT = 10_000;

    /** Time for a server's cron to finish rehashing and release unused memory. */
    private static final Duration CRON_DELAY = Duration.ofSeconds(1);

    /** Redis shrinks a client's buffers only after two idle seconds. */
    private static final Duration IDLE_DURATION = Duration.ofSeconds(4);

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        int itemCount = scale.applyTo(ITEM_COUNT);
        var measurements = new ArrayList<Measurement>();
        measurements.add(new Measurement("process/idle", MemoryCommand::measureIdle));
        measurements.add(
                new Measurement(
                        "process/connections",
                        spec ->
                                measurePerConnection(
                                        spec,
                                        Math.min(
                                                CONNECTION_COUNT,
                                                scale.applyTo(CONNECTION_COUNT)))));
        measurements.add(
                createPerKeyMeasurement(
                        "keys/plain",
                        DataGenerator.forStrings(DataGenerator.VALUE_BYTES),
                        itemCount,
                        1));
        measurements.add(
                createPerKeyMeasurement(
                        "keys/ttl", DataGenerator.forStringsWithTtl(), itemCount, 1));
        measurements.add(
                createPerKeyMeasurement(
                        "elements/small-hashes",
                        CollectionType.HASH.createKeyGenerator(SMALL_HASH_FIELDS),
                        itemCount / SMALL_HASH_FIELDS,
                        SMALL_HASH_FIELDS));
        for (int size : List.of(10, 100, 10_000)) {
            measurements.add(
                    createPerKeyMeasurement(
                            "set-ttl/members-" + size,
                            MemberData.createExpiringSets(size),
                            Math.max(itemCount / size, 1),
                            size));
        }
        for (int size : List.of(10, 100)) {
            measurements.add(
                    createPerKeyMeasurement(
                            "templates/fields-" + size,
                            MemberData.createTemplateHashes(size),
                            Math.max(itemCount / size, 1),
                            size));
        }
        for (int size : List.of(10_000, 100_000)) {
            measurements.add(
                    createPerKeyMeasurement(
                            "compressed-lists/elements-" + size,
                            CollectionType.LIST.createKeyGenerator(size),
                            Math.max(4 * itemCount / size, 1),
                            size,
                            MemberData.LIST_COMPRESSION_FLAGS.toArray(String[]::new)));
        }
        for (CollectionType type : CollectionType.values()) {
            measurements.add(
                    new Measurement(
                            "elements/" + type.getLabel(),
                            spec -> measurePerElement(spec, type, itemCount)));
        }
        for (int sampleCount : List.of(20, 5_000)) {
            measurements.add(
                    createPerKeyMeasurement(
                            "timeseries/" + sampleCount,
                            TimeSeriesData.createGenerator(sampleCount),
                            Math.max(itemCount / (20 + sampleCount / 10), 5),
                            1,
                            TimeSeriesData.MODULE_FLAG));
        }
        for (SketchType type : SketchType.values()) {
            for (int capacity : List.of(100, 100_000)) {
                measurements.add(
                        createPerKeyMeasurement(
                                "probabilistic/" + type.getLabel() + "-" + capacity,
                                type.createKeyGenerator(capacity, capacity / 10),
                                Math.max(capacity == 100 ? itemCount / 25 : itemCount / 10_000, 5),
                                1,
                                SketchType.PEER_MODULE_FLAG));
            }
        }
        measurements.add(
                createPerKeyMeasurement(
                        "json/200b",
                        JsonData.createGenerator(JsonData::generateUser),
                        itemCount / 5,
                        1,
                        JsonData.MODULE_FLAG));
        measurements.add(
                createPerKeyMeasurement(
                        "json/4kb",
                        JsonData.createGenerator(_ -> JsonData.generateUserArray(20)),
                        Math.max(itemCount / 100, 1),
                        1,
                        JsonData.MODULE_FLAG));
        int streamItemCount = itemCount / 5;
        measurements.add(
                createPerKeyMeasurement(
                        "streams/pending",
                        StreamGenerators.forPendingEntries(),
                        streamItemCount,
                        1));
        measurements.add(
                createPerKeyMeasurement(
                        "streams/nacked", StreamGenerators.forNackedEntries(), streamItemCount, 1));
        measurements.add(
                createPerKeyMeasurement(
                        "streams/idempotent-ids",
                        StreamGenerators.forIdempotentIds(),
                        streamItemCount,
                        1));
        return measurements;
    }

    /** The first fifth of the keys is excluded, since it includes one-time JVM allocations. */
    private static Measurement createPerKeyMeasurement(
            String name,
            DataGenerator generator,
            int keyCount,
            int elementsPerKey,
            String... serverFlags) {
        String label =
                elementsPerKey == 1 ? "bytes per additional key" : "bytes per additional element";
        int excludedKeyCount = keyCount / 5;
        return new Measurement(
                name,
                spec -> {
                    try (ServerProcess server = spec.start(serverFlags)) {
                        generator.load(server.getAddress(), 0, excludedKeyCount);
                        double bytes =
                                measureGrowthBytes(
                                        server,
                                        () ->
                                                generator.load(
                                                        server.getAddress(),
                                                        excludedKeyCount,
                                                        keyCount));
                        return List.of(
                                Metric.ofCost(
                                        label,
                                        bytes / (keyCount - excludedKeyCount) / elementsPerKey));
                    }
                });
    }

    /** The warm-up collection is not deleted, so the measured one cannot reuse its memory. */
    private static List<Metric> measurePerElement(
            ServerSpec spec, CollectionType type, int elementCount) throws IOException {
        try (ServerProcess server = spec.start()) {
            type.createElementGenerator("warm-up").load(server.getAddress(), 0, elementCount / 5);
            double bytes =
                    measureGrowthBytes(
                            server,
                            () ->
                                    type.createElementGenerator("large")
                                            .load(server.getAddress(), 0, elementCount));
            return List.of(Metric.ofCost("bytes per element", bytes / elementCount));
        }
    }

    private static List<Metric> measurePerConnection(ServerSpec spec, int connectionCount)
            throws IOException {
        var connections = new ArrayList<PollingConnection>();
        try (ServerProcess server =
                spec.start("--maxclients", Integer.toString(connectionCount + 10))) {
            ByteBuffer input = PollingConnection.newInputBuffer();
            RequestBuffer request = new RequestBuffer().add("GET", formatKey(0));
            DataGenerator.forStrings(DataGenerator.VALUE_BYTES)
                    .load(server.getAddress(), 0, connectionCount);
            double bytes =
                    measureGrowthBytes(
                            server,
                            () -> {
                                for (int i = 0; i < connectionCount; i++) {
                                    connections.add(server.connect(input));
                                    connections.getLast().sendAndAwaitReplies(request);
                                }
                                Sleeper.sleep(IDLE_DURATION);
                            });
            return List.of(Metric.ofCost("bytes per idle connection", bytes / connectionCount));
        } finally {
            for (PollingConnection connection : connections) {
                connection.close();
            }
        }
    }

    private static List<Metric> measureIdle(ServerSpec spec) throws IOException {
        try (ServerProcess server = spec.start()) {
            server.call("PING");
            Sleeper.sleep(CRON_DELAY);
            ProcessStats.CpuTime initial = server.getStats().readCpuTime();
            Sleeper.sleep(IDLE_DURATION);
            long busyNanos = server.getStats().readCpuTime().minus(initial).getTotalNanos();
            return List.of(
                    Metric.ofCost(
                            "resident MiB",
                            server.getStats().readResidentBytes() / Metric.MEBIBYTE),
                    Metric.ofCost("CPU, % of a core", 100.0 * busyNanos / IDLE_DURATION.toNanos()));
        }
    }

    private static double measureGrowthBytes(ServerProcess server, IoAction action)
            throws IOException {
        Sleeper.sleep(CRON_DELAY);
        long initial = server.getStats().readResidentBytes();
        action.run();
        Sleeper.sleep(CRON_DELAY);
        return (double) (server.getStats().readResidentBytes() - initial);
    }
}
