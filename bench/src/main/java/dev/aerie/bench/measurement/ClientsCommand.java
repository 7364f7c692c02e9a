package dev.aerie.bench.measurement;

import dev.aerie.bench.common.Subprocesses;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.load.Warmup;
import dev.aerie.bench.measurement.ClientLibrary.RequestSpec;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** Measures throughput through third-party clients. */
@Command(
        name = "clients",
        description =
                "GET and SET through Jedis, Lettuce and redis-benchmark. The client is often the bottleneck, so the server's CPU time per command is reported too.")
public final class ClientsCommand extends MeasurementCommand {
    private static final int KEY_COUNT = 100_000;
    private static final int ROUND_COUNT = 3;

    /** Sends the requests of {@code requestSpec}, and returns the commands per second. */
    @FunctionalInterface
    private interface LoadClient {
        double measureCommandsPerSecond(InetSocketAddress server, RequestSpec requestSpec)
                throws IOException;
    }

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        int keyCount = scale.applyTo(KEY_COUNT);
        var measurements = new ArrayList<Measurement>();
        for (ClientLibrary library : ClientLibrary.values()) {
            measurements.addAll(
                    createClientMeasurements(
                            library.name().toLowerCase(Locale.ROOT),
                            library::measureCommandsPerSecond,
                            keyCount,
                            scale.applyTo(80_000)));
        }
        // redis-benchmark has millisecond resolution, so enforce a minimum command count.
        measurements.addAll(
                createClientMeasurements(
                        "redis-benchmark",
                        this::runRedisBenchmark,
                        keyCount,
                        Math.max(40_000, scale.applyTo(400_000))));
        return measurements;
    }

    private static List<Measurement> createClientMeasurements(
            String name, LoadClient client, int keyCount, int commandCount) {
        return Stream.of(
                        new RequestSpec(false, 1, keyCount, Math.ceilDiv(commandCount, 8)),
                        new RequestSpec(false, 16, keyCount, commandCount),
                        new RequestSpec(true, 16, keyCount, commandCount))
                .map(requestSpec ->
                        new Measurement(
                                "%s/%s-%d"
                                        .formatted(
                                                name,
                                                requestSpec.getCommandName(),
                                                requestSpec.depth()),
                                spec -> measureClient(spec, client, requestSpec)))
                .toList();
    }

    private static List<Metric> measureClient(
            ServerSpec spec, LoadClient client, RequestSpec requestSpec) throws IOException {
        try (ServerProcess server = spec.start()) {
            DataGenerator.forStrings(DataGenerator.VALUE_BYTES)
                    .load(server.getAddress(), 0, requestSpec.keyCount());
            Warmup.LoadInterval round =
                    () -> client.measureCommandsPerSecond(server.getAddress(), requestSpec);
            Warmup.runUntilSteady(
                    server, Duration.ofSeconds(LoadGenerator.DEFAULT_WARM_UP_SECONDS), round);
            long startCpuNanos = server.getStats().readNonCompilerCpuNanos();
            var rates = new double[ROUND_COUNT];
            for (int i = 0; i < ROUND_COUNT; i++) {
                rates[i] = round.run();
            }
            double cpuNanos =
                    (double) (server.getStats().readNonCompilerCpuNanos() - startCpuNanos);
            return List.of(
                    Metric.ofRate("throughput", Statistics.computeMedian(rates)),
                    Metric.ofCost(
                            "server CPU per command, ns",
                            cpuNanos / ROUND_COUNT / requestSpec.commandCount()));
        }
    }

    /** The process inherits {@code --load-cpus}, and its key format matches {@link DataStrings}. */
    private double runRedisBenchmark(InetSocketAddress server, RequestSpec requestSpec)
            throws IOException {
        String arguments =
                "-h %s -p %d -t %s -P %d -r %d -n %d -d %d --csv"
                        .formatted(
                                server.getAddress().getHostAddress(),
                                server.getPort(),
                                requestSpec.getCommandName(),
                                requestSpec.depth(),
                                requestSpec.keyCount(),
                                requestSpec.commandCount(),
                                DataGenerator.VALUE_BYTES);
        String csv =
                Subprocesses.runForOutput(
                        Stream.concat(
                                        Stream.of(
                                                getOptions().resolvePeerProgram("redis-benchmark")),
                                        Arrays.stream(arguments.split(" ")))
                                .toArray(String[]::new));
        return Double.parseDouble(csv.lines().toList().getLast().split("\",\"", -1)[1]);
    }
}
