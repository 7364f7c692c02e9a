package dev.aerie.redis.commands.list;

import static dev.aerie.redis.testkit.Client.list;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class BlockingListTest extends ServerTest {
    @Test
    void clientsAreServedInTheOrderInWhichTheyBlocked() {
        Client first = server.sendBlocking("BLPOP other l 0");
        Client second = server.sendBlocking("BLMPOP 0 1 l RIGHT COUNT 2");
        Client third = server.sendBlocking("BRPOP l l 0");
        client.send("RPUSH l a b c").expect(3);
        first.expectArray("l", "a");
        second.expectArray("l", list("c", "b"));
        client.send("RPUSH l d").expect(1);
        third.expectArray("l", "d");
        client.send("EXISTS l").expect(0);
    }

    @Test
    void unblockedMoveUnblocksTheNextClient() {
        Client last = server.sendBlocking("BLPOP c 0");
        Client middle = server.sendBlocking("BLMOVE b c LEFT RIGHT 0");
        Client first = server.sendBlocking("BRPOPLPUSH a b 0");
        client.run("RPUSH a x");
        first.expect("x");
        middle.expect("x");
        last.expectArray("c", "x");
        client.send("DBSIZE").expect(0);
    }

    @Test
    void failedMoveLeavesTheElementForTheNextClient() {
        Client blmoveClient = server.sendBlocking("BLMOVE l s LEFT LEFT 0");
        Client blpopClient = server.sendBlocking("BLPOP l 0");
        client.run("SET s text", "RPUSH l x");
        blmoveClient.expectWrongType();
        blpopClient.expectArray("l", "x");
    }

    @Test
    void pipelineResumesAfterATimeout() {
        Client blockedClient = server.sendBlocking("BLPOP l 0.002").send("PING");
        clock.advanceMillis(1);
        client.send("PING").expect("PONG");
        blockedClient.expectNoReply();
        clock.advanceMillis(2);
        blockedClient.expectNullArray().expect("PONG");
    }

    @Test
    void invalidTimeoutIsRejectedEvenIfTheListHasElements() {
        client.run("RPUSH l a");
        client.send("BLPOP l -1").expectError("ERR timeout is negative");
        client.send("BLPOP l soon").expectError("ERR timeout is not a float or out of range");
        client.send("BLPOP l 1e300").expectError("ERR timeout is out of range");
        client.send("LLEN l").expect(1);
    }

    @Test
    void clientUnblockRepliesWithATimeoutOrAnError() {
        Client blockedClient = server.connect();
        long id = blockedClient.call("CLIENT ID").asLong();
        client.send("CLIENT UNBLOCK", id).expect(0);
        server.sendBlocking(blockedClient, "BLPOP l 0");
        client.send("CLIENT UNBLOCK", id).expect(1);
        blockedClient.expectNullArray();
        server.sendBlocking(blockedClient, "BLMOVE l m LEFT LEFT 0");
        client.send("CLIENT UNBLOCK", id, "ERROR").expect(1);
        blockedClient.expectError("UNBLOCKED client unblocked via CLIENT UNBLOCK");
    }

    @Test
    void disconnectedClientPopsNoElement() {
        Client disconnectedClient = server.sendBlocking("BLPOP l 0");
        Client connectedClient = server.sendBlocking("BLPOP l 0");
        disconnectedClient.close();
        server.awaitBlockedClients(1);
        client.run("RPUSH l a b");
        connectedClient.expectArray("l", "a");
        client.send("LRANGE l 0 -1").expectArray("b");
    }

    @Test
    void blmovemExactlyStaysBlockedUntilTheListIsLongEnough() {
        client.run("RPUSH l a");
        Client batchClient = server.sendBlocking("BLMOVEM l m LEFT RIGHT 0 EXACTLY 3 BULK");
        Client nextClient = server.sendBlocking("BLMPOP 0 1 m LEFT COUNT 9");
        client.run("RPUSH l b").send("LLEN l").expect(2);
        batchClient.expectNoReply();
        client.run("LINSERT l BEFORE a first");
        batchClient.expectArray("first", "a", "b");
        nextClient.expectArray("m", list("first", "a", "b"));
    }

    @Test
    void unsatisfiedBlmovemLetsLaterClientsPopAndKeepsItsTimeout() {
        Client batchClient = server.sendBlocking("BLMOVEM l m LEFT RIGHT 1 EXACTLY 2 OBO");
        Client blpopClient = server.sendBlocking("BLPOP l 0");
        clock.advanceMillis(600);
        client.run("RPUSH l a");
        blpopClient.expectArray("l", "a");
        clock.advanceMillis(401);
        batchClient.expectNullArray();
    }

    @Test
    void aTimeoutIsNullInResp3() {
        Client blockedClient = server.sendBlocking(server.connect().resp3(), "BLMPOP 1 1 l LEFT");
        clock.advanceMillis(1_001);
        blockedClient.expectRaw("_\r\n");
    }

    @Test
    void nothingBlocksInsideATransaction() {
        client.run("MULTI", "BLPOP l 0", "BLMOVE l m LEFT LEFT 0", "BLMPOP 0 1 l LEFT");
        client.send("EXEC").expectRaw("*3\r\n*-1\r\n$-1\r\n*-1\r\n");
    }

    @Test
    void clientsAreServedOnlyAfterExec() {
        Client blockedClient = server.sendBlocking("BLPOP l 0");
        client.run("MULTI", "RPUSH l gone", "DEL l", "SET l text", "EXEC", "DEL l");
        blockedClient.expectNoReply();
        client.run("MULTI", "LPUSH l a", "LPUSH l b", "EXEC");
        blockedClient.expectArray("l", "b");
    }

    @Test
    void renameSortAndSwapdbUnblockClients() {
        Client blockedClient = server.sendBlocking("BLPOP l 0");
        client.run("RPUSH source 1", "RENAME source l");
        blockedClient.expectArray("l", "1");
        server.sendBlocking(blockedClient, "BLPOP l 0");
        client.run("SADD source 2", "SORT source STORE l");
        blockedClient.expectArray("l", "2");
        server.sendBlocking(blockedClient, "BLPOP l 0");
        client.run("SELECT 1", "RPUSH l 3", "SWAPDB 0 1");
        blockedClient.expectArray("l", "3");
    }
}
