package dev.aerie.redis.server.clients;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Compatibility with the monitoring tools redis-cli and prometheus-redis-exporter. */
@Tag("peers")
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MonitoringToolsTest {
    private final TestServer server =
            TestServer.start(Clock.SYSTEM, "maxmemory-policy allkeys-lfu", "lfu-log-factor 0");
    private final Client client =
            server.connect()
                    .run("SET short x EX 1000", "SETRANGE long 9999 x", "HSET hash a 1 b 2")
                    .run("SADD set a b c", "ZADD zset 1 a");
    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
        server.close();
    }

    @Test
    void statShowsKeysMemoryAndClients() throws IOException {
        assertThat(cli("--stat", "-i", "0.01").inputReader().lines().limit(4).toList().getLast())
                .matches("5 +[0-9.]+K +2 +0 +[0-9]+ \\(\\+1\\) +2 *");
    }

    @Test
    void bigkeysFindsTheLargestOfEachType() throws Exception {
        assertThat(readOutput(cli("--bigkeys")))
                .containsPattern("Biggest string found .*long.* has 10000 bytes")
                .containsPattern("Biggest +set found .*set.* has 3 members");
    }

    @Test
    void memkeysReportsMemoryUsage() throws Exception {
        long bytes = client.call("MEMORY USAGE long").asLong();
        assertThat(readOutput(cli("--memkeys")))
                .containsPattern("Biggest string found .*long.* has " + bytes + " bytes");
    }

    @Test
    void hotkeysFindsTheMostUsedKey() throws Exception {
        IntStream.range(0, 40).forEach(_ -> client.run("GET short"));
        assertThat(readOutput(cli("--hotkeys")))
                .containsPattern("counter: 4[45]\\s+keyname: .short");
    }

    @Test
    void latencyTakesSamples() throws Exception {
        assertThat(readOutput(cli("--latency", "-i", "0.1")))
                .matches("\\d+ \\d+ [0-9.]+ [1-9]\\d*\n");
    }

    @Test
    void pipeLoadsCommands() throws Exception {
        Process pipe = cli("--pipe");
        try (var input = pipe.outputWriter()) {
            input.write(
                    IntStream.range(0, 1_000)
                            .mapToObj("SET k%s v\r\n"::formatted)
                            .collect(joining()));
        }
        assertThat(readOutput(pipe)).contains("errors: 0, replies: 1000");
        client.send("DBSIZE").expect(1_005);
    }

    @Test
    void infoKeepsRedissOrderOfSectionsAndFields() throws IOException {
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port())) {
            List<String> ours = listNames(client);
            List<String> theirs = listNames(redis);
            ours.retainAll(theirs);
            theirs.retainAll(ours);
            assertThat(ours).contains("# Memory", "used_memory").isEqualTo(theirs);
        }
    }

    private static List<String> listNames(Client server) {
        return new ArrayList<>(
                server.call("INFO")
                        .text()
                        .lines()
                        .filter(line -> !line.isEmpty())
                        .map(line -> line.split(":", 2)[0])
                        .toList());
    }

    @Test
    void theExporterScrapesWithoutAnError(@TempDir Path directory) throws IOException {
        Path log = directory.resolve("log");
        int port = findFreePort();
        started.add(
                new ProcessBuilder(
                                "prometheus-redis-exporter",
                                "-redis.addr=127.0.0.1:" + server.port(),
                                "-web.listen-address=127.0.0.1:" + port,
                                "-check-keys=hash")
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start());
        Polling.waitUntil("the exporter listens", () -> isListening(port));
        try (var page = URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
            assertThat(new String(page.readAllBytes(), StandardCharsets.UTF_8))
                    .contains(
                            "\nredis_up 1\n",
                            "\nredis_exporter_last_scrape_error{err=\"\"} 0\n",
                            "\nredis_db_keys{db=\"db0\"} 5\n",
                            "\nredis_db_keys_expiring{db=\"db0\"} 1\n",
                            "\nredis_commands_total{cmd=\"hset\"} 1\n",
                            "\nredis_key_size{db=\"db0\",key=\"hash\"} 2\n",
                            "\nredis_memory_used_bytes ",
                            "\nredis_slowlog_length ");
        }
        assertThat(Files.readString(log)).doesNotContain("level=error");
    }

    private Process cli(String... arguments) throws IOException {
        var builder =
                new ProcessBuilder(
                        Path.of(System.getenv("AERIE_PEERS"), "redis-cli").toString(),
                        "-p",
                        Integer.toString(server.port()));
        builder.command().addAll(List.of(arguments));
        started.add(builder.redirectErrorStream(true).start());
        return started.getLast();
    }

    private static String readOutput(Process process) throws IOException, InterruptedException {
        String output = process.inputReader().readAllAsString();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static int findFreePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static boolean isListening(int port) {
        try (var _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
