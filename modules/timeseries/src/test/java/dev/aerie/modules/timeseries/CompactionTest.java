package dev.aerie.modules.timeseries;

import dev.aerie.redis.testkit.Client;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CompactionTest extends SeriesTest {
    @BeforeEach
    void createRule() {
        client.run("TS.CREATE raw", "TS.CREATE sums", "TS.CREATERULE raw sums AGGREGATION sum 10");
        addSamples("raw", "1 1", "2 2", "11 4", "21 8");
    }

    @Test
    void bucketsFollowAppendsUpdatesAndDeletions() {
        assertReply("TS.RANGE sums - +", "[[0 3] [10 4]]");
        assertReply("TS.GET sums LATEST", "[20 8]");
        addSamples("raw", "3 16", "20 32", "4 nan");
        assertReply("TS.REVRANGE sums - + LATEST", "[[20 40] [10 4] [0 19]]");
        client.run("TS.DEL raw 3 11");
        assertReply("TS.RANGE sums - +", "[[0 3]]");
        client.run("TS.DEL raw 20 +");
        addSamples("raw", "5 64", "30 1");
        assertReply("TS.RANGE sums - +", "[[0 67]]");
    }

    @Test
    void aRuleFollowsRenamedKeys() {
        client.run("RENAME raw source", "RENAME sums destination");
        addSamples("source", "30 1");
        assertInfo("source", "rules", "[[destination 10 SUM 0]]");
        assertInfo("destination", "sourceKey", "source");
        assertReply("TS.GET destination", "[20 8]");
        client.run("TS.DELETERULE source destination");
        assertInfo("source", "rules", "[]");
    }

    @Test
    void copiesAndPayloadsHaveNoRules() {
        client.run("COPY raw copy", "RENAME copy raw");
        assertInfo("sums", "sourceKey", "nil");
        client.run("TS.CREATERULE raw sums AGGREGATION max 10");
        client.send("RESTORE sums 0", client.call("DUMP sums").bytes(), "REPLACE").expectOk();
        assertInfo("raw", "rules", "[]");
    }

    @Test
    void aRuleEndsWithEitherKey() {
        client.run("PEXPIRE sums 10");
        clock.advance(Duration.ofSeconds(1));
        client.run("TS.CREATE sums");
        addSamples("raw", "30 1");
        assertReply("TS.GET sums", "[]");
        client.run("TS.CREATERULE raw sums AGGREGATION sum 10");
        client.send("TS.CREATERULE sums raw AGGREGATION sum 10")
                .expectError("ERR TSDB: the source key already has a source rule");
        client.run("DEL raw");
        assertInfo("sums", "sourceKey", "nil");
    }

    @Test
    void thePolicyCreatesDestinations() {
        client.run(
                "CONFIG SET ts-compaction-policy 'max:1s:0;avg:60s:1d:5m'",
                "TS.ADD k 1 1 LABELS a b");
        assertReply(
                "CONFIG GET ts-compaction-policy", "[ts-compaction-policy max:1s:0d;avg:1M:1d:5m]");
        assertInfo("k", "rules", "[[k_MAX_1000 1000 MAX 0] [k_AVG_60000_5 60000 AVG 5]]");
        assertReply("TS.QUERYINDEX a=b aggregation=AVG", "[k_AVG_60000_5]");
    }

    @Test
    void aDestinationPublishesEventsAndInvalidatesCaches() {
        client.run("CONFIG SET notify-keyspace-events Kd");
        Client subscriber = server.connect().run("SUBSCRIBE __keyspace@0__:sums");
        Client tracker = server.connect().resp3().run("CLIENT TRACKING ON", "TS.GET sums");
        client.run("EVAL \"return redis.call('TS.ADD', 'raw', 30, 1)\" 0");
        subscriber.expectPush("message", "__keyspace@0__:sums", "ts.add:dest");
        tracker.expectPush("invalidate", Client.list("sums"));
    }
}
