package dev.aerie.bench.measurement;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.options.CommonOptions;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures the time to near-peak throughput of a new process, under full load from start-up. */
@Command(
        name = "cold-start",
        description = "Seconds from starting a server to 80%% of its peak throughput.")
public final class ColdStartCommand extends MeasurementCommand {
    private static final int KEY_COUNT = 100_000;
    private static final double PEAK_FRACTION = 0.8;
    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(100);

    /** The radius, in samples, of the running median that smooths the rates. */
    private static final int MEDIAN_RADIUS = 2;

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description =
                    "The duration of the load in which the peak is determined. Default: ${DEFAULT-VALUE}.")
    private double seconds = 10;

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        CommonOptions.requireRange("--seconds", seconds, 0.1, 3600);
        int keyCount = scale.applyTo(KEY_COUNT);
        var workload =
                new Workload(
                                "strings/set-get-16",
                                new Dataset(0, DataGenerator.forStrings(DataGenerator.VALUE_BYTES)),
                                (out, sampler) -> {
                                    String key = formatKey(sampler.nextShuffled(keyCount));
                                    out.add(
                                                    "SET",
                                                    key,
                                                    generateValue(
                                                            sampler.getStepIndex(),
                                                            DataGenerator.VALUE_BYTES))
                                            .add("GET", key);
                                })
                        .withStepCount(keyCount);
        return List.of(new Measurement(workload.name(), spec -> measureRampUp(spec, workload)));
    }

    private List<Metric> measureRampUp(ServerSpec spec, Workload workload) throws IOException {
        try (RenderedWorkload rendered = workload.render();
                ServerProcess server = spec.start()) {
            // Warm up the load generator's own code against a process that is then restarted.
            try (var load =
                    new LoadGenerator(
                            server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
                load.warmUp(Duration.ofSeconds(2));
            }
            Duration startupTime = server.launch();
            long execNanos = System.nanoTime() - startupTime.toNanos();
            var rates =
                    new double[(int) CommonOptions.toDuration(seconds).dividedBy(SAMPLE_INTERVAL)];
            var endNanos = new long[rates.length];
            try (var load =
                    new LoadGenerator(
                            server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
                for (int i = 0; i < rates.length; i++) {
                    rates[i] = load.run(SAMPLE_INTERVAL).getCommandsPerSecond();
                    endNanos[i] = System.nanoTime() - execNanos;
                }
            }
            double[] smoothedRates = Statistics.computeRunningMedians(rates, MEDIAN_RADIUS);
            double peakRate = Arrays.stream(smoothedRates).max().orElseThrow();
            int thresholdIndex =
                    IntStream.range(0, smoothedRates.length)
                            .filter(i -> smoothedRates[i] >= PEAK_FRACTION * peakRate)
                            .findFirst()
                            .orElseThrow();
            return List.of(
                    Metric.ofCost("ready, s", startupTime.toNanos() / 1e9),
                    Metric.ofCost("at 80% of peak, s", endNanos[thresholdIndex] / 1e9),
                    Metric.ofRate("peak", peakRate));
        }
    }
}
