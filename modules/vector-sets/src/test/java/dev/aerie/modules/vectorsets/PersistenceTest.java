package dev.aerie.modules.vectorsets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedServer;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PersistenceTest extends ServerTest {
    /** Redis 8.12.2's DUMP of three elements, added with REDUCE 2 and M 4. */
    private static final byte[] REDIS_PAYLOAD =
            HexFormat.of()
                    .parseHex(
                            "0781bde72da2bb1eb400020202030244010203020405c31020040000003f00e0090300bf80130100bf05016305077b226e223a337d05027fc102080203028001000000020202080201020202813e350f340000000102813f64f92e400f1bbd050162050005027f1202080202028001000000020202080201020302813e350f340000000102813f7d6d544062463005016105077b226e223a317d05027fd602080201028001000000020202080202020302813dd6c6d10000000002813f72dce83fca62c20011001bbcf669a4e24c1c");

    private static final String QUERY = "VSIM k ELE e1 WITHSCORES WITHATTRIBS EF 12";

    private final RandomVectors vectors = new RandomVectors(24);

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void loadsRedisPayload() {
        client.send("RESTORE k 0", (Object) REDIS_PAYLOAD).expectOk();
        client.send("VSIM k VALUES 4 1 0 0 2 FILTER .n WITHATTRIBS")
                .expectArray("a", "{\"n\":1}", "c", "{\"n\":3}");
        assertThat(client.call("VLINKS k a").items().getLast().texts())
                .containsExactlyInAnyOrder("b", "c");
        client.send("VADD k REDUCE 2 VALUES 4 0 3 4 0 again M 4").expect(1);
        assertThat(client.call("VEMB k again RAW")).isEqualTo(client.call("VEMB k b RAW"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Q8", "NOQUANT", "BIN"})
    void reloadRestoreAndCopyKeepTheGraph(String quantization) {
        vectors.fill(client, "k", 400, quantization);
        client.run("VREM k e0", "VSETATTR k e2 ''");
        Frame matches = client.call(QUERY);
        Frame payload = client.call("DUMP k");
        client.run("DEBUG RELOAD", "COPY k copy", "DEL k");
        client.send("RESTORE k 0", client.call("DUMP copy").bytes()).expectOk();
        assertThat(client.call("DUMP k")).isEqualTo(payload);
        assertThat(client.call(QUERY)).isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void theAppendOnlyFileHoldsWritesFromBeforeDuringAndAfterARewrite(String usesPreamble) {
        vectors.fill(client, "k", 600, "");
        client.run(
                "VADD reduced REDUCE 4 " + vectors.createValues() + " a",
                "CONFIG SET aof-use-rdb-preamble " + usesPreamble + " appendonly yes");
        changeElements();
        server.awaitInfo("aof_rewrite_in_progress", 0);
        client.run("VSETATTR k e1 changed");
        Frame digest = client.call("DEBUG DIGEST");
        client.run("DEBUG LOADAOF");
        assertThat(client.call("DEBUG DIGEST")).isEqualTo(digest);
    }

    @Test
    void aBackgroundSaveHoldsTheSetOfItsInstant() {
        vectors.fill(client, "k", 600, "");
        Frame payload = client.call("DUMP k");
        client.send("BGSAVE").send("VREM k e599").read();
        client.expect(1);
        changeElements();
        server.awaitInfo("rdb_bgsave_in_progress", 0);
        client.run("DEBUG RELOAD NOSAVE");
        assertThat(client.call("DUMP k")).isEqualTo(payload);
    }

    @Test
    void aReplicaReceivesUpdatesToo() {
        vectors.fill(client, "k", 600, "");
        try (var replica =
                TestServer.start(
                        clock,
                        "enable-debug-command yes",
                        "replicaof 127.0.0.1 " + server.port())) {
            client.run("CONFIG SET repl-diskless-sync-delay 0");
            Polling.waitUntil(
                    "the replica is in sync",
                    () -> {
                        clock.advance(Duration.ofMillis(100));
                        return replica.getInfoField("master_link_status").equals("up");
                    });
            changeElements();
            Client reader = replica.connect();
            Polling.waitUntil(
                    "the digests are equal",
                    () -> reader.call("DEBUG DIGEST").equals(client.call("DEBUG DIGEST")));
        }
    }

    @Test
    void theCrashJournalHoldsWritesFromAfterASave() throws IOException {
        var disk = new SimulatedDisk();
        try (var first = new SimulatedServer(disk)) {
            vectors.fill(first.client, "k", 50, "");
            first.client.run(
                    "SAVE",
                    "VREM k e0",
                    "VSETATTR k e1 changed",
                    "VADD k " + vectors.createValues() + " e2",
                    "VADD k " + vectors.createValues() + " added CAS");
            try (var second =
                    new SimulatedServer(
                            disk.copyAfterCrash(
                                    SimulatedDisk.Crash.KILL, new SplittableRandom(1)))) {
                String query = "VSIM k ELE e1 WITHSCORES WITHATTRIBS COUNT 100 TRUTH";
                assertThat(second.client.call(query)).isEqualTo(first.client.call(query));
                second.client.send("VCARD k").expect(50);
            }
        }
    }

    @Test
    void setsCountAgainstMaxmemoryAndAreEvicted() {
        vectors.fill(client, "k", 400, "NOQUANT");
        long setBytes = client.call("MEMORY USAGE k").asLong();
        long limitBytes = Long.parseLong(server.getInfoField("used_memory")) + 5 * setBytes;
        client.run("CONFIG SET maxmemory " + limitBytes + " maxmemory-policy allkeys-random");
        Bytes payload = client.call("DUMP k").bytes();
        for (int i = 0; i < 20; i++) {
            client.send("RESTORE copy" + i + " 0", payload).expectOk();
        }
        assertThat(client.call("DBSIZE").asLong()).isBetween(1L, 8L);
        client.run("CONFIG SET maxmemory-policy noeviction maxmemory 1");
        client.send("VADD new " + vectors.createValues() + " a").expectErrorStarting("OOM");
    }

    private void changeElements() {
        for (int i = 10; i < 50; i++) {
            client.run(
                    "VREM k e" + i,
                    "VADD k " + vectors.createValues() + " e" + (i + 100) + " EF 20");
        }
    }

    @Test
    void aDamagedPayloadIsRejectedOrUsable() {
        client.run("DEBUG SET-SKIP-CHECKSUM-VALIDATION 1");
        int rejectedCount = 0;
        for (int i = 10; i < REDIS_PAYLOAD.length - 10; i++) {
            byte[] payload = REDIS_PAYLOAD.clone();
            payload[i] ^= (byte) (1 << (i % 3));
            if (client.call("RESTORE k 0", payload, "REPLACE").isError()) {
                rejectedCount++;
            } else {
                client.call("VRANGE k - +")
                        .texts()
                        .forEach(name -> client.send("VREM k", name).expect(1));
            }
        }
        assertThat(rejectedCount).isBetween(50, REDIS_PAYLOAD.length - 40);
    }
}
