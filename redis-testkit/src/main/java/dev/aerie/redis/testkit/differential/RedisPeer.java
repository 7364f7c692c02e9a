package dev.aerie.redis.testkit.differential;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** A Redis process on a free loopback port, started from the directory in {@code AERIE_PEERS}. */
public final class RedisPeer implements AutoCloseable {
    public static final String REDIS = "redis-server";
    public static final String VALKEY = "valkey-server";

    private static final Pattern VERSION = Pattern.compile(" v=([0-9.]+)");
    private static final Map<String, Runtime.Version> VERSIONS = new ConcurrentHashMap<>();

    private final int port;
    private final Process process;

    /** Starts {@code redis-server}. Each setting is one config file line. */
    public RedisPeer(List<String> settings) throws IOException {
        this(REDIS, settings);
    }

    /** Starts another program of that directory, such as {@code valkey-server}. */
    public RedisPeer(String program, List<String> settings) throws IOException {
        port = Ports.findFreePort();
        process =
                new ProcessBuilder(resolveProgram(program), "-")
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start();
        try (var config = process.outputWriter()) {
            config.write("port " + port + "\nbind 127.0.0.1\nsave ''\n");
            if (program.equals(REDIS) && isAtLeast("8.12")) {
                config.write("cluster-bus-port-protected-mode no\n");
            }
            config.write(String.join("\n", settings));
        }
        Polling.waitUntil("Redis responds to PING", this::respondsToPing);
    }

    /** Whether {@code redis-server} is at least {@code version}, such as "8.12". */
    public static boolean isAtLeast(String version) {
        return isAtLeast(REDIS, version);
    }

    /** Whether {@code program} is at least {@code version}, which must not end in ".0". */
    public static boolean isAtLeast(String program, String version) {
        return VERSIONS.computeIfAbsent(program, RedisPeer::readVersion)
                        .compareTo(Runtime.Version.parse(version))
                >= 0;
    }

    private static Runtime.Version readVersion(String program) {
        try (var output =
                new ProcessBuilder(resolveProgram(program), "--version").start().inputReader()) {
            String version =
                    VERSION.matcher(output.readAllAsString())
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1);
            return Runtime.Version.parse(version.replaceAll("(\\.0)+$", ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String resolveProgram(String program) {
        String directory = System.getenv("AERIE_PEERS");
        if (directory == null) {
            throw new AssertionError("AERIE_PEERS must name the directory of " + program);
        }
        return Path.of(directory, program).toString();
    }

    private boolean respondsToPing() {
        if (!process.isAlive()) {
            throw new AssertionError("Redis exited: " + process.errorReader().lines().toList());
        }
        try (var client = new Client(port)) {
            return !client.call("PING").isError(); // it may be loading
        } catch (UncheckedIOException _) {
            return false;
        }
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
