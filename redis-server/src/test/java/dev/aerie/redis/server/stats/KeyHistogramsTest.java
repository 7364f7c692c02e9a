package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyHistogramsTest extends ServerTest {
    @Test
    void keysizesHasARowForEachTypeAndDatabase() {
        client.run(
                "SET empty ''",
                "SET short abc",
                "SETRANGE long 70000 x",
                "XADD stream * f v",
                "HSET hash a 1 b 2",
                "ZADD zset 1 a",
                "SADD ints 1 2 3 4",
                "SADD words a",
                "SELECT 2",
                "RPUSH list a b c d e f g h");

        assertThat(readRows(client, "keysizes"))
                .containsExactly(
                        "db0_distrib_strings_sizes:0=1,2=1,64K=1",
                        "db0_distrib_sets_items:1=1,4=1",
                        "db0_distrib_zsets_items:1=1",
                        "db0_distrib_hashes_items:2=1",
                        "db0_distrib_streams_items:1=1",
                        "db2_distrib_lists_items:8=1");
    }

    @Test
    void keysizesFollowsExpiryAndSwaps() {
        client.run(
                "HSET hash a 1 b 2 c 3 d 4", "HPEXPIRE hash 10 FIELDS 1 a", "SET string v PX 10");
        clock.advance(Duration.ofSeconds(1));
        client.run("HGET hash a", "GET string", "SWAPDB 0 1");

        assertThat(readRows(client, "keysizes")).containsExactly("db1_distrib_hashes_items:2=1");
        assertThat(readRows(client.run("FLUSHALL"), "keysizes")).isEmpty();
    }

    @Test
    void memoryHistogramsCanBeEnabledOnlyAtStartUp() {
        try (var tracking = TestServer.start(clock, "key-memory-histograms yes")) {
            Client other = tracking.connect();
            other.send("RPUSH list", "x".repeat(40_000)).expect(1);
            assertThat(readRows(other, "keysizes"))
                    .containsExactly(
                            "db0_distrib_lists_items:1=1", "db0_distrib_lists_sizes:32K=1");

            other.run("CONFIG SET key-memory-histograms no");
            assertThat(readRows(other, "keysizes")).containsExactly("db0_distrib_lists_items:1=1");
            assertThat(other.call("CONFIG SET key-memory-histograms yes").text())
                    .endsWith("memory tracking cannot be enabled at runtime");
        }
    }

    @Test
    void streamsCountsAStreamFromItsFirstChangeUnderTheSetting() {
        client.run(
                "XGROUP CREATE old g 0 MKSTREAM",
                "CONFIG SET stream-stats yes",
                "XADD new 1 f v",
                "XADD new 2 f v",
                "XGROUP CREATE new first 0",
                "XGROUP CREATE new second 0",
                "XREADGROUP GROUP first c STREAMS new >");

        assertThat(readRows(client, "streams"))
                .containsExactly(
                        "db0_stream_distrib_streams_cgroups:2=1",
                        "db0_stream_distrib_cgroups_pel:0=1,2=1",
                        "db0_stream_distrib_cgroups_consumers:0=1,1=1");

        client.run(
                "CONFIG SET stream-stats no",
                "DEL new",
                "CONFIG SET stream-stats yes",
                "XADD old 1 f v");
        assertThat(readRows(client, "streams")).contains("db0_stream_distrib_streams_cgroups:1=1");
        assertThat(readRows(client.run("CONFIG SET stream-stats no"), "streams")).isEmpty();
    }

    @Test
    void debugChecksTheHistogramsAfterEachCommand() {
        try (var checked =
                TestServer.start(
                        clock,
                        "enable-debug-command yes",
                        "key-memory-histograms yes",
                        "stream-stats yes")) {
            Client other =
                    checked.connect()
                            .run("DEBUG KEYSIZES-HIST-ASSERT 1", "DEBUG STREAM-STATS-ASSERT 1");

            other.run(
                    "XGROUP CREATE stream g 0 MKSTREAM",
                    "XADD stream * f v",
                    "COPY stream copy",
                    "MOVE copy 1",
                    "ZADD zset 1 " + "x".repeat(100),
                    "RENAME zset stream",
                    "EXPIRE stream 100",
                    "DEBUG KEYSIZES-HIST-ASSERT 0");

            assertThat(readRows(other, "streams"))
                    .contains("db1_stream_distrib_streams_cgroups:1=1")
                    .hasSize(3);
        }
    }

    private static List<String> readRows(Client source, String section) {
        return source.call("INFO " + section).text().lines().skip(1).toList();
    }
}
