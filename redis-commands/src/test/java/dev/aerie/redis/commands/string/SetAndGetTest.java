package dev.aerie.redis.commands.string;

import static dev.aerie.redis.testkit.Client.list;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SetAndGetTest extends ServerTest {
    @Test
    void keysAndValuesAreBinary() {
        byte[] bytes = {0, '\r', '\n', (byte) 0xff};
        client.send("SET", bytes, bytes).expectOk();
        client.send("GET", bytes).expect(bytes);
        client.send("SET '' ''").expectOk();
        client.sendInChunks(1, "GET ''").expect("");
        client.send("GET missing").expectNull();
        client.resp3().send("GET missing").expectNull();
    }

    @Test
    void setOverwritesAnyTypeButGetRejectsIt() {
        client.run("RPUSH k element");
        client.send("GET k").expectWrongType();
        client.send("SET k v GET").expectWrongType();
        client.send("MGET k").expectArray((Object) null);
        client.send("SET k v NX").expectNull();
        client.send("SET k v").expectOk();
        client.send("GET k").expect("v");
    }

    @Test
    void setAppliesNxAndXx() {
        client.send("SET k 1 XX").expectNull();
        client.send("SET k 2 NX GET").expectNull();
        client.send("SET k 3 nx get").expect("2");
        client.send("SET k 4 XX GET").expect("2");
        client.send("SETNX k 5").expect(0);
        client.send("SETNX other 6").expect(1);
        client.send("MGET k other none").expectArray("4", "6", null);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET k v EX 2",
                "SET k v PX 2000",
                "SET k v EXAT 1800000002",
                "SET k v PXAT 1800000002000",
                "SET k v EX 9 EX 2",
                "SETEX k 2 v",
                "PSETEX k 2000 v",
                "MSETEX 1 k v EX 2"
            })
    void keyIsReadableUntilItsExpirationTime(String command) {
        client.run(command);
        clock.advanceMillis(2_000);
        client.send("GET k").expect("v");
        clock.advanceMillis(1);
        client.send("GET k").expectNull();
    }

    @Test
    void onlyKeepttlKeepsTheTtl() {
        client.run("SET k 1 EX 5", "SET k 2 KEEPTTL");
        client.send("TTL k").expect(5);
        client.send("GETSET k 3").expect("2");
        client.send("TTL k").expect(-1);
    }

    @ParameterizedTest
    @CsvSource({
        "NX XX, ERR syntax error",
        "EX 1 PX 1, ERR syntax error",
        "EX 1 KEEPTTL, ERR syntax error",
        "EX, ERR syntax error",
        "PERSIST, ERR syntax error",
        "IFEQ, ERR syntax error",
        "NX IFEQ old, ERR syntax error",
        "EX x, ERR value is not an integer or out of range",
        "EX 0, ERR invalid expire time in 'set' command",
        "EX 9223372036854776, ERR invalid expire time in 'set' command",
        "PX 9223372036854775807, ERR invalid expire time in 'set' command",
        "GET IFDNE abc, ERR must be exactly 16 hexadecimal characters"
    })
    void rejectedSetChangesNothing(String options, String error) {
        client.run("SET k old");
        client.send("SET k new " + options).expectError(error);
        client.send("GET k").expect("old");
    }

    @Test
    void getexChangesTheTtl() {
        client.run("SET k v");
        client.send("GETEX k EX 7").expect("v");
        client.send("GETEX k").expect("v");
        client.send("GETEX k EX 1 PERSIST").expectSyntaxError();
        client.send("TTL k").expect(7);
        client.send("GETEX k PERSIST").expect("v");
        client.send("TTL k").expect(-1);
        client.send("GETEX k PXAT 1").expect("v");
        client.send("DBSIZE").expect(0);
    }

    @Test
    void getdelRemovesTheKey() {
        client.run("SET k v");
        client.send("GETDEL k").expect("v");
        client.send("GETDEL k").expectNull();
    }

    @Test
    void multiKeySetIsAtomic() {
        client.send("MSET a 1 b 2 a 3").expectOk();
        client.send("MSET a 4 b").expectError("ERR wrong number of arguments for 'mset' command");
        client.send("MSETNX c 5 b 6").expect(0);
        client.send("MSETEX 2 c 7 b 8 NX").expect(0);
        client.send("MSETEX 2 a 9 c 9 XX").expect(0);
        client.send("MGET a b c").expectArray("3", "2", null);
        client.send("MSETNX c 5 d 6").expect(1);
        client.send("MSETEX 2 c 7 d 8 XX PX 50").expect(1);
        client.send("MSETEX 1 d 9 KEEPTTL").expect(1);
        client.send("MGET c d").expectArray("7", "9");
        client.send("PTTL d").expect(50);
    }

    @Test
    void msetexValidatesItsArguments() {
        client.send("MSETEX 0 a 1").expectError("ERR invalid numkeys value");
        client.send("MSETEX 2 a 1 b").expectError("ERR wrong number of key-value pairs");
        client.send("MSETEX 1 a 1 GET").expectSyntaxError();
        client.send("MSETEX 1 a 1 IFEQ 1").expectSyntaxError();
        client.send("MSETEX 1 a 1 EX 0").expectError("ERR invalid expire time in 'msetex' command");
        client.send("DBSIZE").expect(0);
        client.send("COMMAND GETKEYS MSETEX 2 a 1 b 2 NX").expectArray("a", "b");
    }

    @Test
    void setNeedsReadAccessOnlyIfItReadsTheOldValue() {
        client.send("COMMAND GETKEYSANDFLAGS SET k v NX")
                .expect(list(list("k", list("OW", "update"))));
        client.send("COMMAND GETKEYSANDFLAGS SET k v IFEQ old")
                .expect(list(list("k", list("RW", "access", "update"))));
    }
}
