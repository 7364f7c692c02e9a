package dev.aerie.bench.options;

import static dev.aerie.bench.common.Subprocesses.runForOutput;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.server.ServerSpec.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options shared by the subcommands: server selection, CPU affinity and dataset scale. */
public final class CommonOptions {
    /** The servers that the benchmark can start. */
    enum ServerType {
        REDIS,
        VALKEY,
        /** Valkey 9.2, saving without a fork. */
        FORKLESS,
        AERIE,
        /** Aerie as an embedding application runs it: on the class path, with no JVM options. */
        EMBEDDED
    }

    private final Path binDirectory = Path.of(System.getProperty("aerie.home", "."), "bin");

    @Parameters(
            paramLabel = "NAME",
            description =
                    "The workloads to run: a name, a group or a glob such as 'get-*'. Default: all.")
    private List<String> patterns = new ArrayList<>();

    @Option(names = "--list", description = "Print the selected names and exit.")
    private boolean listOnly;

    @Option(
            names = "--servers",
            split = ",",
            paramLabel = "SERVER",
            defaultValue = "redis,valkey,aerie",
            description =
                    "The servers to measure; 'embedded' is Aerie with no JVM options, and 'forkless' is Valkey saving without a fork. Default: ${DEFAULT-VALUE}.")
    private List<ServerType> serverTypes = new ArrayList<>();

