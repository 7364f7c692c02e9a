package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedServer;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PersistenceTest extends ServerTest {
    private static final long LARGE_FILTER_BYTES = 137_847_000;

    @TempDir Path directory;

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes", "repl-diskless-sync-delay 0"};
    }

    /** Each payload is RedisBloom 8.12's after the commands. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    BF.RESERVE k 0.1 2                 | BF.MADD k a b c                | 07813016e5a289bef80402030202020502020202049a9999999999a93f0205044af7d49edef01840024040020005080044208c1012002002020204049a9999999999993f0206040bd81f7830b61e4002404002000508300000060080010002010011008adc7177e4f3d5ae
                    CF.RESERVE k 4                     | CF.INSERT k ITEMS a b c c c c c | 07813016e5a289821404020202020207020002020214020102020504cbcbc41002020504cb00cbcb001100ebb592d661856918
                    CMS.INITBYDIM k 4 2 CELL_SIZE 2    | CMS.INCRBY k a 3 b 300         | 078108c4a4f9360f10010204020202412f020205102c0100000300000003002c0100000000001100de56a9a7a4622534
                    TOPK.RESERVE k 3 2 2 1             | TOPK.INCRBY k a 3 b 1          | 07814e8a4af9360f100002030202020204000000000000f03f052017f53cf202000000000000000000000017f53cf20300000097eddf2a0100000005c32d4048010000e00d000417f53cf201201a08f073bea4ffff000003200b40000397eddf2a401700e8a017400b2000000005010005026100050262000011005cd91a752ce34956
                    TDIGEST.CREATE k COMPRESSION 10    | TDIGEST.ADD k 1 2.5 -4         | 07814c3212f9360f10000400000000000024400400000000000010c00400000000000004400240460203020002010400000000000008400400000000000000000400000000000010c004000000000000f03f04000000000000044004000000000000f03f04000000000000f03f04000000000000f03f0011002d14180d34a55c8c
                    """)
    void payloadOfRedisHoldsTheSameValue(String creation, String update, String payload) {
        client.run(creation, update)
                .send("RESTORE restored 0", HexFormat.of().parseHex(payload))
                .expectOk();
        client.send("DUMP restored").expect(client.call("DUMP k").bytes());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"appendonly yes", "appendonly yes,aof-use-rdb-preamble no", "save 3600 1"})
    void restartWithOtherDefaultsRestoresTheValues(String persistence) {
        var settings = new ArrayList<>(List.of(persistence.split(",", -1)));
        settings.add("dir " + directory);
        Map<String, Bytes> expected;
        try (var first = TestServer.start(clock, settings.toArray(String[]::new))) {
            Datasets.runRandomCommands(first.port(), 1);
            first.connect().run(persistence.startsWith("save") ? "SAVE" : "BGREWRITEAOF");
            first.awaitInfo("aof_rewrite_in_progress", 0);
            Datasets.deleteTDigests(first.connect());
            Datasets.runRandomCommands(first.port(), 2);
            expected = Datasets.dumpAll(first.connect(), client);
        }
        settings.addAll(
                List.of(
                        "bf-initial-size 3",
                        "bf-expansion-factor 0",
                        "cf-bucket-size 9",
                        "cf-max-expansions 1"));
        try (var second = TestServer.start(clock, settings.toArray(String[]::new))) {
            assertThat(Datasets.dumpAll(second.connect(), client)).isEqualTo(expected);
        }
    }

    @Test
    void crashJournalRestoresTheValues() throws IOException {
        var disk = new SimulatedDisk();
        SimulatedDisk survivor;
        Frame expected;
        try (var first = new SimulatedServer(disk, "enable-debug-command yes")) {
            first.client.run(
                    "BF.MADD bf a b",
                    "CF.ADD cf a",
                    "CMS.INITBYPROB cms 0.1 0.1",
                    "CMS.INCRBY cms a 2",
                    "TOPK.RESERVE top 2 1 1 0.9",
                    "TOPK.INCRBY top a 9 b 9 c 9",
                    "TDIGEST.CREATE td",
                    "TDIGEST.ADD td 1 2");
            expected = first.client.call("DEBUG DIGEST");
            survivor = disk.copyAfterCrash(SimulatedDisk.Crash.KILL, new SplittableRandom(1));
        }
        try (var second = new SimulatedServer(survivor, "enable-debug-command yes")) {
            second.client.send("DEBUG DIGEST").expect(expected.text());
        }
    }

    @Test
    void replicaHasTheSameValues() {
        Datasets.runRandomCommands(server.port(), 1);
        try (var replicaServer =
                TestServer.start(
                        clock, "replicaof 127.0.0.1 " + server.port(), "bf-error-rate 0.2")) {
            replicaServer.awaitInfo("master_link_status", "up");
            Client replica = replicaServer.connect();
            Datasets.deleteTDigests(client);
            Datasets.runRandomCommands(server.port(), 2);
            Datasets.awaitReplica(client, replica, "done");
            assertThat(Datasets.dumpAll(replica, client))
                    .isEqualTo(Datasets.dumpAll(server.connect(), client));
        }
    }

    @Test
    void snapshotHasTheValueOfItsStart() {
        client.run("BF.RESERVE k 0.01 2000000")
                .call("BF.MADD k", Fixtures.createItems("before", 20));
        Bytes expected = client.call("DUMP k").bytes();
        client.send("BGSAVE").send("BF.MADD k", Fixtures.createItems("after", 1_000)).read();
        client.read();
        server.awaitInfo("rdb_bgsave_in_progress", 0);

        client.run("DEBUG RELOAD NOSAVE").send("DUMP k").expect(expected);
    }

    @Test
    void unwrittenPagesCountAgainstMaxmemory() {
        client.run("BF.RESERVE k 0.01 100000000", "BF.ADD k a");
        assertThat(client.call("MEMORY USAGE k").asLong())
                .isBetween(LARGE_FILTER_BYTES, LARGE_FILTER_BYTES + 100_000);
        client.run("CONFIG SET maxmemory 100mb").send("CF.ADD other a").expectErrorStarting("OOM");

        client.run("CONFIG SET maxmemory-policy allkeys-lru", "CF.ADD other a")
                .send("EXISTS k")
                .expect(0);
    }

    @Test
    void filterLargerThanTheMachineIsRejected() {
        ByteBuffer header =
                ByteBuffer.allocate(38)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(0)
                        .putLong(1L << 31)
                        .putLong(0)
                        .putLong(60_000)
                        .putChar((char) 2)
                        .putChar((char) 1)
                        .putChar((char) 1);
        client.send("CF.LOADCHUNK k 1", header.array())
                .expectErrorStarting("OOM")
                .send("EXISTS k")
                .expect(0);
    }
}
