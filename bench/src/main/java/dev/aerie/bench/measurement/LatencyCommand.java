package dev.aerie.bench.measurement;

import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.load.Warmup;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.options.CommonOptions;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.StringWorkloads;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures latency percentiles under open-loop load. */
@Command(
        name = "latency",
        description =
                "Open-loop latency at the same offered rate for all servers, measured from each request's scheduled send time.")
public final class LatencyCommand extends MeasurementCommand {
    private static final Duration WARM_UP_INTERVAL = Duration.ofMillis(400);

    @Option(
            names = "--rate",
            paramLabel = "COUNT",
            description = "The offered load, in pipelines per second. Default: ${DEFAULT-VALUE}.")
    private int pipelinesPerSecond = 20_000;

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description = "The measurement duration per server. Default: ${DEFAULT-VALUE}.")
    private double seconds = 3;

    @Option(
            names = "--age",
            paramLabel = "SECONDS",
            description =
                    "The duration of additional load on Aerie before measuring, in which the JIT compiles its cron tasks. Default: ${DEFAULT-VALUE}.")
    private double ageSeconds = 0;

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        CommonOptions.requireRange("--age", ageSeconds, 0, 3600);
        CommonOptions.requireRange("--rate", pipelinesPerSecond, 10, 1_000_000);
        CommonOptions.requireRange("--seconds", seconds, 0.01, 3600);
        return StringWorkloads.createGetAndSet(scale).stream()
                .map(workload ->
                        new Measurement(workload.name(), spec -> measureLatency(spec, workload)))
                .toList();
    }

    private List<Metric> measureLatency(ServerSpec spec, Workload workload) throws IOException {
        try (ServerProcess server = spec.start();
                RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            workload.dataset().load(server);
            Duration warmUpTimeout = Duration.ofSeconds(LoadGenerator.DEFAULT_WARM_UP_SECONDS);
            load.warmUp(warmUpTimeout);
            // Warm up the code paths that run only when the server is often idle.
            Warmup.runUntilSteady(
                    server,
                    warmUpTimeout,
                    () ->
                            load.runOpenLoop(pipelinesPerSecond, WARM_UP_INTERVAL)
                                    .getCommandsPerSecond());
            if (!spec.isPeer() && ageSeconds > 0) {
                load.runOpenLoop(pipelinesPerSecond, CommonOptions.toDuration(ageSeconds));
            }
            Histogram latencyNanos = load.getLatencyNanos();
            latencyNanos.reset();
            LoadGenerator.Round round =
                    load.runOpenLoop(pipelinesPerSecond, CommonOptions.toDuration(seconds));
            return List.of(
                    Metric.ofRate("throughput", round.getCommandsPerSecond()),
                    Metric.ofCost("p50, us", latencyNanos.getValueAtPercentile(50) / 1e3),
                    Metric.ofCost("p99, us", latencyNanos.getValueAtPercentile(99) / 1e3),
                    Metric.ofCost("p99.9, us", latencyNanos.getValueAtPercentile(99.9) / 1e3),
                    Metric.ofCost("max, us", latencyNanos.getMaxValue() / 1e3));
        }
    }
}
