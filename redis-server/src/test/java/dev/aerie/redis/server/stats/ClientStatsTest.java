package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The per-client counters of CLIENT LIST, and the INFO fields about clients and their requests. */
class ClientStatsTest extends ServerTest {
    private static final int LONG_NAME_BYTES = 200_000;

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void countsTheBytesReadsAndRequestsOfAClient() {
        Client other = server.connect();
        long id = other.sendRaw("CLIENT ID\r\n").read().asLong();
        other.sendRaw("PING\r\nPING\r\nPING\r\n").expectRaw("+PONG\r\n".repeat(3));
        assertThat(getClientLine(id))
                .contains(
                        " tot-net-in=29 tot-net-out=" + (21 + (":" + id + "\r\n").length()),
                        " tot-cmds=4 read-events=2 avg-pipeline-len-sum=4 avg-pipeline-len-cnt=2");
    }

    @Test
    void countsNestedCommandsAndABlockedOneWhenItEnds() {
        Client other = server.connect();
        long id = other.call("CLIENT ID").asLong();
        other.send("EVAL", "return redis.call('ping')", 0).read();
        server.sendBlocking(other, "BLPOP list 0");
        assertThat(getClientField(id, "tot-cmds")).isEqualTo(3);
        client.run("RPUSH list a");
        other.expectArray("list", "a");
        server.sendBlocking(other, "BLPOP list 0");
        client.run("CLIENT UNBLOCK " + id);
        assertThat(getClientField(id, "tot-cmds")).isEqualTo(5);
    }

    @Test
    void aClientIsActiveForHalfASecond() {
        server.connect().run("PING");
        client.run("PING");
        assertThat(server.getInfoField("active_clients")).isEqualTo("3");
        clock.advanceMillis(600);
        assertThat(server.getInfoField("active_clients")).isEqualTo("1");
    }

    @Test
    void infoAveragesThePipelineLength() {
        client.run("CONFIG RESETSTAT")
                .sendRaw("PING\r\n".repeat(4))
                .expectRaw("+PONG\r\n".repeat(4));
        assertThat(client.call("INFO stats debug").text())
                .contains(
                        "avg_pipeline_length_sum:5\r\n",
                        "avg_pipeline_length_cnt:2\r\n",
                        "avg_pipeline_length:2.50\r\n",
                        "total_client_processing_events:2\r\n",
                        "eventloop_cmd_per_cycle_max:4\r\n");
        assertThat(client.call("INFO everything").text()).doesNotContain("# Debug");
    }

    @Test
    void infoCountsClientsAndReadsByThread() {
        try (var threaded = TestServer.start(clock, "io-threads 2")) {
            threaded.connect().run("PING");
            assertThat(threaded.connect().call("INFO threads stats").text())
                    .contains(
                            "io_thread_0:clients=0,reads=0,writes=0",
                            "io_thread_1:clients=1,reads=1,",
                            "io_thread_2:clients=1,reads=1,",
                            "io_threaded_reads_processed:2\r\n");
        }
    }

    @Test
    void aPrefetchBatchSizeOfZeroDisablesPrefetching() {
        client.run("MGET a b c", "CONFIG SET prefetch-batch-max-size 0", "MGET a b c");
        assertThat(server.getInfoField("io_threaded_total_prefetch_batches")).isEqualTo("1");
        assertThat(server.getInfoField("io_threaded_total_prefetch_entries")).isEqualTo("3");
    }

    @Test
    void aPinnedReplyBecomesUnsharedWhenItsKeyIsDeleted() {
        client.run(
                "SETRANGE big 99999 x",
                "MULTI",
                "GET big",
                "CLIENT INFO",
                "DEL big",
                "CLIENT INFO",
                "INFO memory");
        var replies = client.call("EXEC");
        assertThat(replies.item(1).text()).contains("omem-shared=100000 omem-unshared=0 ");
        assertThat(replies.item(3).text()).contains("omem-shared=100000 omem-unshared=100000 ");
        assertThat(replies.item(4).text())
                .contains("mem_clients_normal_shared:100000", "mem_clients_normal_unshared:100000");
        assertThat(server.getInfoField("mem_clients_normal_shared")).isEqualTo("0");
    }

