package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ClientCommandsTest extends ServerTest {
    @Test
    void onlyTouchUpdatesTheAccessTimeUnderNoTouchEvenWhenNested() {
        client.run("MSET a 1 b 1 c 1", "CLIENT NO-TOUCH on");
        clock.advanceMillis(60_000);
        client.run("MULTI", "TOUCH a", "GET b", "EXEC")
                .call("EVAL", "redis.call('touch', 'c') redis.call('get', 'b')", 0);
        client.send("OBJECT IDLETIME a").expect(0).send("OBJECT IDLETIME c").expect(0);
        client.send("OBJECT IDLETIME b").expect(60);
    }

    @Test
    void infoShowsTheSessionsState() {
        client.run(
                "CLIENT SETNAME me",
                "CLIENT SETINFO lib-name jedis(spring)",
                "CLIENT SETINFO LIB-VER 8",
                "SELECT 3",
                "CLIENT NO-EVICT ON",
                "CLIENT NO-TOUCH on",
                "WATCH a b");
        clock.advance(Duration.ofSeconds(5));
        assertThat(client.call("CLIENT INFO").text())
                .contains(
                        " name=me age=5 ",
                        " flags=eT db=3 ",
                        " watch=2 ",
                        " cmd=client|info user=default ",
                        " resp=2 lib-name=jedis(spring) lib-ver=8 ");
    }

    @Test
    void namesCannotBreakTheList() {
        client.send("CLIENT SETNAME", "a\nid=1")
                .expectErrorStarting("ERR Client names cannot contain");
        client.send("CLIENT SETINFO lib-name", "a b")
                .expectErrorStarting("ERR lib-name cannot contain");
        client.send("CLIENT MAINT_NOTIFICATIONS on")
                .expectError("ERR unknown subcommand 'MAINT_NOTIFICATIONS'. Try CLIENT HELP.");
    }

    @Test
    void listFiltersByIdAndType() {
        long other = server.connect().call("CLIENT ID").asLong();
        assertThat(client.call("CLIENT LIST ID 999", other).text())
                .startsWith("id=" + other + " ")
                .hasLineCount(1);
        assertThat(client.call("CLIENT LIST TYPE normal").text()).hasLineCount(2);
        client.send("CLIENT LIST TYPE replica").expect("");
        client.send("CLIENT LIST TYPE x").expectError("ERR Unknown client type 'x'");
    }

    @Test
    void killClosesThoseThatMatchEveryFilter() {
        var old = server.connect().run("PING");
        clock.advance(Duration.ofSeconds(10));
        var young = server.connect().run("PING");
        client.send("CLIENT KILL MAXAGE 5 TYPE pubsub").expect(0);
        client.send("CLIENT KILL MAXAGE 5 TYPE normal USER default").expect(1);
        old.expectClosed();
        client.send("CLIENT KILL 1.2.3.4:5").expectError("ERR No such client");
        client.send("CLIENT KILL SKIPME no").expect(2).expectClosed();
        young.expectClosed();
    }

    @Test
    void unblockEndsAWaitEitherWay() {
        var waiter = server.connect();
        long id = waiter.call("CLIENT ID").asLong();
        client.send("CLIENT UNBLOCK", id).expect(0);
        waiter.send("BLPOP a 0").send("BLPOP a 0");
        server.awaitBlockedClients(1);
        client.send("CLIENT UNBLOCK", id).expect(1);
        waiter.expectNullArray();
        client.send("CLIENT UNBLOCK", id, "ERROR").expect(1);
        waiter.expectError("UNBLOCKED client unblocked via CLIENT UNBLOCK");
    }

    @Test
    void repliesCanBeTurnedOffOrSkipped() {
        client.send("CLIENT REPLY OFF")
                .send("INCR n")
                .send("NONSENSE")
                .send("CLIENT REPLY SKIP")
                .send("INCR n")
                .send("CLIENT REPLY ON")
                .expectOk();
        client.send("CLIENT REPLY SKIP")
                .send("CLIENT REPLY SKIP")
                .send("INCR n")
                .send("INCR n")
                .expect(4);
    }

    @Test
    void skipDropsTheLateReplyOfABlockedCommandAndNoMore() {
        client.send("CLIENT REPLY SKIP").send("BLPOP a 0").send("PING");
        server.awaitBlockedClients(1);
        server.connect().run("RPUSH a x");
        client.expect("PONG");
    }

    @Test
    void aWritePauseHoldsWritesAndExpiryUntilItEnds() {
        client.run("SET short 1 PX 10", "CLIENT PAUSE 1000 WRITE");
        var writer = server.connect().send("SET a 1").send("GET a");
        server.awaitBlockedClients(1);
        clock.advanceMillis(500);
        client.send("MGET a short").expectArray(null, null).send("DBSIZE").expect(1);
        clock.advanceMillis(501);
        writer.expectOk().expect("1");
        client.send("GET short").expectNull().send("DBSIZE").expect(1);
    }

    @Test
    void unpauseReleasesATransactionThatWasQueuedBefore() {
        var writer = server.connect().run("MULTI", "INCR n");
        client.run("CLIENT PAUSE 100000 WRITE");
        writer.send("EXEC");
        server.awaitBlockedClients(1);
        client.send("EXISTS n").expect(0).run("CLIENT UNPAUSE");
        writer.expectArray(1);
    }

    @Test
    void debugIsOffByDefault() {
        client.send("DEBUG SLEEP 0").expectErrorStarting("ERR DEBUG command not allowed");
    }
}
