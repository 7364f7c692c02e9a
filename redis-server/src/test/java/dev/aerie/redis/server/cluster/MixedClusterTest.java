package dev.aerie.redis.server.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.getNodeId;
import static dev.aerie.redis.testkit.ClusterNodes.getNodeLine;
import static dev.aerie.redis.testkit.ClusterNodes.isInSync;
import static dev.aerie.redis.testkit.ClusterNodes.isPrimary;
import static dev.aerie.redis.testkit.ClusterNodes.isUp;
import static dev.aerie.redis.testkit.ClusterNodes.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

/** Stock redis-cli manages clusters of Aerie, of Redis and of both, while a client writes. */
@Tag("peers")
class MixedClusterTest {
    private static final List<String> SETTINGS =
            List.of(
                    "cluster-enabled yes",
                    "cluster-node-timeout 3000",
                    "cluster-ping-interval 100",
                    "repl-diskless-sync-delay 0");

    @TempDir Path directory;
    private final Map<Integer, AutoCloseable> running = new LinkedHashMap<>();

    @AfterEach
    void stopAll() throws Exception {
        for (AutoCloseable node : running.values()) {
            node.close();
        }
    }

    private int start(boolean aerie) throws IOException {
        return start(aerie, Files.createTempDirectory(directory, "node"));
    }

    private int start(boolean aerie, Path own) throws IOException {
        List<String> settings = new ArrayList<>(SETTINGS);
        settings.addAll(List.of("dir " + own, "cluster-port " + Ports.findFreePort()));
        if (aerie) {
            var node = TestServer.start(Clock.SYSTEM, settings.toArray(String[]::new));
            running.put(node.port(), node);
            return node.port();
        }
        var node = new RedisPeer(settings);
        running.put(node.port(), node);
        return node.port();
    }

