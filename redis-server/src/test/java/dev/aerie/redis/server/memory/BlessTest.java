package dev.aerie.redis.server.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlessTest extends ServerTest {
    private static final String VALUE = "x".repeat(10_000);

    @TempDir Path directory;

    @Override
    protected String[] getSettings() {
        return new String[] {
            "dir " + directory, "enable-debug-command yes", "repl-diskless-sync-delay 0"
        };
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "allkeys-lru",
                "allkeys-lfu",
                "allkeys-lrm",
                "allkeys-random",
                "volatile-ttl",
                "volatile-lrm"
            })
    void evictionSkipsBlessedKeys(String policy) {
        client.run("CONFIG SET maxmemory-policy " + policy);
        addBlessedKeys(50);
        clock.advance(Duration.ofSeconds(10));
        client.run("CONFIG SET maxmemory " + (getUsedBytes() + 1_000_000));

        for (int i = 0; i < 500; i++) {
            client.send("SETEX plain" + i + " 9000", VALUE).expectOk();
        }

        assertThat(Long.parseLong(server.getInfoField("evicted_keys"))).isGreaterThan(300);
        assertThat(server.getInfoField("blessed_keys")).isEqualTo("50");
    }

    @Test
    void blessedKeysMayExceedMaxmemoryByAQuarter() {
        addBlessedKeys(500);
        long usedBytes = getUsedBytes();

        client.run("CONFIG SET maxmemory-policy allkeys-lru maxmemory " + usedBytes * 100 / 115);
        client.send("SET key value").expectOk();
        client.run("CONFIG SET maxmemory-policy noeviction");
        client.send("SET key value").expectErrorStarting("OOM");
        client.run("CONFIG SET maxmemory-policy allkeys-lru maxmemory " + usedBytes * 100 / 135);
        client.send("SET key value").expectErrorStarting("OOM");
        assertThat(server.getInfoField("blessed_keys")).isEqualTo("500");
    }

    @Test
    void theFlagRaisesTheRdbVersionAndSurvivesAReload() throws IOException {
        addMixedKeys(client);

        client.run("DEBUG RELOAD");
        expectMixedKeys(client);
        assertThat(readRdbHeader()).isEqualTo("REDIS0016");

        client.run("DEL string list", "SAVE");
        assertThat(readRdbHeader()).isEqualTo("REDIS0011");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void theFlagSurvivesAnAofRewrite(String usesPreamble) {
        addMixedKeys(client);
        client.run("CONFIG SET aof-use-rdb-preamble " + usesPreamble + " appendonly yes");
        server.awaitInfo("aof_rewrites", 1);
        server.awaitInfo("aof_rewrite_in_progress", 0);

        expectMixedKeys(client.run("DEBUG LOADAOF"));
    }

    @Test
    void aPayloadHasNoFlagAndRestoreKeepsThatOfItsKey() {
        addMixedKeys(client);
        byte[] payload = client.call("DUMP string").bytes().toArray();

        client.send("RESTORE copy 0", payload).expectOk();
        client.send("RESTORE list 0", payload, "REPLACE").expectOk();

        expectMixedKeys(client);
    }

    @Test
    @Tag("peers")
    void theFlagReplicatesToAndFromRedis(@TempDir Path peerDirectory) throws IOException {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        try (var peer =
                        new RedisPeer(
                                List.of("dir " + peerDirectory, "repl-diskless-sync-delay 0"));
                var redis = new Client(peer.port())) {
            addMixedKeys(client);
            redis.run("REPLICAOF 127.0.0.1 " + server.port());
            Polling.waitUntil(
                    "Redis has synced",
                    () -> redis.call("INFO replication").text().contains("link_status:up"));
            expectMixedKeys(redis);

            redis.run("REPLICAOF NO ONE");
            client.run("FLUSHALL", "REPLICAOF 127.0.0.1 " + peer.port());
            server.awaitInfo("master_link_status", "up");
            expectMixedKeys(client);
        }
    }

    private static void addMixedKeys(Client target) {
        target.run(
                "SET plain v",
                "SET string v EXAT 9000000000",
                "RPUSH list a b",
                "BLESS SET string NO-EVICT",
                "BLESS SET list NO-EVICT");
    }

    private static void expectMixedKeys(Client target) {
        assertThat(target.call("BLESS SCAN 0 NO-EVICT").item(1).texts())
                .containsExactlyInAnyOrder("string", "list");
        target.send("EXISTS plain").expect(1);
    }

    private void addBlessedKeys(int count) {
        for (int i = 0; i < count; i++) {
            client.send("SETEX blessed" + i + " 1000", VALUE)
                    .expectOk()
                    .run("BLESS SET blessed" + i + " NO-EVICT");
        }
    }

    private long getUsedBytes() {
        return Long.parseLong(server.getInfoField("used_memory"));
    }

    private String readRdbHeader() throws IOException {
        return Bytes.of(Files.readAllBytes(directory.resolve("dump.rdb"))).slice(0, 9).toLatin1();
    }
}
