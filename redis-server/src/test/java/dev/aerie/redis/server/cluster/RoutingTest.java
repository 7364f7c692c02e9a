package dev.aerie.redis.server.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.beginSlotMigration;
import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.finishSlotMigration;
import static dev.aerie.redis.testkit.ClusterNodes.getBusPort;
import static dev.aerie.redis.testkit.ClusterNodes.getNodeId;
import static dev.aerie.redis.testkit.ClusterNodes.getSlot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieCluster;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two primaries with a replica each. The tags b, c and f are the first's, and a and d the second's.
 */
class RoutingTest {
    private static AerieCluster cluster;
    private static int firstPort;
    private static int secondPort;

    private final Client first = new Client(firstPort);
    private final Client second = new Client(secondPort);
    private final Client replica = new Client(cluster.nodes().get(2).port());

    @BeforeAll
    static void start() throws IOException {
        cluster =
                AerieCluster.start(
                        2,
                        1,
                        node ->
                                node.setting("cluster-node-timeout", "15000")
                                        .setting("enable-debug-command", "yes"));
        firstPort = cluster.port();
        secondPort = cluster.nodes().get(1).port();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void disconnect() {
        List.of(first, second, replica).forEach(Client::close);
    }

    private static String redirection(String code, String key, int port) {
        return code + " " + getSlot(port, key) + " 127.0.0.1:" + port;
    }

    @Test
    void keysGoToTheirSlotsOwner() {
        first.send("MSET {b}1 x {b}2 y").expectOk();
        second.send("GET {b}1").expectError(redirection("MOVED", "b", firstPort));
        first.send("MGET b c").expectError("CROSSSLOT Keys in request don't hash to the same slot");
        first.send("ZUNIONSTORE b 1 c").expectErrorStarting("CROSSSLOT");
        first.send("XREAD STREAMS a 0").expectError(redirection("MOVED", "a", secondPort));
        assertThat(cluster.primaryOf("a").port()).isEqualTo(secondPort);
        assertThat(first.call("HELLO").field("mode").text()).isEqualTo("cluster");
    }

    @Test
    void flushSlotDeletesOneSlotOnThePrimaryAndItsReplica() {
        first.run("MSET {erase}1 x {erase}2 y", "SET {b}kept z");
        String slot = String.valueOf(getSlot(firstPort, "erase"));
        first.send("CLUSTER FLUSHSLOT", slot, "LATER").expectError("ERR syntax error");
        first.send("CLUSTER FLUSHSLOT", slot, "SYNC").expectOk();
        first.send("WAIT 1 0").expect(1);
        for (Client node : List.of(first, replica)) {
            node.send("CLUSTER COUNTKEYSINSLOT", slot).expect(0);
        }
        first.send("GETDEL {b}kept").expect("z");
    }

    @Test
    void nodesAgreeOnTheInternalSecret() {
        Polling.waitUntil(
                "all nodes have one secret",
                () ->
                        Stream.of(first, second, replica)
                                        .map(node -> node.call("DEBUG INTERNAL_SECRET").toString())
                                        .distinct()
                                        .count()
                                == 1);
        assertThat(first.call("DEBUG INTERNAL_SECRET").isError()).isFalse();
    }

    @Test
    void thereIsOneDatabaseAndPatternsStayInTheSlot() {
        first.send("SELECT 1").expectError("ERR SELECT is not allowed in cluster mode");
        first.send("MOVE b 1").expectError("ERR MOVE is not allowed in cluster mode");
        first.send("COPY {b}1 {b}2 DB 1").expectErrorStarting("ERR Copying to another database");
        first.run("RPUSH {b}list 1 2", "MSET {b}w1 9 {b}w2 3");
        first.send("SORT {b}list BY {b}w* GET #").expectArray("2", "1");
        first.send("SORT {b}list BY {b*}")
                .expectErrorStarting("ERR BY option of SORT denied in Cluster mode");
        first.send("SORT {b}list GET *{b}")
                .expectErrorStarting("ERR GET option of SORT denied in Cluster mode");
    }

    @Test
    void aReplicaServesReadsOnlyAfterReadonly() {
        first.run("SET {b}copied 1").send("WAIT 1 0").expect(1);
        replica.send("GET {b}copied").expectErrorStarting("MOVED");
        replica.run("READONLY").send("GET {b}copied").expect("1");
        replica.send("SET {b}copied 2").expectError(redirection("MOVED", "b", firstPort));
        replica.send("GET a").expectErrorStarting("MOVED");
        replica.run("RESET").send("GET {b}copied").expectErrorStarting("MOVED");
    }

    @Test
    void aTransactionIsRoutedAsAWhole() {
        first.run("MULTI", "SET b 1", "SET c 1").send("EXEC").expectErrorStarting("CROSSSLOT");
        first.send("EXEC").expectError("ERR EXEC without MULTI");
        first.run("MULTI").send("SET a 1").expectErrorStarting("MOVED");
        first.send("EXEC").expectErrorStarting("EXECABORT");
    }

    @Test
    void aScriptCannotReachOtherNodesKeys() {
        first.send("EVAL \"return redis.call('GET', 'a')\" 0")
                .expectErrorStarting("ERR Script attempted to access a non local key");
        first.send("EVAL \"#!lua\\nreturn redis.call('GET', 'c')\" 1 b")
                .expectErrorStarting(
                        "ERR Script attempted to access keys that do not hash to the same slot");
        first.send("EVAL \"return redis.call('EXISTS', '{c}none')\" 1 b").expect(0);
        first.send("EVAL \"#!lua flags=no-cluster\\nreturn 1\" 0")
                .expectErrorStarting("ERR Can not run script on cluster");
    }

    @Test
    void aSlotOnTheMoveIsServedKeyByKey() {
        int slot = getSlot(firstPort, "f");
        first.run("MSET {f}gone 1 {f}here 2");
        beginSlotMigration(slot, firstPort, secondPort);
        first.send("MIGRATE 127.0.0.1 " + secondPort + " {f}gone 0 5000").expectOk();
        first.send("GET {f}here").expect("2");
        first.send("GET {f}gone").expectError(redirection("ASK", "f", secondPort));
        first.send("MGET {f}gone {f}here").expectErrorStarting("TRYAGAIN");
        first.send("CLUSTER SETSLOT " + slot + " NODE " + getNodeId(secondPort))
                .expectErrorStarting("ERR Can't assign hashslot");
        second.run("ASKING").send("GET {f}gone").expect("1");
        second.send("GET {f}gone").expectError(redirection("MOVED", "f", firstPort));
        second.run("ASKING").send("MGET {f}gone {f}here").expectErrorStarting("TRYAGAIN");
        second.run("ASKING", "MULTI", "INCR {f}gone", "INCR {f}gone")
                .send("EXEC")
                .expectArray(2, 3);

        finishSlotMigration(slot, firstPort, secondPort);
        second.send("MGET {f}gone {f}here").expectArray("3", "2");
        first.send("GET {f}here").expectError(redirection("MOVED", "f", secondPort));
    }

    @Test
    void aLostSlotTakesItsWaitersSubscribersAndKeysWithIt() {
        int slot = getSlot(secondPort, "d");
        second.run("EVAL \"for i = 1, 2000 do redis.call('SET', '{d}' .. i, i) end\" 0");
        try (var subscriber = new Client(secondPort)) {
            subscriber.send("SSUBSCRIBE d").expectArray("ssubscribe", "d", 1);
            second.send("BLPOP d 0");
            Polling.waitUntil(
                    "it blocks",
                    () -> call(secondPort, "INFO clients").text().contains("blocked_clients:1"));
            first.run(
                    "CLUSTER SETSLOT " + slot + " IMPORTING " + getNodeId(secondPort),
                    "CLUSTER SETSLOT " + slot + " NODE " + getNodeId(firstPort));
            second.expectError(redirection("MOVED", "d", firstPort));
            subscriber.expectArray("sunsubscribe", "d", 0);
        }
        Polling.waitUntil(
                "the replica drops the keys too",
                () ->
                        cluster.nodes().get(3).invoke("CLUSTER", "COUNTKEYSINSLOT", slot).asLong()
                                        == 0
                                && second.call("CLUSTER COUNTKEYSINSLOT " + slot).asLong() == 0);
    }

    @Test
    void expiredKeysDoNotHideTheRestOfASlot() {
        first.run(
                "EVAL \"for i = 1, 200 do redis.call('SET', '{c}' .. i, i, 'PX', 1) end\" 0",
                "SET {c}live 1");
        Polling.waitUntil("they expire", () -> first.call("PTTL {c}200").asLong() == -2);
        first.send("CLUSTER GETKEYSINSLOT " + getSlot(firstPort, "c") + " 1")
                .expectArray("{c}live");
    }

    @Test
    void messagesReachEachNodeOnce() {
        String large = "x".repeat(300_000);
        replica.send("SUBSCRIBE news").expectArray("subscribe", "news", 1);
        replica.send("SSUBSCRIBE b").expectArray("ssubscribe", "b", 1);
        second.send("PUBLISH news " + large).expect(0);
        replica.expectArray("message", "news", large);
        first.run("PUBLISH news one", "SPUBLISH b two", "SET b 1", "WAIT 1 0");
        replica.expectArray("message", "news", "one")
                .expectArray("smessage", "b", "two")
                .expectNoReply();
        second.send("SPUBLISH b three").expectErrorStarting("MOVED");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET / HTTP/1.1\r\nHost: x\r\n\r\n",
                "RCmb\177\0\0\0\0\1\0\0\0\0\0\0",
                "RCmb\0\0\0\1\0\1\0\0\0\0\0\0"
            })
    void aMalformedMessageClosesThatLinkOnly(String bytes) {
        Polling.waitUntil(
                "all links are up", () -> first.call("CLUSTER LINKS").items().size() == 6);
        List<Frame> before = linkTimes();
        try (var unknownNode = new Client(Integer.parseInt(getBusPort(firstPort)))) {
            unknownNode.sendRaw(bytes).expectClosed();
        }
        assertThat(linkTimes()).isEqualTo(before);
    }

    private List<Frame> linkTimes() {
        return first.call("CLUSTER LINKS").items().stream()
                .map(link -> link.field("create-time"))
                .toList();
    }
}
