package dev.aerie.bench.measurement;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.IoAction;
import dev.aerie.bench.common.ServerTimeout;
import dev.aerie.bench.common.Sleeper;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.StringWorkloads;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;

/** Measures the primary's replication overhead, and the time and memory of a full sync. */
@Command(
        name = "replication",
        description =
                "Pipelined SET with one replica, and the full sync of 5M keys of 100 bytes. The replica runs the same server program, on --load-cpus.")
public final class ReplicationCommand extends MeasurementCommand {
    private static final int KEY_COUNT = 5_000_000;
    private static final int VALUE_BYTES = 100;
    private static final int ROUND_COUNT = 3;
    private static final Duration ROUND_DURATION = Duration.ofMillis(700);
    private static final Duration STATUS_INTERVAL = Duration.ofMillis(10);

    /** Without an output buffer limit, no server disconnects a lagging replica. */
    private static final List<String> PRIMARY_FLAGS =
            List.of(
                    "--repl-diskless-sync-delay",
                    "0",
                    "--client-output-buffer-limit",
                    "replica 0 0 0");

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        return List.of(
                new Measurement(
                        "stream/set-16",
                        spec ->
                                measureReplicationStream(
                                        spec,
                                        createSetWorkload(
                                                scale.applyTo(StringWorkloads.KEY_COUNT),
                                                DataGenerator.VALUE_BYTES))),
                new Measurement(
                        "sync/full",
                        spec ->
                                measureFullSync(
                                        spec,
                                        createSetWorkload(scale.applyTo(KEY_COUNT), VALUE_BYTES))));
    }

    private static Workload createSetWorkload(int keyCount, int valueBytes) {
        return new Workload(
                "writes",
                new Dataset(keyCount, DataGenerator.forStrings(valueBytes)),
                StringWorkloads.createSetStep(keyCount, valueBytes));
    }

    /** A round ends when the replica has acknowledged all of its writes. */
    private static List<Metric> measureReplicationStream(ServerSpec spec, Workload workload)
            throws IOException {
        try (ServerProcess primary = spec.start(PRIMARY_FLAGS);
                ServerProcess replica = spec.withoutCpuPinning().start();
                BlockingClient client = primary.openClient();
                RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                primary, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            runFullSync(primary, replica, () -> Sleeper.sleep(STATUS_INTERVAL));
            workload.dataset().load(primary);
            load.warmUp(Duration.ofSeconds(LoadGenerator.DEFAULT_WARM_UP_SECONDS));
            awaitReplica(client);
            var rates = new double[ROUND_COUNT];
            var cpuNanosPerCommand = new double[ROUND_COUNT];
            for (int i = 0; i < ROUND_COUNT; i++) {
                long startNanos = System.nanoTime();
                LoadGenerator.Round round = load.run(ROUND_DURATION);
                awaitReplica(client);
                rates[i] = round.commandCount() * 1e6 / (System.nanoTime() - startNanos);
                cpuNanosPerCommand[i] =
                        (double) round.serverCpu().getTotalNanos() / round.commandCount();
            }
            return List.of(
                    new Metric("replicated SETs, k cmd/s", Statistics.computeMedian(rates), true),
                    Metric.ofCost(
                            "primary CPU per SET, ns",
                            Statistics.computeMedian(cpuNanosPerCommand)));
        }
    }

    private static void awaitReplica(BlockingClient primary) throws IOException {
        primary.call("SET last write");
        if (!primary.call("WAIT 1 60000").equals("1")
                || !primary.getInfoField("stats", "sync_full").equals("1")) {
            throw new BenchException(
                    "the replica did not acknowledge within 60 s, or needed a second full sync");
        }
    }

    /** Runs two full syncs: one without load for the duration, one under writes for the memory. */
    private static List<Metric> measureFullSync(ServerSpec spec, Workload workload)
            throws IOException {
        try (ServerProcess primary = spec.start(PRIMARY_FLAGS);
                ServerProcess replica = spec.withoutCpuPinning().start();
                BlockingClient client = primary.openClient();
                RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                primary, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            workload.dataset().load(primary);
            load.run(ROUND_DURATION);
            long beforeBytes = primary.getStats().readPssBytes();
            Duration syncTime = runFullSync(primary, replica, () -> Sleeper.sleep(STATUS_INTERVAL));
            replica.requireKeyCount(workload.dataset().itemCount());

            replica.launch();
            long[] peakBytes = {beforeBytes};
            runFullSync(
                    primary,
                    replica,
                    () -> {
                        load.run(Duration.ofMillis(100));
                        long bytes = primary.getStats().readPssBytes();
                        peakBytes[0] =
                                Math.max(
                                        peakBytes[0],
                                        bytes
                                                - Long.parseLong(
                                                        client.getInfoField(
                                                                "memory",
                                                                "mem_total_replication_buffers")));
                    },
                    () ->
                            client.getInfoField("replication", "connected_slaves").equals("1")
                                    && client.getInfoField("replication", "slave0")
                                            .contains("state=online"));
            return List.of(
                    Metric.ofMillis("full sync", syncTime),
                    Metric.ofCost(
                            "added memory excl. buffers, %",
                            100.0 * (peakBytes[0] - beforeBytes) / beforeBytes));
        }
    }

    private interface Condition {
        boolean isMet() throws IOException;
    }

    private static Duration runFullSync(
            ServerProcess primary, ServerProcess replica, IoAction pollAction) throws IOException {
        try (BlockingClient client = replica.openClient()) {
            return runFullSync(
                    primary,
                    replica,
                    pollAction,
                    () -> client.getInfoField("replication", "master_link_status").equals("up"));
        }
    }

    private static Duration runFullSync(
            ServerProcess primary, ServerProcess replica, IoAction pollAction, Condition isDone)
            throws IOException {
        long startNanos = System.nanoTime();
        replica.call(
                "REPLICAOF "
                        + primary.getAddress().getAddress().getHostAddress()
                        + " "
                        + primary.getAddress().getPort());
        do {
            pollAction.run();
            ServerTimeout.checkElapsed(startNanos);
        } while (!isDone.isMet());
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
