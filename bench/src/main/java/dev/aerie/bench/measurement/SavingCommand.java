package dev.aerie.bench.measurement;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LatencyProbe;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.StringWorkloads;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/** Measures the duration, memory overhead and stalls of RDB snapshots. */
@Command(
        name = "saving",
        description =
                "With 5M keys of 100 bytes: SAVE, loading at start-up, and a BGSAVE under full write load. Also the stall when a value of 10M elements is modified during a BGSAVE.")
public final class SavingCommand extends MeasurementCommand {
    private static final int KEY_COUNT = 5_000_000;
    private static final int VALUE_BYTES = 100;
    private static final Duration STATUS_INTERVAL = Duration.ofMillis(50);

    /**
     * Reading the PSS of a large process takes tens of milliseconds, during which the load pauses.
     */
    private static final Duration MEMORY_INTERVAL = Duration.ofMillis(250);

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        var dataset = new Dataset(scale.applyTo(KEY_COUNT), DataGenerator.forStrings(VALUE_BYTES));
        var workload =
                new Workload(
                        "writes",
                        dataset,
                        StringWorkloads.createSetStep(dataset.itemCount(), VALUE_BYTES));
        var measurements = new ArrayList<Measurement>();
        measurements.add(new Measurement("keys/save", spec -> measureSaveAndLoad(spec, dataset)));
        measurements.add(new Measurement("keys/bgsave", spec -> measureBgsave(spec, workload)));
        for (CollectionType type : CollectionType.values()) {
            measurements.add(
                    new Measurement(
                            "large/" + type.getLabel(),
                            spec ->
                                    measureWritesDuringBgsave(
                                            spec, type, scale.applyTo(StallsCommand.ITEM_COUNT))));
        }
        return measurements;
    }

    private static List<Metric> measureSaveAndLoad(ServerSpec spec, Dataset dataset)
            throws IOException {
        try (ServerProcess server = spec.start()) {
            Duration emptyStartupTime = server.launch();
            dataset.load(server);
            long startNanos = System.nanoTime();
            server.call("SAVE");
            Duration saveTime = Duration.ofNanos(System.nanoTime() - startNanos);
            Duration loadingStartupTime = server.launch();
            server.requireKeyCount(dataset.itemCount());
            return List.of(
                    Metric.ofMillis("SAVE", saveTime),
                    Metric.ofMillis("start-up with RDB file", loadingStartupTime),
                    Metric.ofMillis("start-up without RDB file", emptyStartupTime));
        }
    }

    /**
     * Measures memory and stalls in separate BGSAVEs: reading PSS takes a lock that can stall the
     * server.
     */
    private static List<Metric> measureBgsave(ServerSpec spec, Workload workload)
            throws IOException {
        try (ServerProcess server = spec.start();
                BlockingClient client = server.openClient();
                var probe = new LatencyProbe(server.getAddress());
                RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            workload.dataset().load(server);
            load.warmUp(Duration.ofSeconds(LoadGenerator.DEFAULT_WARM_UP_SECONDS));

            long beforeBytes = server.getStats().readPssBytes();
            long peakBytes = beforeBytes;
            probe.sendPing();
            client.call("BGSAVE");
            do {
                probeUnderLoad(probe, load, MEMORY_INTERVAL);
                peakBytes = Math.max(peakBytes, server.getStats().readPssBytes());
            } while (isBgsaveInProgress(client));
            probe.awaitPong();
            load.drainAndVerify();

            probe.reset();
            probe.sendPing();
            long startNanos = System.nanoTime();
            client.call("BGSAVE");
            do {
                probeUnderLoad(probe, load, STATUS_INTERVAL);
            } while (isBgsaveInProgress(client));
            probe.awaitPong();
            Duration duration = Duration.ofNanos(System.nanoTime() - startNanos);
            load.drainAndVerify();
            return List.of(
                    Metric.ofCost(
                            "added memory, %", 100.0 * (peakBytes - beforeBytes) / beforeBytes),
                    Metric.ofMillis("longest stall", probe.getMaxLatency()),
                    Metric.ofMillis("BGSAVE", duration));
        }
    }

    private static void probeUnderLoad(LatencyProbe probe, LoadGenerator load, Duration duration)
            throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        while (System.nanoTime() < endNanos) {
            load.pollConnections(true);
            probe.poll();
        }
    }

    private static List<Metric> measureWritesDuringBgsave(
            ServerSpec spec, CollectionType type, int elementCount) throws IOException {
        DataGenerator generator = type.createElementGenerator("large");
        int writesPerIteration = 1024;
        try (ServerProcess server = spec.start();
                BlockingClient client = server.openClient();
                var probe = new LatencyProbe(server.getAddress())) {
            // The smaller size is the JIT warm-up.
            for (int size : new int[] {elementCount / 20, elementCount}) {
                client.call("FLUSHALL SYNC");
                generator.load(server.getAddress(), 0, size);
                probe.reset();
                probe.probeDuringRequests(new RequestBuffer().add("BGSAVE"));
                int nextIndex = size;
                boolean inProgress = true;
                while (inProgress) {
                    probe.probeDuringDataLoad(generator, nextIndex, nextIndex + writesPerIteration);
                    nextIndex += writesPerIteration;
                    probe.probeFor(Duration.ofMillis(10));
                    probe.sendPing();
                    inProgress = isBgsaveInProgress(client);
                    probe.awaitPong();
                }
            }
            return StallsCommand.getStallMetrics(probe);
        }
    }

    /** Returns whether a BGSAVE is in progress, and throws if the last one failed. */
    private static boolean isBgsaveInProgress(BlockingClient client) throws IOException {
        if (client.getInfoField("persistence", "rdb_bgsave_in_progress").equals("1")) {
            return true;
        }
        if (!client.getInfoField("persistence", "rdb_last_bgsave_status").equals("ok")) {
            throw new BenchException("BGSAVE failed: rdb_last_bgsave_status is not ok");
        }
        return false;
    }
}
