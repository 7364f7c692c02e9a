package dev.aerie.bench.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code soak} subcommand. */
@Command(
        name = "soak",
        showDefaultValues = true,
        description =
                "Runs a primary and a replica under mixed load, and fails on a resource leak or data divergence.")
public final class SoakCommand implements Callable<Integer> {
    @Option(names = "--minutes", description = "The duration of the load.")
    private int minutes = 30;

    @Option(names = "--rate", description = "Commands per second.")
    private int commandsPerSecond = 2000;

    @Option(names = "--seed", description = "The seed of the command generator.")
    private long seed;

    @Option(names = "--backend", description = "The event-loop backend of both servers.")
    private @Nullable String backend;

    @Option(names = "--io-threads", description = "The io-threads setting of both servers.")
    private int ioThreads = 1;

    @Option(names = "--aerie", description = "The launcher of the Aerie build to test.")
    private Path aerieLauncher =
            Path.of(System.getProperty("aerie.home", "."), "bin", "aerie-server");

    @Option(names = "--dir", description = "The parent of the servers' temporary directory.")
    private Path tempDirectory = Path.of(System.getProperty("java.io.tmpdir"));

    SoakCommand() {}

    @Override
    public Integer call() throws IOException {
        if (minutes < 1 || minutes > 100_000 || commandsPerSecond < 10) {
            throw new SoakException(
                    "--minutes must be from 1 to 100000 and --rate at least 10, got %d and %d"
                            .formatted(minutes, commandsPerSecond));
        }
        Path directory = Files.createTempDirectory(tempDirectory, "aerie-soak-").toAbsolutePath();
        IO.println(
                "Data files and logs are in "
                        + directory
                        + ", which is deleted if the soak passes.");
        List<String> failures = runSoak(directory.resolve("primary"), directory.resolve("replica"));
        if (!failures.isEmpty()) {
            throw new SoakException(String.join("; ", failures));
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.toList().reversed()) {
                Files.delete(file);
            }
        }
        IO.println(
                "Passed. The replica, and both servers after kill -9, have the primary's digest.");
        return 0;
    }

    private List<String> runSoak(Path primaryDirectory, Path replicaDirectory) throws IOException {
        var failures = new ArrayList<String>();
        String expectedDigest;
        try (var primary = new SoakServer(createServerCommand(), primaryDirectory);
                var replica =
                        new SoakServer(
                                createServerCommand(), replicaDirectory, "--appendonly", "yes")) {
            var soak = new SoakRun(primary, replica, new SplittableRandom(seed));
            soak.prepareServers();
            soak.fillToMaxmemory();
            IO.println(
                    "\n| Minute | Primary on %s | Replica |"
                            .formatted(primary.getInfoField("multiplexing_api")));
            IO.println("|---|---|---|");
            soak.runLoad(60 * minutes, commandsPerSecond, soak::sampleResources);
            IO.println();
            soak.waitUntilQuiescent();
            failures.addAll(soak.printAndCheckResults());
            failures.addAll(compareDigest("the replica", replica, primary.computeDigest()));
            failures.addAll(soak.checkResidualMemory());

            // One more minute leaves data in the snapshots and logs that the restarts load.
            soak.fillToMaxmemory();
            soak.runLoad(60, commandsPerSecond, _ -> {});
            soak.waitUntilQuiescent();
            expectedDigest = primary.computeDigest();
        }
        try (var primary = new SoakServer(createServerCommand(), primaryDirectory);
                var replica =
                        new SoakServer(
                                createServerCommand(), replicaDirectory, "--appendonly", "yes")) {
            failures.addAll(compareDigest("the primary's crash journal", primary, expectedDigest));
            failures.addAll(
                    compareDigest("the replica's append-only file", replica, expectedDigest));
        }
        return failures;
    }

    private static List<String> compareDigest(
            String name, SoakServer server, String expectedDigest) {
        String digest = server.computeDigest();
        return digest.equals(expectedDigest)
                ? List.of()
                : List.of(
                        "%s has the digest %s, expected %s"
                                .formatted(name, digest, expectedDigest));
    }

    private List<String> createServerCommand() {
        var command =
                new ArrayList<>(List.of(aerieLauncher.toString(), "--io-threads", "" + ioThreads));
        // A query must not time out merely because other processes have the CPU.
        command.addAll(List.of("--search-timeout", "60000"));
        if (backend != null) {
            command.addAll(List.of("--ae-backend", backend));
        }
        return command;
    }
}
