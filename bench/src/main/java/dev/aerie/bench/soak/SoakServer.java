package dev.aerie.bench.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.SafeEncoder;

/** A server process and a connection to it. Its data directory and log are kept after it closes. */
final class SoakServer implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private static final Duration TIMEOUT = Duration.ofMinutes(3);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /**
     * A key, group or rule may already exist or have been evicted, and a save may be in progress.
     */
    private static final Pattern EXPECTED_ERRORS =
            Pattern.compile(
                    "^(BUSY|NO)GROUP |already (exists|has a|in progress)|key does(n't| not) exist"
                            + "|no such key|must be created at the root|^Not found");

    private static final Pattern PORT_LINE = Pattern.compile("Listening on tcp port (\\d+)");

    /** A condition that {@link SoakServer#waitUntil} polls. */
    @FunctionalInterface
    interface Condition {
        boolean isMet() throws IOException;
    }

    private final String name;
    private final Path logFile;
    private final int port;
    private final Process process;
    private final Connection connection;

    SoakServer(List<String> program, Path dataDirectory, String... flags) throws IOException {
        name = dataDirectory.getFileName().toString();
        logFile = Files.createTempFile(Files.createDirectories(dataDirectory), "server-", ".log");

        // The parent-death signal kills the server however this JVM exits.
        var command = new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL"));
        command.addAll(program);
        command.addAll(List.of("--bind", HOST, "--port", "auto"));
        command.addAll(
                List.of("--dir", dataDirectory.toString(), "--enable-debug-command", "local"));
        command.addAll(List.of(flags));
        process =
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(logFile.toFile())
                        .start();
        waitUntil("start", () -> Files.readString(logFile).contains("Ready to accept connections"));
        port =
                Integer.parseInt(
                        PORT_LINE
                                .matcher(Files.readString(logFile))
                                .results()
                                .findFirst()
                                .orElseThrow()
                                .group(1));
        connection =
                new Connection(
                        new HostAndPort(HOST, port),
                        DefaultJedisClientConfig.builder()
                                .timeoutMillis(Math.toIntExact(TIMEOUT.toMillis()))
                                .build());
    }

    /** Returns the name of the data directory. */
    String getName() {
        return name;
    }

    /**
     * Returns the DEBUG DIGEST of the keys, and the results of queries, since it omits the indexes.
     */
    String computeDigest() {
        return Stream.of(
                        "DEBUG DIGEST",
                        "FT.SEARCH products word1* LIMIT 0 0",
                        "FT.SEARCH products @color:{c1} LIMIT 0 0",
                        "FT.SEARCH articles @tags:{c1} LIMIT 0 0",
                        "FT.SEARCH articles * LIMIT 0 0",
                        "TS.QUERYINDEX kind=raw room=r1")
                .map(command -> call(command.split(" ", -1)))
                .collect(Collectors.joining(" "));
    }

    int getPort() {
        return port;
    }

    void waitUntil(String description, Condition condition) throws IOException {
        long startNanos = System.nanoTime();
        while (!condition.isMet()) {
            if (!process.isAlive() || System.nanoTime() - startNanos > TIMEOUT.toNanos()) {
                throw new SoakException(
                        "server exited or timed out before it could "
                                + description
                                + "; see "
                                + logFile);
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    String call(String... arguments) {
        Object reply = connection.executeCommand(toCommandArguments(arguments));
        return String.valueOf(SafeEncoder.encodeObject(reply));
    }

    /**
     * Sends {@code commands} as one pipeline, and throws on an unexpected error reply. Spaces
     * separate the arguments, and {@code \s} is a space within one.
     */
    void runPipeline(List<String> commands) throws SoakException {
        for (String command : commands) {
            connection.sendCommand(
                    toCommandArguments(
                            Stream.of(command.split(" ", -1))
                                    .map(word -> word.replace("\\s", " "))
                                    .toArray(String[]::new)));
        }
        List<Object> replies = connection.getMany(commands.size());
        for (int i = 0; i < replies.size(); i++) {
            if (replies.get(i) instanceof JedisDataException error
                    && !EXPECTED_ERRORS.matcher(String.valueOf(error.getMessage())).find()) {
                throw new SoakException("%.80s: %s".formatted(commands.get(i), error.getMessage()));
            }
        }
    }

    String getInfoField(String field) throws SoakException {
        return parseField(call("INFO"), field);
    }

    long getInfoCounter(String field) throws SoakException {
        return Long.parseLong(getInfoField(field));
    }

    /** Returns used_memory, less the buffers of replication and of the journal or AOF. */
    long getUsedMemoryWithoutLogBuffers() throws SoakException {
        String info = call("INFO", "memory");
        return Long.parseLong(parseField(info, "used_memory"))
                - Long.parseLong(parseField(info, "mem_total_replication_buffers"))
                - Long.parseLong(parseField(info, "mem_aof_buffer"));
    }

    ResourceSample sampleResources() throws IOException {
        Path procDirectory = Path.of("/proc", Long.toString(process.pid()));
        String status = Files.readString(procDirectory.resolve("status"));
        try (Stream<Path> descriptors = Files.list(procDirectory.resolve("fd"))) {
            return new ResourceSample(
                    1024 * Long.parseLong(parseField(status, "VmRSS").replace(" kB", "")),
                    descriptors.count(),
                    Long.parseLong(parseField(status, "Threads")));
        }
    }

    /** Kills the process with SIGKILL, to simulate a crash. */
    @Override
    public void close() {
        connection.close();
        process.destroyForcibly().onExit().join();
    }

    private static CommandArguments toCommandArguments(String[] arguments) {
        return new CommandArguments(() -> SafeEncoder.encode(arguments[0]))
                .addObjects(Arrays.asList(arguments).subList(1, arguments.length));
    }

    private static String parseField(String text, String name) throws SoakException {
        return text.lines()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst()
                .orElseThrow(() ->
                        new SoakException(
                                "missing field " + name + " in INFO or /proc/PID/status"));
    }
}
