package dev.aerie.redis.commands.sort;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class SortTest extends ServerTest {
    @Test
    void sortIsNumericByDefault() {
        client.run("RPUSH l 10 9 -1.5 1e1", "SADD s b a");
        client.send("SORT l").expectArray("-1.5", "9", "10", "1e1");
        client.send("SORT_RO l ALPHA DESC LIMIT 1 2").expectArray("1e1", "10");
        client.send("SORT s").expectError("ERR One or more scores can't be converted into double");
        client.send("SORT none").expectArray();
    }

    @Test
    void patternsReadStringsAndHashFields() {
        client.run("SADD s a b c", "MSET w_a 3 w_b 2", "HSET h_a name Ann", "SET h_b text");
        client.send("SORT s BY w_* GET # GET h_*->name")
                .expectArray("c", null, "b", null, "a", "Ann");
    }

    @Test
    void byPatternWithoutAWildcardSkipsSorting() {
        client.run("ZADD z 1 c 2 a 3 b");
        client.send("SORT z BY nosort DESC LIMIT 0 2").expectArray("b", "a");
    }

    @Test
    void storeOverwritesOrDeletesTheDestination() {
        client.run("SADD s c a b", "SET out text EX 5");
        client.send("SORT s BY nosort GET # GET none_* LIMIT 0 2 STORE out").expect(4);
        client.send("LRANGE out 0 -1").expectArray("a", "", "b", "");
        client.send("TTL out").expect(-1);
        client.send("SORT_RO s ALPHA STORE out").expectSyntaxError();
        client.send("SORT none STORE out").expect(0);
        client.send("EXISTS out").expect(0);
    }

    @Test
    void getkeysReportsTheLastStoreDestination() {
        client.send("COMMAND GETKEYS SORT l BY STORE STORE first STORE last")
                .expectArray("l", "last");
    }
}
