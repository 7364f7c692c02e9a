package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs beside a Redis with {@code redisbloom.so}, if the directory {@code modules} beside the peers
 * has it.
 */
@Tag("peers")
class RedisBloomPeerTest {
    private static final long SEED = Long.getLong("aerie.seed", 1);
    private static final int COMMAND_COUNT = Integer.getInteger("aerie.commands", 5_000);
    private static final int PIPELINE_DEPTH = 250;

    @TempDir Path directory;

    @AutoClose private TestServer server;
    @AutoClose private RedisPeer peer;
    @AutoClose private Client redis;
    private Client aerie;

    @BeforeEach
    void startServers() throws IOException {
        assumeTrue(Files.exists(getLibrary()) && RedisPeer.isAtLeast("8.12"));
        server = TestServer.start(Clock.SYSTEM, "repl-diskless-sync-delay 0");
        peer = startPeer("repl-diskless-sync-delay 0", "repl-diskless-load swapdb");
        aerie = server.connect();
        redis = new Client(peer.port());
    }

    private static Path getLibrary() {
        return Path.of(System.getenv("AERIE_PEERS")).resolveSibling("modules/redisbloom.so");
    }

    private RedisPeer startPeer(String... settings) throws IOException {
        var lines = new ArrayList<>(List.of("loadmodule " + getLibrary(), "dir " + directory));
        lines.addAll(List.of(settings));
        return new RedisPeer(lines);
    }

    static Stream<Arguments> listWorkloads() {
        return Stream.of(2, 3)
                .flatMap(protocol ->
                        Stream.of(
                                Arguments.of(Named.of("BF", Workloads.createBloom()), protocol),
                                Arguments.of(Named.of("CF", Workloads.createCuckoo()), protocol),
                                Arguments.of(Named.of("CMS", Workloads.createCountMin()), protocol),
                                Arguments.of(Named.of("TOPK", Workloads.createTopK(1)), protocol),
                                Arguments.of(
                                        Named.of("TDIGEST", Workloads.createTDigest()), protocol)));
    }

    @ParameterizedTest
    @MethodSource("listWorkloads")
    void repliesAreEqual(Workload workload, int protocol) {
        var random = new SplittableRandom(SEED + protocol);
        try (var toAerie = new Connection(server.port());
                var toRedis = new Connection(peer.port())) {
            for (Connection connection : List.of(toAerie, toRedis)) {
                connection.write(
                        Connection.encode(List.of(CommandArguments.split("HELLO " + protocol))));
                connection.read();
            }
            for (int sent = 0; sent < COMMAND_COUNT; sent += PIPELINE_DEPTH) {
                List<List<Bytes>> commands = workload.commands(random, PIPELINE_DEPTH);
                toAerie.write(Connection.encode(commands));
                toRedis.write(Connection.encode(commands));
                for (List<Bytes> command : commands) {
                    assertThat(toAerie.read()).as("%s", command).isEqualTo(toRedis.read());
                }
            }
        }
    }

    @Test
    void redisRestoresThePayloadsOfAerie() {
        Datasets.runRandomCommands(server.port(), SEED);
        Datasets.dumpAll(server.connect(), aerie)
                .values()
                .forEach(payload ->
                        assertThat(
                                        Datasets.restoreAndDump(
                                                aerie, Datasets.restoreAndDump(redis, payload)))
                                .isEqualTo(payload));
    }

    @ParameterizedTest
    @CsvSource({
        "BF, BF.RESERVE k 0.01 13000000, BF.MADD k",
        "BF, BF.RESERVE k 0.01 1000, BF.MADD k",
        "CF, CF.RESERVE k 500 EXPANSION 4, CF.INSERT k ITEMS"
    })
    void chunksMoveBothWays(String family, String creation, String insertion) {
        aerie.run(creation).call(insertion, Fixtures.createItems("item", 5_000));
        redis.run(creation).call(insertion, Fixtures.createItems("item", 5_000));
        var chunks = Fixtures.dumpChunks(redis, family, "k");
        Fixtures.loadChunks(redis, family, "copy", Fixtures.dumpChunks(aerie, family, "k"));
        Fixtures.loadChunks(aerie, family, "copy", chunks);

        assertThat(Fixtures.dumpChunks(aerie, family, "copy")).isEqualTo(chunks);
        assertThat(Fixtures.dumpChunks(redis, family, "copy")).isEqualTo(chunks);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void replicaHasThePrimarysValues(boolean isAeriePrimary) {
        int primaryPort = isAeriePrimary ? server.port() : peer.port();
        Client primary = isAeriePrimary ? aerie : redis;
        Client replica = isAeriePrimary ? redis : aerie;
        Datasets.runRandomCommands(primaryPort, SEED);
        replica.run("REPLICAOF 127.0.0.1 " + primaryPort);
        try (var normalizerServer = TestServer.start(Clock.SYSTEM)) {
            Client normalizer = normalizerServer.connect();
            Datasets.awaitReplica(primary, replica, "loaded");
            assertThat(Datasets.dumpAll(replica, normalizer))
                    .isEqualTo(Datasets.dumpAll(primary, normalizer));
            Datasets.deleteTDigests(primary);
            Datasets.runRandomCommands(primaryPort, SEED + 1);
            Datasets.awaitReplica(primary, replica, "done");

            assertThat(Datasets.dumpAll(replica, normalizer))
                    .isEqualTo(Datasets.dumpAll(primary, normalizer));
        }
        assertThat(primary.call("INFO stats").text()).contains("sync_full:1\r\n");
    }

    @ParameterizedTest
    @CsvSource({"appendonly no, SAVE", "appendonly yes, BGREWRITEAOF"})
    void filesMoveBothWays(String persistence, String saveCommand) throws IOException {
        String[] settings = {persistence, "aof-use-rdb-preamble no", "dir " + directory};
        Map<String, Bytes> expected;
        try (var writer = TestServer.start(Clock.SYSTEM, settings)) {
            Datasets.runRandomCommands(writer.port(), SEED);
            writer.connect().run(saveCommand);
            writer.awaitInfo("aof_rewrite_in_progress", 0);
            expected = Datasets.dumpAll(writer.connect(), aerie);
        }
        try (var rewriter = startPeer(settings);
                var client = new Client(rewriter.port())) {
            assertThat(Datasets.dumpAll(client, aerie)).isEqualTo(expected);
            client.run(saveCommand);
            Polling.waitUntil(
                    "the rewrite has finished",
                    () ->
                            client.call("INFO persistence")
                                    .text()
                                    .contains("aof_rewrite_in_progress:0"));
        }
        // Redis rewrites a sketch outside database 0 wrongly, so its own reading is the reference.
        try (var reader = startPeer(settings);
                var client = new Client(reader.port())) {
            expected = Datasets.dumpAll(client, aerie);
        }
        try (var reader = TestServer.start(Clock.SYSTEM, settings)) {
            assertThat(Datasets.dumpAll(reader.connect(), aerie)).isEqualTo(expected);
        }
    }
}
