package dev.aerie.redis.commands.string;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CounterTest extends ServerTest {
    @Test
    void aMissingKeyCountsAsZero() {
        client.send("INCR a").expect(1);
        client.send("DECR b").expect(-1);
        client.send("INCRBY a 99").expect(100);
        client.send("DECRBY a 101").expect(-1);
        client.send("GET a").expect("-1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INCRBY hits 2", "INCRBYFLOAT hits 2"})
    void incrementKeepsTheTtl(String command) {
        client.run("SET hits 40 PX 1000");
        clock.advanceMillis(600);
        client.run(command);
        client.send("GET hits").expect("42");
        client.send("PTTL hits").expect(400);
    }

    @Test
    void increxPublishesTheIncrementBeforeTheTtlEvent() {
        client.run("CONFIG SET notify-keyspace-events Kg$");
        Client subscriber = server.connect().run("SUBSCRIBE __keyspace@0__:n");
        client.run(
                "INCREX n EX 5",
                "INCREX n UBOUND 1 EX 9",
                "INCREX n BYFLOAT 1 PERSIST",
                "INCREX n PXAT 1");
        for (String event : List.of("incrby", "expire", "incrbyfloat", "persist", "del")) {
            subscriber.expectPush("message", "__keyspace@0__:n", event);
        }
    }

    @Test
    void increxByfloatRepliesWithDoublesInResp3() {
        client.resp3().send("INCREX n BYFLOAT 2.5 UBOUND 1.5 SATURATE").expectArray(1.5, 1.5);
    }

    @Test
    void overflowIsRejected() {
        client.run("MSET high 9223372036854775807 low -9223372036854775808 padded 01");
        client.send("INCR high").expectError("ERR increment or decrement would overflow");
        client.send("DECR low").expectError("ERR increment or decrement would overflow");
        client.send("DECRBY new -9223372036854775808").expectError("ERR decrement would overflow");
        client.send("INCR padded").expectNotAnInteger();
        client.send("INCR low").expect(Long.MIN_VALUE + 1);
        client.send("EXISTS new").expect(0);
    }

    @ParameterizedTest
    @CsvSource({
        "0.1, 0.2, 0.3",
        "10.50, -0.5, 10",
        "5.0e3, 2e2, 5200",
        "1, -1, 0",
        "0, -1e-18, 0",
        "0x10, .5, 16.5",
        "1e20, 1, 100000000000000000001",
        "1, 0e-999999999, 1"
    })
    void floatsAreAddedInDecimal(String current, String amount, String sum) {
        client.run("SET k " + current);
        client.send("INCRBYFLOAT k", amount).expect(sum);
        client.send("GET k").expect(sum);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " 1",
                "1 ",
                "nan",
                "1d",
                "1e4933",
                "1e999999999",
                "1e-999999999",
                "1e99999999999"
            })
    void invalidFloatIsRejected(String amount) {
        client.send("INCRBYFLOAT k", amount).expectError("ERR value is not a valid float");
        client.send("EXISTS k").expect(0);
    }

    @Test
    void aSumMustBeFinite() {
        client.run("SET k 1e4932");
        client.send("INCRBYFLOAT k 1e4932")
                .expectError("ERR increment would produce NaN or Infinity");
        client.send("INCRBYFLOAT k -inf")
                .expectError("ERR increment would produce NaN or Infinity");
    }
}
