package dev.aerie.redis.commands.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemberExpiryTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes", "notify-keyspace-events Kgs"};
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 128})
    void memberIsVisibleUntilItsExpirationTime(int maxListpackEntries) {
        client.run(
                "DEBUG SET-ACTIVE-EXPIRE 0",
                "CONFIG SET set-max-listpack-entries " + maxListpackEntries);
        client.run("SADD s 1 2", "SPEXPIRE s 1500 MEMBERS 1 1", "SADD other 1 3");
        clock.advanceMillis(1500);
        client.send("SISMEMBER s 1").expect(1);
        client.send("SPTTL s MEMBERS 1 1").expectArray(0);
        clock.advanceMillis(1);
        client.send("SMEMBERS s").expectSet("2");
        client.send("SSCAN s 0").expectArray("0", Client.list("2"));
        client.send("SORT s").expectArray("2");
        client.send("SINTER other s").expectSet();
        client.send("SDIFF other s").expectSet("1", "3");
        client.send("SUNION s s").expectSet("2");
        client.send("SUNIONCARD 1 s").expect(1);
        client.send("STTL s MEMBERS 1 1").expectArray(-2);
        client.send("SEXPIRE s 9 MEMBERS 1 1").expectArray(-2);
        client.send("SPERSIST s MEMBERS 1 1").expectArray(-2);
        client.send("SCARD s").expect(2);
    }

    @ParameterizedTest
    @CsvSource({
        "SISMEMBER s a", "SMISMEMBER s a", "SADD s b", "SADDEX s KEEPTTL MEMBERS 1 b",
                "SRANDMEMBER s",
        "SRANDMEMBER s 2", "SMOVE s to a", "SUNIONSTORE to s", "SINTERSTORE to s",
                "SDIFFSTORE to s",
        "SORT s ALPHA STORE to"
    })
    void commandDeletesAnExpiredMember(String command) {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SADD s b", "SADDEX s PX 10 MEMBERS 1 a");
        Client subscriber = subscribeToKeyEvents();
        clock.advanceMillis(11);
        client.run(command);
        expectEvents(subscriber, "sexpired");
        client.send("SCARD s").expect(1);
        assertThat(server.getInfoField("expired_subkeys")).isEqualTo("1");
    }

    @Test
    void largeSetLosesOnlyTheExpiredMembersThatACommandMeets() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0");
        client.send("SADDEX s PX 10 MEMBERS 5000", IntStream.range(0, 5000).boxed().toArray())
                .expect(1);
        clock.advanceMillis(11);
        client.send("SADD s 7 live").expect(2);
        client.send("SCARD s").expect(5001);
        client.send("STTL s MEMBERS 1 7").expectArray(-1);
        assertThat(client.call("SPOP s").text()).isIn("7", "live");
        assertThat(client.call("SPOP s").text()).isIn("7", "live");
        client.send("SPOP s").expectNull();
        client.send("EXISTS s").expect(0);
    }

    @Test
    void activeExpirationDeletesTheKeyWithItsLastMember() {
        client.run("SADDEX old PX 1000 MEMBERS 1 a", "COPY old s");
        Client subscriber = subscribeToKeyEvents();
        clock.advanceMillis(2000);
        expectEvents(subscriber, "sexpired", "del");
    }

    @Test
    void keyspaceEventsArePublishedInOrder() {
        client.run("SADD from b", "SADDEX from EX 9 MEMBERS 1 c");
        Client subscriber = subscribeToKeyEvents();
        client.run(
                "SADDEX s EX 9 MEMBERS 2 a b",
                "SADDEX s EX 9 MEMBERS 1 a",
                "SPERSIST s MEMBERS 1 a");
        client.run(
                "SMOVE from s b",
                "SMOVE from s c",
                "SEXPIRE s 0 MEMBERS 1 a",
                "SADDEX s PXAT 1 MEMBERS 2 b c");
        expectEvents(
                subscriber,
                "sadd",
                "sexpire",
                "spersist",
                "spersist",
                "sadd",
                "sexpire",
                "srem",
                "srem",
                "del");
    }

    @Test
    void digestDependsOnWhetherAMemberHasATtl() {
        client.run("SADD s a b");
        String plainDigest = client.call("DEBUG DIGEST").text();
        client.run("SEXPIRE s 9 MEMBERS 1 a");
        assertThat(client.call("DEBUG DIGEST").text()).isNotEqualTo(plainDigest);
        client.run("SPERSIST s MEMBERS 1 a").send("DEBUG DIGEST").expect(plainDigest);
    }

    private Client subscribeToKeyEvents() {
        return server.connect().run("SUBSCRIBE __keyspace@0__:s");
    }

    private static void expectEvents(Client subscriber, String... events) {
        for (String event : events) {
            subscriber.expectPush("message", "__keyspace@0__:s", event);
        }
    }
}
