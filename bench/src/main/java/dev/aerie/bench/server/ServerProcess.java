package dev.aerie.bench.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.ServerTimeout;
import dev.aerie.bench.common.Sleeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server process and its temporary data directory. Closing it, or JVM shutdown, kills the process
 * and deletes the directory.
 */
public final class ServerProcess implements AutoCloseable {
    /** A pseudo-flag that expands to the flags of a TLS port, which {@link #connect} then uses. */
    public static final String TLS_FLAG = "--tls";

    private static final String READY_LOG_MESSAGE = "Ready to accept connections";
    private static final Duration LOG_POLL_INTERVAL = Duration.ofMillis(2);

    private record Instance(
            Process process, InetSocketAddress address, @Nullable TlsEndpoint tls) {}

    private final ServerSpec spec;
    private final List<String> flags;
    private final Path dataDirectory;
    private final Thread shutdownHook = new Thread(this::killAndDeleteFiles);
    private volatile @Nullable Instance runningInstance;

    ServerProcess(ServerSpec spec, List<String> flags) throws IOException {
        this.spec = spec;
        this.flags = flags;
        dataDirectory =
                Files.createTempDirectory(spec.tempDirectory(), "aerie-bench-").toAbsolutePath();
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** Starts or restarts the process in the same data directory, and returns its start-up time. */
    public Duration launch() throws IOException {
        kill();
        InetSocketAddress address = findFreeAddress();
        var command = new ArrayList<>(spec.command());
        command.addAll(
                List.of(
                        "--port",
                        Integer.toString(address.getPort()),
                        "--bind",
                        address.getAddress().getHostAddress(),
                        "--dir",
                        dataDirectory.toString(),
                        "--save",
                        ""));
        command.addAll(flags);
        TlsEndpoint tls = null;
        if (command.remove(TLS_FLAG)) {
            tls = new TlsEndpoint(findFreeAddress(), dataDirectory);
            command.addAll(tls.getServerFlags());
        }
        Path log = dataDirectory.resolve("server.log");

        long startNanos = System.nanoTime();
        Process process =
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
        runningInstance = new Instance(process, address, tls);
        // Unlike a PING reply, the log line proves that this process has bound the port.
        while (!Files.readString(log, ISO_8859_1).contains(READY_LOG_MESSAGE)) {
            if (!process.isAlive()) {
                throw new BenchException(
                        "the server did not start:\n" + Files.readString(log, ISO_8859_1).strip());
            }
            ServerTimeout.checkElapsed(startNanos);
            Sleeper.sleep(LOG_POLL_INTERVAL);
        }
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    public ServerSpec getSpec() {
        return spec;
    }

    public InetSocketAddress getAddress() {
        return getRunningInstance().address();
    }

    public ProcessStats getStats() {
        return new ProcessStats(getRunningInstance().process().toHandle());
    }

    /** Opens a load connection, with TLS if the server was started with {@link #TLS_FLAG}. */
    public PollingConnection connect(ByteBuffer input) throws IOException {
        TlsEndpoint tls = getRunningInstance().tls();
        return new PollingConnection(
                tls == null ? PollingConnection.openChannel(getAddress()) : tls.openChannel(),
                input);
    }

    public BlockingClient openClient() throws IOException {
        return new BlockingClient(getAddress());
    }

    /** Runs {@code command} on a new connection, and returns its reply. */
    public String call(String command) throws IOException {
        try (BlockingClient client = openClient()) {
            return client.call(command);
        }
    }

    /** Throws unless DBSIZE equals {@code expected}. */
    public void requireKeyCount(int expected) throws IOException {
        long actual = Long.parseLong(call("DBSIZE"));
        if (actual != expected) {
            throw new BenchException("expected " + expected + " keys, but DBSIZE is " + actual);
        }
    }

    @Override
    public void close() {
        killAndDeleteFiles();
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException _) {
            // JVM shutdown is in progress. exit() blocks until it completes, so no other server
            // starts.
            Runtime.getRuntime().exit(1);
        }
    }

    private Instance getRunningInstance() {
        Instance instance = runningInstance;
        if (instance == null) {
            throw new BenchException(spec.name() + " has been stopped");
        }
        return instance;
    }

    private synchronized void kill() {
        Instance instance = runningInstance;
        if (instance != null) {
            runningInstance = null;
            List<ProcessHandle> children = instance.process().descendants().toList();
            instance.process().destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
            instance.process().onExit().join();
        }
    }

    private synchronized void killAndDeleteFiles() {
        kill();
        if (Files.notExists(dataDirectory)) {
            return;
        }
        try (Stream<Path> files = Files.walk(dataDirectory)) {
            for (Path file : files.toList().reversed()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static InetSocketAddress findFreeAddress() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return new InetSocketAddress(socket.getInetAddress(), socket.getLocalPort());
        }
    }
}
