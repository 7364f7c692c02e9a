package dev.aerie.modules.search.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AggregateLimitsTest extends AggregateTestBase {
    /** Takes minutes: each document joins a million groups' worth of combinations. */
    private static final String SLOW_AGGREGATION =
            "FT.AGGREGATE idx * TIMEOUT 100 APPLY split('"
                    + "a,".repeat(1_000)
                    + "') AS a APPLY @a AS b GROUPBY 2 @a @b REDUCE COUNT 0";

    @BeforeEach
    void createIndex() {
        client.run("FT.CREATE idx SCHEMA n NUMERIC SORTABLE");
        addNumberedDocuments(5_000);
    }

    @Test
    void slowAggregationYieldsToOtherClientsUntilItsTimeout() {
        Client slow = server.sendBlocking(SLOW_AGGREGATION);
        client.send("DEL doc:1").expect(1);
        clock.advanceMillis(100);
        slow.expectError("SEARCH_TIMEOUT Timeout limit was reached");
    }

    @Test
    void droppingTheIndexEndsItsAggregations() {
        Client slow = server.sendBlocking(SLOW_AGGREGATION);
        client.run("FT.DROPINDEX idx");
        slow.expectErrorStarting("SEARCH_INDEX_DROPPED_BG");
    }

    @Test
    void returnPolicyRepliesWithAWarning() {
        client.run("CONFIG SET search-on-timeout return");
        Client slow = server.sendBlocking(server.connect().resp3(), SLOW_AGGREGATION);
        clock.advanceMillis(100);
        assertThat(slow.read().field("warning").texts())
                .containsExactly("Timeout limit was reached");
    }

    @Test
    void limitsGroupsAndSteps() {
        client.run("CONFIG SET search-max-aggregate-groups 100");
        client.send("FT.AGGREGATE idx * GROUPBY 1 @n")
                .expectErrorStarting("SEARCH_LIMIT_OVER Aggregate GROUPBY exceeded");
        client.send("FT.AGGREGATE idx *" + " FILTER 1".repeat(AggregatePlan.MAX_STEPS + 1))
                .expectErrorStarting("SEARCH_LIMIT_OVER");
        assertThat(aggregate("*" + " FILTER 1".repeat(AggregatePlan.MAX_STEPS - 1) + " LIMIT 0 1"))
                .hasSize(1);
    }

    @Test
    void memoryIsSharedWithCursorsAndReleased() {
        client.run("CONFIG SET search-max-aggregate-memory 1mb");
        String sortAll = "FT.AGGREGATE idx * SORTBY 1 @n MAX 5000 WITHCURSOR COUNT 1";
        for (int i = 0; i < 3; i++) {
            long cursor = client.call(sortAll).item(1).asLong();
            client.send(sortAll).expectErrorStarting("SEARCH_OOM");
            client.send("FT.CURSOR DEL idx", cursor).expectOk();
        }
    }

    @Test
    void memoryCountsAgainstMaxmemoryAndTakesAtMostAQuarterOfIt() {
        String sortAll = "FT.AGGREGATE idx * SORTBY 1 @n MAX 5000 WITHCURSOR COUNT 1";
        long initialBytes = Long.parseLong(server.getInfoField("used_memory"));
        long cursor = client.call(sortAll).item(1).asLong();
        long cursorBytes = Long.parseLong(server.getInfoField("used_memory")) - initialBytes;
        assertThat(cursorBytes).isGreaterThan(500_000);
        client.send("FT.CURSOR DEL idx", cursor).expectOk();
        assertThat(Long.parseLong(server.getInfoField("used_memory")))
                .isLessThan(initialBytes + 100_000);

        client.run("CONFIG SET maxmemory " + 3 * cursorBytes);
        client.send(sortAll).expectErrorStarting("SEARCH_OOM");
    }

    @Test
    void limitsWhatAnExpressionReadsOfOneRow() {
        client.send("HSET doc:0 text", "x".repeat(1 << 20)).expect(1);
        client.send(
                        "FT.AGGREGATE idx '@n:[0 0]' LOAD 1 text FILTER",
                        "strlen(@text)+".repeat(2_100) + "1")
                .expectErrorStarting("SEARCH_LIMIT_OVER An expression reads more");
    }

    @Test
    void memoryOfADisconnectedClientIsReleased() {
        client.run("CONFIG SET search-max-aggregate-memory 1mb");
        String sortAll = "SORTBY 1 @n MAX 5000";
        Client slow = server.sendBlocking(SLOW_AGGREGATION.replace("TIMEOUT 100", sortAll));
        client.send("FT.AGGREGATE idx * LIMIT 0 0").expectArray(5_000);
        slow.close();
        server.awaitBlockedClients(0);

        client.run("PING");
        assertThat(aggregate("* " + sortAll)).hasSize(5_000);
    }

    @Test
    void cardinalityEstimateIsClose() {
        String row = aggregate("* GROUPBY 0 REDUCE COUNT_DISTINCTISH 1 @n AS r").getFirst();
        assertThat(Integer.parseInt(row.substring("r=".length()))).isBetween(4_600, 5_400);
    }
}
