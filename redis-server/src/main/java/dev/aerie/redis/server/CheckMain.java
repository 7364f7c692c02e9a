package dev.aerie.redis.server;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.server.check.CheckRun;
import dev.aerie.redis.server.check.CheckSubsystem;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The entry point of {@code aerie-check}. It loads the files into a server without ports, so it
 * accepts exactly what a server does.
 */
final class CheckMain {
    private static final String USAGE =
            """
            Usage: aerie-check [--fix | --truncate-to-timestamp SECONDS] PATH [--NAME VALUE ...]

            Loads PATH as the server would, and summarizes its keys or reports its damage.
            PATH is an RDB file, an AOF directory, manifest or file, or a directory *.journal.

              --fix                      Truncate a log at its first damage, after keeping a copy
              --truncate-to-timestamp T  The same, and discard the writes after the Unix time T
              --NAME VALUE               A setting of the server, such as --loadmodule my.jar

            The exit status is 0 if the files load, 1 if they do not, and 2 for wrong arguments.\
            """;

    /** Any database index that a server is likely to have been configured for is accepted. */
    private static final List<String> DEFAULT_FLAGS =
            List.of("--databases", "1024", "--loglevel", "warning");

    private static final List<String> FORCED_FLAGS =
            List.of(
                    "--port",
                    "0",
                    "--tls-port",
                    "0",
                    "--metrics-port",
                    "0",
                    "--unixsocket",
                    "",
                    "--save",
                    "",
                    "--appendonly",
                    "no",
                    "--cluster-enabled",
                    "no",
                    "--preload-file",
                    "");

    /** What to check. {@code maxTimestamp} is {@link Long#MAX_VALUE} for no limit. */
    record Request(Path path, boolean repairs, long maxTimestamp, List<String> serverFlags) {}

    private CheckMain() {}

    static void main(String[] arguments) {
        System.exit(run(List.of(arguments), System.out, System.err));
    }

    static int run(List<String> arguments, PrintStream out, PrintStream err) {
        if (arguments.contains("--help") || arguments.contains("-h")) {
            out.println(USAGE);
            return 0;
        }
        try {
            Request request = parseArguments(arguments);
            CheckRun.Outcome outcome = runServer(request, out, err);
            if (outcome == CheckRun.Outcome.REPAIRED) {
                outcome =
                        runServer(
                                new Request(
                                        request.path, false, Long.MAX_VALUE, request.serverFlags),
                                out,
                                err);
            }
            return outcome == CheckRun.Outcome.VALID ? 0 : 1;
        } catch (IllegalArgumentException | ConfigException e) {
            err.println("aerie-check: " + e.getMessage() + "\nTry aerie-check --help.");
            return 2;
        } catch (IOException e) {
            err.println("aerie-check: " + Disk.describeFailure(e));
            return 1;
        }
    }

    private static Request parseArguments(List<String> arguments) {
        var remaining = new ArrayDeque<>(arguments);
        List<String> serverFlags = new ArrayList<>();
        Path path = null;
        boolean repairs = false;
        long maxTimestamp = Long.MAX_VALUE;
        while (!remaining.isEmpty()) {
            String argument = remaining.remove();
            if (argument.equals("--fix")) {
                repairs = true;
            } else if (argument.equals("--truncate-to-timestamp")) {
                String seconds = Objects.requireNonNullElse(remaining.poll(), "");
                if (!seconds.matches("[0-9]{1,11}")) {
                    throw new IllegalArgumentException(
                            argument + " expects a Unix time in seconds, got '" + seconds + "'");
                }
                maxTimestamp = Long.parseLong(seconds);
                repairs = true;
            } else if (path == null && !argument.startsWith("-")) {
                path = Path.of(argument);
            } else if (path != null && (argument.startsWith("--") || !serverFlags.isEmpty())) {
                serverFlags.add(argument);
            } else {
                throw new IllegalArgumentException(
                        "Expected one PATH and then settings, got '" + argument + "'");
            }
        }
        if (path == null) {
            throw new IllegalArgumentException("PATH is missing");
        }
        return new Request(path, repairs, maxTimestamp, serverFlags);
    }

    private static CheckRun.Outcome runServer(Request request, PrintStream out, PrintStream err)
            throws IOException {
        var settings =
                new SettingRegistry(
                        new ConfigReader()
                                .flags(DEFAULT_FLAGS)
                                .flags(request.serverFlags)
                                .flags(FORCED_FLAGS)
                                .configuration());
        var run = new CheckRun(request.path, request.repairs, request.maxTimestamp, out, err);
        Log log = Log.ofProcess(settings, Clock.SYSTEM, err, _ -> {});
        ServerAssembly.assemble(settings, log, Clock.SYSTEM, List.of(), new CheckSubsystem(run))
                .run();
        return run.getOutcome();
    }
}
