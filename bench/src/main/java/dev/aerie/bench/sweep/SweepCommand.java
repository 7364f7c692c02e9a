package dev.aerie.bench.sweep;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.load.Warmup;
import dev.aerie.bench.options.CommonOptions;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.server.ServerSpec.Role;
import dev.aerie.bench.sweep.SweepReport.Row;
import dev.aerie.bench.sweep.SweepReport.StepTimes;
import dev.aerie.bench.template.WorkloadCatalog;
import dev.aerie.bench.template.WorkloadTemplate;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Benchmarks every command briefly, to find slow commands that no throughput workload covers. */
@Command(
        name = "sweep",
        description =
                "Every command at two dataset sizes a factor of 10 apart, against the first peer or --baseline. Prints the worst ratios and the commands that scale worse.",
        footer = {
            "",
            "Times are the server's CPU time per step, excluding JIT compiler threads. A step includes the commands that keep the dataset's size constant."
        })
public final class SweepCommand implements Callable<Integer> {
    private static final int SMALL_SIZE = 1000;
    private static final int SIZE_FACTOR = 10;
    private static final int ROUND_COUNT = 3;
    private static final Duration ROUND_DURATION = Duration.ofMillis(5);

    /** The target duration of one pipeline, subject to {@link #MAX_BATCH_STEPS}. */
    private static final Duration TARGET_BATCH_DURATION = Duration.ofMillis(2);

    private static final int MAX_BATCH_STEPS = 64;

    /** The multiplier of {@code --warm-up} for commands that are measured again. */
    private static final int RETEST_WARM_UP_FACTOR = 5;

    @Mixin private CommonOptions options = new CommonOptions();

    @Option(
            names = "--worst",
            paramLabel = "COUNT",
            description = "The number of worst ratios to print. Default: ${DEFAULT-VALUE}.")
    private int worstCount = 20;

