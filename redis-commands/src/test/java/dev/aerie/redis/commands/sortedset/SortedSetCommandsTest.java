package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedSetCommandsTest extends ServerTest {
    @Test
    void rejectedZaddChangesNothing() {
        client.send("ZADD z 1 a junk b").expectError("ERR value is not a valid float");
        client.send("CONFIG SET zset-max-listpack-entries 0").expectOk();
        client.send("ZADD z XX 1 a 2 b").expect(0);
        client.send("EXISTS z").expect(0);
        client.send("ZADD z inf a").expect(1);
        client.send("ZINCRBY z -inf a").expectError("ERR resulting score is not a number (NaN)");
        client.send("ZSCORE z a").expect("inf");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 128})
    void zrangeSelectsByRankScoreAndLex(int maxListpackEntries) {
        client.send("CONFIG SET zset-max-listpack-entries " + maxListpackEntries).expectOk();
        client.run("ZADD z 1 a 2 b 2 c 3 d", "ZADD names 0 a 0 b 0 c");
        client.send("ZRANGE z 1 -2 REV").expectArray("c", "b");
        client.send("ZRANGE z (1 +inf BYSCORE LIMIT 1 1 WITHSCORES").expectArray("c", "2");
        client.send("ZRANGE z 3 1 BYSCORE REV LIMIT 1 -1").expectArray("c", "b", "a");
        client.send("ZRANGE z 1 3 BYSCORE LIMIT -1 2").expectArray();
        client.send("ZRANGE names (c - BYLEX REV").expectArray("b", "a");
        client.send("ZCOUNT z 3 1").expect(0);
        client.resp3().send("ZREVRANK z b").expect(2);
    }

    @Test
    void storeOverwritesTheDestinationAndClearsItsTtl() {
        client.run("ZADD z 1 a 2 b", "SADD s b c", "PEXPIRE z 100");
        client.send("ZUNIONSTORE z 2 z s WEIGHTS 2 10").expect(3);
        client.send("ZRANGE z 0 -1 WITHSCORES").expectArray("a", "2", "c", "10", "b", "14");
        client.send("PTTL z").expect(-1);
        client.send("OBJECT ENCODING z").expect("listpack");
        client.send("ZDIFFSTORE s 2 s z").expect(0);
        client.send("EXISTS s").expect(0);
    }

    @Test
    void removingMembersKeepsTheTtl() {
        client.run(
                "ZADD z 1 a 2 b 3 c", "PEXPIRE z 100", "ZPOPMIN z", "ZADD z 4 " + "x".repeat(65));
        client.send("PTTL z").expect(100);
    }

    @Test
    void zrandmemberReturnsDistinctMembersAndCoversTheSet() {
        client.run("ZADD z 1 a 2 b 3 c 4 d 5 e");
        var seen = new HashSet<String>();
        for (int i = 0; i < 100; i++) {
            List<String> sample = client.call("ZRANDMEMBER z 3").texts();
            assertThat(sample).hasSize(3).doesNotHaveDuplicates();
            seen.addAll(sample);
        }
        assertThat(seen).containsExactlyInAnyOrder("a", "b", "c", "d", "e");
    }

    @Test
    void blockedClientsAreServedInOrder() {
        try (var first = server.connect();
                var second = server.connect()) {
            first.send("BZPOPMAX other z 0");
            server.awaitBlockedClients(1);
            second.send("BZMPOP 0 1 z MIN COUNT 5");
            server.awaitBlockedClients(2);
            client.send("ZADD z 1 a 2 b 3 c").expect(3);
            first.expectArray("z", "c", "3");
            second.expectArray("z", list(list("a", "1"), list("b", "2")));
            client.send("EXISTS z").expect(0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 128})
    void unblockedClientGetsItsOwnProtocolVersion(int maxListpackEntries) {
        client.run("CONFIG SET zset-max-listpack-entries " + maxListpackEntries);
        Client first = server.connect().resp3().send("BZPOPMIN z 0");
        server.awaitBlockedClients(1);
        Client second = server.connect().resp3().send("BZMPOP 0 1 z MAX");
        server.awaitBlockedClients(2);
        client.run("ZADD source 1.5 a 2 b 3 c", "ZUNIONSTORE z 1 source");
        first.expectArray("z", "a", 1.5);
        second.expectArray("z", list(list("c", 3.0)));
        client.send("ZRANGE z 0 -1").expectArray("b");
    }

    @Test
    void clientStaysBlockedUntilTheKeyHoldsASortedSet() {
        Client blockedClient = server.connect().send("BZPOPMIN z 0");
        server.awaitBlockedClients(1);
        client.run("SET z text", "DEL z", "MULTI", "ZADD z 1 gone", "DEL z", "EXEC");
        client.run("ZADD other 2 kept", "RENAME other z");
        blockedClient.expectArray("z", "kept", "2");
    }

    @Test
    void disconnectedClientPopsNoMember() {
        Client blockedClient = server.connect().send("BZMPOP 0 1 z MIN");
        server.awaitBlockedClients(1);
        blockedClient.close();
        server.awaitBlockedClients(0);
        client.run("ZADD z 1 a").send("ZCARD z").expect(1);
    }

    @Test
    void nothingBlocksInsideATransaction() {
        client.run("MULTI", "BZPOPMIN z 0", "BZMPOP 0 1 z MIN");
        client.send("EXEC").expectRaw("*2\r\n*-1\r\n*-1\r\n");
    }

    @Test
    void aUnionLargerThanOneBatchAggregatesAcrossBatches() {
        String padding = "x".repeat(1 << 20);
        for (int i = 0; i < 10; i++) {
            client.send("ZADD first", i, i + padding).expect(1);
            client.send("ZADD second", -2 * i, i + padding).expect(1);
        }
        client.send("ZUNIONSTORE union 2 first second").expect(10);
        for (int i = 0; i < 10; i++) {
            client.send("ZRANK union", i + padding, "WITHSCORE")
                    .expectArray(9 - i, Integer.toString(-i));
        }
    }

    @Test
    void aUnionAddsZeroToNegativeZero() {
        client.run("ZADD z 0 a");
        client.send("ZUNION 1 z WEIGHTS -1 WITHSCORES").expectArray("a", "-0");
        client.send("ZUNION 2 z z WEIGHTS -1 1 WITHSCORES").expectArray("a", "0");
    }

    @Test
    void eachInputIsOneHitOrMiss() {
        client.run("ZADD z 1 a", "SADD s a", "ZUNIONSTORE result 3 z s missing");
        assertThat(server.getInfoField("keyspace_hits")).isEqualTo("2");
        assertThat(server.getInfoField("keyspace_misses")).isEqualTo("1");
    }

    @Test
    void unblockedBzmoveUnblocksAClientOfItsDestination() {
        Client popClient = server.sendBlocking("BZPOPMIN to 0");
        Client moveClient =
                server.sendBlocking(server.connect().resp3(), "BZMOVE z to MAX 0 COUNT 2");
        client.run("ZADD z 1 a 2 b 3 c");
        moveClient.expectArray(list("c", 3.0), list("b", 2.0));
        popClient.expectArray("to", "b", "2");
    }

    @Test
    void movePublishesTheEventsOfItsSourceFirst() {
        client.run("ZADD z 1 a 2 b 3 c", "ZADD to 2 b", "CONFIG SET notify-keyspace-events Egz");
        Client subscriber = server.connect().run("PSUBSCRIBE __keyevent@0__:*");
        client.run("ZMOVE z to MIN", "ZMOVE z to BYSCORE 2 2", "ZMOVEMEMBER z to MEMBERS 1 c");
        for (String event :
                List.of("zpopmin z", "zadd to", "zrem z", "zrem z", "del z", "zadd to")) {
            List<String> message = subscriber.read().texts();
            assertThat(message.get(2) + " " + message.get(3)).isEqualTo("__keyevent@0__:" + event);
        }
    }

    @Test
    void bzpopminTimesOut() {
        client.send("BZPOPMIN z 0.05");
        server.awaitBlockedClients(1);
        clock.advanceMillis(51);
        client.expectNullArray();
    }

    @Test
    void keyspaceEventsArePublishedOnlyForChanges() {
        client.run("CONFIG SET notify-keyspace-events Kgz");
        try (var subscriber = server.connect()) {
            subscriber.call("SUBSCRIBE __keyspace@0__:z");
            client.run(
                    "ZADD z 1 a 2 b 3 c 4 d",
                    "ZADD z 1 a",
                    "ZINCRBY z 0 a",
                    "ZADD z INCR 1 d",
                    "ZREM z missing",
                    "ZREM z a",
                    "ZPOPMAX z",
                    "ZREMRANGEBYSCORE z 8 9",
                    "ZREMRANGEBYRANK z 0 -1",
                    "ZADD other 1 a",
                    "ZRANGESTORE z other 0 -1",
                    "ZINTERSTORE z 2 other missing");
            for (String event :
                    "zadd zincr zrem zpopmax zremrangebyrank del zrangestore del".split(" ", -1)) {
                subscriber.expectArray("message", "__keyspace@0__:z", event);
            }
        }
    }

    @Test
    void zinterCountsInfinityTimesZeroAsZeroInEveryInput() {
        client.run("ZADD finite 5 m", "ZADD infinite inf m");
        client.send("ZINTER 2 finite infinite WEIGHTS 1 0 WITHSCORES").expectArray("m", "5");
        client.send("ZINTER 2 infinite finite WEIGHTS 0 1 WITHSCORES").expectArray("m", "5");
        client.send("ZINTER 2 finite infinite WEIGHTS 1 0 AGGREGATE MIN WITHSCORES")
                .expectArray("m", "0");
    }
}
