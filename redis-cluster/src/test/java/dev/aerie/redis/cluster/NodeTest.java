package dev.aerie.redis.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.getBusPort;
import static dev.aerie.redis.testkit.ClusterNodes.getNodeId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One node, and its nodes.conf. */
class NodeTest {
    @TempDir Path directory;
    private final ManualClock clock = new ManualClock();

    private TestServer start(String... more) {
        return TestServer.start(
                clock,
                Stream.concat(Stream.of("cluster-enabled yes", "dir " + directory), Stream.of(more))
                        .toArray(String[]::new));
    }

    @Test
    void aChangeIsInTheFileBeforeItsReplyAndSurvivesARestart() throws IOException {
        String id;
        try (var server = start()) {
            id = getNodeId(server.port());
            server.connect()
                    .send("GET a")
                    .expectError("CLUSTERDOWN Hash slot not served")
                    .run("CLUSTER ADDSLOTSRANGE 0 16383");
            assertThat(Files.readString(directory.resolve("nodes.conf")))
                    .startsWith(id)
                    .contains(" 0-16383\n");
            assertThatThrownBy(this::start).hasMessageContaining("Another server is using");
        }
        try (var server = start()) {
            server.connect().send("CLUSTER MYID").expect(id).send("SET a 1").expectOk();
        }
    }

    @Test
    void aCorruptFileStopsTheStartAndIsLeftAsItIs() throws IOException {
        start().close();
        Path file = directory.resolve("nodes.conf");
        String damaged = Files.readString(file).replace("lastVoteEpoch 0", "lastVoteEpoch x");
        Files.writeString(file, damaged);
        assertThatThrownBy(this::start)
                .hasMessageContaining("nodes.conf, line 2: expected a number");
        assertThat(file).hasContent(damaged);
    }

    @Test
    void aNodeThatCannotSaveStopsRatherThanAct() throws IOException {
        var server = start();
        Files.createDirectories(directory.resolve("temp-nodes.conf/obstacle"));
        Client client = server.connect();
        client.send("CLUSTER ADDSLOTSRANGE 0 16383").expectErrorStarting("ERR").expectClosed();
        assertThatThrownBy(server::close)
                .hasMessageContaining("Can't update the cluster config file");
        assertThat(Files.readString(directory.resolve("nodes.conf"))).doesNotContain("0-16383");
    }

    @Test
    void aNodeClaimsTheSlotsOfTheKeysThatItLoads() {
        try (var server = start("cluster-enabled no")) {
            server.connect().run("SET a 1", "SAVE");
        }
        try (var server = start("cluster-require-full-coverage no")) {
            server.connect()
                    .send("GET a")
                    .expect("1")
                    .send("GET b")
                    .expectErrorStarting("CLUSTERDOWN Hash slot");
        }
    }

    @Test
    void whileDownItServesOnlyWhatItsSettingsAllow() {
        try (var server = start()) {
            Client client = server.connect().run("CLUSTER ADDSLOTSRANGE 0 16383", "SET a 1");
            Client waiter = server.sendBlocking("BLPOP b 0");
            client.run("CLUSTER DELSLOTS 0")
                    .send("GET a")
                    .expectError("CLUSTERDOWN The cluster is down");
            waiter.expectError("CLUSTERDOWN The cluster is down");
            client.send("SPUBLISH a hello").expect(0);
            client.run("CONFIG SET cluster-allow-reads-when-down yes").send("GET a").expect("1");
            client.send("DEL a")
                    .expectError("CLUSTERDOWN The cluster is down and only accepts read commands");
        }
    }

    @Test
    void anUnknownPeerOnTheBusIsNotKept() {
        try (var server = start();
                var unknownNode = new Client(Integer.parseInt(getBusPort(server.port())))) {
            server.awaitInfo("cluster_connections", 1);
            Polling.waitUntil(
                    "it is closed",
                    () -> {
                        clock.advance(Duration.ofSeconds(30));
                        return server.getInfoField("cluster_connections").equals("0");
                    });
            unknownNode.expectClosed();
        }
    }

    @Test
    void namesThatCouldBreakTheFileAreRejected() {
        try (var server = start()) {
            for (String setting : List.of("ip", "hostname", "human-nodename")) {
                server.connect()
                        .send("CONFIG SET cluster-announce-" + setting + " \"a,b\\nvars\"")
                        .expectErrorStarting("ERR CONFIG SET failed");
            }
        }
    }

    @Test
    void announcedIpMustNotHaveAPort() {
        try (var server = start()) {
            Client client = server.connect();
            for (String valid : List.of("10.0.0.1", "fe80::1", "node-1.example")) {
                client.send("CONFIG SET cluster-announce-ip", valid).expectOk();
            }
            for (String invalid : List.of("10.0.0.1:6380", "node:6380")) {
                client.send("CONFIG SET cluster-announce-ip", invalid)
                        .expectErrorStarting("ERR CONFIG SET failed");
            }
        }
    }