    @Test
    void debugDisablesThePinningOfReplies() {
        client.run(
                "DEBUG REPLY-COPY-AVOIDANCE 0",
                "SETRANGE big 99999 x",
                "MULTI",
                "GET big",
                "CLIENT INFO");
        assertThat(client.call("EXEC").item(1).text()).contains("omem-shared=0 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE", "WATCH"})
    void aSharedNameCountsForEachClientAndOnceInTheTotal(String command) {
        Client first = server.connect();
        Client second = server.connect();
        long secondId = second.call("CLIENT ID").asLong();
        String line = command + " " + "x".repeat(LONG_NAME_BYTES);
        first.call(line);
        second.call(line);
        awaitNormalClientBytes(LONG_NAME_BYTES);
        first.call("RESET");
        awaitNormalClientBytes(LONG_NAME_BYTES);
        assertThat(getClientField(secondId, "tot-mem")).isGreaterThan(LONG_NAME_BYTES);
        second.call("RESET");
        awaitNormalClientBytes(0);
    }

    @Test
    void aDirtyWatcherReleasesAllItsKeys() {
        client.run("WATCH a b");
        server.connect().run("SET a 1");
        assertThat(client.run("WATCH c").call("CLIENT INFO").text())
                .contains("flags=d ", "watch=0 ");
        assertThat(server.getInfoField("total_watched_keys")).isEqualTo("0");
        assertThat(server.getInfoField("watching_clients")).isEqualTo("0");
        client.run("MULTI").send("EXEC").expectNullArray();
    }

    @Test
    void infoHasTheTimeOfThePeak() {
        clock.advanceMillis(5_000);
        client.run("SETRANGE big 999999 x");
        assertThat(server.getInfoField("used_memory_peak_time"))
                .isEqualTo(Long.toString(ManualClock.START_MILLIS / 1_000 + 5));
    }

    @Test
    void infoSeparatesActiveFromLazyExpiry() {
        client.run(
                "DEBUG SET-ACTIVE-EXPIRE 0",
                "SET lazy v PX 1",
                "SET active v PX 1",
                "HSETEX hash PX 1 FIELDS 1 f v");
        clock.advanceMillis(10);
        client.run("GET lazy", "DEBUG SET-ACTIVE-EXPIRE 1");
        Polling.waitUntil(
                "active expiry has run",
                () -> {
                    clock.advanceMillis(100);
                    return client.call("DBSIZE").asLong() == 0;
                });
        assertThat(client.call("INFO stats").text())
                .contains(
                        "expired_keys:2\r\n",
                        "expired_keys_active:1\r\n",
                        "expired_subkeys_active:1\r\n");
    }

    @Test
    void debugRevealsExpiredKeys() {
        client.run("DEBUG SET-ALLOW-ACCESS-EXPIRED 1", "SET k v PX 1");
        clock.advanceMillis(10);
        client.send("GET k")
                .expect("v")
                .run("DEBUG SET-ALLOW-ACCESS-EXPIRED 0")
                .send("GET k")
                .expectNull();
    }

    /** Moves the clock until the cron has shrunk the buffers that the long requests have left. */
    private void awaitNormalClientBytes(long expectedBytes) {
        Polling.waitUntil(
                "mem_clients_normal is about " + expectedBytes,
                () -> {
                    clock.advanceMillis(1_000);
                    long excessBytes =
                            Long.parseLong(server.getInfoField("mem_clients_normal"))
                                    - expectedBytes;
                    return excessBytes >= 0 && excessBytes < LONG_NAME_BYTES / 2;
                });
    }

    private String getClientLine(long id) {
        return client.call("CLIENT LIST ID " + id).text();
    }

    private long getClientField(long id, String name) {
        return Long.parseLong(
                Pattern.compile(" " + name + "=(\\d+)")
                        .matcher(getClientLine(id))
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1));
    }
}
