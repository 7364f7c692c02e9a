package dev.aerie.redis.commands.key;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyTest extends ServerTest {
    @Test
    void renameAndCopyPublishNewForAnOverwrittenKey() {
        client.run("MSET a 1 b 2 c 3", "CONFIG SET notify-keyspace-events Kgn");
        var subscriber = server.connect().run("SUBSCRIBE __keyspace@0__:c");
        client.run("RENAME a c", "COPY b c REPLACE");
        for (String event : new String[] {"new", "rename_to", "new", "copy_to"}) {
            subscriber.expectPush("message", "__keyspace@0__:c", event);
        }
    }

    @Test
    void existsCountsDuplicateKeysButDelDoesNot() {
        client.run("MSET a 1 b 2 c 3");
        client.send("EXISTS a a none").expect(2);
        client.send("TOUCH a b none").expect(2);
        client.send("DEL a a none").expect(1);
        client.send("UNLINK a b").expect(1);
        client.send("DBSIZE").expect(1);
        client.send("TYPE c").expectRaw("+string\r\n");
        client.send("TYPE a").expect("none");
    }

    @Test
    void renameKeepsTheTtl() {
        client.run("SET a 1 EX 5", "SET b 2 EX 9", "SET c 3");
        client.send("RENAME a a").expectOk();
        client.send("RENAMENX a a").expect(0);
        client.send("RENAMENX a b").expect(0);
        client.send("RENAME a b").expectOk();
        client.send("RENAME a b").expectError("ERR no such key");
        client.send("RENAMENX b a-much-longer-name").expect(1);
        client.send("TTL a-much-longer-name").expect(5);
        client.send("RENAME c a-much-longer-name").expectOk();
        client.send("TTL a-much-longer-name").expect(-1);
        client.send("MGET a b c a-much-longer-name").expectArray(null, null, null, "3");
    }

    @Test
    void copyCreatesAnIndependentValue() {
        client.run("SET a 1 EX 5", "SET b 2");
        client.send("COPY a b").expect(0);
        client.send("COPY none b REPLACE").expect(0);
        client.send("COPY a b REPLACE").expect(1);
        client.send("INCR b").expect(2);
        client.send("TTL b").expect(5);
        client.send("COPY a a").expectError("ERR source and destination objects are the same");
        client.send("COPY a a DB 16").expectError("ERR DB index is out of range");
        client.send("COPY a a DB 1").expect(1);
        client.run("SELECT 1").send("GET a").expect("1");
    }

    @Test
    void moveDoesNotOverwriteByDefault() {
        client.run("SET a 1 EX 5");
        client.send("MOVE a 0").expectError("ERR source and destination objects are the same");
        client.send("MOVE a 1").expect(1);
        client.send("MOVE a 1").expect(0);
        client.run("SET a 2").send("MOVE a 1").expect(0);
        client.run("SELECT 1").send("GET a").expect("1");
        client.send("TTL a").expect(5);
    }

    @Test
    void keysScanAndRandomkeySkipExpiredKeys() {
        client.send("RANDOMKEY").expectNull();
        client.run("MSET '' 0 k1 1 k2 2", "SET k3 3 PX 1");
        clock.advanceMillis(2);
        client.send("KEYS *").expectUnordered("", "k1", "k2");
        client.send("KEYS k[^1]").expectArray("k2");
        client.send("SCAN 0 MATCH k[23] COUNT 1000").expectArray("0", list("k2"));
        client.run("DEL '' k1").send("RANDOMKEY").expect("k2");
    }

    @Test
    void scanReturnsEveryKeyDespiteConcurrentInserts() {
        List<String> initialKeys = IntStream.range(0, 500).mapToObj(i -> "old" + i).toList();
        initialKeys.forEach(key -> client.run("SET " + key + " v"));
        var seen = new ArrayList<String>();
        String cursor = "0";
        do {
            Frame page = client.call("SCAN", cursor, "MATCH", "old*", "TYPE", "string");
            seen.addAll(page.item(1).texts());
            cursor = page.item(0).text();
            client.send("MSET", "a" + cursor, 1, "b" + cursor, 2, "c" + cursor, 3).expectOk();
        } while (!cursor.equals("0"));
        assertThat(seen).containsExactlyInAnyOrderElementsOf(initialKeys);
    }

    @Test
    void scanValidatesItsArguments() {
        client.run("SET k v");
        client.send("SCAN -1").expectError("ERR invalid cursor");
        client.send("SCAN 18446744073709551616").expectError("ERR invalid cursor");
        client.send("SCAN 0 COUNT 0").expectSyntaxError();
        client.send("SCAN 0 NOVALUES").expectError("ERR NOVALUES option can only be used in HSCAN");
        client.send("SCAN 0 TYPE hash COUNT 9223372036854775807").expectArray("0", list());
    }

    @Test
    void objectDoesNotUpdateTheAccessTime() {
        client.run("MSET number 12 short text long " + "x".repeat(45));
        client.send("OBJECT ENCODING number").expect("int");
        client.send("OBJECT ENCODING short").expect("embstr");
        client.send("OBJECT ENCODING long").expect("raw");
        client.send("OBJECT ENCODING none").expectNull();
        client.send("OBJECT REFCOUNT short").expect(1);
        client.send("OBJECT FREQ short").expectErrorStarting("ERR An LFU maxmemory policy is not");
        clock.advance(Duration.ofSeconds(30));
        client.run("EXISTS short", "TYPE short", "TTL short");
        client.send("OBJECT IDLETIME short").expect(30);
        client.run("TOUCH short").send("OBJECT IDLETIME short").expect(0);
    }
}
