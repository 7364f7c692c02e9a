package dev.aerie.redis.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Simulates a container's memory limit with {@code -XX:MaxRAM}. */
class MemoryFaultsTest extends ProcessFixtureTest {
    private static final String OOM = "OOM command not allowed when the system refuses memory.";
    private static final int MB = 1 << 20;

    /** Each needs about as much memory as one of the values of {@link #createValues}, or more. */
    private static final List<String> EXPANDING_COMMANDS =
            List.of(
                    "SETRANGE new 40000000 x",
                    "SETRANGE string 40000000 x",
                    "SETBIT new 320000000 1",
                    "BITFIELD new SET u8 320000000 1",
                    "BITOP NOT target string",
                    "DIGEST string",
                    "GETRANGE string 1 -1",
                    "COPY string target REPLACE",
                    "COPY list target REPLACE",
                    "COPY set new",
                    "COPY zset new",
                    "COPY stream new",
                    "DUMP list",
                    "LRANGE list 0 -1",
                    "LPOP list 1000",
                    "SORT list ALPHA STORE target",
                    "SORT set ALPHA LIMIT 0 1",
                    "SUNIONSTORE target set",
                    "SINTERSTORE target set set",
                    "SDIFFSTORE target set missing",
                    "SPOP set 499",
                    "SSCAN set 0 COUNT 1000",
                    "SRANDMEMBER set -1000",
                    "ZUNIONSTORE target 1 zset",
                    "ZRANGESTORE target zset 0 -1",
                    "ZPOPMIN zset 499",
                    "GEOSEARCHSTORE target zset FROMLONLAT -180 -85 BYRADIUS 1000 km",
                    "XREADGROUP GROUP unread new STREAMS stream >",
                    "XREADGROUP GROUP read consumer STREAMS stream 0",
                    "XAUTOCLAIM stream read new 0 0 COUNT 1000",
                    "EVAL \"return #redis.call('LRANGE', 'list', 0, -1)\" 0",
                    "EVAL \"return #redis.call('GET', 'string')\" 0",
                    "EVAL \"return redis.call('COPY', 'list', 'new')\" 0",
                    "EVAL \"return #string.rep('x', 6e7)\" 0",
                    "EVAL \"local t = {} for i = 1, 1e9 do t[i] = true end\" 0",
                    "EVAL \"local t = {} for i = 1, 1e9 do t[i] = {i} end\" 0",
                    "EVAL \"local s, t = string.rep('x', 1e5), {} for i = 1, 1e3 do t[i] = s end return t\" 0");

    @Test
    void writesAreRejectedBeforeTheKernelWouldKill() throws Exception {
        try (var server = startWithLimit(192)) {
            int stored = fillUntilRejected(server.client, 50_000);
            server.client.send("SET a 1").expectError(OOM);
            server.client.send("DBSIZE").expect(stored);
            server.client.send("STRLEN filler0").expect(50_001);
            assertThat(server.getPeakBytes()).isBetween(128L * MB, 192L * MB);

            server.client.run("SAVE", "FLUSHALL");
            Polling.waitUntil("writes are taken", () -> !server.client.call("SET a 1").isError());
        }
    }

    @Test
    void aCommandThatNeedsTooMuchFailsAndChangesNothing() throws Exception {
        String digest;
        try (var server = startWithLimit(320)) {
            Client client = server.client;
            createValues(client);
            byte[] payload =
                    client.run(
                                    "SETRANGE zeros 3000000 x",
                                    "EVAL \"for i = 1, 12 do redis.call('RPUSH', 'compressible', redis.call('GET', 'zeros')) end\" 0")
                            .call("DUMP compressible")
                            .bytes()
                            .toArray();
            client.run("DEL zeros compressible", "SET target old");
            fillUntilRejected(client, MB);
            client.run("DEL filler0 filler1 filler2 filler3");
            digest = client.call("DEBUG DIGEST").text();
            String groups = client.call("XINFO GROUPS stream").toString();
            String dataBytes = server.getInfoField("used_memory_dataset");

            for (String command : EXPANDING_COMMANDS) {
                client.send(command).expectErrorStarting(OOM);
            }
            client.send("RESTORE target 0", payload, "REPLACE").expectError(OOM);

            client.send("DEBUG DIGEST").expect(digest);
            assertThat(client.call("XINFO GROUPS stream")).hasToString(groups);
            server.awaitInfo("used_memory_dataset", dataBytes);
            assertThat(server.getPeakBytes()).isLessThan(320L * MB);
        }
        assertRecovers(digest);
    }