    @Option(
            names = "--backend",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Run one Aerie instance per listed event-loop backend. Default: automatic selection.")
    private List<String> backends = new ArrayList<>();

    @Option(
            names = "--aerie",
            paramLabel = "PROGRAM",
            description = "The launcher of the Aerie build to evaluate. Default: bin/aerie-server.")
    private Path aerieLauncher = binDirectory.resolve("aerie-server");

    @Option(
            names = "--baseline",
            paramLabel = "PROGRAM",
            description =
                    "The bin/aerie-server of another checkout. It runs as the server 'baseline', and the report adds the ratios to it.")
    private @Nullable Path baselineLauncher;

    @Option(
            names = "--peers",
            paramLabel = "DIRECTORY",
            defaultValue = "${env:AERIE_PEERS}",
            description =
                    "The directory of redis-server and valkey-server. Default: the AERIE_PEERS environment variable, or else the output of bin/install-peers.")
    private @Nullable Path peerDirectory;

    @Option(
            names = "--server-cpus",
            paramLabel = "LIST",
            description =
                    "The CPU affinity of the servers, as a taskset list. Default: ${DEFAULT-VALUE}.")
    private String serverCpus = "0";

    @Option(
            names = "--load-cpus",
            paramLabel = "LIST",
            description = "The CPU affinity of the load generator. Default: ${DEFAULT-VALUE}.")
    private String loadCpus = "1";

    @Option(
            names = "--scale",
            paramLabel = "FACTOR",
            description =
                    "The scale factor for dataset sizes, from 0.001 to 10. Default: ${DEFAULT-VALUE}.")
    private double scale = 1;

    @Option(
            names = "--seed",
            paramLabel = "NUMBER",
            description =
                    "The seed for randomized dataset sizes and GET/SET mixes. Default: 0, the nominal sizes.")
    private long seed;

    @Option(
            names = "--io-threads",
            paramLabel = "COUNT",
            description = "The io-threads setting of every server. Default: ${DEFAULT-VALUE}.")
    private int ioThreads = 1;

    @Option(
            names = "--dir",
            paramLabel = "DIRECTORY",
            description =
                    "The parent of the servers' temporary directories. Default: ${DEFAULT-VALUE}.")
    private Path tempDirectory = Path.of(System.getProperty("java.io.tmpdir"));

    /**
     * Throws unless {@code value} of {@code option} is between {@code min} and {@code max},
     * inclusive.
     */
    public static void requireRange(String option, double value, double min, double max) {
        if (!(value >= min && value <= max)) {
            throw new BenchException(
                    "%s must be from %s to %s, got %s"
                            .formatted(option, min, max, value)
                            .replaceAll("\\.0\\b", ""));
        }
    }

    public static Duration toDuration(double seconds) {
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    public Scale getScale() {
        requireRange("--scale", scale, 0.001, 10);
        return new Scale(scale, seed);
    }

    /**
     * Returns the selected items. With {@code --list}, prints their names and returns an empty
     * list.
     */
    public <T> List<T> selectByName(List<T> items, Function<T, String> name) {
        List<T> selected = NameFilter.selectMatching(items, name, patterns);
        if (listOnly) {
            selected.stream().map(name).forEach(IO::println);
            return List.of();
        }
        return selected;
    }

    /**
     * Resolves the server programs, prints their versions, and pins this process to {@code
     * --load-cpus}.
     */
    public List<ServerSpec> prepareServers() throws IOException {
        if (!Files.isDirectory(tempDirectory)) {
            throw new BenchException("--dir " + tempDirectory + " is not a directory");
        }
        requireRange("--io-threads", ioThreads, 1, 128);
        var specs = new ArrayList<ServerSpec>();
        if (baselineLauncher != null) {
            specs.add(createBaselineSpec(baselineLauncher));
        }
        for (ServerType serverType : serverTypes.stream().distinct().toList()) {
            if (serverType == ServerType.FORKLESS) {
                specs.add(
                        createSpec(
                                "forkless",
                                Role.PEER,
                                resolvePeerProgram("valkey-server"),
                                "--forkless-infrastructure-enabled",
                                "yes",
                                "--forkless-policy",
                                "prefer-forkless"));
                continue;
            }
            String name = serverType.name().toLowerCase(Locale.ROOT);
            boolean peer = serverType == ServerType.REDIS || serverType == ServerType.VALKEY;
            String program =
                    peer
                            ? resolvePeerProgram(name + "-server")
                            : aerieLauncher.toAbsolutePath().toString();
            // This also triggers the build in bin/aerie-server, before CPU pinning and timing.
            IO.println("- " + runForOutput(program, "--version"));
            if (serverType == ServerType.EMBEDDED) {
                specs.add(createSpec(name, Role.CANDIDATE, createEmbeddedCommand()));
            } else if (peer || backends.isEmpty()) {
                specs.add(createSpec(name, peer ? Role.PEER : Role.CANDIDATE, program));
            } else {
                for (String backend : backends) {
                    specs.add(
                            createSpec(
                                    name + " " + backend,
                                    Role.CANDIDATE,
                                    program,
                                    "--ae-backend",
                                    backend));
                }
            }
        }
        runForOutput(
                "taskset",
                "--all-tasks",
                "--cpu-list",
                "--pid",
                loadCpus,
                Long.toString(ProcessHandle.current().pid()));
        IO.println(
                "- Linux %s on %s; servers on core %s, load on core %s; scale %s, seed %d, io-threads %d"
                        .formatted(
                                System.getProperty("os.version"),
                                System.getProperty("os.arch"),
                                serverCpus,
                                loadCpus,
                                scale,
                                seed,
                                ioThreads));
        return specs;
    }

    private ServerSpec createBaselineSpec(Path launcher) throws IOException {
        if (!Files.isRegularFile(launcher)) {
            throw new BenchException(
                    "--baseline "
                            + launcher
                            + " is not a file; expected the bin/aerie-server of a checkout");
        }
        if (backends.size() > 1) {
            throw new BenchException("--baseline accepts at most one --backend, got " + backends);
        }
        String program = launcher.toAbsolutePath().toString();
        IO.println("- baseline (" + program + "): " + runForOutput(program, "--version"));
        return backends.isEmpty()
                ? createSpec("baseline", Role.BASELINE, program)
                : createSpec(
                        "baseline", Role.BASELINE, program, "--ae-backend", backends.getFirst());
    }

    private ServerSpec createSpec(String name, Role role, String... program) {
        // The parent-death signal kills the server even if this JVM runs no shutdown hook.
        var command =
                new ArrayList<>(
                        List.of(
                                "setpriv",
                                "--pdeathsig",
                                "KILL",
                                "taskset",
                                "--cpu-list",
                                serverCpus));
        command.addAll(List.of(program));
        command.addAll(List.of("--io-threads", Integer.toString(ioThreads)));
        Path moduleDirectory =
                role == Role.PEER ? Path.of(program[0]).resolveSibling("../modules") : null;
        return new ServerSpec(name, role, command, tempDirectory, moduleDirectory);
    }

    /** Returns a java command whose class path is the jars that {@code aerieLauncher} has built. */
    private String[] createEmbeddedCommand() throws IOException {
        Path jars =
                aerieLauncher.toRealPath().resolveSibling("../redis-server/target/launcher/lib/*");
        return new String[] {
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--class-path",
            jars.toString(),
            "dev.aerie.redis.server.Main"
        };
    }

    /** Returns the absolute path of the program {@code name} in the peer directory. */
    public String resolvePeerProgram(String name) throws IOException {
        if (peerDirectory == null) {
            peerDirectory = Path.of(runForOutput(binDirectory.resolve("install-peers").toString()));
        }
        return peerDirectory.resolve(name).toAbsolutePath().toString();
    }
}