    @Option(
            names = "--retest",
            paramLabel = "COUNT",
            description =
                    "The number of worst commands to measure again with a longer warm-up. Default: ${DEFAULT-VALUE}.")
    private int retestCount = 30;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "The warm-up timeout per command and size. Default: ${DEFAULT-VALUE}.")
    private double warmUpSeconds = 0.12;

    private int exitCode;

    /** A running server and its command names. */
    private record SweepTarget(ServerProcess server, Set<String> commands) {
        SweepTarget(ServerProcess server) throws IOException {
            this(server, WorkloadCatalog.listCommands(server));
        }
    }

    @Override
    public Integer call() throws IOException {
        CommonOptions.requireRange("--worst", worstCount, 0, 10_000);
        CommonOptions.requireRange("--retest", retestCount, 0, 10_000);
        CommonOptions.requireRange("--warm-up", warmUpSeconds, 0, 3600);
        var catalog = WorkloadCatalog.readResource();
        List<WorkloadTemplate> templates =
                options.selectByName(catalog.templates(), WorkloadTemplate::getCommandName);
        if (templates.isEmpty()) {
            return 0;
        }
        List<ServerSpec> specs = options.prepareServers();
        ServerSpec referenceSpec =
                findFirstSpec(specs, Role.BASELINE)
                        .or(() -> findFirstSpec(specs, Role.PEER))
                        .orElseThrow(() ->
                                new BenchException(
                                        "sweep requires a peer in --servers, or --baseline"));
        ServerSpec aerieSpec =
                findFirstSpec(specs, Role.CANDIDATE)
                        .orElseThrow(() ->
                                new BenchException(
                                        "sweep requires aerie or embedded in --servers"));
        try (ServerProcess referenceServer = referenceSpec.start();
                ServerProcess aerieServer = aerieSpec.start()) {
            var reference = new SweepTarget(referenceServer);
            var aerie = new SweepTarget(aerieServer);
            printSkipped(
                    "templates with a command that Aerie does not implement",
                    templates.stream()
                            .filter(template -> !template.isSupportedBy(aerie.commands()))
                            .map(WorkloadTemplate::getCommandName));
            printSkipped(
                    "data commands of " + referenceSpec.name() + " that Aerie does not implement",
                    WorkloadCatalog.listDataCommands(referenceServer).stream()
                            .filter(command -> !aerie.commands().contains(command)));
            IO.println(runSweep(templates, reference, aerie).formatSummary(worstCount));
            catalog.requireComplete(aerieServer);
        }
        return exitCode;
    }

    private static void printSkipped(String description, Stream<String> commands) {
        List<String> names = commands.toList();
        if (!names.isEmpty()) {
            IO.println(
                    "- Skipped %s (%d): %s"
                            .formatted(description, names.size(), String.join(", ", names)));
        }
    }

    private SweepReport runSweep(
            List<WorkloadTemplate> templates, SweepTarget reference, SweepTarget aerie)
            throws IOException {
        int size = options.getScale().applyTo(SMALL_SIZE);
        var report = new SweepReport(reference.server().getSpec().name(), size, SIZE_FACTOR * size);
        Duration warmUp = CommonOptions.toDuration(warmUpSeconds);
        for (WorkloadTemplate template : templates) {
            if (template.isSupportedBy(aerie.commands())) {
                report.add(
                        new Row(
                                template,
                                measureBothSizes(reference, template, size, warmUp),
                                measureBothSizes(aerie, template, size, warmUp)));
            }
        }
        // A low ratio may be due to incomplete JIT compilation.
        Duration retestWarmUp = warmUp.multipliedBy(RETEST_WARM_UP_FACTOR);
        Stream.concat(
                        report.getWorstRows(retestCount).stream(),
                        report.getFasterGrowingRows().stream())
                .map(Row::template)
                .distinct()
                .toList()
                .forEach(template ->
                        report.add(
                                new Row(
                                        template,
                                        measureBothSizes(reference, template, size, retestWarmUp),
                                        measureBothSizes(aerie, template, size, retestWarmUp))));
        return report;
    }

    private StepTimes measureBothSizes(
            SweepTarget target, WorkloadTemplate template, int size, Duration warmUp) {
        if (!template.isSupportedBy(target.commands())) {
            return StepTimes.NONE;
        }
        ServerProcess server = target.server();
        try {
            return new StepTimes(
                    measureStepNanos(server, template, size, warmUp),
                    measureStepNanos(server, template, SIZE_FACTOR * size, warmUp));
        } catch (IOException | BenchException e) {
            System.err.println(
                    template.getCommandName()
                            + " failed: "
                            + server.getSpec().name()
                            + ": "
                            + e.getMessage());
            exitCode = 1;
            return StepTimes.NONE;
        }
    }

    private static double measureStepNanos(
            ServerProcess server, WorkloadTemplate template, int size, Duration warmUp)
            throws IOException {
        Dataset dataset = template.createDataset(size);
        dataset.flushAndLoad(server);
        double singleStepNanos =
                measureBatchNanos(
                        server,
                        template.createWorkload(server, dataset, 1),
                        Duration.ZERO,
                        Duration.ZERO);
        int stepsPerBatch =
                Math.clamp(
                        (long) (TARGET_BATCH_DURATION.toNanos() / singleStepNanos),
                        1,
                        MAX_BATCH_STEPS);
        return measureBatchNanos(
                        server,
                        template.createWorkload(server, dataset, stepsPerBatch),
                        warmUp,
                        ROUND_DURATION)
                / stepsPerBatch;
    }

    /** Returns the server's median CPU time per batch. */
    private static double measureBatchNanos(
            ServerProcess server, Workload workload, Duration warmUp, Duration roundDuration)
            throws IOException {
        try (RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            if (!server.getSpec().isPeer()) {
                Warmup.runUntilSteady(
                        server,
                        warmUp,
                        () -> load.run(roundDuration.multipliedBy(3)).getCommandsPerSecond());
            }
            var nanos = new double[ROUND_COUNT];
            long startCpuNanos = server.getStats().readNonCompilerCpuNanos();
            for (int i = 0; i < ROUND_COUNT; i++) {
                long batchCount = load.run(roundDuration).commandCount() / workload.depth();
                long endCpuNanos = server.getStats().readNonCompilerCpuNanos();
                nanos[i] = (double) (endCpuNanos - startCpuNanos) / batchCount;
                startCpuNanos = endCpuNanos;
            }
            return Statistics.computeMedian(nanos);
        }
    }

    private static Optional<ServerSpec> findFirstSpec(List<ServerSpec> specs, Role role) {
        return specs.stream().filter(spec -> spec.role() == role).findFirst();
    }
}
