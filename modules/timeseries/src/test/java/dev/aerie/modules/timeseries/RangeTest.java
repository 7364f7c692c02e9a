package dev.aerie.modules.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RangeTest extends SeriesTest {
    @Test
    void eachAggregatorHasItsResultInBothDirections() {
        addSamples("k", "0 2", "10 4", "15 nan", "20 6");
        for (String command : List.of("TS.RANGE", "TS.REVRANGE")) {
            assertReply(
                    command
                            + " k - + AGGREGATION min,max,sum,avg,count,first,last,range,var.s,std.s,twa,countNaN,countAll 100",
                    "[[0 2 6 12 4 3 2 6 4 4 2 4 1 4]]");
        }
        assertReply("TS.RANGE k 0 10 AGGREGATION var.p,std.p 100", "[[0 1 1]]");
        addSamples("large", "1 1.7e308", "2 1.7e308", "3 1.7e308");
        assertThat(client.call("TS.RANGE large - + AGGREGATION avg 10").item(0).item(1).text())
                .startsWith("1.")
                .endsWith("E308");
    }

    @Test
    void bucketsAreAlignedFilteredAndFilled() {
        addSamples("k", "10 10", "50 50", "60 60");
        assertReply(
                "TS.RANGE k 5 + ALIGN - AGGREGATION sum 20 BUCKETTIMESTAMP mid",
                "[[15 10] [55 110]]");
        assertReply(
                "TS.RANGE k - + FILTER_BY_TS 60 10 50 FILTER_BY_VALUE 20 99 COUNT 1", "[[50 50]]");
        assertReply(
                "TS.RANGE k 20 45 AGGREGATION last,count,max,twa 20 EMPTY",
                "[[20 10 0 NaN 30] [40 10 0 NaN 42.5]]");
        assertReply(
                "TS.REVRANGE k - + AGGREGATION last 20 EMPTY", "[[60 60] [40 50] [20 10] [0 10]]");
    }

    @Test
    void emptyBucketsAreLimited() {
        addSamples("k", "0 1", Long.MAX_VALUE + " 2");
        client.send("TS.RANGE k - + AGGREGATION sum 1 EMPTY")
                .expectError("ERR TSDB: EMPTY would add more than 10000000 buckets");
        assertReply("TS.RANGE k - + COUNT 2 AGGREGATION sum 1 EMPTY", "[[0 1] [1 0]]");
    }

    @Test
    void seriesAreJoinedByTimestamp() {
        addSamples("a", "1 1", "2 2");
        addSamples("b", "2 20", "3 30");
        assertReply("TS.NRANGE 2 a b - +", "[[1 [1 NaN]] [2 [2 20]] [3 [NaN 30]]]");
        assertReply(
                "TS.NREVRANGE 2 a b - + AGGREGATION count min,max 2 COUNT 1", "[[2 [1 20 30]]]");
    }

    @Test
    void aReadWaitsForEnoughSamples() {
        addSamples("k", "1 1");
        assertReply("TS.READ k + MAX_COUNT 1", "[[1 1]]");
        Client reader = server.sendBlocking("TS.READ k $ BLOCK 0 2");
        addSamples("k", "2 2", "3 3");
        assertThat(Replies.format(reader.read())).isEqualTo("[[2 2] [3 3]]");
        server.sendBlocking(reader, "TS.READ k $ BLOCK 0 1");
        client.run("DEL k");
        reader.expectArray();
        client.run("MULTI", "TS.READ k 0 BLOCK 0 1");
        assertThat(Replies.call(client, "EXEC")).contains("is not allowed inside MULTI");
    }

    @Test
    void aReadThatTimesOutReturnsWhatThereIs() {
        addSamples("k", "1 1");
        Client reader = server.sendBlocking("TS.READ k - BLOCK 5000 2");
        clock.advance(Duration.ofSeconds(6));
        client.run("PING");
        assertThat(Replies.format(reader.read())).isEqualTo("[[1 1]]");
    }
}
