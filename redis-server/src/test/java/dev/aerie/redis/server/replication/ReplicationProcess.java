package dev.aerie.redis.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.kit.ServerProcess;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A server process of Aerie, Redis or Valkey, which can be killed and started on its files. */
final class ReplicationProcess implements AutoCloseable {
    enum Product {
        AERIE,
        REDIS,
        VALKEY
    }

    /** Each look opens connections, and takes a core from the servers. */
    private static final long POLL_NANOS = 10_000_000;

    private final List<String> command;
    private final Path directory;
    private final int port;
    private Process process;

    /** The settings are lines of its configuration file. */
    ReplicationProcess(Product product, Path parent, List<String> flags, String... settings)
            throws IOException {
        directory = Files.createTempDirectory(parent, "node");
        try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        Path config =
                Files.writeString(
                        directory.resolve("node.conf"),
                        "port "
                                + port
                                + "\nbind 127.0.0.1\nrepl-diskless-sync-delay 0\n"
                                + String.join("\n", settings)
                                + "\n");
        command =
                new ArrayList<>(
                        switch (product) {
                            case AERIE ->
                                    ServerProcess.createCommand(List.of("-XX:TieredStopAtLevel=1"));
                            case REDIS -> List.of(getProgram("redis-server"));
                            case VALKEY -> List.of(getProgram("valkey-server"));
                        });
        command.add(config.toString());
        command.addAll(flags);
        start();
    }

    static String getProgram(String name) {
        return Path.of(Objects.requireNonNull(System.getenv("AERIE_PEERS"), "AERIE_PEERS"), name)
                .toString();
    }

    void start() throws IOException {
        process =
                new ProcessBuilder(command)
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(
                                ProcessBuilder.Redirect.appendTo(directory.resolve("log").toFile()))
                        .start();
        await("it answers", this::respondsToPing);
    }

    private boolean respondsToPing() {
        try {
            return !call("PING").isError();
        } catch (UncheckedIOException _) {
            return false;
        }
    }

    int port() {
        return port;
    }

    Frame call(String line) {
        try (var client = new Client(port)) {
            return client.call(line);
        }
    }

    /** Empty if INFO has no such field, or Sentinel has killed the connection. */
    String getInfoField(String field) {
        try {
            return call("INFO")
                    .text()
                    .lines()
                    .filter(line -> line.startsWith(field + ":"))
                    .map(line -> line.substring(field.length() + 1))
                    .findAny()
                    .orElse("");
        } catch (UncheckedIOException _) {
            return "";
        }
    }

    /** Fails with the end of the log. */
    void await(String description, BooleanSupplier condition) {
        try {
            Polling.waitUntil(
                    description,
                    () -> {
                        assertThat(process.isAlive()).as("the process lives").isTrue();
                        LockSupport.parkNanos(POLL_NANOS);
                        return condition.getAsBoolean();
                    });
        } catch (AssertionError e) {
            throw new AssertionError(
                    e.getMessage()
                            + "\n"
                            + String.join(
                                    "\n",
                                    readLog().reversed().stream().limit(30).toList().reversed()),
                    e);
        }
    }

    void awaitSyncWith(ReplicationProcess primary) {
        await(
                "it has caught up",
                () ->
                        getInfoField("master_link_status").equals("up")
                                && getInfoField("master_replid")
                                        .equals(primary.getInfoField("master_replid"))
                                && getInfoField("master_repl_offset")
                                        .equals(primary.getInfoField("master_repl_offset")));
    }

    List<String> readLog() {
        try {
            return Files.readAllLines(directory.resolve("log"), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills it without warning. */
    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }
}