    @Test
    void aCopyThatTheKernelDeniesIsFreed() throws Exception {
        try (var server = start("save ''")) {
            Client client = server.client;
            client.run(
                    "EVAL \"local s = string.rep('x', 4000) for i = 1, 25000 do redis.call('SADD', 'set', s .. i) redis.call('RPUSH', 'list', s) end\" 0");
            String dataBytes = server.getInfoField("used_memory_dataset");
            server.setResourceLimit("as", server.getVirtualBytes() + 8 * MB);

            client.send("COPY list new").expectError(OOM);
            client.send("COPY set new").expectError(OOM);
            server.awaitInfo("used_memory_dataset", dataBytes);
            client.send("DBSIZE").expect(2);
        }
    }

    @Test
    void anOversizedRequestGetsAnErrorAndTheConnectionStaysOpen() throws Exception {
        try (var server = startWithLimit(192)) {
            Client client = server.client;
            client.send("SET large", new byte[60 * MB]).send("SET small 1");
            client.expectError(OOM).expectOk();

            client.run("MULTI", "DEL small").send("SET large", new byte[60 * MB]).expectError(OOM);
            client.send("EXEC").expectErrorStarting("EXECABORT");

            Object[] elements = Collections.nCopies(1_500_000, new byte[1]).toArray();
            client.send("RPUSH list", elements).expectError(OOM);
            client.send("KEYS *").expectArray("small");
            client.send("SET large", new byte[20 * MB], "EX", 1_000).expectOk();
            assertThat(server.getPeakBytes()).isLessThan(192L * MB);
        }
    }

    @Test
    void aScriptOrTransactionStopsWritingAtTheLimit() throws Exception {
        String digest;
        try (var server = startWithLimit(192)) {
            Client client = server.client;
            client.send("EVAL \"for i = 1, 1e6 do redis.call('SETRANGE', i, 15000, 'x') end\" 0")
                    .expectErrorStarting(OOM);
            client.run("FLUSHALL SYNC", "MULTI");
            for (int i = 0; i < 2_000; i++) {
                client.run("SETRANGE k" + i + " 100000 x");
            }
            long writtenCount =
                    client.call("EXEC").items().stream().filter(reply -> !reply.isError()).count();
            assertThat(writtenCount).isBetween(500L, 1_999L);
            client.send("DBSIZE").expect(writtenCount);
            digest = client.call("DEBUG DIGEST").text();
            assertThat(server.getPeakBytes()).isLessThan(192L * MB);
        }
        assertRecovers(digest);
    }

    @Test
    void keysAreEvictedWhenTheContainerLeavesLessThanMaxmemory() throws Exception {
        try (var server = startWithLimit(192, "maxmemory 180mb", "maxmemory-policy volatile-lru")) {
            Client client = server.client;
            for (int i = 0; i < 20_000; i++) {
                client.send("SET k" + i, new byte[10_000], "EX", 1_000).expectOk();
            }
            assertThat(Long.parseLong(server.getInfoField("evicted_keys")))
                    .isBetween(5_000L, 15_000L);

            long keyCount = client.call("DBSIZE").asLong();
            client.send("SETRANGE impossible 300000000 x").expectError(OOM);
            assertThat(client.call("DBSIZE").asLong()).isGreaterThan(keyCount / 2);

            client.send("SET request", new byte[16 * MB]).expectOk();
            client.send("SETRANGE large 25000000 x").expect(25_000_001);
            client.send("COPY large copy").expect(1);
            assertThat(server.getPeakBytes()).isLessThan(192L * MB);
        }
    }

