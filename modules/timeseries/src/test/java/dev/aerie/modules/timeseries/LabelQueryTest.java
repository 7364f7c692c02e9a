package dev.aerie.modules.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LabelQueryTest extends SeriesTest {
    @BeforeEach
    void createSeries() {
        client.run(
                "TS.ADD b 1 2 LABELS kind cpu room 1",
                "TS.ADD a 1 1 LABELS kind cpu room 2 old yes",
                "TS.ADD c 2 4 LABELS kind disk room 1");
    }

    @Test
    void filtersSelectSeries() {
        assertReply("TS.QUERYINDEX kind=cpu", "[a b]");
        assertReply("TS.QUERYINDEX kind=(cpu,disk) room!=2", "[b c]");
        assertReply("TS.QUERYINDEX kind=cpu old=", "[b]");
        assertReply("TS.QUERYINDEX kind=cpu old!= room!=(1,3)", "[a]");
        assertReply("TS.QUERYINDEX kind!=cpu", "ERR TSDB: please provide at least one matcher");
        assertReply("TS.QUERYINDEX kind=(cpu,)", "ERR TSDB: failed parsing labels");
        assertReply("TS.QUERYLABELS LABELS", "[kind old room]");
        assertReply("TS.QUERYLABELS VALUES kind FILTER room=2", "[cpu]");
    }

    @Test
    void repliesHaveBothProtocolsShapes() {
        assertReply(
                "TS.MGET SELECTED_LABELS old FILTER kind=cpu",
                "[[a [[old yes]] [1 1]] [b [[old nil]] [1 2]]]");
        assertReply("TS.MRANGE 2 + EXCLUDEEMPTY FILTER room=1", "[[c [] [[2 4]]]]");
        String grouped = "TS.MREVRANGE - + WITHLABELS FILTER kind=cpu GROUPBY kind REDUCE sum";
        assertReply(
                grouped, "[[kind=cpu [[kind cpu] [__reducer__ sum] [__source__ a,b]] [[1 3]]]]");
        client.resp3();
        assertReply(grouped, "[kind=cpu [[kind cpu] [reducers [sum]] [sources [a b]] [[1 3]]]]");
        assertReply(
                "TS.MRANGE - + AGGREGATION max 5 FILTER kind=disk",
                "[c [[] [aggregators [max]] [[0 4]]]]");
    }

    @Test
    void theIndexFollowsTheKeys() {
        client.run(
                "RENAME a d",
                "TS.ALTER c LABELS kind cpu",
                "COPY b e",
                "SET b text",
                "PEXPIRE c 10");
        assertReply("TS.QUERYINDEX kind=cpu", "[c d e]");
        clock.advance(Duration.ofSeconds(1));
        client.run("MOVE d 1");
        assertReply("TS.QUERYINDEX kind=cpu", "[e]");
        client.run("SWAPDB 0 1");
        assertReply("TS.QUERYINDEX kind=cpu", "[d]");
        client.run("FLUSHDB");
        assertReply("TS.QUERYLABELS LABELS", "[]");
    }

    @Test
    void theIndexCountsAgainstMaxmemoryAndFollowsEviction() {
        long before = Long.parseLong(server.getInfoField("used_memory"));
        IntStream.range(0, 100)
                .forEach(i ->
                        client.run(
                                "TS.CREATE k"
                                        + i
                                        + " LABELS kind large id "
                                        + i
                                        + "x".repeat(10_000)));
        assertThat(Long.parseLong(server.getInfoField("used_memory")) - before)
                .isGreaterThan(2_000_000);
        client.run("CONFIG SET maxmemory-policy allkeys-random maxmemory 1");
        Polling.waitUntil("all keys are evicted", () -> client.call("DBSIZE").asLong() == 0);
        assertReply("TS.QUERYLABELS LABELS", "[]");
    }

    @Test
    void queriesStayWithinKeyPermissions() {
        client.run("ACL SETUSER reader on nopass +@timeseries ~b %W~a", "AUTH reader any");
        assertReply("TS.QUERYINDEX kind=cpu", "[b]");
        assertReply("TS.QUERYLABELS LABELS", "[kind room]");
        assertReply("TS.MGET FILTER kind=cpu room=1", "[[b [] [1 2]]]");
        for (String command :
                List.of(
                        "TS.MGET FILTER kind=cpu",
                        "TS.MRANGE - + FILTER room=1",
                        "TS.GET a",
                        "TS.CREATERULE a b AGGREGATION last 1")) {
            client.send(command).expectErrorStarting("NOPERM");
        }
    }

    @Test
    void aClusterNodeAnswersOnlyWithAllSlots() {
        try (var node =
                TestServer.start(
                        clock, "cluster-enabled yes", "cluster-require-full-coverage no")) {
            Client admin = node.connect().run("CLUSTER ADDSLOTSRANGE 1 16383");
            for (String query :
                    List.of(
                            "QUERYINDEX a=b",
                            "QUERYLABELS LABELS",
                            "MGET FILTER a=b",
                            "MRANGE - + FILTER a=b")) {
                admin.send("TS." + query)
                        .expectError(
                                "ERR TSDB: a query by labels needs a cluster node that holds all slots");
            }
            admin.run("CLUSTER ADDSLOTS 0").send("TS.QUERYINDEX a=b").expectArray();
            admin.send("TS.MADD a 1 1 b 1 1").expectErrorStarting("CROSSSLOT");
        }
    }
}
