package dev.aerie.redis.testkit;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.Configuration;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.DirectiveOrigin;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.ServerThread;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.ProvidedModules;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server in this JVM, on a free loopback port, with the subsystems and command modules of the
 * test class path. Unless a setting says otherwise, {@code dir} is an empty temporary directory.
 * The system properties {@code aerie.backend} and {@code aerie.io-threads} set {@code ae-backend}
 * and {@code io-threads} for every such server.
 */
public final class TestServer implements AutoCloseable {
    private static final DirectiveOrigin ORIGIN = new DirectiveOrigin("TestServer", 0);

    /** Without that subsystem, {@code save} is an unknown setting. */
    private static final boolean HAS_PERSISTENCE =
            ServiceLoader.load(Subsystem.class).stream()
                    .anyMatch(found -> found.type().getSimpleName().equals("PersistenceSubsystem"));

    private final Path defaultDirectory;
    private final ServerThread server;
    private final List<Client> clients = new ArrayList<>();
    private @Nullable Client infoClient;

    private TestServer(Path defaultDirectory, ServerThread server) {
        this.defaultDirectory = defaultDirectory;
        this.server = server;
    }

    /** Starts a server. Each setting is a config file line, such as {@code "hz 100"}. */
    public static TestServer start(Clock clock, String... settings) {
        return start(clock, List.of(), settings);
    }

    /** Starts a server with additional command {@code modules}. */
    public static TestServer start(Clock clock, List<CommandModule> modules, String... settings) {
        return start(clock, modules, _ -> {}, settings);
    }

    /**
     * Starts a server that installs {@code probe} last, which gives a test access to its services.
     *
     * @throws IllegalArgumentException if a setting or a module is rejected
     */
    public static TestServer start(
            Clock clock, List<CommandModule> modules, Subsystem probe, String... settings) {
        Path directory = createTemporaryDirectory();
        ServerThread server = null;
        try {
            var registry = new SettingRegistry(readConfiguration(directory, settings));
            var builder =
                    Server.builder(registry, Log.embedded(registry, clock), clock)
                            .service(ProvidedModules.class, new ProvidedModules(modules))
                            .providedSubsystems()
                            .subsystem(probe);
            server = ServerThread.start(builder::build);
            return new TestServer(directory, server);
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (server == null) {
                deleteRecursively(directory);
            }
        }
    }

    private static Configuration readConfiguration(Path directory, String... settings) {
        var lines =
                new ArrayList<>(
                        List.of(
                                "port auto",
                                "bind 127.0.0.1",
                                "loglevel warning",
                                "dir '" + directory + "'",
                                "io-threads " + System.getProperty("aerie.io-threads", "1")));
        if (HAS_PERSISTENCE) {
            lines.add("save ''");
        }
        String backend = System.getProperty("aerie.backend", "");
        if (!backend.isEmpty()) {
            lines.add("ae-backend " + backend);
        }
        lines.addAll(List.of(settings));
        var reader = new ConfigReader();
        for (String line : lines) {
            List<String> words =
                    CommandArguments.split(line).stream().map(Bytes::toString).toList();
            reader.directive(
                    new Directive(words.getFirst(), words.subList(1, words.size()), ORIGIN));
        }
        return reader.configuration();
    }

    private static Path createTemporaryDirectory() {
        try {
            return Files.createTempDirectory("aerie-test");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void deleteRecursively(Path directory) {
        if (!Files.exists(directory)) {
            return; // closed before
        }
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.toList().reversed()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns false once the server has been closed, shut down or aborted. */
    public boolean isRunning() {
        return server.isRunning();
    }

    public int port() {
        return server.port();
    }

    /** A new client, on RESP2. It is closed with the server at the latest. */
    public Client connect() {
        clients.add(new Client(port()));
        return clients.getLast();
    }

    /** One field of INFO. The first call opens a connection of its own, which stays. */
    public String getInfoField(String field) {
        if (infoClient == null) {
            infoClient = connect();
        }
        return infoClient
                .call("INFO everything")
                .text()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findAny()
                .orElseThrow(() -> new AssertionError("INFO has no " + field));
    }

    /** Waits until a field of INFO has this value. */
    public void awaitInfo(String field, Object value) {
        Polling.waitUntil(
                field + " is " + value, () -> getInfoField(field).equals(value.toString()));
    }

    /** Waits until exactly this many clients are blocked. */
    public void awaitBlockedClients(int count) {
        awaitInfo("blocked_clients", count);
    }

    /** A new client that has sent this command, and is blocked by it. */
    public Client sendBlocking(String line) {
        return sendBlocking(connect(), line);
    }

    /** Sends a command, and waits until it has blocked the client. */
    public Client sendBlocking(Client client, String line) {
        int blocked = Integer.parseInt(getInfoField("blocked_clients"));
        client.send(line);
        awaitBlockedClients(blocked + 1);
        return client;
    }

    @Override
    public void close() {
        clients.forEach(Client::close);
        try {
            server.stop();
        } finally {
            deleteRecursively(defaultDirectory);
        }
    }
}
