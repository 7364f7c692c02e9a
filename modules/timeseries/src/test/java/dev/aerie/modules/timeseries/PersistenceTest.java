package dev.aerie.modules.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedServer;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PersistenceTest {
    /** What Redis 8.12.2 returns for DUMP after {@link #createFixture}. */
    private static final String REDIS_PAYLOAD =
            "07814d20c1f9360f100905016b02810000082f79cd90000230020202810000000218711a01049a99"
                    + "99999999b93f02080201020002000400000000000000000201050161050162020002020230020702"
                    + "414b02813ff0000000000000020102810000000218711a000281000000021824cec002813fb99999"
                    + "9999999a02000201053009fb3a30fdff46b6033edecd82f9ff1f360213c0a0c97f7f5453ec0b0100"
                    + "008081dfcccccccccc2cfd0700000000000002300201020002813fb999999999999a028100000002"
                    + "18711a0102810000000218711a01020002813fb999999999999a0220022005c30930010000e02300"
                    + "010000001100f2d52fe3333d1525";

    private final ManualClock clock = new ManualClock();
    @TempDir Path directory;

    private static void createFixture(Client client) {
        client.run("TS.CREATE k CHUNK_SIZE 48 RETENTION 9000000000000 LABELS a b");
        Replies.addSamples(
                client,
                "k",
                "1 1",
                "3 1",
                "100 2.5",
                "1000 2.75",
                "9000 nan",
                "5000000 -7",
                "9000000000 0.1",
                "9000000001 0.1");
    }

    @Test
    void aPayloadOfRedisHasTheSameBits() {
        try (var server = TestServer.start(clock)) {
            Client client = server.connect();
            createFixture(client);
            client.send("RESTORE restored 0", (Object) HexFormat.of().parseHex(REDIS_PAYLOAD))
                    .expectOk();
            assertThat(client.call("DUMP restored")).isEqualTo(client.call("DUMP k"));
            assertThat(Replies.call(client, "TS.QUERYINDEX a=b")).isEqualTo("[k restored]");
        }
    }

    /** The last row has no save, so the AOF must replay the commands. */
    @ParameterizedTest
    @CsvSource({"appendonly no, SAVE", "appendonly yes, BGREWRITEAOF", "appendonly yes, PING"})
    void aRestartKeepsSeriesRulesAndTheIndex(String persistence, String saveCommand) {
        String[] settings = {
            persistence, "aof-use-rdb-preamble no", "enable-debug-command yes", "dir " + directory
        };
        Frame digest;
        try (var server = TestServer.start(clock, settings)) {
            Client client =
                    server.connect()
                            .run(
                                    "CONFIG SET ts-compaction-policy twa:10m:0;avg:1s:0 ts-duplicate-policy sum");
            Replies.addSamples(client, "k", "1 1 LABELS a b", "1 2", "11 3");
            client.run(saveCommand);
            server.awaitInfo("aof_rewrite_in_progress", 0);
            digest = client.call("DEBUG DIGEST");
        }
        try (var server = TestServer.start(clock, settings)) {
            Client client = server.connect();
            assertThat(client.call("DEBUG DIGEST")).isEqualTo(digest);
            client.run("TS.ADD k 1000 0");
            assertThat(Replies.call(client, "TS.MGET FILTER aggregation=AVG"))
                    .isEqualTo("[[k_AVG_1000 [] [0 3]]]");
        }
    }

    @Test
    void theCrashJournalRestoresUnsavedSamples() throws IOException {
        var disk = new SimulatedDisk();
        try (var server = new SimulatedServer(disk)) {
            server.client.run(
                    "CONFIG SET ts-duplicate-policy sum",
                    "TS.ADD k 1 1 LABELS a b",
                    "TS.ADD k 1 2");
            try (var restarted =
                    new SimulatedServer(
                            disk.copyAfterCrash(
                                    SimulatedDisk.Crash.KILL, new SplittableRandom(1)))) {
                assertThat(Replies.call(restarted.client, "TS.GET k")).isEqualTo("[1 3]");
            }
        }
    }

    @Test
    void propagationDependsOnNeitherTheClockNorTheSettings() {
        try (var server = new PropagationRecordingServer(clock);
                var client = new Client(server.port())) {
            long now = client.call("TS.ADD k * 1 LABELS a b").asLong();
            client.run("TS.INCRBY k 2", "TS.MADD k * 5 k 1 1 none 1 1", "TS.DEL k 2 3");
            assertThat(server.drainWrites())
                    .containsExactly(
                            "TS.CREATE k RETENTION 0 ENCODING compressed CHUNK_SIZE 4096 DUPLICATE_POLICY BLOCK IGNORE 0 0 LABELS a b",
                            "TS.ADD k " + now + " 1",
                            "TS.INCRBY k 2 TIMESTAMP " + now,
                            "TS.MADD k 1 1");
        }
    }

    /** Redis leaves the policy of some series unset, so that they follow the setting. */
    @Test
    void aSeriesWithoutAPolicyIsPropagatedWithThatOfTheSetting() {
        try (var server = new PropagationRecordingServer(clock);
                var client = new Client(server.port())) {
            // The field of the policy becomes 0, and the checksum follows.
            String payload =
                    REDIS_PAYLOAD
                            .replace("02080201020002", "02080200020002")
                            .replace("f2d52fe3333d1525", "c894c58405ac1096");
            client.run("CONFIG SET ts-duplicate-policy sum", "TS.CREATE other");
            client.send("RESTORE k 0", (Object) HexFormat.of().parseHex(payload)).expectOk();
            var _ = server.drainWrites();
            client.run("TS.ADD k 1 2", "TS.MADD k 3 4 none 1 1 other 5 6");
            assertThat(server.drainWrites())
                    .containsSubsequence(
                            "TS.ADD k 1 2 ON_DUPLICATE SUM",
                            "TS.ADD k 3 4 ON_DUPLICATE SUM",
                            "TS.ADD other 5 6");
        }
    }

    @Test
    void aLoadmoduleLineSetsTheDefaults() {
        try (var server =
                TestServer.start(
                        clock,
                        "loadmodule /usr/lib/redistimeseries.so RETENTION_POLICY 20 DUPLICATE_POLICY max",
                        "ts-duplicate-policy min")) {
            Client client = server.connect().run("TS.CREATE k");
            assertThat(Replies.getInfo(client, "k", "retentionTime")).isEqualTo("20");
            assertThat(Replies.getInfo(client, "k", "duplicatePolicy")).isEqualTo("min");
        }
    }
}