    @Test
    void effectsLargerThanTheHeapArePropagated() throws Exception {
        String consumer = "c".repeat(1_000);
        try (var server = start(List.of("-Xmx48m"))) {
            server.client.run(
                    "EVAL \"for i = 1, 50000 do redis.call('XADD', 's', i .. '-0', 'f', 'v') end\" 0",
                    "XGROUP CREATE s g 0",
                    "XREADGROUP GROUP g " + consumer + " STREAMS s >",
                    "XAUTOCLAIM s g " + consumer + "2 0 0 COUNT 49000 JUSTID",
                    "SETRANGE source 50000000 x",
                    "BITOP ONE result source missing");
        }
        try (var next = recover()) {
            Client client = next.connect();
            assertThat(client.call("XPENDING s g").items().getLast().items())
                    .extracting(pending -> pending.items().getLast().text())
                    .containsExactly("1000", "49000");
            client.send("STRLEN result").expect(50_000_001);
        }
    }

    @Test
    void aFullServerSavesHugeElements() throws Exception {
        String digest;
        try (var server = startWithLimit(384, "save ''")) {
            Client client = server.client;
            byte[] element = new byte[44 * MB];
            new SplittableRandom(1).nextBytes(element);
            client.send("HSET hash field", element).expect(1);
            client.send("RPUSH list", element).expect(1);
            client.send("XADD stream 1-0 field", element).expect("1-0");
            fillUntilRejected(client, MB);
            client.run("BGSAVE");
            server.awaitInfo("rdb_bgsave_in_progress", 0);
            assertThat(server.getInfoField("rdb_last_bgsave_status")).isEqualTo("ok");
            assertThat(server.getPeakBytes()).isLessThan(384L * MB);
            digest = client.call("DEBUG DIGEST").text();
        }
        assertRecovers(digest);
    }

    @Test
    void theHeapIsCollectedOnlyOnceTrackingAndSubscriptionsHaveEnded() throws Exception {
        try (var server = start("latency-monitor-threshold 1")) {
            long emptyBytes = server.getAnonymousBytes();
            Client client = server.client;
            client.run(
                    "CLIENT TRACKING ON",
                    "EVAL \"for i = 1, 3e5 do redis.call('EXISTS', i) end\" 0");
            try (var subscriber = new Client(server.port)) {
                subscriber.send("SUBSCRIBE", IntStream.range(0, 200_000).boxed().toArray());
                for (int i = 0; i < 200_000; i++) {
                    subscriber.read();
                }
                Polling.waitUntil(
                        "the heap has been checked",
                        () -> Integer.parseInt(server.getInfoField("uptime_in_seconds")) > 5);
                client.send("LATENCY HISTORY heap-shrink").expectArray();
                assertThat(server.getAnonymousBytes()).isGreaterThan(emptyBytes + 80L * MB);
            }
            client.run("CLIENT TRACKING OFF");
            Polling.waitUntil(
                    "the heap is returned",
                    () -> server.getAnonymousBytes() < emptyBytes + 30L * MB);
        }
    }

    private ServerProcessFixture startWithLimit(int megabytes, String... settings)
            throws IOException {
        return start(List.of("-XX:MaxRAM=" + megabytes + "m"), settings);
    }

    /** A string, a list, a set, a sorted set and a stream of 32 MB each. */
    private static void createValues(Client client) {
        var random = new SplittableRandom(1);
        client.run("SETRANGE string 32000000 x");
        for (int i = 1; i <= 500; i++) {
            byte[] element = new byte[64_000];
            random.nextBytes(element);
            client.send("RPUSH list", element).expect(i);
            client.send("SADD set", element).expect(1);
            client.send("ZADD zset " + i, element).expect(1);
            client.send("XADD stream " + i + "-0 field", element).expect(i + "-0");
            if (i == 1) {
                client.run("XGROUP CREATE stream unread 0", "XGROUP CREATE stream read 0");
            }
            client.run("XREADGROUP GROUP read consumer STREAMS stream >");
        }
    }

    /** Creates the keys {@code filler0} and on, and returns their number. */
    private static int fillUntilRejected(Client client, int valueBytes) {
        for (int count = 0; ; count++) {
            assertThat((long) count * valueBytes).isLessThan(320L * MB);
            Frame reply = client.call("SETRANGE filler" + count + " " + valueBytes + " x");
            if (reply.isError()) {
                assertThat(reply.text()).isEqualTo(OOM);
                return count;
            }
        }
    }

    private void assertRecovers(String digest) {
        try (var next = recover("enable-debug-command yes")) {
            next.connect().send("DEBUG DIGEST").expect(digest);
        }
    }
}
