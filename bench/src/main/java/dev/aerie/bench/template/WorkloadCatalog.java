package dev.aerie.bench.template;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The workload templates of all commands, parsed from workload-templates.txt.
 *
 * @param skippedCommands the commands that a {@code skip} line exempts from having a template
 */
public record WorkloadCatalog(List<WorkloadTemplate> templates, Set<String> skippedCommands) {
    private static final String SKIP_PREFIX = "skip ";
    private static final Pattern MODULE_NAME = Pattern.compile("module:name=([^,]+)");

    /** The ACL categories that identify data commands. */
    private static final List<String> DATA_CATEGORIES = List.of("read", "write", "keyspace");

    /** Enough invocations for the JIT compiler to treat a command as hot. */
    private static final int JIT_PROFILING_STEP_COUNT = 6000;

    /** One size below and one above the threshold at which collections change encoding. */
    private static final List<Integer> JIT_PROFILING_SIZES = List.of(10, 200);

    public static WorkloadCatalog readResource() throws IOException {
        try (InputStream resource =
                requireNonNull(
                        WorkloadCatalog.class.getResourceAsStream("workload-templates.txt"))) {
            var templates = new ArrayList<WorkloadTemplate>();
            var skippedCommands = new HashSet<String>();
            for (String line : new String(resource.readAllBytes(), UTF_8).lines().toList()) {
                if (line.startsWith(SKIP_PREFIX)) {
                    skippedCommands.addAll(
                            List.of(
                                    line.substring(SKIP_PREFIX.length(), line.indexOf(':'))
                                            .split(" ")));
                } else if (!line.isBlank() && !line.startsWith("#")) {
                    templates.add(WorkloadTemplate.parse(line));
                }
            }
            return new WorkloadCatalog(templates, skippedCommands);
        }
    }

    public static Set<String> listCommands(ServerProcess server) throws IOException {
        try (BlockingClient client = server.openClient()) {
            return Set.copyOf(client.callForList("COMMAND LIST"));
        }
    }

    /** Throws unless each data command of {@code server} has a template or a {@code skip} line. */
    public void requireComplete(ServerProcess server) throws IOException {
        requireComplete(listDataCommands(server));
    }

    /** Returns the sorted names of the data commands of {@code server}. */
    public static Set<String> listDataCommands(ServerProcess server) throws IOException {
        var commands = new TreeSet<String>();
        try (BlockingClient client = server.openClient()) {
            for (String category : DATA_CATEGORIES) {
                commands.addAll(client.callForList("COMMAND LIST FILTERBY ACLCAT " + category));
            }
            // A module's commands are measured by its own workloads.
            for (MatchResult module :
                    MODULE_NAME.matcher(client.call("INFO modules")).results().toList()) {
                client.callForList("COMMAND LIST FILTERBY MODULE " + module.group(1))
                        .forEach(commands::remove);
            }
        }
        return commands;
    }

    void requireComplete(Collection<String> commands) {
        var missing = new TreeSet<>(commands);
        templates.forEach(template -> missing.remove(template.getCommandName()));
        missing.removeAll(skippedCommands);
        missing.removeIf(command -> command.endsWith("|help"));
        if (!missing.isEmpty()) {
            throw new BenchException(
                    "workload-templates.txt has no template or skip line for "
                            + String.join(", ", missing));
        }
    }

    /**
     * Runs every supported template, so that the JIT profiles resemble those of a long-running
     * server.
     */
    public void runAllTemplates(ServerProcess server) throws IOException {
        Set<String> commands = listCommands(server);
        for (WorkloadTemplate template : templates) {
            if (template.isSupportedBy(commands)) {
                for (int size : JIT_PROFILING_SIZES) {
                    // Scale the step count so that the total work is similar at each size.
                    runTemplate(
                            server,
                            template,
                            size,
                            JIT_PROFILING_STEP_COUNT * JIT_PROFILING_SIZES.getFirst() / size);
                }
            }
        }
    }

    private static void runTemplate(
            ServerProcess server, WorkloadTemplate template, int size, int stepCount)
            throws IOException {
        Dataset dataset = template.createDataset(size);
        dataset.flushAndLoad(server);
        // Use a single pipeline: each round trip would wait for the JIT compiler to yield the core.
        Workload workload =
                template.createWorkload(server, dataset, stepCount).withStepCount(stepCount);
        try (RenderedWorkload rendered = workload.render();
                var load =
                        new LoadGenerator(
                                server, workload, rendered, LoadGenerator.ClientOptions.DEFAULT)) {
            load.run(Duration.ZERO);
        }
    }
}