    /** Each integer stands for the address of the node on that port. */
    private static Process cli(Object... words) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getenv("AERIE_PEERS"), "redis-cli").toString(),
                                "--cluster-yes",
                                "--cluster"));
        Stream.of(words)
                .forEach(word ->
                        command.add(
                                word instanceof Integer port
                                        ? "127.0.0.1:" + port
                                        : word.toString()));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private static void runClusterManager(Object... words) throws IOException {
        Process process = cli(words);
        var _ =
                process.onExit()
                        .orTimeout(60, TimeUnit.SECONDS)
                        .exceptionally(_ -> process.destroyForcibly());
        String output = process.inputReader().readAllAsString();
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }

    /**
     * Waits until every node says the same of every node's role and slots, and then has it checked.
     */
    private void awaitConvergence() throws IOException {
        Polling.waitUntil(
                "the nodes agree",
                () ->
                        running.keySet().stream()
                                        .allMatch(port ->
                                                isUp(port) && (isPrimary(port) || isInSync(port)))
                                && running.keySet().stream()
                                                .map(MixedClusterTest::readTopology)
                                                .distinct()
                                                .count()
                                        == 1);
        runClusterManager("check", running.keySet().iterator().next());
    }

    private static List<String> readTopology(int port) {
        return call(port, "CLUSTER NODES")
                .text()
                .lines()
                .map(line ->
                        line.replace("myself,", "")
                                .replaceFirst(" \\d+ \\d+ \\d+ (dis)?connected", ""))
                .sorted()
                .toList();
    }

    private RedisClusterClient connect() {
        return RedisClusterClient.builder()
                .nodes(
                        running.keySet().stream()
                                .map(port -> new HostAndPort("127.0.0.1", port))
                                .collect(Collectors.toSet()))
                .maxAttempts(20)
                .build();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void redisCliCreatesGrowsAndShrinksACluster(boolean mixed) throws Exception {
        int first = start(true);
        int second = start(!mixed);
        int third = start(true);
        runClusterManager("create", first, second, third);
        awaitConvergence();
        try (var jedis = connect();
                var writer = new BackgroundWriter(jedis::sadd)) {
            writer.awaitRound();
            int added = start(!mixed);
            runClusterManager("add-node", added, first);
            awaitConvergence();
            String addedId = getNodeId(added);
            runClusterManager(
                    "reshard",
                    first,
                    "--cluster-from",
                    "all",
                    "--cluster-to",
                    addedId,
                    "--cluster-slots",
                    "150");
            awaitConvergence();
            assertThat(call(added, "DBSIZE").asLong()).isPositive();
            runClusterManager("rebalance", first, "--cluster-weight", addedId + "=0");
            Polling.waitUntil("the emptied node becomes a replica", () -> !isPrimary(added));
            awaitConvergence();
            runClusterManager("del-node", first, addedId);
            running.remove(added).close();
            awaitConvergence();
            assertThat(getNodeLine(first, addedId)).isEmpty();
            writer.awaitRound();
            writer.assertNoWriteLost(jedis::smembers);
            assertThat(writer.failure()).isNull();
        }
    }

    @Test
    void aRedisClusterIsReplacedNodeByNodeUnderWrites() throws Exception {
        List<Integer> old = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            old.add(start(false));
        }
        runClusterManager(
                Stream.of(List.of("create"), old, List.of("--cluster-replicas", "1"))
                        .flatMap(List::stream)
                        .toArray());
        awaitConvergence();
        try (var jedis = connect();
                var writer = new BackgroundWriter(jedis::sadd)) {
            for (int leaving : old) {
                writer.awaitRound();
                replace(leaving);
            }
            writer.awaitRound();
            writer.assertNoWriteLost(jedis::smembers);
        }
        assertThat(running.values()).hasSize(6).hasOnlyElementsOfType(TestServer.class);
    }

    private void replace(int leaving) throws Exception {
        String id = getNodeId(leaving);
        boolean wasPrimary = isPrimary(leaving);
        int successor = start(true);
        runClusterManager(
                "add-node",
                successor,
                leaving,
                "--cluster-slave",
                "--cluster-master-id",
                wasPrimary ? id : getNodeLine(leaving, id).split(" ", -1)[3]);
        awaitConvergence();
        if (wasPrimary) {
            run(successor, "CLUSTER FAILOVER");
            Polling.waitUntil(
                    "the successor takes over", () -> isPrimary(successor) && !isPrimary(leaving));
            awaitConvergence();
        }
        runClusterManager("del-node", successor, id);
        running.remove(leaving).close();
    }

    @Test
    void aerieAndRedisElectEachOtherAndReceiveEachOthersMessages() throws Exception {
        int aerie = start(true);
        int redis = start(false);
        runClusterManager("create", aerie, redis, start(true), start(false), start(false));
        int aerieReplica = start(true);
        runClusterManager(
                "add-node",
                aerieReplica,
                aerie,
                "--cluster-slave",
                "--cluster-master-id",
                getNodeId(redis));
        awaitConvergence();
        int redisReplica = start(false);
        runClusterManager(
                "add-node",
                redisReplica,
                aerie,
                "--cluster-slave",
                "--cluster-master-id",
                getNodeId(aerie));
        awaitConvergence();
        for (int[] pair : new int[][] {{aerie, redis}, {redis, aerie}}) {
            try (var subscriber = new Client(pair[0])) {
                subscriber.send("SUBSCRIBE c").expectArray("subscribe", "c", 1);
                call(pair[1], "PUBLISH c hi");
                subscriber.expectArray("message", "c", "hi");
            }
        }
        running.remove(aerie).close();
        Polling.waitUntil("Redis replaces Aerie", () -> isPrimary(redisReplica));
        awaitConvergence();
        running.remove(redis).close();
        Polling.waitUntil(
                "Aerie replaces Redis", () -> isPrimary(aerieReplica) && isUp(redisReplica));
    }

    @Test
    void eachStartsFromTheOthersFiles() throws Exception {
        int port = start(false, directory);
        run(port, "CLUSTER ADDSLOTSRANGE 0 16383");
        String id = getNodeId(port);
        for (boolean aerie : List.of(true, false)) {
            running.remove(port).close();
            port = start(aerie, directory);
            assertThat(getNodeLine(port, id)).contains("myself,master").endsWith(" 0-16383");
        }
    }
}
