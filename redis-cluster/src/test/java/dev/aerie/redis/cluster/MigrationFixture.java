package dev.aerie.redis.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * A source with all slots and an empty target, each with a replica. Keys tagged {a} or {b} move.
 */
final class MigrationFixture implements AutoCloseable {
    /** The slots of the tags {b} and {a}. */
    static final String RANGES = "3000 3400 15000 15500";

    /** What runs a node. */
    enum Kind {
        AERIE,
        REDIS
    }

    final int source;
    final int target;
    final int sourceReplica;
    final int targetReplica;
    private final List<TestServer> servers = new ArrayList<>();
    private final List<RedisPeer> peers = new ArrayList<>();

    MigrationFixture(
            Path directory,
            Kind sourceKind,
            Kind targetKind,
            Kind sourceReplicaKind,
            Kind targetReplicaKind)
            throws IOException {
        source = startNode(directory, sourceKind);
        target = startNode(directory, targetKind);
        sourceReplica = startNode(directory, sourceReplicaKind);
        targetReplica = startNode(directory, targetReplicaKind);
        ClusterNodes.join(List.of(source, target, sourceReplica, targetReplica));
        ClusterNodes.replicate(sourceReplica, source);
        ClusterNodes.replicate(targetReplica, target);
    }

    private int startNode(Path directory, Kind kind) throws IOException {
        List<String> settings =
                List.of(
                        "cluster-enabled yes",
                        "cluster-port " + Ports.findFreePort(),
                        "cluster-ping-interval 100",
                        "cluster-allow-replica-migration no",
                        "repl-diskless-sync-delay 0",
                        "enable-debug-command yes",
                        "dir " + Files.createTempDirectory(directory, "node"));
        if (kind == Kind.REDIS) {
            peers.add(new RedisPeer(settings));
            return peers.getLast().port();
        }
        servers.add(TestServer.start(Clock.SYSTEM, settings.toArray(String[]::new)));
        return servers.getLast().port();
    }

    /** Writes small and large values of each type to the source, and returns their keys. */
    List<String> writeEveryType() {
        try (var client = new Client(source)) {
            client.run(
                    "FUNCTION LOAD REPLACE \"#!lua name=lib\\nredis.register_function('f', function() return 1 end)\"");
            for (String tag : List.of("{a}", "{b}")) {
                int count = tag.equals("{a}") ? 30_000 : 3;
                client.call(
                        "EVAL",
                        """
                        for i = 1, tonumber(ARGV[1]) do
                          local tag = KEYS[1]
                          redis.call('RPUSH', tag .. 'list', 'element ' .. i)
                          redis.call('SADD', tag .. 'set', 'member ' .. i)
                          redis.call('HSET', tag .. 'hash', 'field ' .. i, i)
                          redis.call('ZADD', tag .. 'zset', i / 7, 'member ' .. i)
                          redis.call('XADD', tag .. 'stream', i .. '-1', 'field', i)
                          redis.call('APPEND', tag .. 'string', 'twenty more bytes...')
                        end\
                        """,
                        1,
                        tag,
                        count);
                client.run(
                        "XGROUP CREATE " + tag + "stream group 0",
                        "XREADGROUP GROUP group reader COUNT 2 STREAMS " + tag + "stream >",
                        "HPEXPIREAT " + tag + "hash 4000000000000 FIELDS 1 'field 2'",
                        "PEXPIREAT " + tag + "zset 4000000000000",
                        "PEXPIREAT " + tag + "string 4000000000000",
                        "ARSET " + tag + "array " + count + " x y",
                        "PFADD " + tag + "hll x y",
                        "BLESS SET " + tag + "list NO-EVICT");
            }
            List<String> keys = client.call("KEYS *").texts();
            assertThat(keys).hasSize(16);
            client.run("SET {c}stays v");
            return new ArrayList<>(keys);
        }
    }

    /** Changes each large value on the source, and updates {@code keys}. */
    void writeDuringMigration(List<String> keys) {
        try (var client = new Client(source)) {
            client.run(
                    "LPOP {a}list",
                    "SREM {a}set 'member 5'",
                    "HINCRBY {a}hash 'field 9' 1",
                    "ZINCRBY {a}zset 1 'member 9'",
                    "XADD {a}stream * f v",
                    "DEL {b}set",
                    "MULTI",
                    "INCR {b}counter",
                    "INCR {b}counter",
                    "EXEC",
                    "APPEND {c}stays v");
            client.send("SET {b}long", "x".repeat(200_000)).expectOk();
        }
        keys.remove("{b}set");
        keys.addAll(List.of("{b}counter", "{b}long"));
    }

    /**
     * Returns a hash of the value, the TTL and no-evict flag of each of {@code keys}, which {@code
     * port} must serve.
     */
    static List<String> readKeys(int port, List<String> keys) {
        try (var client = new Client(port).run("READONLY")) {
            return keys.stream()
                    .map(key ->
                            key
                                    + ":"
                                    + readValue(client, key).hashCode()
                                    + client.call("PEXPIRETIME " + key)
                                    + client.call("BLESS GET " + key).texts())
                    .toList();
        }
    }

    private static String readValue(Client client, String key) {
        String type = client.call("TYPE " + key).text();
        return switch (type) {
            case "list" -> client.call("LRANGE " + key + " 0 -1").toString();
            case "set" -> new TreeSet<>(client.call("SMEMBERS " + key).texts()).toString();
            case "hash" ->
                    client.call("HGETALL " + key).texts().stream().sorted().toList()
                            + client.call("HPEXPIRETIME " + key + " FIELDS 1 'field 2'").toString();
            case "zset" -> client.call("ZRANGE " + key + " 0 -1 WITHSCORES").toString();
            case "stream" ->
                    client.call("XRANGE " + key + " - +").toString()
                            + client.call("XPENDING " + key + " group");
            case "array" -> client.call("ARSCAN " + key + " 0 100000").toString();
            default -> type + client.call("GET " + key);
        };
    }

    /**
     * Asserts that only the target and its replica have {@code keys}, whose state is {@code
     * expected}.
     */
    void assertMoved(List<String> keys, List<String> expected) {
        for (int port : List.of(target, targetReplica)) {
            Polling.waitUntil(
                    "the target's shard has the keys",
                    () ->
                            call(port, "DBSIZE").asLong() == keys.size()
                                    && call(port, "CLUSTER COUNTKEYSINSLOT 15495").asLong() > 0);
            assertThat(readKeys(port, keys)).isEqualTo(expected);
            assertThat(call(port, "FUNCTION LIST").items()).hasSize(1);
        }
        for (int port : List.of(source, sourceReplica)) {
            Polling.waitUntil(
                    "the source's shard has trimmed the keys",
                    () -> ClusterNodes.countStoredKeys(port) == 1);
        }
        assertThat(call(source, "GET {a}string").text())
                .isEqualTo("MOVED 15495 127.0.0.1:" + target);
    }

    @Override
    public void close() {
        servers.forEach(TestServer::close);
        peers.forEach(RedisPeer::close);
    }
}
