package dev.aerie.redis.commands.string;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class ConditionalWriteTest extends ServerTest {
    /** The published XXH3 hash of no bytes. */
    private static final String EMPTY_DIGEST = "2d06800538d394c2";

    @Test
    void setComparesTheContent() {
        client.send("SET k 1 IFEQ ''").expectNull();
        client.send("SET k 1 IFNE 1").expectOk();
        client.send("SET k 2 IFNE 1").expectNull();
        client.send("SET k 2 IFEQ 9 GET").expect("1");
        client.send("SET k 2 IFEQ 1 EX 5").expectOk();
        client.send("GET k").expect("2");
        client.send("TTL k").expect(5);
    }

    @Test
    void setComparesTheDigestInAnyCase() {
        client.send("DIGEST k").expectNull();
        client.send("SET k '' IFDEQ", EMPTY_DIGEST).expectNull();
        client.send("SET k '' IFDNE", EMPTY_DIGEST).expectOk();
        client.send("DIGEST k").expect(EMPTY_DIGEST);
        client.send("SET k v IFDNE", EMPTY_DIGEST).expectNull();
        client.send("SET k v IFDEQ 2D06800538D394C2").expectOk();
    }

    @Test
    void delexAndDelifeqDeleteOnlyOnAMatch() {
        client.run("MSET a 1 b 2 c '' d 4");
        client.send("DELEX a IFEQ 2").expect(0);
        client.send("DELEX a IFEQ 1").expect(1);
        client.send("DELEX a IFNE 1").expect(0);
        client.send("DELEX b IFNE 1").expect(1);
        client.send("DELEX c IFDNE", EMPTY_DIGEST).expect(0);
        client.send("DELEX c IFDEQ", EMPTY_DIGEST).expect(1);
        client.send("DELEX d NX 4").expectErrorStarting("ERR Invalid condition.");
        client.send("DELEX d IFEQ").expectErrorStarting("ERR wrong number of arguments");
        client.send("DELIFEQ d 5").expect(0);
        client.send("DELIFEQ d 4").expect(1);
        client.send("DBSIZE").expect(0);
    }

    @Test
    void comparisonsNeedAString() {
        client.run("RPUSH k element");
        client.send("SET k v IFNE x").expectWrongType();
        client.send("DIGEST k").expectWrongType();
        client.send("DELIFEQ k x").expectWrongType();
        client.send("DELEX k IFNE x")
                .expectError("ERR Key should be of string type if conditions are specified");
        client.send("DELEX k").expect(1);
    }
}
