package dev.aerie.bench.throughput;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.options.CommonOptions;
import dev.aerie.bench.server.MissingFeature;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.ThroughputWorkloads;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the throughput of workloads on every server, in interleaved rounds. */
@Command(
        name = "throughput",
        description = "Commands per second for each workload; --list prints the workloads.",
        footer = {
            "",
            "Ratio is the median rate divided by that of the faster peer. n/a marks a peer or baseline that lacks a command or setting of the workload. Spread is the range of the rounds' rates divided by their median. Latencies are round-trip times of a whole pipeline. User and Sys are the server's CPU time per command, and Main is that of its main thread. Load CPU is the load generator's utilization: if it is near 100%% and Server CPU is not, the load generator is the bottleneck."
        })
public final class ThroughputCommand implements Callable<Integer> {
    @Mixin private CommonOptions options = new CommonOptions();

    @Option(
            names = "--rounds",
            paramLabel = "COUNT",
            description =
                    "The number of rounds per server and workload. Default: ${DEFAULT-VALUE}.")
    private int roundCount = 3;

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description = "The duration of a round. Default: ${DEFAULT-VALUE}.")
    private double roundSeconds = 0.3;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description =
                    "The warm-up timeout. Warm-up ends earlier once the JIT compilers are idle and the rate is stable. Default: ${DEFAULT-VALUE}.")
    private double warmUpSeconds = LoadGenerator.DEFAULT_WARM_UP_SECONDS;

    @Option(
            names = "--connections",
            paramLabel = "COUNT",
            description = "The number of client connections. Default: ${DEFAULT-VALUE}.")
    private int connectionCount = LoadGenerator.ClientOptions.DEFAULT.connectionCount();

    @Option(names = "--resp3", description = "Use RESP3 instead of RESP2.")
    private boolean resp3;

    @Option(
            names = "--long-lived",
            description =
                    "Run every command on each Aerie first, to produce the JIT profiles of a long-running server.")
    private boolean longLived;

    @Option(
            names = "--chart",
            paramLabel = "FILE",
            description = "Write a chart of the ratios to this SVG file.")
    private @Nullable Path chartFile;

    @Override
    public Integer call() throws IOException {
        CommonOptions.requireRange("--rounds", roundCount, 1, 1000);
        CommonOptions.requireRange("--seconds", roundSeconds, 0.01, 3600);
        CommonOptions.requireRange("--warm-up", warmUpSeconds, 0, 3600);
        CommonOptions.requireRange("--connections", connectionCount, 1, 9000);
        List<Workload> workloads =
                options.selectByName(
                        ThroughputWorkloads.createAll(options.getScale()), Workload::name);
        if (workloads.isEmpty()) {
            return 0;
        }
        List<ServerSpec> specs = options.prepareServers();
        if (chartFile != null) {
            if (specs.stream().map(ServerSpec::isPeer).distinct().count() < 2) {
                throw new BenchException("--chart requires a peer and an Aerie in --servers");
            }
            if (Files.isDirectory(chartFile)
                    || !Files.isWritable(chartFile.toAbsolutePath().resolveSibling("."))) {
                throw new BenchException("--chart " + chartFile + " is not writable");
            }
        }
        IO.println(
                "- %d connections, RESP%d, %d rounds of %s s%s"
                        .formatted(
                                connectionCount,
                                resp3 ? 3 : 2,
                                roundCount,
                                roundSeconds,
                                longLived ? ", long-lived" : ""));
        var report = new ThroughputReport(workloads.stream().map(Workload::name).toList(), specs);
        IO.println(report.formatHeader());
        int exitCode = 0;
        List<ReusableServer> servers =
                specs.stream().map(spec -> new ReusableServer(spec, longLived)).toList();
        try {
            for (Workload workload : workloads) {
                try {
                    IO.println(
                            report.addResults(
                                    workload.name(),
                                    workload.depth() > 1,
                                    measureWorkload(workload, servers)));
                } catch (BenchException e) {
                    servers.forEach(ReusableServer::stop);
                    System.err.println(workload.name() + " failed: " + e.getMessage());
                    exitCode = 1;
                }
            }
        } finally {
            servers.forEach(ReusableServer::stop);
        }
        IO.println(report.formatSummary());
        if (chartFile != null) {
            Files.writeString(chartFile, report.renderChart());
        }
        return exitCode;
    }

    /** Returns the results of the {@code servers} that support {@code workload}. */
    private List<ThroughputResult> measureWorkload(Workload workload, List<ReusableServer> servers)
            throws IOException {
        var runs = new ArrayList<WorkloadRun>();
        try (RenderedWorkload rendered = workload.render()) {
            for (ReusableServer server : servers) {
                try {
                    server.getSpec()
                            .runWithErrorContext(
                                    () -> runs.add(startRun(server, workload, rendered)));
                } catch (BenchException e) {
                    String error =
                            MissingFeature.findError(server.getSpec(), e).orElseThrow(() -> e);
                    // The commands that succeeded may have changed the dataset.
                    server.stop();
                    System.err.println(
                            workload.name()
                                    + ": skipped "
                                    + server.getSpec().name()
                                    + ": "
                                    + error);
                }
            }
            // Rotate the server order each round, so that drift in machine speed biases no server.
            for (int round = 0; round < roundCount; round++) {
                for (int offset = 0; offset < runs.size(); offset++) {
                    WorkloadRun run = runs.get((round + offset) % runs.size());
                    run.getSpec()
                            .runWithErrorContext(
                                    () -> run.measureRound(CommonOptions.toDuration(roundSeconds)));
                }
            }
            for (WorkloadRun run : runs) {
                if (run.wasCompilerActive()) {
                    System.err.println(
                            workload.name()
                                    + ": a JIT compiler was active in the measured rounds of "
                                    + run.getSpec().name());
                }
            }
            return runs.stream().map(WorkloadRun::getResult).toList();
        } finally {
            for (WorkloadRun run : runs) {
                run.close();
            }
        }
    }

    /** Loads the dataset of {@code workload} on {@code server}, and returns a warmed-up run. */
    private WorkloadRun startRun(
            ReusableServer server, Workload workload, RenderedWorkload rendered)
            throws IOException {
        ServerProcess process = server.getProcessWith(workload.dataset());
        var clientOptions = new LoadGenerator.ClientOptions(connectionCount, resp3);
        var load = new LoadGenerator(process, workload, rendered, clientOptions);
        var run = new WorkloadRun(process, load, CommonOptions.toDuration(warmUpSeconds));
        try {
            // Detects unsupported commands even with --warm-up 0.
            load.run(Duration.ZERO);
            run.warmUp();
            return run;
        } catch (IOException | RuntimeException e) {
            run.close();
            throw e;
        }
    }
}
