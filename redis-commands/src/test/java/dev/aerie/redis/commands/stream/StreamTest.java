package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.testkit.Client.list;
import static dev.aerie.redis.testkit.ManualClock.START_MILLIS;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"stream-node-max-entries 2"};
    }

    @BeforeEach
    void addFiveEntries() {
        for (int millis = 1; millis <= 5; millis++) {
            client.send("XADD s", millis, "n", millis).expect(millis + "-0");
        }
    }

    @Test
    void idsIncreaseMonotonically() {
        client.send("XADD s 5-* a b").expect("5-1");
        client.send("XADD s 5-1 a b")
                .expectError(
                        "ERR The ID specified in XADD is equal or smaller than the target stream top item");
        client.send("XADD s * a b").expect(START_MILLIS + "-0");
        client.send("XADD s * a b").expect(START_MILLIS + "-1");
        client.run("XSETID s 9000000000000-18446744073709551615");
        client.send("XADD s * a b").expect("9000000000001-0");
    }

    @Test
    void rejectedXaddCreatesNoKey() {
        client.send("XADD t 0-0 a b")
                .expectErrorStarting("ERR The ID specified in XADD must be greater");
        client.send("XADD t NOMKSTREAM * a b").expectNull();
        client.send("XGROUP CREATE t g bad MKSTREAM").expectErrorStarting("ERR Invalid stream ID");
        client.send("EXISTS t").expect(0);
    }

    @Test
    void rangesSkipDeletedEntries() {
        client.send("XDEL s 3 3 9").expect(1);
        client.send("XRANGE s (1 + COUNT 2")
                .expectArray(createExpectedEntry(2), createExpectedEntry(4));
        client.send("XREVRANGE s (5-0 2")
                .expectArray(createExpectedEntry(4), createExpectedEntry(2));
        client.send("XREAD STREAMS s none + 0")
                .expectArray(list("s", List.of(createExpectedEntry(5))));
    }

    @Test
    void approximateTrimRemovesWholeNodesAndKeepsAnEmptyStream() {
        client.send("XTRIM s MAXLEN ~ 2").expect(2);
        client.send("XTRIM s MINID 4").expect(1);
        client.send("XTRIM s MAXLEN 0").expect(2);
        client.send("TYPE s").expect("stream");
    }

    @Test
    void groupTracksUnacknowledgedEntries() {
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g a COUNT 3 STREAMS s >");
        clock.advanceMillis(50);
        client.send("XACK s g 1 4").expect(1);
        client.run("XDEL s 2");
        client.send("XPENDING s g").expectArray(2, "2-0", "3-0", list(list("a", "2")));
        client.send("XPENDING s g IDLE 50 3 + 9").expectArray(list("3-0", "a", 50, 1));
        client.send("XREADGROUP GROUP g a STREAMS s 0")
                .expectArray(list("s", list(list("2-0", null), createExpectedEntry(3))));
        client.send("XINFO GROUPS s")
                .expectArray(
                        list(
                                "name",
                                "g",
                                "consumers",
                                1,
                                "pending",
                                2,
                                "last-delivered-id",
                                "3-0",
                                "entries-read",
                                3,
                                "lag",
                                2));
    }

    @Test
    void onlyIdleEntriesAreClaimed() {
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g a COUNT 3 STREAMS s >", "XDEL s 2");
        clock.advanceMillis(99);
        client.send("XCLAIM s g b 100 1").expectArray();
        clock.advanceMillis(1);
        client.send("XCLAIM s g b 100 1").expectArray(createExpectedEntry(1));
        client.send("XAUTOCLAIM s g c 100 0 JUSTID").expectArray("0-0", list("3-0"), list("2-0"));
        client.send("XPENDING s g - + 9")
                .expectArray(list("1-0", "b", 0, 2), list("3-0", "c", 0, 1));
    }

    @Test
    void xdelexAppliesItsReferencePolicy() {
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g a COUNT 4 STREAMS s >", "XACK s g 3");
        client.send("XDELEX s IDS 2 1 9").expectArray(1, -1);
        client.send("XDELEX s DELREF IDS 1 2").expectArray(1);
        client.send("XDELEX s ACKED IDS 3 3 4 5").expectArray(1, 2, 2);
        client.send("XPENDING s g").expectArray(2, "1-0", "4-0", list(list("a", "2")));
        client.send("XDELEX s IDS 2 4 bad").expectErrorStarting("ERR Invalid stream ID");
        client.send("XDELEX s IDS 3 4 5")
                .expectError("ERR The `numids` parameter must match the number of arguments");
        client.send("XRANGE s - +").expectArray(createExpectedEntry(4), createExpectedEntry(5));
        client.send("XDELEX none IDS 1 1").expectArray(-1);
    }

    @Test
    void xackdelAckedDeletesAfterTheLastAcknowledgement() {
        for (String group : List.of("g", "h")) {
            client.run(
                    "XGROUP CREATE s " + group + " 0",
                    "XREADGROUP GROUP " + group + " a COUNT 2 STREAMS s >");
        }
        client.send("XACKDEL s g ACKED IDS 2 1 3").expectArray(2, -1);
        client.send("XACKDEL s h ACKED IDS 1 1").expectArray(1);
        client.send("XACKDEL s g DELREF IDS 1 2").expectArray(1);
        client.send("XPENDING s h - + 9").expectArray();
        client.send("XACKDEL s none IDS 1 3").expectArray(-1);
        client.send("XLEN s").expect(3);
    }

    @Test
    void trimmingAppliesItsReferencePolicy() {
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g a COUNT 3 STREAMS s >", "XACK s g 2");
        client.send("XTRIM s MAXLEN 0 ACKED").expect(1);
        client.send("XADD s DELREF MAXLEN 4 6 n 6").expect("6-0");
        client.send("XPENDING s g - + 9").expectArray(list("3-0", "a", 0, 1));
    }

    @Test
    void everyBlockedReaderGetsANewEntryButOnlyOneConsumerOfAGroup() {
        client.run("XGROUP CREATE s g $");
        Client first = server.sendBlocking("XREADGROUP GROUP g a BLOCK 0 STREAMS s >");
        Client second = server.sendBlocking("XREADGROUP GROUP g b BLOCK 0 STREAMS s >");
        Client reader = server.sendBlocking("XREAD BLOCK 0 STREAMS none s $ $");
        Client resp3Reader =
                server.sendBlocking(server.connect().resp3(), "XREAD BLOCK 0 STREAMS s 5");
        client.run("XADD s 6 n 6");
        first.expectArray(list("s", List.of(createExpectedEntry(6))));
        reader.expectArray(list("s", List.of(createExpectedEntry(6))));
        resp3Reader.expectMap("s", List.of(createExpectedEntry(6)));
        client.run("XADD s 7 n 7");
        second.expectArray(list("s", List.of(createExpectedEntry(7))));
    }

    @Test
    void reblockedReaderKeepsItsTimeout() {
        Client reader = server.sendBlocking("XREAD BLOCK 100 STREAMS s 9");
        clock.advanceMillis(60);
        client.run("XADD s 6 n 6");
        clock.advanceMillis(41);
        reader.expectNullArray();
    }

    @Test
    void blockedConsumerGetsAnErrorWhenItsGroupIsDeleted() {
        client.run("XGROUP CREATE s g $", "XGROUP CREATE s h $");
        Client consumerOfG = server.sendBlocking("XREADGROUP GROUP g a BLOCK 0 STREAMS s >");
        Client consumerOfH = server.sendBlocking("XREADGROUP GROUP h a BLOCK 0 STREAMS s >");
        client.run("XGROUP DESTROY s h");
        consumerOfH.expectErrorStarting("NOGROUP No such key 's' or consumer group 'h'");
        client.run("SET s text");
        consumerOfG.expectWrongType();
    }

    private static Object createExpectedEntry(int millis) {
        return list(millis + "-0", list("n", Integer.toString(millis)));
    }
}
