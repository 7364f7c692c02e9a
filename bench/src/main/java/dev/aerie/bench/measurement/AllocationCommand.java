package dev.aerie.bench.measurement;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.StringWorkloads;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;

/** Measures heap allocation per command, from the JVM's counter for the event loop thread. */
@Command(
        name = "allocation",
        description = "Java heap bytes allocated per GET and per SET. Applies to Aerie only.")
public final class AllocationCommand extends MeasurementCommand {
    private static final Duration MEASUREMENT_DURATION = Duration.ofSeconds(2);

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        return StringWorkloads.createGetAndSet(scale).stream()
                .map(workload ->
                        new Measurement(
                                workload.name(),
                                spec ->
                                        spec.isPeer()
                                                ? List.of()
                                                : measureAllocation(spec, workload)))
                .toList();
    }

    private static List<Metric> measureAllocation(ServerSpec spec, Workload workload)
            throws IOException {
        try (ServerProcess server = spec.start();
                BlockingClient client = server.openClient();
                RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            workload.dataset().load(server);
            // Run INFO before the warm-up, since its first execution may cause deoptimization.
            readAllocatedBytes(client);
            load.warmUp(Duration.ofSeconds(LoadGenerator.DEFAULT_WARM_UP_SECONDS));
            long initialBytes = readAllocatedBytes(client);
            long commandCount = load.run(MEASUREMENT_DURATION).commandCount();
            double bytes = (double) (readAllocatedBytes(client) - initialBytes);
            return List.of(Metric.ofCost("heap bytes per command", bytes / commandCount));
        }
    }

    private static long readAllocatedBytes(BlockingClient client) throws IOException {
        return Long.parseLong(client.getInfoField("jvm", "jvm_loop_allocated_bytes"));
    }
}
