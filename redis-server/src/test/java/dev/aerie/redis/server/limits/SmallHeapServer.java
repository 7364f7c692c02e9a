package dev.aerie.redis.server.limits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.server.kit.ServerProcess;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server process with a small heap, so that an excessive allocation fails. */
final class SmallHeapServer implements AutoCloseable {
    private static final List<String> JVM_OPTIONS =
            List.of("-Xmx96m", "-XX:TieredStopAtLevel=1", "-Daerie.memory.checked=true");

    private final int port;
    private final Process process;
    private final InputStream log;

    /** Starts it, with further flags. */
    SmallHeapServer(Path directory, String... flags) throws IOException {
        port = Ports.findFreePort();
        log = Files.newInputStream(Files.createFile(directory.resolve("log")));
        var arguments = new ArrayList<>(List.of("--port", "" + port, "--bind", "127.0.0.1"));
        arguments.addAll(List.of("--logfile", "log", "--save", ""));
        arguments.addAll(List.of("--ae-backend", System.getProperty("aerie.backend", "")));
        arguments.addAll(List.of("--io-threads", System.getProperty("aerie.io-threads", "1")));
        arguments.addAll(List.of(flags));
        process = ServerProcess.start(JVM_OPTIONS, directory, arguments.toArray(String[]::new));
        Polling.waitUntil("the server is ready", () -> newLog().contains("Ready to accept"));
    }

    Client connect() {
        return new Client(port);
    }

    /** What has been logged since the last look. */
    String newLog() {
        try {
            if (!process.isAlive()) {
                throw new AssertionError("it ended: " + process.inputReader().lines().toList());
            }
            return new String(log.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first stack trace since the last look, which every unforeseen failure leaves, or "". */
    String newFailure() {
        String text = newLog();
        int trace = text.indexOf(" #   ");
        return trace < 0 ? "" : Client.truncate(text.substring(trace));
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        log.close();
    }
}