    @Test
    void fullCoverageSettingTakesEffectAtOnce() {
        try (var server = start("cluster-require-full-coverage no")) {
            Client client = server.connect().run("CLUSTER ADDSLOTSRANGE 1 16383", "SET a 1");
            client.run("CONFIG SET cluster-require-full-coverage yes")
                    .send("GET a")
                    .expectErrorStarting("CLUSTERDOWN");
            client.run("CONFIG SET cluster-require-full-coverage no").send("GET a").expect("1");
        }
    }

    @Test
    void bumpEpochPrecedesAnUnreachableNodeWithTheSameEpoch() throws IOException {
        Files.write(
                directory.resolve("nodes.conf"),
                List.of(
                        "a".repeat(40) + " :0@0 myself,master - 0 0 5 connected 0-9",
                        "b".repeat(40) + " :0@0 master,noaddr - 0 0 5 disconnected 10-19",
                        "vars currentEpoch 5 lastVoteEpoch 0"));
        try (var server = start("logfile log", "loglevel notice")) {
            server.connect()
                    .send("CLUSTER BUMPEPOCH")
                    .expect("BUMPED 6")
                    .send("CLUSTER BUMPEPOCH")
                    .expect("STILL 6");
            Polling.waitUntil(
                    "the other node is suspected",
                    () -> {
                        clock.advance(Duration.ofSeconds(1));
                        return server.connect().call("CLUSTER NODES").text().contains("fail?");
                    });
        }
        assertThat(directory.resolve("log"))
                .content()
                .contains("b".repeat(40) + " is possibly failing");
    }

    @Test
    void withoutClusterModeItsCommandsReject() {
        try (var server = start("cluster-enabled no")) {
            for (String line :
                    List.of(
                            "CLUSTER INFO",
                            "CLUSTER ADDSLOTS 1",
                            "ASKING",
                            "READONLY",
                            "READWRITE")) {
                server.connect()
                        .send(line)
                        .expectError("ERR This instance has cluster support disabled");
            }
        }
    }

    /** Leaves out the fields of atomic slot migration if the peer is too old to have them. */
    private static String formatReply(int port, String line) {
        String text = call(port, line).toString();
        return RedisPeer.isAtLeast("8.12")
                ? text
                : text.replaceAll("cluster_slot_migration_\\w+:\\d+\\\\x0d\\\\x0a", "");
    }

    @Tag("peers")
    @Test
    void repliesMatchRedis(@TempDir Path other) throws IOException {
        String lines =
"""
GET a|CLUSTER SLOTS|CLUSTER KEYSLOT {a}b|CLUSTER ADDSLOTS 1 1|CLUSTER ADDSLOTS x|CLUSTER ADDSLOTSRANGE 5 2|CLUSTER ADDSLOTSRANGE 1 2 3
CLUSTER DELSLOTS 1|CLUSTER ADDSLOTSRANGE 0 9|CLUSTER ADDSLOTS 9|CLUSTER DELSLOTSRANGE 2 3|CLUSTER SETSLOT 1 X|CLUSTER SETSLOT 99999 STABLE
CLUSTER SETSLOT 2 MIGRATING x|CLUSTER SETSLOT 1 MIGRATING x|CLUSTER SETSLOT 1 IMPORTING x|CLUSTER SETSLOT 1 NODE x|CLUSTER SETSLOT 1 STABLE
CLUSTER MEET x 1|CLUSTER MEET 127.0.0.1 x|CLUSTER MEET 127.0.0.1 1 x|CLUSTER MEET 127.0.0.1 60000|CLUSTER MEET 127.0.0.1 1 1 1
CLUSTER COUNTKEYSINSLOT -1|CLUSTER COUNTKEYSINSLOT x|CLUSTER COUNTKEYSINSLOT 1|CLUSTER GETKEYSINSLOT 1 -1|CLUSTER GETKEYSINSLOT 1 1
CLUSTER FORGET x|CLUSTER REPLICATE x|CLUSTER REPLICAS x|CLUSTER COUNT-FAILURE-REPORTS x|CLUSTER FAILOVER|CLUSTER FAILOVER x|CLUSTER LINKS
CLUSTER SET-CONFIG-EPOCH -1|CLUSTER SET-CONFIG-EPOCH 5|CLUSTER SET-CONFIG-EPOCH 6|CLUSTER BUMPEPOCH|CLUSTER SAVECONFIG
CLUSTER RESET x|CLUSTER RESET|CLUSTER INFO|CLUSTER RESET HARD|CLUSTER BUMPEPOCH|CLUSTER FLUSHSLOTS|CLUSTER NOTHING|CLUSTER INFO
SELECT 0|SELECT 1|SWAPDB 0 0|REPLICAOF NO ONE|FAILOVER|CONFIG GET databases|INFO cluster|ASKING|READONLY|READWRITE\
""";
        try (var redis =
                        new RedisPeer(
                                List.of(
                                        "cluster-enabled yes",
                                        "dir " + other,
                                        "cluster-port " + Ports.findFreePort()));
                var aerie = start()) {
            lines.lines()
                    .flatMap(line -> Stream.of(line.split("\\|", -1)))
                    .forEach(line ->
                            assertThat(formatReply(aerie.port(), line))
                                    .as(line)
                                    .isEqualTo(formatReply(redis.port(), line)));
        }
    }
}
