package dev.aerie.redis.commands.list;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs on the listpack encoding, and on quicklists with one element per node. */
@ParameterizedClass
@ValueSource(ints = {-2, 1})
class ListTest extends ServerTest {
    private final int nodeSize;

    ListTest(int nodeSize) {
        this.nodeSize = nodeSize;
    }

    @Override
    protected String[] getSettings() {
        return new String[] {"list-max-listpack-size " + nodeSize, "enable-debug-command yes"};
    }

    @Test
    void pushesAndPopsWorkAtBothEnds() {
        client.send("LPUSHX l a").expect(0);
        client.send("LPUSH l b a").expect(2);
        client.send("RPUSHX l c 4 e").expect(5);
        client.send("OBJECT ENCODING l").expect(nodeSize == 1 ? "quicklist" : "listpack");
        client.send("LPOP l").expect("a");
        client.send("LPOP l 0").expectArray();
        client.send("RPOP l 2").expectArray("e", "4");
        client.send("LMPOP 2 none l LEFT COUNT 9").expectArray("l", list("b", "c"));
        client.send("EXISTS l").expect(0);
        client.send("LPOP l").expectNull();
        client.send("LPOP l 1").expectNullArray();
        client.send("LPOP l -1").expectError("ERR value is out of range, must be positive");
    }

    @Test
    void indexesCountFromEitherEndAndDoNotWrap() {
        client.run("RPUSH l a b c");
        client.send("LINDEX l -1").expect("c");
        client.send("LINDEX l 4294967296").expectNull();
        client.send("LSET l -3 x").expectOk();
        client.send("LSET l 4294967296 y").expectError("ERR index out of range");
        client.send("LSET none 0 y").expectError("ERR no such key");
        client.send("LRANGE l -9223372036854775808 9223372036854775807").expectArray("x", "b", "c");
        client.send("LRANGE l 2 1").expectArray();
        client.send("LTRIM l 1 -1").expectOk();
        client.send("LLEN l").expect(2);
        client.send("LTRIM l 5 9").expectOk();
        client.send("EXISTS l").expect(0);
    }

    @Test
    void elementsAreComparedAsStrings() {
        client.run("RPUSH l 1 01 a 1 a 1");
        client.send("LPOS l 1 RANK -1 COUNT 0").expectArray(5, 3, 0);
        client.send("LPOS l 1 RANK 2 MAXLEN 3").expectNull();
        client.send("LINSERT l AFTER 01 b").expect(7);
        client.send("LINSERT l BEFORE none b").expect(-1);
        client.send("LREM l -2 1").expect(2);
        client.send("LREM l 0 a").expect(2);
        client.send("LRANGE l 0 -1").expectArray("1", "01", "b");
    }

    @Test
    void moveToAWrongTypeKeepsTheElement() {
        client.run("RPUSH l a b", "SET s text");
        client.send("LMOVE l s LEFT LEFT").expectWrongType();
        client.send("RPOPLPUSH l m").expect("b");
        client.send("LMOVE l m LEFT RIGHT").expect("a");
        client.send("LRANGE m 0 -1").expectArray("b", "a");
        client.send("LMOVE l n LEFT LEFT").expectNull();
        client.send("EXISTS l n").expect(0);
    }

    @Test
    void packedThresholdStoresEachElementInItsOwnNode() {
        Object[] elements = Collections.nCopies(200, "x".repeat(50)).toArray();
        client.run("CONFIG SET list-max-listpack-size -1");
        client.send("RPUSH shared", elements).expect(200);
        client.run("DEBUG QUICKLIST-PACKED-THRESHOLD 50b");
        client.send("RPUSH single", elements).expect(200);
        assertThat(client.call("MEMORY USAGE single").asLong())
                .isGreaterThan(client.call("MEMORY USAGE shared").asLong() + 2_000);
    }

    @Test
    void rotatingASingleElementKeepsTheTtl() {
        client.run("RPUSH l a", "EXPIRE l 7");
        client.send("RPOPLPUSH l l").expect("a");
        client.send("TTL l").expect(7);
    }
}
