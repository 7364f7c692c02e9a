package dev.aerie.redis.server.stats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MetricsPortTest extends ServerTest {
    private final int port;

    MetricsPortTest() throws IOException {
        port = Ports.findFreePort();
    }

    @Override
    protected String[] getSettings() {
        return new String[] {"metrics-port " + port};
    }

    private static Socket connect(int port) throws IOException {
        return new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
    }

    private static String send(int port, String request) {
        try (var socket = connect(port)) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the status code and the body, as in {@code 200 ok}. */
    private static String get(int port, String path) {
        String response = send(port, "GET " + path + " HTTP/1.0\r\nHost: localhost\r\n\r\n");
        return response.substring(9, 13)
                + response.substring(response.indexOf("\r\n\r\n") + 4).strip();
    }

    private static void awaitResponse(int port, String path, String expected) {
        Polling.waitUntil(
                path + " has " + expected,
                () -> {
                    try {
                        return get(port, path).contains(expected);
                    } catch (UncheckedIOException _) {
                        return false; // the port is not open yet
                    }
                });
    }

    @Test
    void exposesFiguresButNoKeysOrValues() {
        client.run(
                "CONFIG SET slowlog-log-slower-than 0",
                "SET secretkey secretvalue EX 100",
                "GET secretkey",
                "CLIENT SETNAME secretname");
        client.call("EVAL", "return redis.error_reply('A\"}\\\\ b')", 0);
        assertThat(get(port, "/metrics?format=text"))
                .contains(
                        "\nredis_up 1\n",
                        "\nredis_db_keys{db=\"db0\"} 1\n",
                        "\nredis_db_keys{db=\"db15\"} 0\n",
                        "\nredis_db_avg_ttl_seconds{db=\"db0\"} ",
                        "\n# TYPE redis_keyspace_hits_total counter\nredis_keyspace_hits_total 1\n",
                        "\nredis_commands_total{cmd=\"set\"} 1\n",
                        "\nredis_errors_total{err=\"A\\\"}\\\\\"} 1\n",
                        "\nredis_rdb_last_bgsave_status 1\n",
                        "\nredis_slowlog_length 5\n",
                        "\nredis_config_maxmemory 0\n",
                        "\naerie_jvm_heap_used_bytes ")
                .doesNotContain("secret", "cmd=\"info\"");
    }

    @Test
    void answersDuringABusyScript() {
        client.run("CONFIG SET busy-reply-threshold 1").send("EVAL 'while true do end' 0");
        awaitResponse(port, "/readyz", "503 busy");
        assertThat(get(port, "/healthz")).isEqualTo("200 ok");
        clock.advance(Duration.ofSeconds(1));
        server.connect().run("SCRIPT KILL");
        awaitResponse(port, "/readyz", "200 ok");
    }

    @Test
    void answersWhileLoading(@TempDir Path directory) throws IOException {
        try (var source = TestServer.start(clock, "dir " + directory)) {
            source.connect()
                    .run("EVAL \"for i = 1, 5000 do redis.call('SET', i, i) end\" 0", "SAVE");
        }
        int metricsPort = Ports.findFreePort();
        int clientPort = Ports.findFreePort();
        var starting =
                CompletableFuture.supplyAsync(
                        () ->
                                TestServer.start(
                                        clock,
                                        "dir " + directory,
                                        "key-load-delay 10000",
                                        "metrics-port " + metricsPort,
                                        "port " + clientPort),
                        Thread.ofPlatform()::start);
        awaitResponse(metricsPort, "/readyz", "503 loading");
        assertThat(get(metricsPort, "/healthz")).isEqualTo("200 ok");
        assertThat(get(metricsPort, "/metrics")).contains("\nredis_loading_dump_file 1\n");
        try (var admin = new Client(clientPort)) {
            admin.run("CONFIG SET key-load-delay 0");
        }
        try (var _ = starting.join()) {
            awaitResponse(metricsPort, "/readyz", "200 ok");
        }
    }

    @Test
    void aReplicaIsReadyOnceItHasSyncedAndWhileItServesItsData() throws IOException {
        int primaryPort = Ports.findFreePort();
        int metricsPort = Ports.findFreePort();
        try (var replica =
                TestServer.start(
                        Clock.SYSTEM,
                        "hz 100",
                        "replicaof 127.0.0.1 " + primaryPort,
                        "metrics-port " + metricsPort)) {
            awaitResponse(metricsPort, "/readyz", "503 not in sync");
            try (var _ =
                    TestServer.start(
                            Clock.SYSTEM, "port " + primaryPort, "repl-diskless-sync-delay 0")) {
                awaitResponse(metricsPort, "/readyz", "200 ok");
            }
            awaitResponse(
                    metricsPort,
                    "/metrics",
                    "redis_master_link_up{master_host=\"127.0.0.1\",master_port=\""
                            + primaryPort
                            + "\"} 0");
            awaitResponse(metricsPort, "/readyz", "200 ok");
            replica.connect().run("CONFIG SET replica-serve-stale-data no");
            awaitResponse(metricsPort, "/readyz", "503 not in sync");
        }
    }

    @Test
    void aNodeIsNotReadyWhileItsClusterIsDown() throws IOException {
        int metricsPort = Ports.findFreePort();
        try (var node =
                TestServer.start(
                        clock,
                        "cluster-enabled yes",
                        "cluster-port auto",
                        "metrics-port " + metricsPort)) {
            awaitResponse(metricsPort, "/readyz", "503 cluster down");
            node.connect().run("CLUSTER ADDSLOTSRANGE 0 16383");
            clock.advance(Duration.ofSeconds(10));
            awaitResponse(metricsPort, "/readyz", "200 ok");
            assertThat(get(metricsPort, "/metrics"))
                    .contains(
                            "\nredis_cluster_state 1\n",
                            "\nredis_cluster_slots_ok 16384\n",
                            "\nredis_cluster_messages_sent_total ");
        }
    }

    @Test
    void rejectsOtherRequests() {
        assertThat(get(port, "/")).startsWith("404");
        assertThat(send(port, "POST /metrics HTTP/1.1\r\nContent-Length: 1\r\n\r\nx"))
                .startsWith("HTTP/1.1 405");
        assertThat(send(port, "*1\r\n$4\r\nPING\r\n")).startsWith("HTTP/1.1 400");
        assertThat(get(port, "/" + "a".repeat(100_000))).startsWith("431");
        assertThat(send(port, "HEAD /healthz HTTP/1.1\n\n"))
                .contains("Content-Length: 3\r\n")
                .endsWith("\r\n\r\n");
    }

    @Test
    void idleConnectionsDoNotBlockAProbe() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try {
            while (idle.size() < 16) {
                idle.add(connect(port));
            }
            assertThat(get(port, "/healthz")).isEqualTo("200 ok");
            idle.getFirst().setSoTimeout(5_000);
            assertThat(idle.getFirst().getInputStream().read()).isEqualTo(-1);
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
    }

    @Test
    void followsItsSettingAndBind() {
        client.run("CONFIG SET metrics-port 0");
        assertThatThrownBy(() -> connect(port)).isInstanceOf(ConnectException.class);
        client.send("CONFIG SET metrics-port " + server.port())
                .expectErrorStarting("ERR CONFIG SET failed");
        client.run("CONFIG SET metrics-port " + port);
        assertThat(get(port, "/healthz")).isEqualTo("200 ok");
        client.run("CONFIG SET bind ''");
        assertThatThrownBy(() -> connect(port)).isInstanceOf(ConnectException.class);
    }

    @Tag("peers")
    @Test
    void hasEveryMetricOfTheExporterWithItsTypeAndLabels() throws IOException {

        try (var primary =
                        TestServer.start(
                                Clock.SYSTEM,
                                "metrics-port auto",
                                "repl-diskless-sync-delay 0",
                                "appendonly yes",
                                "latency-monitor-threshold 1",
                                "enable-debug-command yes");
                var replica =
                        TestServer.start(
                                Clock.SYSTEM,
                                "replicaof 127.0.0.1 " + primary.port(),
                                "metrics-port auto");
                var node =
                        TestServer.start(
                                Clock.SYSTEM,
                                "cluster-enabled yes",
                                "cluster-port auto",
                                "metrics-port auto")) {
            replica.awaitInfo("master_link_status", "up");
            primary.connect().run("SET k v EX 1000", "DEBUG SLEEP 0.02").call("LPOP k");
            for (TestServer target : List.of(primary, replica, node)) {
                compareWithExporter(target);
            }
        }
    }

    private static void compareWithExporter(TestServer target) throws IOException {
        int exporterPort = Ports.findFreePort();
        Process exporter =
                new ProcessBuilder(
                                "prometheus-redis-exporter",
                                "-redis-only-metrics",
                                "-include-system-metrics",
                                "-redis.addr=127.0.0.1:" + target.port(),
                                "-web.listen-address=127.0.0.1:" + exporterPort)
                        .start();
        try {
            awaitResponse(exporterPort, "/metrics", "redis_up 1");
            String expected = get(exporterPort, "/metrics").substring(4);
            Client admin = target.connect();
            int metricsPort =
                    Integer.parseInt(
                            admin.call("CONFIG GET metrics-port").items().getLast().text());
            // These describe the exporter, or are its reading of fields that are no metrics.
            assertThat(listSeries(get(metricsPort, "/metrics").substring(4)))
                    .containsAll(
                            listSeries(expected).stream()
                                    .filter(series ->
                                            !series.matches(
                                                    ".*redis_(exporter|target|last_key_groups|db_keys_cached|db0_|instance_info).*"))
                                    .toList());
        } finally {
            exporter.destroyForcibly().onExit().join();
        }
    }

    /** Returns the TYPE lines, and each sample's name and sorted labels. */
    private static List<String> listSeries(String page) {
        return page.lines()
                .filter(line -> !line.startsWith("# HELP"))
                .map(line ->
                        line.startsWith("#")
                                ? line
                                : String.join(
                                        " ",
                                        new TreeSet<>(
                                                List.of(
                                                        line.substring(0, line.lastIndexOf(' '))
                                                                .split("[{,}]", -1)))))
                .toList();
    }
}
