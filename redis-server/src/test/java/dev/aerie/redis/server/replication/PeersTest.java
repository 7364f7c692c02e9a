package dev.aerie.redis.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.replication.ReplicationProcess.Product;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.replication.DatasetSnapshot;
import dev.aerie.redis.testkit.replication.FaultInjectingProxy;
import dev.aerie.redis.testkit.replication.RandomWriteWorkload;
import dev.aerie.redis.testkit.replication.ResourceTrackingTest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Replication between processes, with Redis and Valkey at either end. */
@Tag("peers")
class PeersTest extends ResourceTrackingTest {
    private static final long SEED = Long.getLong("aerie.seed", 1);
    private static final int ROUNDS = Integer.getInteger("aerie.rounds", 12);

    private ReplicationProcess start(Product product, String... settings) throws IOException {
        return closeAfterTest(
                new ReplicationProcess(product, temporaryDirectory, List.of(), settings));
    }

    @ParameterizedTest
    @CsvSource({"AERIE, AERIE", "AERIE, REDIS", "REDIS, AERIE", "AERIE, VALKEY", "VALKEY, AERIE"})
    void datasetsConvergeAfterDisconnectsAndKills(Product from, Product to) throws Exception {
        var random = new Random(SEED);
        var writes = new RandomWriteWorkload(random, from == Product.AERIE, "");
        if (to == Product.REDIS) {
            // A Redis replica that lags ignores HPERSIST on a field that its own clock has expired.
            writes.disableFieldExpiration();
        }
        ReplicationProcess primary = start(from, "hz 100");
        FaultInjectingProxy proxy = closeAfterTest(new FaultInjectingProxy(primary.port()));
        writes.run(primary.port(), 1_500);
        ReplicationProcess replica = start(to, "hz 100", "replicaof 127.0.0.1 " + proxy.port());
        assertEqualContents(primary, replica);
        int primaryDies = random.nextInt(ROUNDS / 2);
        int replicaDies = random.nextInt(ROUNDS / 2);

        for (int round = 0; round < ROUNDS; round++) {
            if (random.nextInt(3) == 0) {
                proxy.disconnectAfter(random.nextInt(20_000));
            }
            if (random.nextInt(3) == 0) {
                (random.nextBoolean() ? primary : replica).call("BGSAVE");
            }
            writes.run(primary.port(), 700);
            if (round == primaryDies) {
                restart(primary);
            }
            if (round == replicaDies) {
                restart(replica);
            }
            if (round >= ROUNDS / 2) {
                assertEqualContents(primary, replica);
            }
        }
        assertThat(replica.readLog()).noneMatch(line -> line.contains("CRITICAL"));
    }

    private static void restart(ReplicationProcess node) throws IOException {
        node.close();
        node.start();
    }

    private static void assertEqualContents(ReplicationProcess primary, ReplicationProcess replica)
            throws InterruptedException {
        Thread.sleep(40); // past the short deadlines, on clocks that a test cannot move
        Map<String, String> expected = DatasetSnapshot.read(primary.port());
        replica.awaitSyncWith(primary);
        var differences = new TreeMap<String, String>();
        Map<String, String> actual = DatasetSnapshot.read(replica.port());
        Stream.concat(expected.keySet().stream(), actual.keySet().stream())
                .filter(key -> !Objects.equals(expected.get(key), actual.get(key)))
                .forEach(key ->
                        differences.put(key, "\n" + expected.get(key) + "\n" + actual.get(key)));
        assertThat(differences).as("seed " + SEED).isEmpty();
        assertThat(expected).isNotEmpty();
    }

    /** The recipe of the manual. */
    @ParameterizedTest
    @EnumSource(names = {"REDIS", "VALKEY"})
    void failsOverFromAPeerAndBack(Product product) throws Exception {
        var writes = new RandomWriteWorkload(new Random(SEED), false, "");
        writes.disableFieldExpiration();
        ReplicationProcess peer = start(product);
        writes.run(peer.port(), 1_000);
        ReplicationProcess aerie = start(Product.AERIE, "replicaof 127.0.0.1 " + peer.port());

        for (List<ReplicationProcess> roles : List.of(List.of(peer, aerie), List.of(aerie, peer))) {
            ReplicationProcess from = roles.getFirst();
            ReplicationProcess to = roles.getLast();
            to.awaitSyncWith(from);
            from.await(
                    "the replica is online", () -> from.getInfoField("slave0").contains("online"));
            assertThat(from.call("FAILOVER TO 127.0.0.1 " + to.port() + " TIMEOUT 10000").text())
                    .isEqualTo("OK");
            from.await(
                    "the failover is over",
                    () -> from.getInfoField("master_failover_state").equals("no-failover"));
            assertThat(to.getInfoField("role")).isEqualTo("master");
            writes.run(to.port(), 1_000);
            assertEqualContents(to, from);
        }
        assertThat(peer.getInfoField("sync_full")).isEqualTo("1");
        assertThat(aerie.getInfoField("sync_full")).isEqualTo("0");
    }

    @ParameterizedTest
    @CsvSource({"--rdb, 1 keys read", "--functions-rdb, 0 keys read"})
    void redisCliFetchesASnapshot(String option, String verdict) throws IOException {
        try (var server = TestServer.start(new ManualClock(), "repl-diskless-sync-delay 0")) {
            server.connect().run("SET k v");
            String file = temporaryDirectory.resolve("fetched.rdb").toString();
            run(
                    "redis-cli",
                    "-h",
                    "127.0.0.1",
                    "-p",
                    Integer.toString(server.port()),
                    option,
                    file);
            assertThat(run("redis-check-rdb", file)).contains("RDB looks OK", verdict);
        }
    }

    private static String run(String program, String... arguments) throws IOException {
        var command =
                Stream.concat(
                                Stream.of(ReplicationProcess.getProgram(program)),
                                Stream.of(arguments))
                        .toList();
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return output;
    }
}
