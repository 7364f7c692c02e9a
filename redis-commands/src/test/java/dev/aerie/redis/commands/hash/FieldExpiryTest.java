package dev.aerie.redis.commands.hash;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FieldExpiryTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes", "notify-keyspace-events Kgh"};
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 512})
    void fieldIsReadableUntilItsExpirationTime(int maxListpackEntries) {
        client.run(
                "DEBUG SET-ACTIVE-EXPIRE 0",
                "CONFIG SET hash-max-listpack-entries " + maxListpackEntries);
        client.run("HSET h a 1 b 2", "HPEXPIRE h 1500 FIELDS 1 a");
        client.send("HINCRBY h a 1").expect(2);
        client.send("HTTL h FIELDS 3 a b c").expectArray(2, -1, -2);
        clock.advanceMillis(1500);
        client.send("HGET h a").expect("2");
        clock.advanceMillis(1);
        client.send("HGETALL h").expectMap("b", "2");
        client.send("HPERSIST h FIELDS 1 a").expectArray(-2);
        client.send("HEXPIRE h 100 FIELDS 1 a").expectArray(-2);
        client.send("HLEN h").expect(2);
        client.send("HINCRBY h a 5").expect(5);
        client.send("HTTL h FIELDS 1 a").expectArray(-1);
    }

    @Test
    void lazyExpirationPublishesOneEventPerCommand() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "HSETEX h PX 10 FIELDS 3 a 1 b 2 c 3");
        Client subscriber = subscribeToKeyEvents();
        clock.advanceMillis(11);
        client.send("HMGET h a b").expectArray(null, null);
        client.send("HRANDFIELD h").expectNull();
        expectEvents(subscriber, "hexpired", "hexpired", "del");
    }

    @Test
    void aSingleFieldLookupThatExpiresTheLastFieldPublishesOnlyTheDeletion() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "HSETEX h PX 10 FIELDS 2 a 1 b 2");
        Client subscriber = subscribeToKeyEvents();
        clock.advanceMillis(11);
        client.send("HGET h a").expectNull().send("HGET h b").expectNull();
        expectEvents(subscriber, "hexpired", "del");
    }

    @Test
    void fnxOverTheOnlyExpiredFieldKeepsTheKeyAndItsTtl() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "HSETEX h PX 10 FIELDS 1 a 1", "PEXPIRE h 1011");
        Client subscriber = subscribeToKeyEvents();
        clock.advanceMillis(10);
        client.send("HSETEX h FNX PX 50 FIELDS 1 a 2").expect(0);
        clock.advanceMillis(1);
        client.send("HSETEX h FNX PX 50 FIELDS 1 a 2").expect(1).send("PTTL h").expect(1_000);
        client.send("HGET h a").expect("2");
        expectEvents(subscriber, "hexpired", "hset", "hexpire");
    }

    @Test
    void activeExpirationFindsFieldsOfARenamedKey() {
        client.run("HSETEX old PX 1000 FIELDS 1 a 1", "RENAME old h");
        Client subscriber = subscribeToKeyEvents();
        clock.advanceMillis(2000);
        expectEvents(subscriber, "hexpired", "del");
        client.send("DBSIZE").expect(0);
    }

    @Test
    void keyspaceEventsArePublishedInOrder() {
        Client subscriber = subscribeToKeyEvents();
        client.run("HSETEX h EX 9 FIELDS 2 a 1 b 2", "HGETEX h PERSIST FIELDS 1 a");
        client.run("HPERSIST h FIELDS 1 a", "HEXPIRE h 5 XX FIELDS 1 a", "HEXPIRE h 0 FIELDS 1 a");
        client.run("HGETDEL h FIELDS 1 b", "HSETEX h PXAT 1 FIELDS 1 a 1");
        expectEvents(
                subscriber,
                "hset",
                "hexpire",
                "hpersist",
                "hdel",
                "hdel",
                "del",
                "hset",
                "hdel",
                "del");
    }

    @Test
    void truncatedFieldListIsAnArityError() {
        client.send("HGETEX h EX 1 FIELDS")
                .expectError("ERR wrong number of arguments for 'hgetex' command");
        client.send("HSETEX h FNX FIELDS 1 a").expectError("ERR wrong number of arguments");
    }

    private Client subscribeToKeyEvents() {
        return server.connect().run("SUBSCRIBE __keyspace@0__:h");
    }

    private static void expectEvents(Client subscriber, String... events) {
        for (String event : events) {
            subscriber.expectPush("message", "__keyspace@0__:h", event);
        }
    }
}
